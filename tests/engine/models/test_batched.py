"""The fast paths give what scikit-learn's estimators give."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from engine.models import MODELS
from engine.models.batch import Batch
from engine.models.batched.bagging import resampled
from engine.models.batched.fitting import fit_curves, predict_batch
from engine.models.families.boosting import Boosting
from engine.models.families.forest import Forest
from engine.models.families.kernel import Kernel
from engine.models.families.knn import Neighbours
from engine.models.families.lasso import Lasso
from engine.models.families.linear import Linear
from engine.models.families.polynomial import Polynomial
from engine.models.families.random_features import RandomFeatures
from engine.models.families.spline import Spline
from engine.models.families.stepwise import Stepwise
from engine.models.families.tree import Tree
from engine.models.fitting import predict
from engine.task import CURVE, Task

seeds = st.integers(0, 2**31)
depths = st.none() | st.integers(1, 12)
SEEDS = np.array([5, 6, 7])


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
    """On the grid, on the training points, and on points that are each row's own."""
    assert all(model.solver(CURVE, x.shape[1]) == "batch" for model in models)
    held = np.random.default_rng(0).uniform(grid[0], grid[-1], (len(x), 7))
    curves, train_errors = fit_curves(models, Batch.of(x, y, grid, seeds=SEEDS))
    asked = predict_batch(models, Batch.of(x, y, grid, held, SEEDS))
    for place, model in enumerate(models):
        for run in range(len(x)):
            fitted = model.estimator(Task(), SEEDS[run]).fit(x[run, :, None], y[run])
            expected, on_train = np.split(
                fitted.predict(np.r_[grid, held[run], x[run]][:, None]), [-x.shape[1]]
            )
            margin = tolerance * max(1, np.abs(expected).max())
            assert asked[place, run] == approx(expected, abs=margin)
            assert curves[place, run] == approx(expected[: len(grid)], abs=margin)
            assert train_errors[place, run] == approx(np.mean((on_train - y[run]) ** 2), abs=tolerance)


@given(
    seeds,
    st.integers(20, 60),
    st.lists(st.tuples(st.integers(0, 9), st.sampled_from([0, 1e-3, 1, 50])), min_size=1, max_size=4),
)
def test_polynomials(seed, n, shapes):
    assert_matches_estimator([Polynomial(degree=d, alpha=a) for d, a in shapes], *training_sets(seed, n))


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


@given(seeds, st.integers(1, 80), st.lists(depths, min_size=1, max_size=4))
def test_trees(seed, n, depths):
    assert_matches_estimator([Tree(depth=depth) for depth in depths], *training_sets(seed, n))


