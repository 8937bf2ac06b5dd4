"""A lesson as a page: the way to the lab and back, drawing a prediction, and words that stay true."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from engine.document.exercise import SKETCH_POINTS
from engine.document.lesson_file import BUILT_IN, find_lesson, load_lesson
from engine.labs import LABS
from gui.plots.plot import Plot
from gui.plots.tables import table_of
from gui.views.base.table_dialog import TableDialog
from lecturer import CTRL_SHIFT, Key


def turn_to(app, lesson, wanted, asks=False):
    app.window.file_actions.open_built_in(lesson)
    steps = app.window.document.state.lesson.steps
    place = next(place for place, step in enumerate(steps) if wanted(step))
    app.window.document.turn(lambda state: state.at(place, asks=asks))
    return steps[place]


def is_drawn(step):
    return step.exercise and step.exercise.is_prediction


def is_average(step):
    return step.title == "The average model"


@pytest.fixture
def sketch(app):
    turn_to(app, "bias-variance", is_drawn, asks=True)
    app.settle()
    return app.view.sketching.sketch


def test_a_step_shows_only_itself_and_the_lab_is_one_click_away(app):
    window, dock = app.window, app.window.lesson_dock
    lab_parts, width = (window.tabs, window.data_dock, window.model_dock), window.data_dock.width()
    step = turn_to(app, "bias-variance", is_average)
    app.settle()
    assert not any(part.isVisible() for part in (*lab_parts, dock.edit))
    app.press(dock.to_lab)
    assert all(part.isVisible() for part in lab_parts) and app.setup == step.setup
    app.type("data.n", "77")
    app.press(dock.to_page)
    assert not any(part.isVisible() for part in lab_parts) and "77" in dock.sign.text()
    app.press(dock.reset)
    assert app.setup == step.setup
    app.shortcut(Key.Key_N)
    app.settle()
    assert all(part.isVisible() for part in lab_parts) and window.data_dock.width() == width


def test_a_guess_is_drawn_with_the_mouse_and_stays_under_the_truth(app, sketch):
    window, plot = app.window, sketch.plot
    assert sketch.is_open and plot.width() > 500 and window.lesson_dock.question.isVisible()
    frame = plot.geometry()
    app.drag_pixels(plot.canvas.viewport(), sketch.pixel_at(0, 0.8), sketch.pixel_at(SKETCH_POINTS - 1, 0.2))
    drawn = window.document.state.step.response.sketch
    assert (drawn[0], drawn[-1]) == pytest.approx((0.8, 0.2), abs=0.01) and (np.diff(drawn) <= 0).all()
    app.press(window.lesson_dock.forward)
    app.settle()
    assert not plot.is_covered and plot.isVisible() and plot.height() == frame.height()
    assert len(sketch.line.getData()[0]) == SKETCH_POINTS and not sketch.is_open


def test_a_guess_is_drawn_with_the_keys_while_presenting(app, sketch):
    window, place = app.window, app.window.document.state.place
    app.shortcut(Key.Key_F5, Qt.KeyboardModifier.NoModifier)
    app.qtbot.waitUntil(window.isActiveWindow)
    sketch.plot.setFocus()
    for key in (Key.Key_Up, Key.Key_Right, Key.Key_Down, Key.Key_Down, Key.Key_Right):
        QTest.keyClick(sketch.plot, key)
    state = window.document.state
    assert state.is_asking and state.place == place
    assert state.step.response.sketch[:4] == (0.55, 0.45, 0.45, None)
    QTest.keyClick(sketch.plot, Key.Key_Delete)
    assert not any(window.document.state.step.response.sketch)
    window.presenter.leave()


def test_a_presented_change_is_signed_and_r_takes_it_back(app):
    window, dock = app.window, app.window.lesson_dock
    step = turn_to(app, "bias-variance", is_average)
    before = app.settle().to_json()["bias2"]
    app.shortcut(Key.Key_F5, Qt.KeyboardModifier.NoModifier)
    QTest.keyClick(dock.controls.form.editor("model.degree").slider, Key.Key_Up)
    after = app.settle().to_json()["bias2"]
    assert f"{before:.3f} (now {after:.3f})" in dock.note.toPlainText()
    assert dock.sign.isVisible() and dock.reset.isVisible()
    app.shortcut(Key.Key_R, Qt.KeyboardModifier.NoModifier)
    assert app.settle().setup == step.setup and not dock.sign.isVisible()
    assert "(now" not in dock.note.toPlainText()
    window.presenter.leave()


def test_an_unfinished_result_says_so_and_its_note_waits(app):
    window, dock = app.window, app.window.lesson_dock
    turn_to(app, "many-inputs", lambda step: "forest" in step.title)
    app.qtbot.waitUntil(lambda: "Not final" in dock.sign.text())
    assert not window.session.result.is_final and "…" in dock.note.toPlainText()


@pytest.mark.parametrize("name", [name for name in BUILT_IN if "problem-set" not in name])
def test_each_lesson_has_curves_to_draw(name):
    assert sum(bool(is_drawn(step)) for step in load_lesson(find_lesson(name)).steps) >= 2


def test_a_plot_as_a_table_has_the_results_numbers(app):
    sweep = app.settle().to_json()["sweep"]
    app.window.activateWindow()
    app.qtbot.waitUntil(app.window.isActiveWindow)
    app.view.complexity.setFocus()
    QTest.keyClick(app.view.complexity, Key.Key_T, CTRL_SHIFT)
    dialog = app.window.findChild(TableDialog)
    table = dialog.table
    header = [table.horizontalHeaderItem(at).text() for at in range(table.columnCount())]
    shown = [float(table.item(row, header.index("variance")).text()) for row in range(5)]
    assert shown == pytest.approx([each["variance"] for each in sweep[:5]], abs=0.001)
    QTest.keyClick(dialog, Key.Key_Escape)


@pytest.mark.parametrize("lab", LABS)
def test_every_plot_has_a_table(app, few_remedies, lab):
    app.shorten()
    app.go_to(lab)
    plots = [plot for plot in app.view.findChildren(Plot) if plot.isVisible()]
    assert plots and not [plot.title.text() for plot in plots if len(table_of(plot)) < 2]
