"""The pictures for many inputs, worked with the mouse and the keyboard."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from pytest import approx

from gui.panels.form import Form


def shown(app):
    return {name for name, plot in app.view.plots().items() if plot.isVisible()}


def options(app, key):
    field = app.editor(key).field
    return [field.itemText(place) for place in range(field.count())]


def unfold(app, key):
    app.press(
        next(form.more for form in app.window.findChildren(Form) if form.editor(key) and form.isVisible())
    )


def open_sparse(app, **changes):
    assert not app.editor("picture").isVisible()
    app.source("Many inputs, sparse")
    app.window.document.edit({"runs": 4, **changes})
    return app.settle()


def test_weights_follow_the_marker_on_their_paths(app, fits_started):
    result = open_sparse(app, model={"kind": "lasso", "alpha": 0.1})
    view, started = app.view, len(fits_started)
    assert shown(app) == {"weights", "selection", "complexity", "paths"}
    before, frame = view.fits.average.getData()[1][0], view.fits.plot.box.targetRange()
    app.drag(view.paths, (view.paths.marker.value, 0.5), (np.log10(0.5), 0.5))
    result = app.settle()
    assert app.setup.model.alpha == 0.5 and len(fits_started) == started
    assert view.fits.average.getData()[1][0] == approx(result.of_inputs("weights")[:, 0].mean())
    assert view.fits.average.getData()[1][0] < before - 0.2 and view.fits.plot.box.targetRange() == frame

    QTest.keyClick(view.fits.plot, Qt.Key.Key_Up)
    assert view.fits.highlight.getData()[1] == approx(result.of_inputs("weights")[0])
    app.window.document.apply(lambda workspace: replace(workspace, hide_truth=True))
    app.settle()
    assert shown(app) == {"weights", "complexity", "paths"} and not app.editor("data.active").isVisible()
    assert not any(len(line.getData()[0]) for line in (view.fits.truth, view.paths.truth, view.paths.others))


def test_other_models_are_drawn_along_an_input_or_against_the_truth(app):
    open_sparse(app, model={"kind": "knn"})
    assert options(app, "picture") == ["Fits along an input", "Predicted against true"]
    assert np.ptp(app.view.fits.truth.getData()[1]) > 4
    app.choose("along", "x7")
    app.settle()
    assert np.ptp(app.view.fits.truth.getData()[1]) == 0
    app.type("data.p", "5")
    assert app.settle().problem.drawn_feature == "x1"
    app.choose("picture", "Predicted against true")
    predictions = app.settle().picture.predictions
    assert shown(app) == {"predicted", "complexity"} and not app.editor("along").isVisible()
    assert app.view.fits.average.getData()[0] == approx(predictions.truth)


def test_the_marker_sets_the_data_and_hides_with_the_truth(app, fits_started):
    app.shorten()
    app.choose("sweep.parameter", "Data: Noise σ")
    app.settle()
    plot, started = app.view.complexity, len(fits_started)
    app.drag(plot, (0.5, 1), (1.5, 1))
    QTest.keyClick(plot, Qt.Key.Key_Left)
    result = app.settle()
    assert app.setup.data.sigma == 1 and len(fits_started) == started
    assert app.view.fits.points.getData()[1] == approx(app.setup.data.training_set(app.setup.seed, 0, 40)[1])
    assert result.reading.terms[-1].value.startswith("1.0")
    app.window.document.apply(lambda workspace: replace(workspace, hide_truth=True))
    app.settle()
    assert shown(app) == {"fits"}


def test_degrees_of_freedom_and_trees_are_offered_where_they_apply(app):
    app.window.document.edit({"runs": 60})
    unfold(app, "show")
    app.settle()
    assert "Tree correlation" not in options(app, "show")
    app.choose("show", "Degrees of freedom")
    app.settle()
    app.click(app.view.freedom[1], np.log10(7), 0.05)
    app.settle()
    assert app.setup.model.degree == 6 and "7.0 degrees of freedom" in app.reading()
    assert shown(app) == {"fits", "error-sources", "degrees-of-freedom", "optimism"}
    app.family("Random forest")
    app.settle()
    app.choose("show", "Tree correlation")
    result = app.settle()
    assert app.view.forest[1].curve.getData()[1] == approx(result.errors.value["tree_correlation"])
    app.family("Nearest neighbours")
    app.settle()
    assert shown(app) == {"fits", "error-sources", "complexity"} and app.setup.show == "complexity"


def test_a_pin_keeps_its_weights_beside_those_of_another_model(app):
    open_sparse(app)
    plot, pinned = app.view.fits.plot, app.view.fits.average.getData()[1]
    app.shortcut(Qt.Key.Key_K)
    app.type("model.alpha", "100")
    app.settle()
    ghosts = [ghost.getData()[1] for ghost in plot.ghosts.items if ghost.isVisible()]
    assert any(np.array_equal(ghost, pinned) for ghost in ghosts)
    assert app.view.fits.average.getData()[1][0] < 0.6 * pinned[0]


def test_compare_sets_a_model_or_the_data_from_its_curves(app, fits_started):
    app.shorten()
    app.go_to("compare")
    unfold(app, "show")
    app.choose("show", "Degrees of freedom")
    app.settle()
    plot, started = app.view.curves, len(fits_started)
    assert shown(app) == {"fits", "curves"}
    app.click(plot, *(values[5] for values in plot.lines[1].getData()))
    app.settle()
    QTest.keyClick(plot, Qt.Key.Key_Right)
    app.settle()
    assert (app.setup.place, app.setup.model.degree) == (1, 6) and len(fits_started) == started
    app.choose("sweep.parameter", "Data: Points n")
    app.settle()
    app.drag(plot, (np.log10(40), 0.1), (2, 0.1))
    assert app.settle().to_json()["measured_at_n"] == 100
    assert not app.editor("show").isVisible()
    app.choose("sweep.parameter", "nothing")
    app.settle()
    app.choose("show", "As bars")
    app.settle()
    assert shown(app) == {"fits", "errors"}
