from PySide6.QtCore import Qt

from gui.lessons.picker import NumberPicker


def test_the_picker_shows_values_and_gives_the_text_to_insert(qtbot):
    picker, picked = NumberPicker(), []
    qtbot.addWidget(picker)
    picker.picked.connect(picked.append)
    picker.show_values({"recall": 0.5, "models": [{"bias2": 0.25}], "name": "words"})
    assert picker.rows.topLevelItemCount() == 2

    picker.search.setText("Bias")
    picker.styles.setCurrentText("Percentage")
    assert [picker.rows.currentItem().text(column) for column in (0, 1)] == ["models.0.bias2", "25.0%"]
    qtbot.keyClick(picker.search, Qt.Key.Key_Return)
    qtbot.keyClick(picker.rows, Qt.Key.Key_Return)
    assert picked == ["{{models.0.bias2|%}}"] * 2

    picker.search.setText("nothing")
    assert not picker.insert.isEnabled()
