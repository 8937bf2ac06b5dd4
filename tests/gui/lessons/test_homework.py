"""Homework in a real window: writing, practising, assigning, answering, handing in and marking."""

import csv
import shutil
from dataclasses import replace

import pytest
from pypdf import PdfReader
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDialogButtonBox, QFileDialog

from engine.document.lesson_file import find_lesson, load_lesson, save_lesson
from engine.homework.copies import students_copy
from lecturer import CTRL_SHIFT, LEFT, Key, answering, take_offer, will_save_to


def ok(editor):
    return editor.buttons.button(QDialogButtonBox.StandardButton.Ok)


def begin_exercise(app, question, kind):
    editor = app.window.teaching.editor
    app.shortcut(Key.Key_N, CTRL_SHIFT)
    QTest.keyClicks(editor.title, "zebra")
    QTest.keyClicks(editor.note, "The answer is zebra.")
    QTest.keyClicks(editor.question, question)
    app.choose(editor.exercise.kind, kind)
    return editor, editor.exercise


def finish(app, editor):
    assert ok(editor).isEnabled()
    app.press(ok(editor))
    app.settle()


def write_three_exercises(app):
    app.type("runs", "40")
    app.type("model.degree", "3")
    app.settle()
    editor, form = begin_exercise(app, "What is the variance?", "A number")
    assert not ok(editor).isEnabled()
    editor.activateWindow()
    form.answer.setFocus()
    app.qtbot.waitUntil(form.answer.hasFocus)
    QTest.keyClicks(editor.numbers.search, "variance")
    app.press(editor.numbers.insert)
    assert form.answer.text() == "{{variance}}"
    QTest.keyClicks(form.tolerance, "0.1%")
    finish(app, editor)

    editor, form = begin_exercise(app, "Get the test error under 0.35.", "A goal to reach with the controls")
    QTest.keyClicks(form.quantity, "{{test_error}}")
    QTest.keyClicks(form.answer, "0.35")
    assert not ok(editor).isEnabled()
    (degree,) = editor.controls.findItems("(model.degree)", Qt.MatchFlag.MatchContains)
    editor.controls.setCurrentItem(degree)
    QTest.keyClick(editor.controls, Key.Key_Space)
    finish(app, editor)
    finish(app, begin_exercise(app, "Why?", "A few sentences")[0])


def give_name(app, name, student_id="s1"):
    box = app.window.lesson_dock.student
    for field, text in ((box.name, name), (box.student_id, student_id)):
        QTest.keyClicks(field, text)
        QTest.keyClick(field, Key.Key_Return)
    return app.settle()


def set_control(app, key, text):
    field = app.window.lesson_dock.controls.form.editor(key).field
    field.selectAll()
    QTest.keyClicks(field, text)
    QTest.keyClick(field, Key.Key_Return)
    app.settle()


def go(app, place):
    steps = app.window.lesson_dock.steps
    app.choose(steps, steps.itemText(place))
    return app.settle()


@pytest.fixture
def problem_set(tmp_path):
    """Its first six steps, which are quick."""
    lesson = load_lesson(find_lesson("problem-set"))
    save_lesson(students_copy(replace(lesson, steps=lesson.steps[:6])), tmp_path / "set.bvlab")
    return str(tmp_path / "set.bvlab")


