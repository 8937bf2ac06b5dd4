"""Trade-off on many inputs, its sweeps of the data and its further figures, against closed forms."""

import numpy as np
import pytest
from pytest import approx

from engine import api
from engine.document.workspace import Workspace
from engine.labs import LABS
from engine.messages import SetupError

MANY = {"data.kind": "multivariate"}


def run(**settings):
    return api.run("tradeoff", {key.replace("__", "."): value for key, value in settings.items()})


def many(**settings):
    return run(**MANY, **settings)


def near(figures, name, expected):
    return figures[name] == approx(expected, abs=3.5 * figures["standard_error"][name] + 1e-9)


def test_least_squares_has_its_closed_form():
    found = many(data__p=8, data__correlation=0.6, sweep__values=[0], runs=300, picture="fits").to_json()
    assert near(found, "variance", 1 / 50 + (1 + 1 / 50) * 8 / 40) and near(found, "bias2", 0)
    assert near(found, "degrees_of_freedom", 9) and found["standard_error"]["degrees_of_freedom"] < 0.4


def test_the_standard_error_counts_the_test_inputs():
    """A fit that is nearly the mean misses by f, and f² has an SD of √2 times its mean."""
    found = many(data__n=2000, data__p=1, model__alpha=1e9, sweep__values=[1e9], runs=10).to_json()
    for name in ("bias2", "test_error"):
        assert found["standard_error"][name] == approx((2 / 2048) ** 0.5, rel=0.15)


@pytest.mark.parametrize(
    ("settings", "spread"),
    [
        ({"metric": "mae", "data.sigma": 0, "model.alpha": 1e9}, (1 - 2 / np.pi) ** 0.5),
        # The Brier score at x is 2P(1 − P), whose SD is 0.088 under a standard normal.
        ({"metric": "brier", "data.task": "classification"}, 0.088),
    ],
)
def test_so_does_that_of_another_metric(settings, spread):
    given = {**MANY, "data.p": 1, "data.n": 5000, "sizes": [5000], "runs": 4, **settings}
    error = api.run("learning-curve", given).errors.standard_error["test_metric"]
    assert error == approx([spread / 2048**0.5], rel=0.15)


@pytest.mark.parametrize(
    ("model", "freedom"),
    [
        ({"kind": "knn", "k": 4}, 10),
        ({"kind": "tree", "depth": None}, 40),
        ({"kind": "polynomial", "degree": 3}, 4),
        # Ridge on one standardised input keeps n/(n + α) of the slope.
        ({"kind": "linear", "alpha": 40}, 1.5),
    ],
)
def test_degrees_of_freedom_on_one_input(model, freedom):
    found = run(data__n=40, data__sigma=1, model=model, runs=800).to_json()
    assert near(found, "degrees_of_freedom", freedom) and found["standard_error"]["degrees_of_freedom"] < 0.2


def test_degrees_of_freedom_of_a_penalised_polynomial_are_its_trace():
    result = run(data__n=40, data__design="even", model={"degree": 5, "alpha": 2}, runs=1000)
    x = np.arange(40.0) - 19.5
    powers = (x / x.std())[:, None] ** np.arange(1, 6)
    strengths = np.linalg.svd((powers - powers.mean(axis=0)) / powers.std(axis=0), compute_uv=False) ** 2
    assert near(result.to_json(), "degrees_of_freedom", 1 + (strengths / (strengths + 2)).sum())


def test_optimism_is_the_gap_where_the_inputs_are_fixed():
    found = run(data__n=60, data__design="even", data__f="x", model__degree=2, show="freedom", runs=2000)
    value, case = found.errors.value, found.axis.current
    assert value["test_error"][case] - value["train_error"][case] == approx(found.optimism[case], rel=0.1)
    assert len(found.reading.sentences) == 2


def test_without_noise_degrees_of_freedom_are_unknown():
    found = run(data__sigma=0, model__kind="knn", show="freedom", runs=30)
    assert found.to_json()["degrees_of_freedom"] is None and found.setup.right_plot == "complexity"


