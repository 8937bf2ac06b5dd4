"""Batches give what single runs give, and only quick ones stay in the calling thread."""

import numpy as np
import pytest
from pytest import approx

import bvlab
from engine import api
from engine.evaluation.splitters import METHOD_NAMES
from engine.execution.simulation import Simulation
from engine.labs import LABS
from engine.messages import SetupError
from engine.models.stacked import logistic
from engine.studies import pacing


def plan(lab, settings):
    return LABS[lab].plan(LABS[lab].setup.build(settings))


def test_the_tested_fits_are_judged_together_as_each_alone():
    study = plan("estimators", {"model.k": 3, "sweep.values": [1, 2, 5], "show": "tuning", "folds": 3})
    assert study.together(range(4, 8)) == approx(np.hstack([study.alone(run) for run in range(4, 8)]))


@pytest.mark.parametrize("design", ["random", "even"])
@pytest.mark.parametrize(
    ("model", "values"),
    [({"degree": 2}, [0, 1, 3]), ({"k": 3}, [1, 2, 5]), ({"kind": "forest", "trees": 2}, [1, 3])],
)
def test_data_sets_together_are_assessed_as_each_alone(model, values, design):
    methods = {"methods": ["train", *METHOD_NAMES], "repeats": 2, "folds": 3}
    study = plan("estimators", {"data.design": design, "model": model, "sweep.values": values, **methods})
    assert study.pace.batch
    assert study.together(range(4, 8)) == approx(
        np.hstack([study.alone(run) for run in range(4, 8)]), nan_ok=True
    )


def test_a_resample_of_two_points_always_leaves_one_out():
    settings = {"data": {"f": "x", "n": 2, "sigma": 0, "low": 0, "high": 2, "design": "even"}}
    result = api.run("estimators", {**settings, "model.k": 1, "methods": ["oob"], "runs": 20})
    assert result.estimates == approx(1)


@pytest.mark.parametrize("model", [{"kind": "forest"}, {"kind": "network", "epochs": 20}, {"degree": 2}])
def test_the_size_of_a_batch_changes_no_figure(monkeypatch, model):
    settings = {"model": model, "runs": 12, "sizes": [10, 25]}
    together = api.run("learning-curve", settings)
    monkeypatch.setattr(pacing, "MAX_VALUES", 1)
    assert plan("learning-curve", settings).pace.batch == 1
    apart = api.run("learning-curve", settings)
    assert apart.warnings == together.warnings
    for name, values in together.errors.value.items():
        assert apart.errors.value[name] == approx(values, rel=1e-9)


@pytest.mark.parametrize("design", ["random", "even"])
def test_a_learning_curve_passes_through_the_trade_off_at_each_size(design):
    shared = {"data.design": design, "model.k": 3, "runs": 10}
    curve = api.run("learning-curve", {**shared, "sizes": [20, 60]}).to_json()
    assert curve["test_error"] == approx(api.run("tradeoff", shared).to_json()["test_error"])


def test_workers_fit_slow_batches_exactly_as_one_process_does():
    settings = {"model": {"kind": "network", "epochs": 5}, "sweep.values": [10], "runs": 300}
    assert plan("tradeoff", settings).pace.batch < 300
    pooled = bvlab.run("tradeoff", settings, n_jobs=-1).to_json()
    assert pooled == api.run("tradeoff", settings).to_json()
    assert "On 300 of 300" in pooled["warnings"][0]["text"]


@pytest.mark.parametrize("lab", ["tradeoff", "learning-curve", "estimators", "validation"])
@pytest.mark.parametrize(
    ("settings", "stays"),
    [
        ({"model.kind": "tree"}, True),
        ({"model.kind": "spline"}, True),
        ({"model.kind": "network"}, False),
        ({"model.stages": 2000}, False),
        ({"model.kind": "forest", "model.trees": 1000, "data.n": 5000}, False),
        ({"model.kind": "kernel", "data.n": 2000}, False),
    ],
)
def test_long_steps_go_to_the_workers(lab, settings, stays):
    if lab == "estimators" and "data.n" in settings:
        # Leave-one-out, which is among the usual methods, would take too long with so many rows.
        with pytest.raises(SetupError, match="fewer splits"):
            plan(lab, settings)
        settings = {**settings, "methods": ["holdout", "kfold"]}
    study = plan(lab, settings)
    assert (study.pace.is_quick) == stays


def test_a_looped_model_leaves_a_batched_one_beside_it_unchanged():
    forest, binned = {"kind": "forest"}, {"kind": "boosting", "binned": True, "stages": 2}
    mixed, alone = (
        api.run("compare", {"models": models, "runs": 4}) for models in ([binned, forest], [forest])
    )
    assert mixed.errors.picture.fits[1] == approx(alone.errors.picture.fits[0])


PLANE, WIDE = {"kind": "classes"}, {"kind": "multivariate", "p": 45, "n": 50}
STACKED = [
    {"data": PLANE, "model": {"kind": "polynomial"}},
    {"data": PLANE, "model": {"kind": "linear"}},
    {"data": PLANE, "model": {"kind": "knn"}},
    {"data": PLANE, "model": {"kind": "tree"}},
    {"data": WIDE, "model": {"kind": "linear", "alpha": 1}},
    {"data": WIDE, "model": {"kind": "lasso"}},
]


@pytest.mark.parametrize("settings", STACKED)
def test_a_first_picture_on_several_inputs_needs_one_step_and_no_workers(settings):
    simulation = Simulation(plan("tradeoff", settings), pool=object())
    simulation.advance()
    assert simulation.is_quick and simulation.has_result


@pytest.mark.parametrize("settings", STACKED)
def test_the_size_of_a_stack_changes_no_figure(monkeypatch, settings):
    together = api.run("tradeoff", {**settings, "runs": 7})
    monkeypatch.setattr(pacing, "MAX_VALUES", 1)
    assert plan("tradeoff", settings).pace == pacing.Pace(1)
    apart = api.run("tradeoff", {**settings, "runs": 7})
    assert apart.warnings == together.warnings
    for name, values in together.errors.value.items():
        assert apart.errors.value[name] == approx(values, rel=1e-9)


def test_workers_take_over_after_a_quick_first_batch_and_change_nothing():
    settings = {"data": PLANE, "model": {"kind": "polynomial"}, "sweep.values": [3, 9], "runs": 6}
    pace = plan("tradeoff", settings).pace
    assert pace.is_quick and pace.batch < 6 < pace.later_batch
    pooled = bvlab.run("tradeoff", settings, n_jobs=-1).to_json()
    assert pooled == api.run("tradeoff", settings).to_json()


def test_fits_that_stop_early_in_a_quick_batch_are_counted(monkeypatch):
    monkeypatch.setattr(logistic, "LOGISTIC_STEPS", 2)
    settings = {"data": PLANE, "model": {"kind": "polynomial"}, "sweep.values": [3], "runs": 6}
    assert plan("tradeoff", settings).pace.is_quick
    assert "On 6 of 6" in api.run("tradeoff", settings).to_json()["warnings"][0]["text"]


@pytest.mark.parametrize("settings", STACKED[2:])
def test_a_learning_curve_on_several_inputs_passes_through_the_trade_off(settings):
    by_model = api.run("tradeoff", {**settings, "runs": 5}).to_json()
    by_size = api.run("learning-curve", {**settings, "runs": 5, "sizes": [30, 50, 200]}).to_json()
    assert by_size["test_error"] == approx(by_model["test_error"])