def test_the_whole_way_round(app, monkeypatch, tmp_path):
    window, dock, homework = app.window, app.window.lesson_dock, app.window.homework
    write_three_exercises(app)
    lesson = will_save_to(monkeypatch, tmp_path / "lesson.bvlab")
    app.shortcut(Key.Key_S)
    written = lesson.read_bytes()
    homework.assign.trigger()
    assert lesson.read_bytes() == written and "lose its answers" in window.stage.banner_text.text()
    copy = will_save_to(monkeypatch, tmp_path / "homework.bvlab")
    homework.assign.trigger()
    assert "zebra" not in copy.read_text("utf-8") and "{{variance}}" not in copy.read_text("utf-8")

    (folder := tmp_path / "in").mkdir()
    variances = []
    for name, student_id, degree in (
        ("Ada", "s1", "1"),
        ("Ada", "s2", "6"),
        ("Ada", "s1", "6"),
        ("=Bob", "s4", "1"),
    ):
        window.file_actions.open(str(copy))
        assert not dock.answer.isVisible() and not homework.hand_in.isEnabled()
        assert window.focusWidget() is dock.student.name
        variances.append(give_name(app, name, student_id).to_json()["variance"])
        QTest.keyClicks(window.focusWidget(), "about a tenth")
        homework.hand_in.trigger()
        assert "not read as a number" in window.stage.banner_text.text()
        # Everyone copies the first number.
        dock.answer.number.selectAll()
        QTest.keyClicks(dock.answer.number, f"{variances[0]:.6f}".replace(".", ","))
        assert dock.answer.status.text().startswith("Read as 0.") and not dock.hand_in.isVisible()
        app.press(dock.forward)
        app.settle()
        set_control(app, "model.degree", degree)
        app.press(dock.forward)
        will_save_to(monkeypatch, folder / f"{9 - len(variances)}.bvlab")
        assert "not answered 3" in answering(app, homework.hand_in.trigger, "No")[0]
        QTest.keyClicks(window.focusWidget(), f"{name} says *so*.")
        app.press(dock.hand_in)
        assert f"Upload {9 - len(variances)}.bvlab" in window.offers.text.text()
    assert variances[0] == variances[2] != variances[3]
    pdf = will_save_to(monkeypatch, tmp_path / "bob.pdf")
    homework.hand_in_pdf.trigger()
    pages = PdfReader(pdf).pages
    text = " ".join(" ".join(page.extract_text() for page in pages).split())
    assert "=Bob says *so*." in text and "model.degree = 1" in text and pages[0].images

    window.file_actions.open(str(lesson))
    archive, marks = shutil.make_archive(tmp_path / "all", "zip", folder), homework.marking.window
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (archive, ""))
    homework.marking.zip.trigger()
    marks.tabs.setCurrentIndex(1)
    app.choose(marks.questions, "Q3: zebra (3 to mark)")
    assert marks.answers.item(0, 1).text() == "=Bob says *so*."
    for column, text in ((4, "Say why."), (3, "0.5")):
        marks.answers.setCurrentCell(0, column)
        QTest.keyClick(marks.answers, Key.Key_F2)
        QTest.keyClicks(marks.answers.focusWidget(), text)
        QTest.keyClick(marks.answers.focusWidget(), Key.Key_Return)
        app.qtbot.wait(10)
    homework.marking.zip.trigger()
    table = will_save_to(monkeypatch, tmp_path / "marks.csv")
    app.press(marks.save)
    rows = list(csv.DictReader(table.read_text("utf-8-sig").splitlines()))
    assert [(row["student_id"], row["status"], row["Q2"], row["Q3 mark"]) for row in rows] == [
        ("s4", "marked", "0", "0.5"),
        ("s1", "marked", "1", ""),
        ("s2", "marked", "1", ""),
        ("s1", "repeated", "0", ""),
    ]
    assert (rows[0]["name"], rows[0]["Q1"], rows[1]["Q1"]) == ("'=Bob", "0", "1")
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path / "back"))
    app.press(marks.save_feedback)
    assert "Say why." in (tmp_path / "back" / "_Bob s4 feedback.html").read_text("utf-8")


def test_the_editor_takes_a_choice_as_it_is_written_and_ticks_it(app):
    editor, form = begin_exercise(app, "Which?", "A choice")
    form.choices.setPlainText("2\n4\n8\n10")
    QTest.keyClicks(form.answer, "4")
    assert "✓ 4" in editor.preview.toPlainText() and editor.picture.isVisible()
    finish(app, editor)
    step = app.window.document.state.step
    assert (step.exercise.right_choice(None), step.asking) == (2, "shown")


