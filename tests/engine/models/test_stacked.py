"""The fast paths for several inputs, each held to its scikit-learn estimator."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from sklearn.preprocessing import StandardScaler

from engine.data.simulated.classes import ClassesData
from engine.data.simulated.multivariate import MultivariateData
from engine.evaluation.metrics import ERROR_RATE
from engine.evaluation.scoring import fit_and_score, score_splits
from engine.evaluation.splitters import Split
from engine.models.batch import unconverged_log
from engine.models.batched.paths import ridge_path
from engine.models.families.forest import Forest
from engine.models.families.knn import Neighbours
from engine.models.families.lasso import Lasso
from engine.models.families.linear import Linear
from engine.models.families.polynomial import Polynomial
from engine.models.families.tree import Tree
from engine.models.fitting import predict
from engine.models.stacked import lasso, logistic
from engine.models.stacked.fitting import fit_stack, stack_cost
from engine.models.stacked.neighbours import neighbour_means
from engine.studies.stacks import draw_stack
from engine.task import Task

pytestmark = pytest.mark.filterwarnings(
    "ignore::sklearn.exceptions.ConvergenceWarning", "ignore::engine.models.batch.UnconvergedWarning"
)


def stack_of(data, sets=3):
    return draw_stack(data, 5, range(sets), data.n, data.training_set(6, 0, 60)[0])


def awkward(stack):
    """Its first set has a constant column, its second a repeated one, and its third a single target."""
    x, y = stack.x.copy(), stack.y.copy()
    x[0, :, 0], x[1, :, 1], y[2] = 0.3, x[1, :, 0], 1
    return replace(stack, x=x, y=y)


def estimated(models, stack):
    def one(model, x, y, seed):
        query = np.vstack([stack.query, x])
        if stack.task.classes and (y == y[0]).all():
            return np.full(len(query), y[0])
        fitted = model.estimator(stack.task, seed).fit(x, y)
        return fitted.predict_proba(query)[:, 1] if stack.task.classes else fitted.predict(query)

    sets = list(zip(stack.x, stack.y, stack.seeds.tolist(), strict=True))
    return np.array([[one(model, *each) for each in sets] for model in models])


def stacked(models, stack):
    assert all(model.solver(stack.task, stack.n) == "stack" for model in models)
    return fit_stack(models, stack).predictions


@pytest.mark.parametrize(
    "data", [ClassesData(n=40), MultivariateData(n=20, p=30), MultivariateData(n=9, task="classification")]
)
@pytest.mark.parametrize("is_tied", [False, True])
def test_neighbours(data, is_tied):
    stack, models = awkward(stack_of(data, 4)), [Neighbours(k=k) for k in (3, 1, 4, data.n)]
    if is_tied:
        stack = replace(stack, x=stack.x.round(), query=stack.query.round())
    assert stacked(models, stack) == approx(estimated(models, stack), abs=1e-12)


@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize("n", [30, 450])
def test_neighbours_on_a_table_with_many_ties(classes, n):
    draw = np.random.default_rng(0)
    x, y = draw.integers(3, size=(n, 3)).astype(float), draw.integers(classes or 9, size=n).astype(float)
    task, models = Task(3, classes=classes), [Neighbours(k=k) for k in (1, 6)]
    for model, found in zip(models, predict(models, task, x, y, x, 4), strict=True):
        fitted = model.estimator(task, 4).fit(x, y)
        assert found == approx(fitted.predict_proba(x) if classes else fitted.predict(x)[:, None])


@pytest.mark.parametrize("data", [ClassesData(n=150), ClassesData(n=6), ClassesData(n=60, prevalence=0.1)])
def test_logistic_polynomials_take_scikit_learns_steps(data):
    shapes = [(2, 0), (0, 0), (1, 0), (3, 0.1), (6, 1), (4, 1e3)]
    stack, models = awkward(stack_of(data, 5)), [Polynomial(degree=d, alpha=a) for d, a in shapes]
    assert stacked(models, stack) == approx(estimated(models, stack), abs=1e-3)


def test_long_logistic_fits_differ_from_scikit_learns_as_its_own_do_on_reordered_rows():
    stack, models = stack_of(ClassesData(n=100), 24), [Polynomial(degree=5), Polynomial(degree=6)]
    reordered = replace(stack, x=stack.x[:, ::-1], y=stack.y[:, ::-1])
    fits = stacked(models, stack), estimated(models, stack), estimated(models, reordered)
    ours, theirs, again = (each[:, :, :60] > 0.5 for each in fits)
    assert (ours != theirs).mean() < 1.5 * (again != theirs).mean()


def test_logistic_fits_that_run_out_of_steps_are_reported_by_run(monkeypatch):
    monkeypatch.setattr(logistic, "LOGISTIC_STEPS", 25)
    stack = replace(awkward(stack_of(ClassesData(n=200), 4)), runs=range(7, 11))
    with unconverged_log() as easy:
        stacked([Polynomial(degree=1)], stack)
    with unconverged_log() as hard:
        stacked([Polynomial(degree=1), Polynomial(degree=8)], stack)
    # The third set has one class, and so nothing to fit.
    assert (easy, hard) == (set(), {7, 8, 10})


@pytest.mark.parametrize(("n", "p"), [(80, 5), (20, 45)])
def test_logistic_planes(n, p):
    stack = awkward(stack_of(MultivariateData(n=n, p=p, task="classification"), 4))
    models = [Linear(alpha=alpha) for alpha in (1, 0, 300)]
    assert stacked(models, stack) == approx(estimated(models, stack), abs=1e-6)
    assert not fit_stack(models, stack).slopes[:, 2].any()


@pytest.mark.parametrize(("n", "p"), [(50, 45), (200, 3), (30, 40), (10, 90), (2, 2)])
@pytest.mark.parametrize("ends", [(-1, 1), (1e6, 1e6 + 1)])
def test_ridge(n, p, ends):
    data = MultivariateData(n=n, p=p, correlation=0.9, distribution="uniform", low=ends[0], high=ends[1])
    stack = awkward(stack_of(data, 4))
    # Far from 0, rounding leaves scikit-learn's unpenalised fit a direction that is not there.
    models = [Linear(alpha=alpha) for alpha in (1, 1e-3, 1e4, *[0] * (ends[0] < 0))]
    assert stacked(models, stack) == approx(estimated(models, stack), rel=1e-9, abs=1e-6)


@pytest.mark.parametrize(("n", "p"), [(50, 45), (30, 40), (10, 90), (2, 2)])
@pytest.mark.parametrize("low", [0, 1e6])
def test_ridge_gives_the_trace_of_its_hat_matrix(n, p, low):
    stack = awkward(stack_of(MultivariateData(n=n, p=p, distribution="uniform", low=low, high=low + 1), 4))
    lost = np.array([1, 1, 0, 0])
    plain, penalised = fit_stack([Linear(), Linear(alpha=3)], stack).traces
    assert plain == approx(np.minimum(p + 1 - lost, n))
    for x, found in zip(stack.x, penalised, strict=True):
        z = StandardScaler().fit_transform(x)
        assert found == approx(1 + np.trace(z @ np.linalg.solve(z.T @ z + 3 * np.eye(p), z.T)))


@pytest.mark.parametrize("nearness", [0, 1e-6, 1])
def test_ridge_keeps_its_digits_beside_a_category_and_a_near_copy(nearness):
    draw = np.random.default_rng(0)
    column, other, y = draw.standard_normal((3, 300))
    x = np.column_stack([np.eye(8)[draw.integers(8, size=300)], column, column + nearness * other])
    z, y, alphas = (x - x.mean(axis=0)) / x.std(axis=0), y - y.mean(), np.array([0, 1e-4, 10])
    for alpha, found in zip(alphas, ridge_path(z, y, alphas).weights, strict=True):
        assert z @ found == approx(Linear(alpha=alpha).estimator(Task(10), 0).fit(z, y).predict(z), abs=1e-7)


def closely(models, stack):
    """The lasso's estimator, with its descent run far beyond the usual tolerance."""
    options = {"elasticnet__tol": 1e-13, "elasticnet__max_iter": 10**6}
    pipelines = [model.estimator(stack.task, 0).set_params(**options) for model in models]
    sets = list(zip(stack.x, stack.y, strict=True))
    return np.array([[p.fit(x, y).predict(np.vstack([stack.query, x])) for x, y in sets] for p in pipelines])


