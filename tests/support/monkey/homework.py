"""Moves of a lecturer who sets and marks exercises, and of a student who answers them."""

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDialogButtonBox, QRadioButton

from monkey.controls import click_a_row, slide
from monkey.menus import use_the_menus
from monkey.user import Key, is_usable

_NAMES = ("Ada", "Ben", "=1+1", "a/b", " ")
_LIVE = ("0.3", "1", "{{variance}}", "{{test_error}}", "{{nothing}}")
_ENDINGS = (
    *("save-the-students-copy", "export-a-worksheet", "mark-a-folder"),
    *("hand-in-as-a-file", "hand-in-as-a-pdf"),
)


def open_homework(monkey):
    monkey.open(monkey.files.homework(for_students=monkey.chance(0.5)))
    monkey.document.turn(lambda state: state.at(monkey.rng.randrange(max(len(state.lesson.steps), 1))))
    return True


def write_an_exercise(monkey):
    editor = monkey.window.teaching.editor
    if not monkey.trigger(monkey.window.teaching.add) or not editor.isVisible():
        return False
    form = editor.exercise
    editor.question.setPlainText("Why?")
    monkey.choose(form.kind)
    form.choices.setPlainText("1\n2")
    for field in (form.answer, form.quantity):
        field.setText(monkey.rng.choice(_LIVE))
    form.tolerance.setText(monkey.rng.choice(["5%", "0.1"]))
    click_a_row(monkey, editor)
    # If it is refused, the editor stays open for other moves.
    monkey.seen["written"] += monkey.click(editor.buttons.button(QDialogButtonBox.StandardButton.Ok))
    return True


def answer(monkey):
    dock = monkey.window.lesson_dock
    box, name = dock.answer, dock.student.name
    if is_usable(name) and (not name.text() or monkey.chance(0.1)):
        monkey.write(name, monkey.rng.choice(_NAMES))
        monkey.write(dock.student.student_id, monkey.rng.choice(_NAMES))
    sketch = monkey.window.view.sketching.sketch
    if sketch and sketch.is_open and sketch.plot.isVisible():
        monkey.drag(sketch.plot.canvas.viewport())
        QTest.keyClick(sketch.plot, monkey.rng.choice([Key.Key_Up, Key.Key_Right, Key.Key_Delete]))
        monkey.seen["sketched"] += 1
    elif not box.isVisible() or not (
        monkey.write(box.number) or monkey.write(box.words) or monkey.click(monkey.pick(QRadioButton, box))
    ):
        slide(monkey)
    monkey.seen["checked"] += monkey.click(box.check)
    if monkey.chance(0.5):
        monkey.trigger(monkey.window.teaching.forward) or monkey.trigger(monkey.window.teaching.back)
    return True


def assign_hand_in_or_mark(monkey):
    return use_the_menus(monkey, _ENDINGS)
