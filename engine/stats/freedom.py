"""Degrees of freedom, Σ cov(ŷᵢ, yᵢ)/σ², as in Efron (2004), "The estimation of prediction error"."""

import numpy as np

from engine.task import Floats

# Less noise than this is lost in rounding.
MIN_SIGMA = 1e-9
# With fewer runs, fitting the controls would add more error than it removes.
_RUNS_FOR_CONTROLS = 20


def covariances(fitted: Floats, truth: Floats, noise: Floats, sigma: float) -> Floats:
    """Each run's Σ (ŷᵢ − fᵢ)·εᵢ/σ², whose mean is the degrees of freedom. Points lie on the last axis."""
    return _per_noise(np.vecdot(fitted, noise) - np.vecdot(truth, noise), sigma)


def controls(truth: Floats, noise: Floats, sigma: float) -> Floats:
    """Shaped (2, runs): the luck that shakes `covariances` for a rigid fit, and for a flexible one.

    Both have a mean of exactly zero.
    """
    centred = truth - truth.mean(axis=-1, keepdims=True)
    sums = np.array([np.vecdot(centred, noise), np.vecdot(noise, noise) - noise.shape[-1] * sigma**2])
    return np.nan_to_num(_per_noise(sums, sigma))


def optimism(freedom: Floats, noise: Floats, n: int) -> Floats:
    """How far the test error at the training inputs exceeds the training error."""
    return 2 * noise * freedom / n


def _per_noise(sums: Floats, sigma: float) -> Floats:
    return sums / sigma**2 if sigma > MIN_SIGMA else np.full_like(sums, np.nan)


class ControlledMean:
    """A mean over runs, less the part of its error that controls with a mean of zero explain."""

    def __init__(self) -> None:
        self._gram = self._products = self._squares = np.zeros(())

    def add(self, values: Floats, controls: Floats) -> None:
        """Shaped (cases, runs) and (controls, runs)."""
        design = np.vstack([np.ones(values.shape[1]), controls])
        self._gram = self._gram + design @ design.T
        self._products = self._products + design @ values.T
        self._squares = self._squares + np.vecdot(values, values)

    def estimate(self) -> tuple[Floats, Floats]:
        """The mean and its standard error, for each case."""
        runs, sizes = self._gram[0, 0], np.sqrt(self._gram.diagonal())
        used = sizes > 1e-9 * sizes[0] if runs >= _RUNS_FOR_CONTROLS else np.arange(len(sizes)) == 0
        scale, products = np.outer(sizes[used], sizes[used]), self._products[used]
        inverse = np.linalg.inv(self._gram[np.ix_(used, used)] / scale) / scale
        slopes = inverse @ products
        left = np.maximum(self._squares - (slopes * products).sum(axis=0), 0)
        spare = runs - used.sum()
        return slopes[0], np.sqrt(left / (spare or np.nan) * inverse[0, 0])
