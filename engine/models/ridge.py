"""Penalised least squares and logistic regression, shared by the linear and polynomial families."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from engine.task import Floats, Task

# Directions weaker than this, relative to the strongest, are rounding error. scikit-learn's default of 1e-6
# also discards real ones, and training error then rises with the degree.
RANK_TOLERANCE = 1e-13
# A term whose spread is this small a part of its mean is constant but for rounding.
CONSTANT_TERM = 1e-7


def linear_head(task: Task, alpha: float) -> Any:
    from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge

    if task.classes:
        return LogisticRegression(C=1 / alpha if alpha else np.inf, max_iter=500)
    return Ridge(alpha, solver="svd") if alpha else LinearRegression(tol=RANK_TOLERANCE)


def head_seconds(task: Task, n: int, terms: int) -> float:
    """See Model.seconds."""
    return n * terms * (1.5e-7 * task.scores if task.classes else 5e-10 * (min(n, terms) + 150))


def fit_polynomials(
    degrees: Sequence[int], alphas: Sequence[float], x: Floats, y: Floats, grid: Floats
) -> tuple[Floats, Floats]:
    """Polynomials of each degree and penalty on every row of x and y. See Model.fit_curves."""
    runs, n = x.shape
    top = max(degrees)
    # A bootstrap sample repeats points, and only the distinct ones settle weights.
    distinct = 1 + np.count_nonzero(np.diff(np.sort(x)), axis=1).min()
    centre, spread = _centre_and_spread(x, 1e-14)
    powers = _powers((x - centre) / spread, top)[:, 1:]
    power_centre, power_spread = _centre_and_spread(powers, CONSTANT_TERM)
    design = ((powers - power_centre) / power_spread).transpose(0, 2, 1)
    level = y.mean(axis=1, keepdims=True)
    centred = y - level

    weights = np.zeros((runs, len(degrees), top))
    squares = np.empty((runs, len(degrees)))
    for alpha in set(alphas):
        own = [(place, degree) for place, degree in enumerate(degrees) if alphas[place] == alpha]
        reach = max((degree for _, degree in own if alpha or degree < distinct), default=0)
        nested_weights, nested_squares = _nested_fits(design[:, :, :reach], centred, alpha)
        for place, degree in own:
            if degree <= reach:
                weights[:, place, :reach], squares[:, place] = (
                    nested_weights[:, degree],
                    nested_squares[:, degree],
                )
            else:
                weights[:, place, :degree], squares[:, place] = _minimum_norm(design[:, :, :degree], centred)

    slopes = weights / power_spread.transpose(0, 2, 1)
    coefficients = np.concatenate([level[:, None] - slopes @ power_centre, slopes], axis=2)
    predictions = coefficients @ _powers((grid - centre) / spread, top)
    return predictions.transpose(1, 0, 2), squares.T / n


def _centre_and_spread(values: Floats, constant: float) -> tuple[Floats, Floats]:
    centre, spread = values.mean(axis=-1, keepdims=True), values.std(axis=-1, keepdims=True)
    return centre, np.where(spread > constant * np.abs(centre), spread, np.inf)


def _powers(z: Floats, top: int) -> Floats:
    powers = np.empty((len(z), top + 1, z.shape[1]))
    powers[:, 0] = 1
    for degree in range(top):
        np.multiply(powers[:, degree], z, out=powers[:, degree + 1])
    return powers


def _nested_fits(design: Floats, y: Floats, alpha: float) -> tuple[Floats, Floats]:
    """Weights and residual sums of squares using the first 0, 1, 2, ... columns, from one QR a run."""
    runs, n, width = design.shape
    stacked = np.zeros((runs, n + width * bool(alpha), width + 1))
    stacked[:, :n, :width] = design
    stacked[:, :n, width] = y
    if alpha:
        stacked[:, n:, :width] = np.sqrt(alpha) * np.eye(width)
    triangle = np.asarray(np.linalg.qr(stacked, mode="r"))
    projections = triangle[:, :, width]
    weights = np.zeros((runs, width + 1, width))
    steps = np.linalg.inv(triangle[:, :width, :width]) * projections[:, None, :width]
    weights[:, 1:] = steps.cumsum(axis=2).transpose(0, 2, 1)
    objective = np.square(projections[:, ::-1]).cumsum(axis=1)[:, ::-1]
    return weights, np.maximum(objective - alpha * np.square(weights).sum(axis=2), 0)


def _minimum_norm(design: Floats, y: Floats) -> tuple[Floats, Floats]:
    weights = np.linalg.pinv(design, rcond=RANK_TOLERANCE) @ y[:, :, None]
    return weights[:, :, 0], np.square(y - (design @ weights)[:, :, 0]).sum(axis=1)
