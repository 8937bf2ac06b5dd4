"""Rough random features. Exported scripts quote this file, so it imports nothing of the project."""

from functools import cache

import numpy as np

PERIOD = 2**19
STEPS_PER_UNIT = 4096


def rough_features(x: np.ndarray, count: int, seed: int) -> np.ndarray:
    """One rough function of `count` random projections. A larger count keeps the features of a smaller.

    Smooth features such as cosines are nearly dependent on one input. Their error stays huge far beyond the
    threshold, which hides the second descent.
    """
    draws = np.random.default_rng(seed).standard_normal((count, x.shape[1] + 1))
    slopes = draws[:, 1:] * STEPS_PER_UNIT / np.sqrt(x.shape[1])
    return _rough_function().take((x @ slopes.T + draws[:, 0] * PERIOD).astype(np.int64) % PERIOD)


@cache
def _rough_function() -> np.ndarray:
    """A fixed, periodic Ornstein-Uhlenbeck path with unit variance, built from its spectrum."""
    frequencies = 2 * np.pi * np.fft.rfftfreq(PERIOD) * 1.5 * STEPS_PER_UNIT
    phases = np.exp(2j * np.pi * np.random.default_rng(0).random(len(frequencies)))
    path = np.fft.irfft(phases / np.hypot(1, frequencies))
    return (path / path.std()).astype(float)