@pytest.mark.parametrize(("n", "p", "correlation"), [(50, 45, 0), (15, 60, 0), (40, 12, 0.95), (5, 2, 0)])
def test_the_lasso_follows_its_path_without_descending(monkeypatch, n, p, correlation):
    monkeypatch.delattr(lasso, "lasso_path")
    stack = stack_of(MultivariateData(n=n, p=p, correlation=correlation), 4)
    models = [Lasso(alpha=alpha) for alpha in (0.1, 50, 0.01, 0.7)]
    assert stacked(models, stack) == approx(closely(models, stack), abs=1e-7)
    assert stacked(models, stack) == approx(estimated(models, stack), abs=5e-3)
    # Repeated columns may share their weight in any way, so only the fitted values are settled.
    odd = awkward(stack)
    assert stacked(models, odd)[:, :, -n:] == approx(closely(models, odd)[:, :, -n:], abs=1e-7)


def test_a_lasso_path_that_is_cut_short_is_found_by_descent(monkeypatch):
    monkeypatch.setattr(lasso, "_BENDS_FOR_AN_INPUT", 0)
    stack, models = stack_of(MultivariateData(n=40, p=8)), [Lasso(alpha=0.05), Lasso(alpha=0.5)]
    assert stacked(models, stack) == approx(estimated(models, stack), abs=1e-4)


@pytest.mark.parametrize("task", ["regression", "classification"])
def test_elastic_nets(task):
    stack = awkward(stack_of(MultivariateData(n=40, p=6, task=task)))
    models = [Lasso(alpha=0.05, l1_ratio=0.5), Lasso(alpha=0.2, l1_ratio=0)]
    assert stacked(models, stack) == approx(estimated(models, stack), abs=3e-3)


