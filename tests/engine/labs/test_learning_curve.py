import numpy as np
import pytest
from pytest import approx
from sklearn.neighbors import KNeighborsRegressor

from engine import api
from engine.data.simulated.formula import FormulaData
from engine.labs import LABS
from engine.messages import SetupError


def run(**settings):
    return api.run("learning-curve", settings).to_json()


def test_the_mean_of_n_points_has_the_textbook_curve():
    curve = run(data={"f": "3", "sigma": 2}, model={"degree": 0}, sizes=[2, 10, 5], runs=20_000)["curve"]
    assert [point["test_error"] for point in curve] == approx([4 * (1 + 1 / n) for n in (2, 10, 5)], rel=0.02)
    assert [point["train_error"] for point in curve] == approx(
        [4 * (1 - 1 / n) for n in (2, 10, 5)], rel=0.02
    )


def test_rmse_is_the_mean_of_each_runs_rmse():
    data = FormulaData(f="x*sin(x^2)", low=0, high=6, n=30)
    grid = data.grid()
    errors = []
    for x, y in zip(*data.sample(5, range(10), 30), strict=True):
        fitted = KNeighborsRegressor(2).fit(x[:, None], y).predict(grid.x[:, None])
        errors.append(np.sqrt((fitted - grid.truth) ** 2 @ grid.weights + 0.09))
    (point,) = run(data=data, model={"k": 2}, metric="rmse", sizes=[30], runs=10, seed=5)["curve"]
    assert point["test_error"] == approx(np.mean(errors))


@pytest.mark.parametrize(
    ("model", "tolerance", "regime", "advice"),
    [
        ({"degree": 1}, 0.15, "high-bias", "boosting"),
        ({"k": 1}, 0.15, "high-variance", "bagging"),
        ({"k": 3}, 0.5, "meets-tolerance", "within ε"),
        ({"k": 3}, 0.01, "below-noise", "noise floor"),
    ],
)
def test_each_regime_comes_with_its_advice(model, tolerance, regime, advice):
    result = run(model=model, tolerance=tolerance, runs=100)
    assert result["regime"] == regime
    assert advice in " ".join(result["reading"])


def test_a_table_sorted_by_class_is_shuffled():
    curve = run(data={"path": "example:iris"}, model={"k": 3}, sizes=[20, 140], runs=30)["curve"]
    assert curve[1]["test_error"] < curve[0]["test_error"] < 0.25
    assert curve[0]["variance"] > 0 and curve[1]["variance"] is None


@pytest.mark.parametrize(
    ("settings", "key"),
    [
        ({"model.k": 10, "sizes": [5, 50]}, "sizes"),
        ({"sizes": [0]}, "sizes"),
        ({"sizes": [10**7]}, "sizes"),
        ({"metric": "error"}, "metric"),
        ({"data.kind": "classes", "metric": "rmse"}, "metric"),
        ({"data.path": "example:iris", "sizes": [150]}, "sizes"),
    ],
)
def test_settings_that_do_not_go_together_are_named(settings, key):
    with pytest.raises(SetupError) as refusal:
        api.run("learning-curve", settings)
    assert refusal.value.key == key


def test_tolerance_metric_and_n_need_no_new_fit():
    lab = LABS["learning-curve"]
    moved = {"tolerance": 1, "metric": "rmse", "data.n": 300}
    assert lab.plan(lab.setup.build({})) == lab.plan(lab.setup.build(moved))


def test_the_slices_of_the_map_are_the_learning_curve_and_the_u_curve():
    shared = {"data.n": 50, "model.k": 5, "runs": 60}
    grid = run(**shared, show="map", sizes=[10, 50, 400])["map"]
    curve = run(**shared, sizes=[10, 50, 400])["curve"]
    assert grid["test_error"][grid["values"].index(5)] == approx([point["test_error"] for point in curve])
    fitting = [k for k in grid["values"] if k <= 50]
    sweep = api.run("tradeoff", {**shared, "sweep.values": fitting}).to_json()["sweep"]
    column = [row[1] for row in grid["test_error"]]
    assert column == approx([point["test_error"] for point in sweep] + [None] * (len(column) - len(fitting)))
    assert grid["best_values"][0] < grid["best_values"][1] < grid["best_values"][2]


@pytest.mark.parametrize("data", [{"path": "example:diabetes"}, {"f": "x", "sigma": 0}])
def test_nothing_is_diagnosed_against_a_guessed_tolerance_without_a_noise_floor(data):
    reading = " ".join(run(data=data, model={"kind": "linear"}, runs=5)["reading"])
    assert "Set ε" in reading and "high" not in reading


def test_remedies_that_the_curve_rules_out_are_said_to_fail():
    reading = run(data={"n": 3}, model={"kind": "linear"}, tolerance=0.3)["reading"]
    assert "high variance" in reading[0] and "the trouble is high bias" in reading[-1]


def test_the_maps_trend_ignores_sizes_at_which_some_models_do_not_fit():
    chirp = {"f": "x*sin(x^2)", "low": 0, "high": 6.28, "n": 200}
    assert "grows smoother" in run(data=chirp, model={"k": 10}, show="map", runs=20)["reading"][1]