def test_tree_correlation_predicts_the_variance_of_a_larger_forest():
    found = run(model__kind="forest", model__trees=1, sweep={"parameter": "trees", "values": [1, 3, 50]})
    value = found.errors.value
    single, correlation = value["variance"][0], value["tree_correlation"]
    assert correlation == approx([correlation[2]] * 3, abs=0.05) and 0.3 < correlation[2] < 0.8
    assert value["variance"][2] == approx(single * (correlation[1] + (1 - correlation[1]) / 50), rel=0.1)
    assert value["kept_variance"] + value["removable_variance"] == approx(value["variance"])


@pytest.mark.parametrize("task", ["regression", "classification"])
def test_fewer_features_decorrelate_the_trees(task):
    data = {"data__task": task, "data__p": 8, "data__active": 1, "data__weight": 3}
    found = many(**data, model__kind="forest", sweep={"parameter": "features", "values": [1, 8]}, runs=12)
    few, every = (point["tree_correlation"] for point in found.to_json()["sweep"])
    assert 0 <= few < every < 1


def test_weights_show_shrinkage_and_selection():
    found = many(
        data__n=400, data__active=2, model__kind="lasso", model__alpha=0.3, sweep__values=[0.3], runs=20
    )
    columns = found.plotted_records()["weights"]
    # On uncorrelated inputs of unit variance, the lasso takes α off each weight.
    assert [row["mean"] for row in columns] == approx([0.7] * 2 + [0] * 8, abs=0.05)
    assert [row["selected"] for row in columns] == [1] * 2 + [0] * 8
    assert "uses 2.0 inputs, 2.0 of them" in found.reading.sentences[-1]


@pytest.mark.parametrize(
    ("data", "key", "value"),
    [
        (MANY, "p", 20),
        (MANY, "correlation", 0.6),
        ({**MANY, "data.task": "classification"}, "n", 30),
        ({"data.kind": "formula"}, "sigma", 1),
        ({"data.kind": "classes"}, "n", 50),
    ],
)
def test_a_swept_value_is_the_run_with_that_value(data, key, value):
    common = {**data, "model.kind": "knn", "runs": 4}
    swept = run(**common, sweep={"parameter": f"data.{key}", "values": [value]}).to_json()
    alone = run(**common, **{f"data.{key}": value}, sweep__values=[5]).to_json()
    assert swept["parameter"] == f"data.{key}"
    for name in ("test_error", "train_error", "variance", "noise"):
        assert swept["sweep"][0][name] == approx(alone[name])


def test_moving_along_a_sweep_of_the_data_refits_nothing():
    lab = LABS["tradeoff"]
    setup = lab.setup.build({**MANY, "sweep.parameter": "data.p"})
    assert lab.plan(setup) == lab.plan(setup.edited({"data.p": 49}))


def test_the_default_sweep_of_p_finds_the_second_descent():
    found = many(sweep__parameter="data.p", runs=10)
    assert found.axis.values[0] == 5 and found.landmark == (49, "interpolation threshold")
    assert "descends again" in found.reading.sentences[-1]


@pytest.mark.parametrize(
    ("lab", "settings", "key"),
    [
        ("tradeoff", {"sweep.parameter": "data.p"}, "sweep.parameter"),
        ("tradeoff", {"data.path": "example:iris", "sweep.parameter": "data.n"}, "sweep.parameter"),
        (
            "tradeoff",
            {**MANY, "data.task": "classification", "sweep.parameter": "data.sigma"},
            "sweep.parameter",
        ),
        ("tradeoff", {"model.k": 5, "sweep.parameter": "data.n", "sweep.values": [3]}, "sweep.values"),
        ("tradeoff", {**MANY, "sweep.parameter": "data.p", "sweep.values": [2.5]}, "sweep.values"),
        ("tradeoff", {**MANY, "sweep.parameter": "data.p", "sweep.values": [None]}, "sweep.values"),
        ("validation", {"sweep.parameter": "data.n"}, "sweep.parameter"),
    ],
)
def test_a_sweep_that_cannot_be_made_is_refused(lab, settings, key):
    with pytest.raises(SetupError) as refusal:
        api.run(lab, settings)
    assert refusal.value.key == key


def test_a_sweep_of_the_data_outlasts_the_model_but_not_the_setting():
    workspace = (
        Workspace.opening().edited({"sweep.parameter": "data.sigma"}).edited({"model": {"kind": "knn"}})
    )
    assert workspace.setup.sweep.parameter == "data.sigma"
    assert workspace.edited({"data": {"kind": "classes"}}).setup.sweep.parameter is None