@pytest.mark.parametrize("is_tied", [False, True])
def test_trees_on_one_varying_input_are_scikit_learns(is_tied):
    stack = stack_of(ClassesData(n=70), 8)
    x = (stack.x.round(1) if is_tied else stack.x) * [1, 0]
    stack, models = replace(stack, x=x), [Tree(depth=depth) for depth in (2, 1, 5, None)]
    assert stacked(models, stack) == approx(estimated(models, stack))


def test_a_tree_with_nothing_to_split_gives_the_class_shares():
    stack = awkward(stack_of(ClassesData(n=20)))
    stack, models = replace(stack, x=0 * stack.x), [Tree(depth=2), Tree(depth=None)]
    assert stacked(models, stack) == approx(estimated(models, stack))


@pytest.mark.parametrize("data", [ClassesData(n=200), MultivariateData(n=200, p=4, task="classification")])
def test_trees_are_scikit_learns_until_two_inputs_tie(data):
    stack, models = stack_of(data, 5), [Tree(depth=1), Tree(depth=2)]
    assert stacked(models, stack) == approx(estimated(models, stack))


def test_deep_trees_differ_from_scikit_learns_no_more_than_its_seeds_do():
    stack, models = stack_of(ClassesData(n=60), 150), [Tree(depth=5), Tree(depth=None)]
    ours, theirs = stacked(models, stack), estimated(models, stack)
    reseeded = estimated(models, replace(stack, seeds=stack.seeds + 1))
    assert np.abs(ours - theirs).mean() < 1.3 * np.abs(reseeded - theirs).mean()
    assert ours[1, :, -60:] == approx(stack.y)


@pytest.mark.parametrize("classes", [0, 3])
@pytest.mark.parametrize("family", [Tree, Forest])
def test_shallower_trees_are_read_off_the_deepest(family, classes):
    draw = np.random.default_rng(2)
    x, query = draw.standard_normal((400, 1)), draw.standard_normal((50, 1))
    y = x[:, 0] + draw.standard_normal(400)
    y, task = np.digitize(y, [-1, 1]).astype(float) if classes else y, Task(classes=classes)
    models = [family(depth=depth) for depth in (3, 1, None, 6, 90)]
    for model, found in zip(models, predict(models, task, x, y, query, 1), strict=True):
        fitted = model.estimator(task, 1).fit(x, y)
        assert found == approx(fitted.predict_proba(query) if classes else fitted.predict(query)[:, None])


def test_forests_read_off_a_deeper_one_have_the_average_of_their_own_fits():
    data = MultivariateData(n=80, p=4, task="classification")
    (x, y), query = data.training_set(0, 0, 80), data.training_set(0, 1, 200)[0]
    shallow = Forest(depth=2, trees=200)
    shared = predict([shallow, shallow.changed(depth=None)], data.learning_task, x, y, query, 0)[0]
    own, reseeded = (predict([shallow], data.learning_task, x, y, query, seed)[0] for seed in (0, 1))
    assert np.abs(shared - own).mean() < np.abs(reseeded - own).mean()


@pytest.mark.parametrize(
    "model",
    [Linear(alpha=1), Polynomial(degree=0), Polynomial(degree=2, alpha=1), Neighbours(k=7), Tree(depth=2)],
)
def test_balanced_classes_keep_the_fast_path(model):
    model, stack = (
        model.changed(class_weight="balanced"),
        awkward(stack_of(ClassesData(n=80, prevalence=0.2), 5)),
    )
    assert stack_cost([model], stack.task, stack.n, stack.asked)
    fitted = fit_stack([model], stack).predictions[0]
    for place in (0, 2, 3, 4):
        x, y, seed = stack.x[place], stack.y[place], int(stack.seeds[place])
        slow = predict([model], stack.task, x, y, np.vstack([stack.query, x]), seed)[0, :, 1]
        assert fitted[place] == approx(slow, abs=1e-3)


@pytest.mark.parametrize("class_weight", ["none", "balanced"])
def test_trees_on_many_splits_at_once_are_those_of_one_split_at_a_time(class_weight):
    # Shallow trees on many rows, where no two splits gain the same.
    data, models = ClassesData(n=203), [Tree(depth=depth, class_weight=class_weight) for depth in (1, 2)]
    table, grid, rows = data.dataset(*data.training_set(3, 0, data.n)), np.eye(2), np.arange(data.n)
    splits = [Split(np.setdiff1d(rows, test), test) for test in np.array_split(rows, 5)]
    for found in score_splits(models, table, splits, [ERROR_RATE], 0, grid):
        alone = fit_and_score(models, table, found.split, [ERROR_RATE], 0, grid=grid)
        assert found.on_test.values == approx(alone.on_test.values)
        assert found.on_grid.values == approx(alone.on_grid.values)


@pytest.mark.parametrize("labels", [(0, 1), (1, 0)])
def test_neighbours_are_told_apart_beyond_single_precision(labels):
    z, y = np.array([[1 + 1e-9, -1, 5]]), np.array([*labels, 0])
    assert neighbour_means(z, y, np.zeros((1, 1)), np.array([1]), 0, 2).item() == labels[1]
