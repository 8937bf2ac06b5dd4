"""The fast paths give what scikit-learn's estimators give."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from engine.models import Linear, Neighbours, Polynomial, Tree
from engine.models.fitting import predict, predict_curves
from engine.task import Task

seeds = st.integers(0, 2**31)


def training_sets(seed, n):
    rng = np.random.default_rng(seed)
    low, width = rng.choice([-3, 0, 1000]), rng.choice([0.01, 5, 200])
    places = rng.random((3, n))
    return (
        low + width * places,
        np.sin(7 * places) + rng.normal(0, 0.3, (3, n)),
        low + width * np.sort(rng.random(40)),
    )


def assert_matches_estimator(models, x, y, grid, tolerance=1e-8):
    curves, train_errors = predict_curves(models, x, y, grid)
    for place, model in enumerate(models):
        for run in range(len(x)):
            fitted = model.estimator(Task(), 0).fit(x[run, :, None], y[run])
            expected = fitted.predict(grid[:, None])
            assert curves[place, run] == approx(expected, abs=tolerance * max(1, np.abs(expected).max()))
            train_error = np.mean((fitted.predict(x[run, :, None]) - y[run]) ** 2)
            assert train_errors[place, run] == approx(train_error, abs=tolerance)


@given(
    seeds,
    st.integers(20, 60),
    st.lists(st.tuples(st.integers(0, 9), st.sampled_from([0, 1e-3, 1, 50])), min_size=1, max_size=4),
)
def test_polynomials(seed, n, settings):
    assert_matches_estimator([Polynomial(degree=d, alpha=a) for d, a in settings], *training_sets(seed, n))


@given(seeds, st.integers(1, 5), st.sampled_from([0, 0.1]))
def test_polynomials_with_too_few_points(seed, n, alpha):
    models = [Polynomial(degree=degree, alpha=alpha) for degree in (n - 1, n, n + 3)]
    assert_matches_estimator(models, *training_sets(seed, n), tolerance=1e-6)


@given(seeds, st.integers(1, 30))
def test_lines(seed, n):
    assert_matches_estimator([Linear(), Linear(alpha=2)], *training_sets(seed, n))


@given(seeds, st.integers(1, 60), st.data())
def test_neighbours(seed, n, data):
    ks = data.draw(st.lists(st.integers(1, n), min_size=1, max_size=4))
    assert_matches_estimator([Neighbours(k=k) for k in ks], *training_sets(seed, n))


@given(seeds, st.integers(1, 80), st.lists(st.none() | st.integers(1, 12), min_size=1, max_size=4))
def test_trees(seed, n, depths):
    assert_matches_estimator([Tree(depth=depth) for depth in depths], *training_sets(seed, n))


def test_families_may_be_mixed():
    assert_matches_estimator([Tree(), Neighbours(), Polynomial(), Tree(depth=1)], *training_sets(0, 30))


@pytest.mark.parametrize("classes", [0, 3])
@given(seed=seeds)
def test_one_neighbour_search_serves_every_k(classes, seed):
    rng = np.random.default_rng(seed)
    x, query = rng.normal(size=(2, 40, 3)) * [1, 100, 0.01]
    y = rng.permutation(40) % 3 if classes else rng.normal(size=40)
    task, models = Task(3, classes=classes), [Neighbours(k=k) for k in (1, 4, 40)]
    for model, shared in zip(models, predict(models, task, x, y.astype(float), query, 0), strict=True):
        fitted = model.estimator(task, 0).fit(x, y)
        assert shared == approx(fitted.predict_proba(query) if classes else fitted.predict(query)[:, None])


@given(seeds, st.sampled_from([0, 1]))
def test_the_square_of_two_points_is_a_constant_and_not_rounding_noise(seed, alpha):
    x, y, grid = training_sets(seed, 2)
    (line, parabola), _ = predict_curves([Polynomial(degree=d, alpha=alpha) for d in (1, 2)], x, y, grid)
    assert parabola == approx(line)
    assert_matches_estimator([Polynomial(degree=2, alpha=alpha)], x, y, grid, tolerance=1e-6)


@given(seeds)
def test_bootstrap_samples_with_their_repeated_points(seed):
    x, y, grid = training_sets(seed, 5)
    rows = np.random.default_rng(seed).integers(5, size=9)
    models = [Polynomial(degree=1), Polynomial(degree=6), Neighbours(k=3), Tree(depth=2), Tree(depth=None)]
    assert_matches_estimator(models, x[:, rows], y[:, rows], grid, tolerance=1e-5)