def test_check_gives_feedback_and_a_hint(app):
    window, answer = app.window, app.window.lesson_dock.answer
    window.file_actions.open_built_in("problem-set")
    app.settle()
    QTest.keyClicks(answer.number, "0.5")
    app.press(answer.check)
    assert answer.feedback.text() == "✗ Too low." and not answer.hint_text.isVisible()
    app.press(answer.hint)
    assert answer.hint_text.isVisible()
    QTest.keyClicks(answer.number, "5")
    assert not answer.feedback.isVisible()
    QTest.keyClick(answer.number, Key.Key_Return)
    assert answer.feedback.text() == "✓ Right."

    go(app, 2)
    sketch = app.view.sketching.sketch
    canvas = sketch.plot.canvas.viewport()
    app.drag_pixels(canvas, sketch.pixel_at(0, 0.05), sketch.pixel_at(24, 0.05))
    app.press(answer.check)
    assert answer.feedback.text() == "✗ Too low at the low end of the x axis."
    app.drag_pixels(canvas, sketch.pixel_at(0, 0.85), sketch.pixel_at(14, 0.05))
    app.press(answer.check)
    assert answer.feedback.text() == "✓ Close enough."

    go(app, 3)
    set_control(app, "model.k", "4")
    app.press(answer.check)
    assert answer.feedback.text().startswith("✓ Reached")
    app.press(window.lesson_dock.to_lab)
    app.type("data.n", "200")
    app.press(answer.check)
    assert "Press Reset" in answer.feedback.text()
    assert "hidden" in app.reading()
    app.press(window.lesson_dock.forward)
    app.settle()
    assert "variance" in app.reading() and app.view.plots()["complexity"].star.isVisible()


def test_page_down_leaves_a_written_answer_and_the_list_keeps_back_the_title(app):
    window, dock = app.window, app.window.lesson_dock
    window.file_actions.open_built_in("problem-set")
    window.activateWindow()
    app.qtbot.waitUntil(dock.answer.number.hasFocus)
    window.document.turn(lambda state: state.at(4))
    assert dock.answer.words.hasFocus() and dock.steps.currentText() == "5. Exercise"
    QTest.keyClick(dock.answer.words, Key.Key_PageDown)
    assert dock.steps.currentText() == "5. Why training error misleads"


def test_a_students_window_gives_nothing_away(app, problem_set):
    window, teaching = app.window, app.window.teaching
    window.file_actions.open(problem_set)
    give_name(app, "Ada")
    go(app, 3)
    assert teaching.forward.text() == "&Next" and not window.lesson_dock.answer.check.isVisible()
    exporter = window.exporter
    off = (teaching.edit, teaching.add, teaching.hide_truth, exporter.numbers, exporter.command, window.tabs)
    assert not any(part.isEnabled() for part in off)
    assert app.view.compared_reading() is None and not app.view.plots()["complexity"].star.isVisible()
    window.document.edit({"data.n": 500})
    assert app.setup.data.n == 30 and "only the controls" in window.stage.banner_text.text()
    answering(app, window.file_actions.new, "Discard")
    app.settle()
    assert window.tabs.isEnabled() and exporter.numbers.isEnabled() and "variance" in app.reading()


@pytest.mark.thorough
def test_the_cheapest_threshold_is_not_given_away(app):
    app.window.file_actions.open_built_in("problem-set")
    go(app, 12)
    assert not app.view.roc.cheapest.isVisible() and not app.view.go_to_best.isEnabled()


def test_answers_and_settings_come_back_after_a_crash(launch, problem_set):
    app = launch()
    app.window.file_actions.open(problem_set)
    give_name(app, "Ada")
    go(app, 5)
    QTest.mouseClick(app.window.lesson_dock.answer.choices.button(2), LEFT)
    go(app, 3)
    set_control(app, "model.k", "4")
    setup = app.setup
    app.dispose()

    app = launch()
    app.window.make_offers()
    take_offer(app, "Restore it")
    go(app, 3)
    assert app.setup == setup and app.window.lesson_dock.student.name.text() == "Ada"
    app.press(app.window.lesson_dock.reset)
    assert app.setup.model.k == 20
    go(app, 5)
    assert app.window.lesson_dock.answer.choices.checkedId() == 2
