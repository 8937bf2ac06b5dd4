"""The source with many inputs draws what it says, and refuses what it cannot."""

import numpy as np
import pytest
from pytest import approx

from engine import api
from engine.data.simulated.multivariate import MultivariateData
from engine.messages import SetupError


@pytest.mark.parametrize(("distribution", "spread"), [("normal", 1), ("uniform", 3 / 12**0.5)])
@pytest.mark.parametrize("correlation", [0.8, -0.5])
def test_inputs_correlate_as_a_power_of_their_distance(distribution, spread, correlation):
    data = MultivariateData(p=40, correlation=correlation, distribution=distribution, low=1, high=4)
    x, places = data.training_set(1, 0, 40_000)[0], np.arange(40)
    assert np.abs(np.corrcoef(x.T) - correlation ** np.abs(places - places[:, None])).max() < 0.04
    assert x.std(axis=0) == approx(spread, rel=0.02)
    assert distribution == "normal" or 1 < x.min() < x.max() < 4


def test_a_larger_draw_keeps_the_smaller_one():
    small, large = MultivariateData(p=7, correlation=0.5), MultivariateData(p=70, correlation=0.5)
    (x, y), (more_x, more_y) = small.training_set(1, 3, 20), large.training_set(1, 3, 50)
    assert more_x[:20, :7] == approx(x) and more_y[:20] == approx(y)
    assert not np.isin(small.evaluation_points(), small.training_set(0, 0, 20)[0]).any()


def test_the_truth_is_linear_or_the_formula():
    x, y = MultivariateData(active=2, weight=3, sigma=0).training_set(1, 0, 9)
    assert y == approx(3 * (x[:, 0] + x[:, 1]))
    x, y = MultivariateData(f="x₁*X10 + sin(x2)", sigma=0).training_set(1, 0, 9)
    assert y == approx(x[:, 0] * x[:, 9] + np.sin(x[:, 1]))


def test_classes_follow_the_logistic_curve():
    data = MultivariateData(task="classification", p=2, active=1, weight=2, distribution="uniform")
    x, y = data.training_set(1, 0, 20_000)
    # The mean of 1/(1 + exp(2|x|)) over x from −1 to 1.
    bayes = 1 - np.log((1 + np.e**2) / 2) / 2
    assert ((x[:, 0] > 0) != y).mean() == approx(bayes, abs=0.01)
    assert data.bayes_error() == approx(bayes, abs=0.01)


def test_the_test_inputs_stay_small():
    assert MultivariateData(p=10_000).evaluation_points().nbytes < 30e6


@pytest.mark.parametrize(
    ("lab", "settings", "key", "words"),
    [
        ("tradeoff", {"data.f": "x + 1"}, "data.f", "x1, x2"),
        ("tradeoff", {"data.f": "x11"}, "data.p", "at least 11"),
        ("validation", {"data.f": "log(x1)"}, "data.f", "undefined"),
        ("tradeoff", {"data.p": 10_001}, "data.p", "10,000"),
        ("estimators", {"data.p": 10_000, "data.n": 2000}, "data.n", "1,000 points"),
        ("learning-curve", {"data.p": 2000, "sizes": [6000], "model.kind": "knn"}, "sizes", "5,000 points"),
        ("compare", {"data.distribution": "uniform", "data.low": "pi"}, "data.high", "above"),
        ("classifier", {}, "data.task", "two classes"),
        ("tradeoff", {"along": "x11"}, "along", "x1 to x10"),
        ("tradeoff", {"points": [[0, 0], [1, 1]]}, "points", "many inputs"),
    ],
)
def test_refusals_name_the_setting(lab, settings, key, words):
    with pytest.raises(SetupError) as refusal:
        api.run(lab, {"data.kind": "multivariate", **settings})
    assert refusal.value.key == key and words in refusal.value.reason
