"""Each test point's influence on a fit's true loss. Their spread tells how lucky a sample of points is."""

import numpy as np

from engine.data.simulated.grids import ClassGrid, EvaluationGrid
from engine.stats.metrics import Metric
from engine.task import Floats


def regression_by_point(metric: Metric, fits: Floats, grid: EvaluationGrid, sigma: float) -> Floats:
    """Shaped as the fits are, with the points last."""
    if metric.name == "mae":
        return folded_mean(fits - grid.truth, sigma)
    squares = np.square(fits - grid.truth) + sigma**2
    mean = (squares @ grid.weights)[..., None]
    if metric.name == "r2":
        spreads = np.square(grid.truth - grid.truth @ grid.weights) + sigma**2
        variance = max(float(spreads @ grid.weights), 1e-100)
        return (squares - mean / variance * spreads) / variance
    return squares / np.maximum(2 * np.sqrt(mean), 1e-100) if metric.name == "rmse" else squares


def classes_by_point(metric: Metric, fits: Floats, grid: ClassGrid) -> Floats:
    """Shaped (fits, points, classes) to (fits, points). Each point stands for a row of either class."""
    y, shares = np.repeat([0.0, 1.0], len(grid.truth)), np.r_[grid.negative, grid.positive]
    rows = np.array([metric.by_row(np.tile(fit, (2, 1)), y, shares, metric.positive) for fit in fits])
    negative, positive = np.split(rows, 2, axis=1)
    return negative + grid.truth * (positive - negative)


def folded_mean(miss: Floats, sigma: float) -> Floats:
    """The mean of |miss + noise|."""
    from scipy.special import erf

    if sigma < 1e-150:
        return np.abs(miss)
    z = np.clip(miss / (sigma * np.sqrt(2)), -30, 30)
    return sigma * np.sqrt(2 / np.pi) * np.exp(-np.square(z)) + miss * erf(z)
