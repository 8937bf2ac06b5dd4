import numpy as np
import pytest
from pytest import approx

from engine.models import MODELS
from engine.models.families.linear import Linear
from engine.models.families.polynomial import Polynomial
from engine.models.families.tree import Tree
from engine.models.fitting import predict
from engine.task import Task


def test_a_high_degree_on_skewed_raw_values_is_still_least_squares():
    rng = np.random.default_rng(0)
    x = 46 + rng.gamma(2, 30, 300)
    y = 3000 / x + rng.normal(0, 4, 300)
    fitted = predict([Polynomial(degree=d) for d in range(15)], Task(), x[:, None], y, x[:, None], 0)[..., 0]
    assert fitted[10] == approx(np.polynomial.Chebyshev.fit(x, y, 10)(x), abs=1e-6)
    assert np.all(np.diff(((fitted - y) ** 2).mean(axis=1)) <= 0)


def test_ridge_minimises_rss_plus_alpha_times_the_squared_weights():
    x, y = np.array([[-1.0], [1.0]]), np.array([4.0, 8.0])
    slope = 4 / (2 + 3)
    assert predict([Linear(alpha=3)], Task(), x, y, x, 0).ravel() == approx([6 - slope, 6 + slope])


def test_gaps_are_filled_from_the_training_rows_alone():
    x = np.array([[0.0], [1], [5]])
    query = np.array([[np.nan], [1000], [1000]])
    assert predict([Linear()], Task(has_missing=True), x, 2 * x[:, 0], query, 0)[0, 0, 0] == approx(2)


def test_categories_have_no_order_and_an_unseen_one_is_harmless():
    x, y = np.array([[0.0], [1], [2]] * 2), np.array([0.0, 9, 0] * 2)
    fitted = predict([Linear()], Task(0, 1), x, y, np.array([[0.0], [1], [2], [7]]), 0).ravel()
    assert fitted == approx([0, 9, 0, 3], abs=1e-9)


def test_a_tree_tells_timestamps_apart():
    x = 1.7e9 + np.arange(10.0)[:, None]
    assert predict([Tree(depth=None)], Task(), x, np.arange(10.0), x, 0).ravel() == approx(np.arange(10))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.filterwarnings("ignore::engine.messages.NoticeWarning")
@pytest.mark.parametrize("kind", MODELS)
@pytest.mark.parametrize("labels", [[2], [0, 2]])
def test_a_class_missing_from_training_gets_no_probability(kind, labels):
    x = np.linspace(0, 1, 12)[:, None]
    y = np.repeat(labels, 12 // len(labels)).astype(float)
    (probabilities,) = predict([MODELS[kind]()], Task(classes=3), x, y, x, 0)
    assert probabilities.sum(axis=1) == approx(1)
    assert not probabilities[:, 1].any()
    assert probabilities[-1].argmax() == 2