@settings(max_examples=20)
@given(seeds, st.integers(2, 60), st.integers(1, 40), st.sampled_from([0.03, 0.1, 0.5]), depths)
def test_boosting(seed, n, stages, rate, depth):
    models = [Boosting(stages=count, rate=rate, depth=depth) for count in (stages, 1 + stages // 3)]
    assert_matches_estimator([*models, Boosting(stages=2)], *training_sets(seed, n))


@given(seeds, st.integers(2, 60), st.integers(2, 30), st.sampled_from([1e-7, 1e-4, 0.01, 100]))
def test_splines(seed, n, knots, alpha):
    assert_matches_estimator([Spline(knots=knots, alpha=alpha), Spline()], *training_sets(seed, n))


@given(seeds, st.integers(2, 60), st.integers(2, 30))
def test_splines_without_a_penalty(seed, n, knots):
    """A lone point just past a knot leaves a weight all but free, which costs both solvers digits."""
    assert_matches_estimator([Spline(knots=knots, alpha=0)], *training_sets(seed, n), tolerance=1e-4)


@given(seeds, st.integers(1, 60), st.sampled_from([1e-6, 0.1, 300, 1e6]), st.sampled_from([1e-5, 0.1, 50]))
def test_kernels(seed, n, gamma, alpha):
    models = [Kernel(gamma=gamma, alpha=alpha), Kernel(), Kernel(alpha=alpha)]
    assert_matches_estimator(models, *training_sets(seed, n))


@settings(max_examples=20)
@given(seeds, st.integers(1, 60), st.integers(1, 700))
def test_random_features_around_the_threshold(seed, n, count):
    models = [RandomFeatures(count=size) for size in (count, 1 + n // 2, n, n + 1)]
    assert_matches_estimator(models, *training_sets(seed, n))


@settings(max_examples=10)
@given(seeds, st.integers(2, 30), st.sampled_from([3, 40]))
def test_bags_average_the_fits_to_their_own_bootstrap_samples(seed, n, bags):
    x, y, grid = training_sets(seed, n)
    batch = Batch.of(x, y, grid, seeds=SEEDS)
    samples = resampled(batch, range(bags))
    for plain in (Linear(alpha=1), Tree(depth=2), RandomFeatures(count=5), Forest(trees=2)):
        each = predict_batch([plain], samples).reshape(3, bags, -1)
        many, few, none = predict_batch([plain.changed(bags=count) for count in (bags, 2, 0)], batch)
        assert np.allclose(many, each.mean(axis=1)) and np.allclose(few, each[:, :2].mean(axis=1))
        assert np.allclose(none, predict_batch([plain], batch))


def test_a_bootstrap_sample_keeps_pairs_together_and_leaves_out_a_third():
    x = np.tile(np.arange(50.0), (3, 1))
    samples = resampled(Batch.of(x, 2 * x, x[0], seeds=SEEDS), range(400))
    assert (samples.y == 2 * samples.x).all() and len(np.unique(samples.x, axis=0)) == 1200
    assert np.mean([len(set(row)) for row in samples.x]) / 50 == approx(1 - 0.98**50, abs=0.005)
    assert np.bincount(samples.x.astype(int).ravel()) == approx(1200, abs=140)


@pytest.mark.filterwarnings("ignore::engine.models.batch.UnconvergedWarning")
@pytest.mark.parametrize("bags", [0, 2])
@pytest.mark.parametrize("kind", [kind for kind, family in MODELS.items() if family().solver(CURVE, 24)])
def test_a_fit_does_not_depend_on_the_other_rows(kind, bags):
    x, y, grid = training_sets(1, 24)
    # Evenly spaced points on a line are full of ties, which rounding must not decide.
    x[1] = np.linspace(grid[0], grid[-1], 24)
    y[1] = np.arange(24) / 7
    models, batch = [MODELS[kind](bags=bags)], Batch.of(x, y, grid, seeds=SEEDS)
    alone = np.hstack([predict_batch(models, row) for row in batch.slices(1)])
    assert np.allclose(predict_batch(models, batch), alone, rtol=1e-10, atol=1e-10)


@pytest.mark.parametrize("n", [1, 2, 30])
def test_lasso_and_stepwise(n):
    models = [Lasso(alpha=0.02), Lasso(alpha=0.1, l1_ratio=0.3, select=1), Lasso(alpha=5), Stepwise()]
    assert_matches_estimator(models, *training_sets(0, n))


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
    (line, parabola), _ = fit_curves(
        [Polynomial(degree=d, alpha=alpha) for d in (1, 2)], Batch.of(x, y, grid)
    )
    assert parabola == approx(line)
    assert_matches_estimator([Polynomial(degree=2, alpha=alpha)], x, y, grid, tolerance=1e-6)


@settings(max_examples=20)
@given(seeds)
def test_bootstrap_samples_with_their_repeated_points(seed):
    x, y, grid = training_sets(seed, 5)
    rows = np.random.default_rng(seed).integers(5, size=9)
    models = [Polynomial(degree=1), Polynomial(degree=6), Neighbours(k=3), Tree(depth=2), Tree(depth=None)]
    models += [Boosting(stages=5), Spline(), Kernel(), RandomFeatures(count=7), RandomFeatures(count=30)]
    assert_matches_estimator(models, x[:, rows], y[:, rows], grid, tolerance=1e-5)


def test_a_vanishing_penalty_gives_the_smallest_weights():
    x, y, grid = training_sets(0, 3)
    (none, tiny), _ = fit_curves([Polynomial(degree=6, alpha=a) for a in (0, 1e-300)], Batch.of(x, y, grid))
    assert tiny == approx(none)


def test_wide_windows_of_neighbours():
    assert_matches_estimator([Neighbours(k=k) for k in (60, 61, 299, 300)], *training_sets(0, 300))
