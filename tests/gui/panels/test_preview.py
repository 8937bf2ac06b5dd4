import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from gui.panels.column_list import MISSING, ROLE, TYPE

pytestmark = pytest.mark.usefixtures("few_folds")
LEFT = Qt.MouseButton.LeftButton


def previewing(app):
    return app.qtbot.waitSignal(app.window.session.runner.previewed)


def opened(app, path):
    app.go_to("validation")
    with previewing(app):
        app.window.opener.open(str(path))
    app.settle()
    assert app.window.opener.dialog.isVisible()
    return app.window.opener.dialog


def pick(app, row, place, choice):
    dialog = app.window.opener.dialog
    cell = dialog.columns.visualRect(dialog.column_list.index(row, place))
    QTest.mouseClick(dialog.columns.viewport(), LEFT, pos=cell.center())
    action = next(action for action in dialog.menu.actions() if action.text() == choice)
    with previewing(app):
        QTest.mouseClick(dialog.menu, LEFT, pos=dialog.menu.actionGeometry(action).center())
    return app.settle()


def roles(dialog):
    return [
        dialog.column_list.index(row, ROLE).data().split()[0] for row in range(dialog.column_list.rowCount())
    ]


def test_roles_are_corrected_undone_and_carried_to_the_diagnosis(app, mixed_table):
    dialog = opened(app, mixed_table)
    assert dialog.summary.text() == "homes.csv: 90 rows, 6 columns"
    pick(app, 4, ROLE, "target")
    pick(app, 2, ROLE, "ignore")
    assert (app.setup.data.target, app.setup.data.features) == ("sold", ("size", "town", "price"))
    with previewing(app):
        app.window.document.undo()
    app.settle()
    assert roles(dialog) == ["ignore", "feature", "feature", "feature", "target", "feature"]
    app.press(dialog.diagnose)
    assert app.settle().to_json()["task"] == "classification" and not dialog.isVisible()


def test_a_stray_word_is_shown_and_its_column_can_be_retyped(app, write_table):
    dialog = opened(app, write_table(size=[*range(29), "big"], y=[i / 7 for i in range(30)]))
    assert 'has "big"' in dialog.column_list.index(0, 4).data() and not dialog.diagnose.isEnabled()
    assert pick(app, 0, TYPE, "number").to_json()["rows"] == 30
    assert dialog.column_list.index(0, 3).data() == "1" and dialog.diagnose.isEnabled()


def test_a_file_that_is_refused_can_be_corrected(app, tmp_path):
    path = tmp_path / "bare.txt"
    path.write_text("".join(f"{i / 3},{i * 5 % 11 / 7}\n" for i in range(30)))
    dialog = opened(app, path)
    assert "set the header line to 0" in dialog.message.text() and app.setup.data.kind == "formula"
    with previewing(app):
        dialog.editors["header"].field.selectAll()
        QTest.keyClicks(dialog.editors["header"].field, "0")
        QTest.keyClick(dialog.editors["header"].field, Qt.Key.Key_Return)
    assert app.settle().to_json()["rows"] == 30 and roles(dialog) == ["feature", "target"]
    assert not app.window.stage.banner.isVisible()


def test_cells_copied_from_a_spreadsheet_are_pasted(app):
    QApplication.clipboard().setText("a word")
    app.shortcut(Qt.Key.Key_V)
    assert "no table" in app.window.stage.banner_text.text()
    QApplication.clipboard().setText("größe\ty\r\n" + "".join(f"{i},5\t{i},25\r\n" for i in range(30)))
    with previewing(app):
        app.shortcut(Qt.Key.Key_V)
    table = app.setup.data.load()
    assert (table.features, table.x[1, 0], table.y[1]) == (("größe",), 1.5, 1.25)


def test_a_suspect_code_is_a_gap_until_it_is_kept_as_a_value(app, write_table):
    towns = ["north", "south", "NA"] * 10
    dialog = opened(
        app, write_table(size=[*range(28), -999, -999], town=towns, y=[i * 7 % 30 / 7 for i in range(30)])
    )
    assert "−999 in 2 rows" in dialog.fixes.rows[0].text.text()
    assert dialog.column_list.index(0, MISSING).data().startswith("2")
    pick(app, 1, MISSING, 'Keep "NA" as a value')
    assert app.setup.data.load().categories[1] == ("NA", "north", "south")
    field = dialog.editors["missing_values"].field
    QTest.keyClicks(field, "0, north")
    with previewing(app):
        QTest.keyClick(field, Qt.Key.Key_Return)
    assert app.setup.data.missing_values == (0, "north")
    dialog.close()
    app.settle()
    app.press(app.window.reading_dock.fixes.rows[0].button)
    assert "suspect-code" not in [notice.code for notice in app.settle().warnings]
    assert app.setup.data.load().x[:, 0].tolist().count(-999) == 2


def test_a_guessed_encoding_is_shown_and_another_can_be_chosen(app, tmp_path):
    path = tmp_path / "towns.csv"
    path.write_text("Łódź,y\n" + "".join(f"{i / 3},{i * 5 % 11 / 7}\n" for i in range(30)), "cp1250")
    dialog = opened(app, path)
    said = dialog.guess.rows[0].text
    assert said.isVisible() and dialog.editors["encoding"].field.currentText() in said.text()
    assert dialog.column_list.index(0, 0).data() in said.text()
    with previewing(app):
        app.choose(dialog.editors["encoding"].field, "Central European (Windows)")
    assert dialog.sample.isVisible() and '"Łódź"' in dialog.sample.text() and not said.isVisible()
    assert app.settle().warnings == () and app.setup.data.load().features == ("Łódź",)
