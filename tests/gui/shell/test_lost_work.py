"""Each way in which work could be lost, tried in the window."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
from PySide6.QtCore import QLockFile, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from engine.document.lesson import MAX_NOTE_LENGTH, Lesson, Step
from engine.document.lesson_file import load_lesson, save_lesson
from engine.execution.work import Work
from engine.messages import SimulationError
from lecturer import CTRL, CTRL_SHIFT, Key, add_step, answering, offered, save, take_offer, will_save_to
from paths import SAMPLES


@pytest.fixture
def file(monkeypatch, tmp_path):
    return will_save_to(monkeypatch, tmp_path / "mine.bvlab")


def steps(app):
    return app.window.document.state.lesson.steps


def degree(lesson):
    return lesson.steps[0].setup.model.degree


def test_two_windows_on_one_lesson_do_not_overwrite_each_other(launch, file, monkeypatch):
    first, second = launch(), launch()
    save(first)
    second.window.file_actions.open(str(file))
    first.type("model.degree", "7")
    save(first)
    second.type("model.degree", "2")
    assert degree(save(second, "Cancel")) == 7 and second.window.isWindowModified()
    assert degree(save(second, "Replace it")) == 2 == degree(save(second))
    other = will_save_to(monkeypatch, file.with_name("other.bvlab"))
    save(first, "Save as…")
    assert (degree(load_lesson(other)), degree(load_lesson(file))) == (7, 2)


def test_saving_takes_what_is_being_typed_and_reopening_takes_what_was_saved(app, file):
    save(app)
    field = app.editor("model.degree").field
    field.setFocus()
    field.selectAll()
    QTest.keyClicks(field, "7")
    QTest.keyClick(field, Key.Key_S, CTRL)
    assert degree(load_lesson(file)) == 7
    app.type("model.degree", "8")
    answering(app, lambda: app.window.file_actions.open(str(file)), "Save")
    assert app.setup.model.degree == 8


def test_escape_in_the_editor_asks_and_leaves_no_empty_step(app):
    editor = app.window.teaching.editor

    def escape(*labels):
        answering(app, lambda: QTest.keyClick(editor.note, Key.Key_Escape), *labels)

    app.shortcut(Key.Key_N, CTRL_SHIFT)
    escape()
    assert not (editor.isVisible() or steps(app) or app.window.isWindowModified())
    app.shortcut(Key.Key_N, CTRL_SHIFT)
    QTest.keyClicks(editor.note, "Typed")
    escape("Go on editing")
    assert editor.isVisible() and editor.note.toPlainText() == "Typed"
    escape("Discard")
    assert not (editor.isVisible() or steps(app) or app.window.document.can_undo)
    app.shortcut(Key.Key_N, CTRL_SHIFT)
    QTest.keyClicks(editor.note, "Kept")
    escape("Keep")
    app.shortcut(Key.Key_E)
    QTest.keyClicks(editor.question, "Why?")
    answering(app, editor.close, "Discard")
    assert [(step.note, step.question) for step in steps(app)] == [("Kept", "")]


def test_text_in_the_editor_comes_back_after_a_crash_even_if_it_is_too_long(launch, file):
    first = launch()
    editor, recovery = first.window.teaching.editor, first.window.recovery
    add_step(first, "One")
    save(first)
    recovery.timer.start(0)
    first.qtbot.waitUntil(lambda: not recovery.timer.isActive())
    first.shortcut(Key.Key_E)
    QTest.keyClicks(editor.note, "Half a thought")
    first.qtbot.waitUntil(recovery.file.exists)
    assert load_lesson(recovery.file).steps[0].note == "Half a thought"
    QApplication.clipboard().setText(" more" * (MAX_NOTE_LENGTH // 5))
    QTest.keyClick(editor.note, Key.Key_V, CTRL)
    answering(first, first.shut)
    second = launch()
    second.window.make_offers()
    take_offer(second, "Restore it")
    assert steps(second)[0].note == "Half a thought" + " more" * (MAX_NOTE_LENGTH // 5)


def test_a_change_during_a_question_is_saved_or_said_not_to_be(app, file, tmp_path):
    setup, pinned = app.setup, app.setup.edited({"model.degree": 1})
    for asking in ("hidden-truth", "pinned", "blank"):
        step = Step("tradeoff", setup, question="Why?", asking=asking, pinned=pinned)
        save_lesson(Lesson(steps=(step,)), tmp_path / "asks.bvlab")
        app.window.file_actions.open(str(tmp_path / "asks.bvlab"))
        assert save(app).steps == (step,)
        app.press(app.window.lesson_dock.to_lab)
        app.type("model.degree", "7")
        assert app.window.lesson_dock.keep.isVisible()
        app.settle()
        assert save(app, "Save without them").steps == (step,)
        assert app.window.status.text.text().endswith("without the changes on screen")
        # While the question shows the pinned setup, that is the one being changed.
        changed = {"pinned" if asking == "pinned" else "setup": setup.edited({"model.degree": 7})}
        assert save(app, "Keep in step", modifier=CTRL_SHIFT).steps == (replace(step, **changed),)
        assert app.window.file_actions.path == file and app.window.document.state.is_asking


def test_reshuffled_curves_are_saved_with_their_step(app, file):
    def ghosts():
        app.settle()
        return app.view.ghosts.getData()[1].tolist()

    app.go_to("validation")
    for _ in range(2):
        app.press(app.view.reshuffle)
        app.settle()
    drawn = ghosts()
    add_step(app, "Three shuffles")
    app.type("data.n", "50")
    add_step(app, "More rows")
    assert [len(step.view_state.shuffles) for step in save(app).steps] == [2, 0] and not ghosts()
    app.shortcut(Key.Key_N)
    app.window.file_actions.open(str(file))
    assert drawn and ghosts() == pytest.approx(drawn, nan_ok=True)
    app.press(app.window.lesson_dock.to_lab)
    app.type("seed", "1")
    app.shortcut(Key.Key_PageDown, Qt.KeyboardModifier.NoModifier)
    app.shortcut(Key.Key_Z)
    assert app.setup.seed == 1 and not ghosts()


@pytest.mark.parametrize("is_folder_there", [False, True])
def test_the_window_says_once_that_it_cannot_keep_unsaved_work(app, tmp_path, monkeypatch, is_folder_there):
    # Permissions do not bind a test that runs as root, so each case is brought about another way.
    if is_folder_there:
        monkeypatch.setattr(QLockFile, "tryLock", lambda *_: False)
    else:
        (tmp_path / "bvlab").write_text("")
    app.window.recovery.timer.start(0)
    app.type("model.degree", "7")
    app.qtbot.waitUntil(lambda: "A crash would lose unsaved work" in offered(app))
    take_offer(app, "OK")
    assert not app.window.recovery.write() and not offered(app)


def test_a_released_recovery_copy_is_restored_and_stays_until_there_is_a_new_one(
    app, tmp_path, mixed_table, monkeypatch
):
    stored = json.loads((SAMPLES / "version-1.bvlab").read_bytes())
    stored["steps"][2]["setup"] = {"data": {"kind": "table", "path": mixed_table, "target": "price"}}
    stored["steps"][2]["lab"] = "validation"
    left = tmp_path / "bvlab" / "unsaved-0000.bvlab"
    left.parent.mkdir(exist_ok=True)
    left.write_text(json.dumps(stored))
    app.window.make_offers()
    # A newer offer does not take away the way back to the work.
    app.window.offers.offer("Something else", {"OK": lambda: None})
    take_offer(app, "OK")
    monkeypatch.setattr(QLockFile, "tryLock", lambda *_: False)
    take_offer(app, "Restore it")
    assert len(steps(app)) == 10 and steps(app)[0].setup.data.snapshot.content.startswith(b"dose")
    assert steps(app)[2].setup.data.snapshot.content == Path(mixed_table).read_bytes() and left.exists()


def test_the_banner_of_a_failed_run_goes_when_it_is_started_again(app, monkeypatch):
    def die(*_):
        raise SimulationError("a worker process died.")

    with monkeypatch.context() as patch:
        patch.setattr(Work, "begin", die)
        app.type("model.degree", "7")
        app.settle()
    assert app.window.stage.banner.isVisible()
    app.press(app.window.status.button)
    assert app.settle().is_final and not app.window.stage.banner.isVisible()
