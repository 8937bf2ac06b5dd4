"""Drawing a pin changes nothing that belongs to the current result."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from engine import api
from engine.document.lesson import ViewState
from engine.document.lesson_file import load_lesson, save_lesson
from engine.labs import LABS

# For each lab: settings for the current result, and changes that leave the pin with less to select.
CASES = {
    "dartboard": ({"runs": 20}, {"runs": 2}),
    "tradeoff": ({"runs": 20}, {"runs": 2}),
    "compare": ({"runs": 20}, {"runs": 2, "models": [{"kind": "linear"}, {"kind": "knn"}]}),
    "learning-curve": ({"runs": 20}, {"runs": 2, "show": "map"}),
    "validation": ({"folds": 5}, {"folds": 2, "model": {"kind": "knn"}, "sweep.values": None}),
    "estimators": ({"runs": 20}, {"methods": ["train"]}),
    "bootstrap": ({"resamples": 200}, {"resamples": 10}),
    "intervals": ({"runs": 20}, {"runs": 2}),
    "classifier": ({}, {"data": {"kind": "table", "path": "example:iris"}}),
    "diagnose": ({"data.path": "example:iris", "model": {"kind": "knn"}}, {"model": {"kind": "linear"}}),
}


def selection(view):
    tools = [(tool.isEnabled(), tool.isChecked()) for tool in view.tools]
    return view.result, view.view_state(), view.state_for(view.result), tools


@pytest.mark.parametrize("lab", LABS)
def test_a_pin_with_less_to_select_leaves_the_selection_alone(few_remedies, app, lab):
    current, smaller = CASES[lab]
    app.window.document.apply(lambda workspace: workspace.in_lab(lab).edited(current))
    result, view = app.settle(), app.view
    view.restore(ViewState(drawn=15, selected=3))
    if lab == "diagnose":
        for _ in result.findings.changes:
            QTest.keyClick(view.remedies, Qt.Key.Key_Down)
    before = selection(view)

    view.pinned = api.run(lab, result.setup.edited(smaller).model_dump())
    if lab == "diagnose":
        assert len(view.pinned.findings.changes) <= view.selected
    view.draw(view.pinned, view.state_for(view.pinned))
    assert selection(view) == before
    view.redraw()
    assert selection(view) == before and view.compared_reading()


def test_a_pin_with_fewer_points_leaves_the_chosen_point_chosen(app):
    view = app.view
    view.fits.plot.setFocus()
    for key in (Qt.Key.Key_Period, Qt.Key.Key_Comma):
        QTest.keyClick(view.fits.plot, key)
    view.pinned = api.run("tradeoff", app.setup.edited({"data.n": 20, "runs": 2}).model_dump())
    view.redraw()
    QTest.keyClick(view.fits.plot, Qt.Key.Key_Delete)
    assert len(app.setup.points) == 39


def test_several_pins_are_labelled_outlast_a_formula_and_are_saved(app, tmp_path):
    window, strip, plot = app.window, app.view.pin_strip, app.view.complexity

    def labels():
        return [label.text() for label in (*strip.labels, strip.current) if label.isVisible()]

    def is_ghost(result):
        curves = (ghost.getData()[1][:5] for ghost in plot.ghosts.items if ghost.isVisible())
        return any(np.array_equal(curve, result.errors.value["test_error"][:5]) for curve in curves)

    first = app.settle()
    assert not strip.isVisible()
    app.shortcut(Qt.Key.Key_K)
    app.type("data.sigma", "0.2")
    second = app.settle()
    app.press(strip.another)
    app.type("data.f", "cos(x)")
    result = app.settle()
    assert labels() == [
        "Pin 1: f(x) = sin(x), σ = 0.5",
        "Pin 2: f(x) = sin(x)",
        "Now: f(x) = cos(x), σ = 0.2",
    ]
    assert is_ghost(first) and is_ghost(second) and "was 0.04" in app.reading()
    assert {tag.toPlainText() for tag in plot.ghosts.tags if tag.isVisible()} == {"1", "2"}

    save_lesson(window.document.state.to_save(window.stage.view_state()), tmp_path / "pins.bvlab")
    app.shortcut(Qt.Key.Key_H)
    app.settle()
    assert labels() == ["Pin 1: hidden truth", "Pin 2: hidden truth", "Now: hidden truth"]
    app.shortcut(Qt.Key.Key_H)
    app.press(strip.removers[0])
    app.settle()
    assert labels()[0] == "Pin: f(x) = sin(x)" and is_ghost(second) and not is_ghost(first)
    assert not any(tag.isVisible() for tag in plot.ghosts.tags)
    app.shortcut(Qt.Key.Key_K, Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier)
    assert window.document.workspace.pins == (second.setup, result.setup)
    app.shortcut(Qt.Key.Key_K)
    app.settle()
    assert not strip.isVisible() and not is_ghost(second)

    window.document.turn(lambda state: state.opening(load_lesson(tmp_path / "pins.bvlab")))
    app.settle()
    assert len(labels()) == 3 and is_ghost(first) and is_ghost(second)
