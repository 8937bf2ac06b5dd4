"""The weights on standardised inputs for a whole list of penalties."""

from collections.abc import Iterator, Sequence

import numpy as np

from engine.models.penalties import RidgePath, penalised_weights
from engine.models.weighted import class_probabilities
from engine.task import Floats

# scikit-learn's defaults stop early enough for a fit to depend visibly on the penalty before it in a path.
LASSO_TOLERANCE = 1e-6
LASSO_STEPS = 20_000
# The dual squares the singular values, so it can tell fewer of them from rounding error.
_DUAL_TOLERANCE = 1e-12
# With this many inputs a row, it pays to leave most of them out of the descent.
_WIDE = 10
_NEWTON_STEPS = 300
_NEWTON_TOLERANCE = 1e-5
_LEAST_CURVATURE = 1e-5


def ridge_path(z: Floats, y: Floats, alphas: Floats) -> RidgePath:
    """From one factorisation. With no penalty, the smallest weights that fit."""
    if z.shape[1] > 2 * len(z):
        squares, left = np.linalg.eigh(z @ z.T)
        is_real = squares > _DUAL_TOLERANCE * squares[-1]
        left, squares = left[:, is_real], squares[is_real]
        return RidgePath((y @ left / (squares + alphas[:, None])) @ left.T @ z, squares)
    return penalised_weights(z, y, alphas)


def lasso_path(z: Floats, y: Floats, alphas: Sequence[float], l1_ratio: float) -> Floats:
    """Shaped (alphas, inputs), for falling penalties and a centred target. Each fit starts from the last."""
    if z.shape[1] < _WIDE * len(z) or not l1_ratio:
        return _descend(z, y, alphas, l1_ratio)
    path, weights, residuals = [], np.zeros(z.shape[1]), y
    for alpha in alphas:
        # Nearly all weights stay 0, so fit a few columns, and add others for as long as any would move.
        tried = np.flatnonzero(weights)
        while True:
            if len(tried):
                weights[tried] = _descend(z[:, tried], y, [alpha], l1_ratio, weights[tried])[0]
                residuals = y - z[:, tried] @ weights[tried]
            pulls = np.abs(residuals @ z)
            pulls[tried] = 0
            wanting = np.count_nonzero(pulls > len(z) * alpha * l1_ratio)
            if not wanting:
                break
            tried = np.r_[tried, np.argsort(-pulls)[: min(wanting, max(len(z), len(tried)))]]
        path.append(weights.copy())
    return np.array(path)


def _descend(
    z: Floats, y: Floats, alphas: Sequence[float], l1_ratio: float, start: Floats | None = None
) -> Floats:
    from sklearn.linear_model import enet_path

    z = np.asfortranarray(z)
    is_tall = len(z) > z.shape[1]
    return enet_path(
        z,
        y,
        l1_ratio=l1_ratio,
        alphas=np.array(alphas),
        precompute=np.ascontiguousarray(z.T @ z) if is_tall else False,
        Xy=y @ z if is_tall else None,
        coef_init=None if start is None else start.copy(),
        check_input=False,
        tol=LASSO_TOLERANCE,
        max_iter=LASSO_STEPS,
    )[1].T


def logistic_path(
    z: Floats, y: Floats, alphas: Sequence[float], l1_ratio: float
) -> Iterator[tuple[Floats, Floats]]:
    """The slopes and levels for each of the falling penalties.

    A Newton step for one class at a time is a weighted lasso (Friedman, Hastie and Tibshirani, 2010).
    scikit-learn's own solver for this objective, saga, needs thousands of passes over wide data.
    """
    members = y[:, None] == np.unique(y)
    logs = np.log(members.mean(axis=0))
    levels = np.diff(logs) if len(logs) == 2 else logs - logs.mean()
    slopes = np.zeros((len(levels), z.shape[1]))
    for alpha in alphas:
        for _ in range(_NEWTON_STEPS):
            moves = [_newton_step(z, members, slopes, levels, k, alpha, l1_ratio) for k in range(len(levels))]
            if max(moves) < _NEWTON_TOLERANCE:
                break
        yield slopes.copy(), levels.copy()


def _newton_step(
    z: Floats, members: np.ndarray, slopes: Floats, levels: Floats, k: int, alpha: float, l1_ratio: float
) -> float:
    """Improves output k in place. Returns about how far any probability moved."""
    scores, column = z @ slopes.T + levels, k - len(levels)
    chances = class_probabilities(scores)[:, column]
    misses = members[:, column] - chances
    curvature = np.maximum(chances * (1 - chances), _LEAST_CURVATURE)
    # Any other weight is 0 and has no reason to move. If this step gives it one, the next step moves it.
    free = np.flatnonzero((slopes[k] != 0) | (np.abs(misses @ z) > len(z) * alpha * l1_ratio))
    inputs, target = z[:, free], scores[:, k] + misses / curvature
    shares, roots = curvature / curvature.sum(), np.sqrt(curvature)
    centre, level, weights = shares @ inputs, shares @ target, slopes[k, free]
    if len(free):
        design = (inputs - centre) * roots[:, None]
        weights = _descend(design, (target - level) * roots, [alpha], l1_ratio, weights)[0]
    level -= centre @ weights
    change = inputs @ weights + level - scores[:, k]
    # The quadratic holds only nearby, and a long step can overshoot.
    length = 1 / max(np.abs(change).max() / 2, 1)
    slopes[k, free] += length * (weights - slopes[k, free])
    levels[k] += length * (level - levels[k])
    return float(np.abs(change * curvature).max())
