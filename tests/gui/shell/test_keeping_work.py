"""Nothing is lost or left behind by saving, pasting or typing."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog

from engine.document.exercise import MAX_TEXT_LENGTH, Exercise
from engine.document.lesson import Lesson, Step
from engine.labs import LABS
from gui.storage import kept_tables


def test_a_pasted_table_can_be_seen_and_deleted(app):
    QApplication.clipboard().setText("x\ty\n" + "".join(f"{k}\t{k % 7}.5\n" for k in range(30)))
    app.window.opener.paste()
    app.settle()
    dialog = app.window.menus.kept_files
    dialog.show_files()
    assert [dialog.files.topLevelItem(0).text(0)] == [path.name for path in kept_tables()]
    app.press(dialog.select_all)
    app.press(dialog.delete)
    assert not kept_tables() and not dialog.files.topLevelItemCount()


def test_a_saved_lesson_gets_its_other_columns_back_from_the_table(
    app, mixed_table, tmp_path, monkeypatch, qtbot
):
    app.open(mixed_table)
    app.window.document.edit({"data.features": ["size"]})
    for name in ("no folder/a", "a"):
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, name=name: (str(tmp_path / name), ""))
        assert app.window.file_actions.save() != app.window.stage.banner.isVisible()
    app.window.file_actions.open(str(tmp_path / "a.bvlab"))
    assert app.settle().setup.data.read().names == ["size", "price"]
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (mixed_table, ""))
    app.window.watcher.reload.trigger()
    qtbot.waitUntil(lambda: "town" in app.setup.data.read().names)
    assert app.setup.data.features == ("size",)


def test_a_full_answer_takes_no_more_and_keeps_its_end(app):
    step = Step(
        "intervals", LABS["intervals"].setup.build({}), question="Why?", exercise=Exercise(kind="text")
    )
    app.window.file_actions.restore(Lesson("Week", (step,)))
    app.settle()
    words, full = app.window.lesson_dock.answer.words, "a" * (MAX_TEXT_LENGTH - 4) + " end"
    words.insertPlainText(full)
    QTest.keyClick(words, Qt.Key.Key_Home, Qt.KeyboardModifier.ControlModifier)
    QTest.keyClicks(words, "xyz")
    assert app.window.document.state.step.response.text == words.toPlainText() == full
