"""Each family's defaults and default sweep show its lesson, and shared work equals separate fits."""

import numpy as np
import pytest
from pytest import approx

from engine import api
from engine.models.families.boosting import Boosting
from engine.models.families.forest import Forest
from engine.models.families.kernel import Kernel
from engine.models.families.knn import Neighbours
from engine.models.families.linear import Linear
from engine.models.families.random_features import RandomFeatures, rough_features
from engine.models.families.spline import Spline
from engine.models.fitting import predict
from engine.task import Task

RNG = np.random.default_rng(0)
X, QUERY = RNG.normal(size=(2, 30, 2))
Y = np.sin(X[:, 0]) + X[:, 1]
LABELS = (np.arange(30) % 3).astype(float)


def sweep(runs, **settings):
    result = api.run("tradeoff", {"runs": runs, **settings}).to_json()
    return result, {name: np.array([point[name] for point in result["sweep"]]) for name in result["sweep"][0]}


@pytest.mark.parametrize("classes", [0, 3])
@pytest.mark.parametrize(
    "models",
    [
        [Boosting(stages=4), Boosting(stages=9, rate=0.5), Boosting(stages=12)],
        [Forest(trees=7), Forest(trees=2)],
    ],
)
def test_smaller_ensembles_read_off_a_larger_one_equal_their_own_fits(models, classes):
    task, y = Task(2, classes=classes), LABELS if classes else Y
    for model, shared in zip(models, predict(models, task, X, y, QUERY, 5), strict=True):
        fitted = model.estimator(task, 5).fit(X, y)
        assert shared == approx(fitted.predict_proba(QUERY) if classes else fitted.predict(QUERY)[:, None])


def test_a_bagged_model_is_the_same_alone_or_in_a_sweep():
    models = [Neighbours(k=2, bags=6), Neighbours(k=2), Linear(bags=3), Neighbours(k=2, bags=2)]
    together = predict(models, Task(2), X, Y, QUERY, 1)
    assert together == approx(np.concatenate([predict([model], Task(2), X, Y, QUERY, 1) for model in models]))


def test_a_bagged_nearest_neighbour_weighs_its_own_point_by_the_chance_of_being_drawn():
    spike = np.eye(30)[0]
    assert predict([Neighbours(k=1, bags=500)], Task(2), X, spike, X[:1], 0).item() == approx(0.638, abs=0.06)


def test_kernel_ridge_follows_its_formula():
    z, at = ((rows - X.mean(axis=0)) / X.std(axis=0) for rows in (X, QUERY))
    gram, cross = (np.exp(-3 * np.square(rows[:, None] - z).mean(axis=2)) for rows in (z, at))
    expected = Y.mean() + cross @ np.linalg.solve(gram + 0.2 * np.eye(30), Y - Y.mean())
    assert predict([Kernel(gamma=3, alpha=0.2)], Task(2), X, Y, QUERY, 0).ravel() == approx(expected)


def test_an_unpenalised_spline_reproduces_a_cubic():
    x = np.linspace(-1, 2, 30)[:, None]
    assert predict([Spline(alpha=0)], Task(), x, x[:, 0] ** 3, x, 0)[0] == approx(x**3, abs=1e-8)


def test_random_features_give_the_minimum_norm_fit():
    features, at = (rough_features((rows - X.mean(axis=0)) / X.std(axis=0), 80, 3) for rows in (X, QUERY))
    expected = Y.mean() + at @ np.linalg.pinv(features) @ (Y - Y.mean())
    assert predict([RandomFeatures(count=80)], Task(2), X, Y, QUERY, 3).ravel() == approx(expected)


def test_the_error_of_random_features_peaks_at_the_marked_threshold():
    result, points = sweep(40, data={"n": 30, "design": "even"}, model={"kind": "random-features"})
    test, peak = points["test_error"], points["value"].tolist().index(30)
    assert test.argmax() == peak and result["landmark"]["value"] == 30
    assert test[-1] < test[0] / 2 and test[:peak].min() < test[0]
    assert points["train_error"][peak - 1] > 1e-3 > 1e-15 > points["train_error"][peak]


def test_the_network_fits_a_sine_from_twenty_points_and_prints_nothing(capfd):
    result, _ = sweep(30, model={"kind": "network"}, sweep={"values": [10]})
    assert result["bias2"] < 0.02 and result["train_error"] < 0.09
    assert [warning["code"] for warning in result["warnings"]] == ["not-converged"]
    assert capfd.readouterr() == ("", "")


def test_stages_lower_bias():
    _, points = sweep(30, model={"kind": "boosting"})
    assert np.all(np.diff(points["bias2"][:9]) < 0) and points["bias2"][0] > 0.3 > 0.02 > points["bias2"][-1]


def test_bags_lower_variance_at_steady_bias():
    _, points = sweep(40, data={"n": 40}, model={"kind": "tree", "depth": None}, sweep={"parameter": "bags"})
    assert points["variance"][-1] < 0.55 * points["variance"][0]
    assert np.ptp(points["bias2"]) < 0.05 * np.ptp(points["variance"])


@pytest.mark.parametrize("kind", ["spline", "kernel"])
def test_the_default_sweep_is_a_u(kind):
    test = sweep(30, model={"kind": kind})[1]["test_error"]
    assert min(test[0], test[-1]) > 1.5 * test.min()
