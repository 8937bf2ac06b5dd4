"""Whether what a model misses changes with time."""

import numpy as np

from engine.task import Floats

# How many standard errors a correlation must reach. Chance passes that in about one table in 500.
_BEYOND_CHANCE = 3.7
_MIN_ROWS = 24


def drift_share(misses: Floats) -> float:
    """The share of the squared `misses` that neighbours in time could predict, or 0 if that may be chance.

    `misses` is shaped (series, rows), in order of time, and the series with the highest share counts. Each
    row is set beside the mean of its neighbours, at a few widths. Under independence their correlation has a
    variance of 2/n, as each pair of rows enters it twice.
    """
    count = misses.shape[1]
    if count < _MIN_ROWS:
        return 0.0
    sums, places, best = np.pad(misses.cumsum(axis=1), ((0, 0), (1, 0))), np.arange(count), 0.0
    for reach in {2, round(count**0.5 / 2), count // 10}:
        near = (
            sums[:, np.minimum(places + reach + 1, count)] - sums[:, np.maximum(places - reach, 0)] - misses
        )
        scale = np.sqrt(np.vecdot(misses, misses) * np.vecdot(near, near))
        best = max(best, float((np.vecdot(misses, near) / np.maximum(scale, 1e-300)).max()))
    return best**2 if best * np.sqrt(count / 2) > _BEYOND_CHANCE else 0.0
