import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from pytest import approx

from engine.evaluation.splitters import METHOD_NAMES


def test_stepping_through_the_folds_shows_each_fit_and_its_residuals(app, fits_started):
    errors = app.go_to("validation").assessment.split_errors[4]
    view = app.view
    fits_started.clear()

    def shown_error():
        actual, predicted, _ = view.fold.residuals.getData()[1].reshape(-1, 3).T
        return np.mean((actual - predicted) ** 2)

    app.press(view.next)
    assert shown_error() == approx(errors[1])
    app.click(view.splits, 20, 3)
    assert shown_error() == approx(errors[3]) and view.fold.title.text().startswith("Split 4")
    assert (view.splits.tints["estimate"].image.image > 0).sum(axis=0).tolist() == [1] * 40
    app.drag(view.sweep, (4, 0.8), (1, 0.8))
    app.settle()
    assert shown_error() == approx(view.result.assessment.split_errors[1, 3]) and fits_started == []


def test_the_split_before_the_first_is_the_last_even_beside_a_pin(app):
    app.go_to("validation")
    app.shortcut(Qt.Key.Key_K)
    app.settle()
    QTest.keyClick(app.view.splits, Qt.Key.Key_Left)
    assert app.view.fold.title.text().startswith("Split 5") and app.view.view_state().selected == 4


def test_earlier_shuffles_are_not_drawn_on_the_sweep_of_a_pin(app):
    pinned = app.go_to("validation")
    app.shortcut(Qt.Key.Key_K)
    app.family("Nearest neighbours")
    for _ in range(2):
        app.settle()
        app.press(app.view.reshuffle)
    assert len(app.settle().axis.positions) != len(pinned.axis.positions)
    app.shortcut(Qt.Key.Key_H)
    assert app.settle().setup == app.view.result.setup and "earlier shuffles" in app.view.sweep.legend.text()


def test_reshuffle_keeps_earlier_curves_until_something_else_changes(app):
    app.go_to("validation")
    app.choose("method", "Holdout")
    first = app.settle().assessment.curve
    for _ in range(2):
        app.press(app.view.reshuffle)
        app.settle()
    ghosts = app.view.ghosts.getData()[1].reshape(2, -1)
    assert ghosts[0, :5] == approx(first[:5]) != app.view.result.assessment.curve[:5]
    app.type("data.n", "50")
    app.settle()
    assert len(app.view.ghosts.getData()[1]) == 0


@pytest.mark.parametrize("source", ["Sine, 20 points", "Two moons", "Iris"])
def test_every_method_draws(app, source):
    app.go_to("validation")
    app.source(source)
    app.family("Nearest neighbours")
    app.window.document.edit({"sweep.values": [1, 5]})
    for method, name in METHOD_NAMES.items():
        app.choose("method", name)
        result = app.settle()
        assert result.setup.method == method
        assert app.view.sweep.curves.lines["estimate"].getData()[1] == approx(result.assessment.curve)


def test_estimators_are_ticked_selected_and_compared_three_ways(app):
    app.type("runs", "20")
    app.go_to("estimators")
    methods = app.editor("methods").list
    methods.setCurrentRow(1)
    QTest.keyClick(methods, Qt.Key.Key_Space)
    result = app.settle()
    assert app.setup.methods == ("train", "kfold", "loo", "632plus")
    app.click(app.view.rows, 0, -2)
    assert app.view.dots.getData()[1] == approx(result.estimates[2]) and "Leave-one-out" in app.reading()
    app.choose("show", "K from 2 to n")
    result = app.settle()
    assert app.view.by_folds.isVisible()
    assert app.view.fold_lines["sd"].getData()[1][-1] == approx(result.grades[-1].value["sd"])
    app.choose("show", "Tuning's optimism")
    app.settle()
    assert "nested estimate" in app.reading() and not app.view.by_folds.isVisible()


def test_resamples_are_drawn_one_at_a_time_with_repeats_and_omissions(app):
    result = app.go_to("bootstrap")
    for _ in range(3):
        app.press(app.view.player.draw_one)
    drawn, omitted = (dots.getData()[0] for dots in (app.view.resample.copies, app.view.resample.omitted))
    assert len(drawn) == 25 == len({*drawn}) + len(omitted)
    assert drawn.mean() == approx(result.replicates[2])
    assert app.view.bars.opts["height"].sum() == 3
    assert app.view.running.getData()[1][-1] == approx(result.replicates[:3].std())


def test_the_correlation_finds_itself_two_columns(app, mixed_table):
    app.go_to("bootstrap")
    app.choose("statistic", "Correlation")
    assert app.settle().setup.data.shape == "pair" and app.view.sampling.isVisible()
    result = app.open(mixed_table)
    assert result.study.sample.names == ("size", "age") and not app.view.sampling.isVisible()
    columns = app.editor("columns").list
    columns.setCurrentRow(2)
    QTest.keyClick(columns, Qt.Key.Key_Space)
    assert set(app.settle().study.sample.names) == {"size", "price"}


def test_intervals_follow_the_size_the_truth_and_a_second_model(app):
    app.go_to("intervals")
    view = app.view
    app.drag(view.widths, (2, -1.5), (3, -1.5))
    result = app.settle()
    assert (app.setup.correct, app.setup.total) == (800, 1000)
    assert np.nanmin(view.spans["wilson"].getData()[0]) == approx(result.intervals["wilson"][0])
    app.drag(view.coverage, (0.8, 0.9), (0.3, 0.9))
    assert app.settle().truth == approx(0.3, abs=0.01)
    assert np.nanmean(view.hits.getData()[1]) == approx(0.3, abs=0.02)
    app.type("other.correct", "700")
    app.settle()
    assert view.difference.isVisible() and "This model is better" in app.reading()


def test_validation_opens_with_its_whole_estimate_on_the_chart(app):
    curve = app.go_to("validation").assessment.curve
    assert curve.max() < app.view.sweep.box.targetRange()[1][1] and 0 < curve.argmin() < len(curve) - 1


def test_tunings_optimism_opens_on_a_case_that_shows_it(app):
    app.go_to("estimators")
    app.window.document.edit({"show": "tuning", "runs": 150})
    sentence = app.settle().reading.sentences[0]
    assert sentence.endswith("too low on average; the nested estimate shows no clear bias.")


def test_both_ways_to_select_are_drawn(app):
    app.go_to("validation")
    noise = {"kind": "multivariate", "n": 30, "p": 60, "active": 0}
    app.window.document.edit(
        {"data": noise, "model": {"kind": "linear", "select": 5}, "select_on": "all-rows"}
    )
    result, lines = app.settle(), app.view.sweep.curves.lines
    assert lines["wrong_way"].getData()[1] == approx(result.assessment.curve)
    assert lines["right_way"].getData()[1] == approx(result.other_way.curve)
    app.window.document.apply(
        lambda workspace: workspace.in_lab("estimators").edited({"show": "folds", "runs": 3})
    )
    result = app.settle()
    assert len(result.names) == 2 * len(app.view.fold_lines["bias"].getData()[0]) == 12
