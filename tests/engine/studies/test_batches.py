"""Batches give what single runs give, and only quick ones stay in the calling thread."""

import numpy as np
import pytest
from pytest import approx

import engine
from engine.labs import LABS
from engine.stats.resampling import METHOD_NAMES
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
    result = engine.run("estimators", {**settings, "model.k": 1, "methods": ["oob"], "runs": 20})
    assert result.estimates == approx(1)


@pytest.mark.parametrize("model", [{"kind": "forest"}, {"kind": "network", "epochs": 20}, {"degree": 2}])
def test_the_size_of_a_batch_changes_no_figure(monkeypatch, model):
    settings = {"model": model, "runs": 12, "sizes": [10, 25]}
    together = engine.run("learning-curve", settings)
    monkeypatch.setattr(pacing, "MAX_VALUES", 1)
    assert plan("learning-curve", settings).pace.batch == 1
    apart = engine.run("learning-curve", settings)
    assert apart.warnings == together.warnings
    for name, values in together.errors.value.items():
        assert apart.errors.value[name] == approx(values, rel=1e-9)


@pytest.mark.parametrize("design", ["random", "even"])
def test_a_learning_curve_passes_through_the_trade_off_at_each_size(design):
    shared = {"data.design": design, "model.k": 3, "runs": 10}
    curve = engine.run("learning-curve", {**shared, "sizes": [20, 60]}).to_json()
    assert curve["test_error"] == approx(engine.run("tradeoff", shared).to_json()["test_error"])


def test_workers_fit_slow_batches_exactly_as_one_process_does():
    settings = {"model": {"kind": "network", "epochs": 5}, "sweep.values": [10], "runs": 300}
    assert plan("tradeoff", settings).pace.batch < 300
    pooled = engine.run("tradeoff", settings, parallel=True).to_json()
    assert pooled == engine.run("tradeoff", settings).to_json()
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
        with pytest.raises(engine.SetupError, match="fewer splits"):
            plan(lab, settings)
        settings = {**settings, "methods": ["holdout", "kfold"]}
    study = plan(lab, settings)
    assert (study.pace.is_quick) == stays


def test_a_looped_model_leaves_a_batched_one_beside_it_unchanged():
    forest, binned = {"kind": "forest"}, {"kind": "boosting", "binned": True, "stages": 2}
    mixed, alone = (
        engine.run("compare", {"models": models, "runs": 4}) for models in ([binned, forest], [forest])
    )
    assert mixed.errors.picture.fits[1] == approx(alone.errors.picture.fits[0])
