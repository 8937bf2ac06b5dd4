"""Carrying a learning curve a little beyond its last point."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.stats.means import REACH, Means
from engine.task import Floats

_POWERS = np.linspace(0.1, 1.6, 16)
_POINTS_USED = 4
# Real curves are not power laws. Each point may miss by this share of its height above the last one,
_MISFIT = 0.05
# and the forecast by this share of the fall that it predicts.
_DOUBT = 0.3


@dataclass(frozen=True)
class Forecast:
    """The error at n rows, and its change from the curve's last point. Each has its standard error."""

    n: int
    error: float
    spread: float
    change: float
    change_spread: float

    @property
    def interval(self) -> tuple[float, float]:
        """Wider above than below, as errors are."""
        if self.spread >= self.error:
            return 0.0, self.error + REACH * self.spread
        factor = float(np.exp(REACH * self.spread / self.error))
        return self.error / factor, self.error * factor


def forecast(sizes: Sequence[int], curve: Means, n: int) -> Forecast:
    """Fits a + b·size^(−c) by generalised least squares for each c, and averages by how well each fits."""
    curve = curve.of(curve.names[-_POINTS_USED:])
    last, relative = float(curve.values[-1]), np.array(sizes[-_POINTS_USED:]) / sizes[-1]
    rises = curve.of(curve.names[:-1], less=curve.names[-1])
    if not rises.errors.any():
        return Forecast(n, last, float(curve.errors[-1]), 0, 0)
    slack = np.square(_MISFIT * rises.values) + 1e-12 * np.square(last + rises.errors)
    precision = np.linalg.inv(rises.covariance + np.diag(slack + 1e-300))
    shapes = relative[:-1] ** -_POWERS[:, None] - 1
    information = np.einsum("ci,ij,cj->c", shapes, precision, shapes)
    heights = np.clip(shapes @ precision @ rises.values / information, 0, last)
    misses = rises.values - heights[:, None] * shapes
    weights = _normalised(-np.einsum("ci,ij,cj->c", misses, precision, misses) / 2)
    reach = (n / sizes[-1]) ** -_POWERS - 1
    change = float(weights @ (heights * reach))
    doubt = weights @ (np.square(heights * reach - change) + np.square(reach) / information)
    change_spread = float(min(np.sqrt(doubt + (_DOUBT * change) ** 2), last))
    level_spread = curve.errors[-1] * (1 + change / last if last else 1)
    return Forecast(n, last + change, float(np.hypot(level_spread, change_spread)), change, change_spread)


def _normalised(logarithms: Floats) -> Floats:
    weights = np.exp(logarithms - logarithms.max())
    return weights / weights.sum()
