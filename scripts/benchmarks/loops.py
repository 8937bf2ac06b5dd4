"""The baselines: what one would write with scikit-learn alone, or with mlxtend.

Each model is the barest estimator that gives the lab's fit, with a scaler only where it matters.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Lasso, LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import KFold, LeaveOneOut, ShuffleSplit
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, PolynomialFeatures, SplineTransformer, StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from engine.data.simulated.base import Simulated
from engine.data.simulated.formula import FormulaData
from engine.models.parts.rough import rough_features
from engine.task import Floats

SEED = 2025
QUERY_POINTS = 1000
_RESAMPLES = 50

# From the swept value and a seed, an estimator with the lab's other defaults.
Maker = Callable[[Any, int], Any]
MAKERS: dict[str, Maker] = {
    "polynomial": lambda degree, _: make_pipeline(
        StandardScaler(), PolynomialFeatures(degree, include_bias=False), LinearRegression(tol=1e-13)
    ),
    "knn": lambda k, _: KNeighborsRegressor(k),
    "tree": lambda depth, _: DecisionTreeRegressor(max_depth=depth),
    "forest": lambda depth, seed: RandomForestRegressor(10, max_depth=depth, random_state=seed),
    "boosting": lambda stages, _: GradientBoostingRegressor(n_estimators=stages),
    "network": lambda width, seed: make_pipeline(
        StandardScaler(),
        MLPRegressor(
            hidden_layer_sizes=width,
            activation="tanh",
            solver="lbfgs",
            alpha=0.01,
            max_iter=300,
            random_state=seed,
        ),
    ),
    "spline": lambda knots, _: make_pipeline(SplineTransformer(knots), Ridge(0.01)),
    "kernel": lambda gamma, _: make_pipeline(StandardScaler(), KernelRidge(0.1, kernel="rbf", gamma=gamma)),
    "random-features": lambda count, seed: make_pipeline(
        StandardScaler(),
        FunctionTransformer(partial(rough_features, count=count, seed=seed)),
        LinearRegression(fit_intercept=False, tol=1e-13),
    ),
}
# For several inputs, the steps that follow a StandardScaler.
STEPS: dict[str, Callable[[Any], list[Any]]] = {
    "knn": lambda k: [KNeighborsClassifier(k)],
    "polynomial": lambda degree: [
        PolynomialFeatures(degree, include_bias=False),
        StandardScaler(),
        LogisticRegression(C=np.inf, max_iter=500),
    ],
    "tree": lambda depth: [DecisionTreeClassifier(max_depth=depth)],
    "linear": lambda alpha: [Ridge(alpha)],
    "lasso": lambda alpha: [Lasso(alpha)],
}


def pipeline_sweep(data: Simulated, kind: str, values: Sequence[Any], runs: int) -> Floats:
    """The variance of the predictions, and the training error, for each value."""
    query, sets = (
        data.training_set(SEED, runs, QUERY_POINTS)[0],
        data.training_sets(SEED, range(runs), data.n),
    )
    figures = []
    for value in values:
        pipeline = make_pipeline(StandardScaler(), *STEPS[kind](value))
        fits = np.array(
            [pipeline.fit(x, y).predict(np.vstack([query, x])) for x, y in zip(*sets, strict=True)]
        )
        on_query, on_train = np.split(fits, [QUERY_POINTS], axis=1)
        figures.append((on_query.var(axis=0).mean(), np.square(on_train - sets[1]).mean()))
    return np.array(figures)


def sweep(data: FormulaData, make: Maker, values: Sequence[Any], sizes: Sequence[int], runs: int) -> Floats:
    """Bias², variance and training error for each size and value."""
    grid, figures = data.grid(), []
    for n in sizes:
        xs, ys = data.sample(SEED, range(runs), n)
        for value in values:
            fits = np.array(
                [
                    _fit(make(value, run), x, y, np.r_[grid.x, x])
                    for run, (x, y) in enumerate(zip(xs, ys, strict=True))
                ]
            )
            on_grid, on_train = fits[:, :-n], fits[:, -n:]
            bias2 = np.square(on_grid.mean(axis=0) - grid.truth) @ grid.weights
            figures.append((bias2, on_grid.var(axis=0) @ grid.weights, np.square(on_train - ys).mean()))
    return np.array(figures)


def mlxtend_sweep(
    data: FormulaData, make: Maker, values: Sequence[Any], sizes: Sequence[int], runs: int
) -> Floats:
    """As many fits, though to bootstrap samples of one training set."""
    from mlxtend.evaluate import bias_variance_decomp

    grid, figures = data.grid(), []
    for n in sizes:
        x, (y,) = data.sample(SEED, range(1), n)
        for value in values:
            sets = x.T, y, grid.x[:, None], grid.truth
            figures.append(bias_variance_decomp(make(value, 0), *sets, "mse", runs, SEED))
    return np.array(figures)


def estimators(data: FormulaData, make: Maker, value: Any, runs: int) -> Floats:
    """For each data set, the true and training errors, holdout, 5-fold, leave-one-out and out-of-bag."""
    grid, rng, figures = data.grid(), np.random.default_rng(SEED), []
    methods = (
        ShuffleSplit(1, test_size=0.3, random_state=0),
        KFold(5, shuffle=True, random_state=0),
        LeaveOneOut(),
    )
    for x, y in zip(*data.sample(SEED, range(runs), data.n), strict=True):
        on_grid, on_rows = np.split(_fit(make(value, 0), x, y, np.r_[grid.x, x]), [len(grid.x)])
        found = [
            np.square(on_grid - grid.truth) @ grid.weights + data.sigma**2,
            np.square(on_rows - y).mean(),
        ]
        resamples = rng.integers(data.n, size=(_RESAMPLES, data.n))
        bootstrap = ((rows, np.setdiff1d(np.arange(data.n), rows)) for rows in resamples)
        for splits in (*(method.split(x) for method in methods), bootstrap):
            misses = (_fit(make(value, 0), x[train], y[train], x[test]) - y[test] for train, test in splits)
            found.append(np.mean([np.square(miss).mean() for miss in misses]))
        figures.append(found)
    return np.array(figures)


def _fit(estimator: Any, x: Floats, y: Floats, query: Floats) -> Floats:
    """On a standard target, which the network, the kernel and the random features need."""
    level, spread = y.mean(), y.std()
    return level + spread * estimator.fit(x[:, None], (y - level) / spread).predict(query[:, None])
