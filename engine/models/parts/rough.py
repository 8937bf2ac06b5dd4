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
    slopes, offsets = projections(count, x.shape[1], seed)
    features = x @ slopes.T
    # In place and a few rows at a time, as the whole can be large.
    for block in np.array_split(features, features.size // 100_000 + 1):
        block[:] = rough_values(block + offsets)
    return features


def projections(count: int, inputs: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    draws = np.random.default_rng(seed).standard_normal((count, inputs + 1))
    return draws[:, 1:] * STEPS_PER_UNIT / np.sqrt(inputs), draws[:, 0] * PERIOD


def rough_values(places: np.ndarray) -> np.ndarray:
    steps = places.astype(np.int64)
    steps &= PERIOD - 1
    return _rough_function().take(steps, mode="clip")


@cache
def _rough_function() -> np.ndarray:
    """A fixed, periodic Ornstein-Uhlenbeck path with unit variance, built from its spectrum."""
    frequencies = 2 * np.pi * np.fft.rfftfreq(PERIOD) * 1.5 * STEPS_PER_UNIT
    phases = np.exp(2j * np.pi * np.random.default_rng(0).random(len(frequencies)))
    path = np.fft.irfft(phases / np.hypot(1, frequencies))
    return (path / path.std()).astype(float)
