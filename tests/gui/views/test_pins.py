"""Drawing a pin changes nothing that belongs to the current result."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

import engine
from engine.document.lesson import ViewState
from engine.labs import LABS

# For each lab: settings for the current result, and changes that leave the pin with less to select.
CASES = {
    "dartboard": ({"runs": 20}, {"runs": 2}),
    "tradeoff": ({"runs": 20}, {"runs": 2}),
    "compare": ({"runs": 20}, {"runs": 2, "models": [{"kind": "linear"}, {"kind": "knn"}]}),
    "learning-curve": ({"runs": 20}, {"runs": 2, "show": "map"}),
    "validation": ({"folds": 5}, {"folds": 2, "model": {"kind": "knn"}}),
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
def test_a_pin_with_less_to_select_leaves_the_selection_alone(few_folds, app, lab):
    current, smaller = CASES[lab]
    app.window.document.apply(lambda workspace: workspace.in_lab(lab).edited(current))
    result, view = app.settle(), app.view
    view.restore(ViewState(drawn=15, selected=3))
    if lab == "diagnose":
        for _ in result.findings.changes:
            QTest.keyClick(view.remedies, Qt.Key.Key_Down)
    before = selection(view)

    view.pinned = engine.run(lab, result.setup.edited(smaller).model_dump(), parallel=False)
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
    view.pinned = engine.run("tradeoff", app.setup.edited({"data.n": 20, "runs": 2}).model_dump())
    view.redraw()
    QTest.keyClick(view.fits.plot, Qt.Key.Key_Delete)
    assert len(app.setup.points) == 39
