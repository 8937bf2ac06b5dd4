"""The automatic ranges of error axes."""

import numpy as np

from gui.plots.scales import linear_range, log_range


def test_curves_that_stay_far_above_zero_fill_the_axis():
    """Leave-one-out for mpg against horsepower, from degree 0."""
    estimate = [61.4, 24.8, 20.0, 20.1, 20.2, 19.9, 19.8, 19.7, 19.8, 20.0, 20.3]
    train = [61.1, 24.5, 19.8, 19.7, 19.7, 19.3, 19.1, 19.0, 19.0, 18.9, 18.9]
    for first in (0, 1):
        low, high = linear_range(np.array([estimate, train])[:, first:], 0, 1.25)
        assert 15 < low < 18.9 and 24.8 < high < 30
    assert linear_range(np.array([estimate, np.array(train) - 15]), 0)[0] == 0


def test_a_log_axis_reaches_the_largest_of_every_figure():
    low, high = 10 ** np.array(log_range(np.array([[0.7, 0.3, 0.3], [0.7, 0.4, 105], [0.6, 0.2, 0.17]])))
    assert 0.05 < low < 0.17 and high > 105


def test_the_model_as_set_is_on_the_scale_and_a_drag_holds_it_still(app):
    def is_in_view(plot, value):
        bottom, top = plot.box.viewRange()[1]
        return bottom <= value <= top

    document = app.window.document
    two_points = {"f": "sin(pi*x)", "low": -1, "high": 1, "n": 2, "sigma": 0}
    document.edit({"data": two_points, "model.degree": 0})
    errors, plot = app.settle().errors.value["test_error"], app.view.complexity
    document.drag({"model.degree": 1})
    app.settle()
    assert not is_in_view(plot, errors[1])
    document.end_drag()
    assert is_in_view(plot, errors[1])

    document.edit({"data": {"n": 20}, "model.degree": 9, "runs": 30})
    result = app.go_to("validation")
    estimate = result.assessment.curve[result.axis.current]
    assert estimate > 5 * result.assessment.curve[0] and is_in_view(app.view.sweep, estimate)
    app.go_to("learning-curve")
    app.type("data.n", "12")
    curve = app.settle().curve
    assert curve.test[curve.current] > 100 and is_in_view(app.view.plot, curve.test[curve.current])
