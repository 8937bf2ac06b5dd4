"""The values that a sweep tries for a setting."""

from collections.abc import Sequence

import numpy as np

from engine.settings import Key

SweepValues = Sequence[float | None]
PENALTIES = (0, *(float(f"{10 ** (power / 2):.1g}") for power in range(-8, 9)))
ENSEMBLE_SIZES = (1, 2, 3, 5, 7, 10, 15, 20, 30)
_ROUND_COUNTS = (1, 2, 3, 4, 5, 7, 10, 15, 20, 30, 50, 100, 200, 500, 1000, 2000, 5000)
_ALL_COUNTS = 12
_STEPS = 11
# Without a slider, the sweep reaches this factor to either side of the default.
_REACH = 10


def parameter_grid(key: Key) -> SweepValues:
    """The declared grid, or else values spread over the useful range, on the setting's own scale."""
    if key.grid is not None:
        return key.grid
    low, high = key.slider or _around_default(key)
    spread = np.geomspace(low, high, _STEPS) if key.log and low > 0 else np.linspace(low, high, _STEPS)
    rounded = (round(value) if key.type == "integer" else float(f"{value:.3g}") for value in spread)
    within = (min(max(value, low), high) for value in rounded)
    values = (round(value) if key.type == "integer" else value for value in within)
    return (*dict.fromkeys(values), *[None] * key.nullable)


def count_grid(most: int) -> list[int]:
    """Whole numbers from 1 to `most`: all of them if they are few, and else round ones."""
    if most <= _ALL_COUNTS:
        return list(range(1, most + 1))
    return [*(count for count in _ROUND_COUNTS if count < 0.9 * most), most]


def _around_default(key: Key) -> tuple[float, float]:
    low, high = (-np.inf if key.low is None else key.low), (np.inf if key.high is None else key.high)
    usual = key.default or 0
    if usual > 0:
        return max(usual / _REACH, low, key.type == "integer"), min(usual * _REACH, high)
    reach = _REACH * (abs(usual) or 1)
    start = min(max(-reach, low), high)
    return start, min(max(start, 0) + reach, high)
