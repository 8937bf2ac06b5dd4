"""The six terms of (h − y)², when h − y is written as (h − h̄) + (h̄ − f) + (f − y)."""

import numpy as np

from engine.stats.rounding import without_dust
from engine.task import Floats

CROSS_TERMS = ("variance_bias", "variance_noise", "bias_noise")
_TEST_POINTS = 20


def running_terms(
    fits: Floats, average: Floats, truth: Floats, weights: Floats, sigma: float, rng: np.random.Generator
) -> dict[str, Floats]:
    """Each term's mean over the first 1, 2, 3, ... fits. Every fit meets its own fresh test points."""
    places = rng.choice(len(truth), (len(fits), _TEST_POINTS), p=weights / weights.sum())
    scatter = np.take_along_axis(fits, places, axis=1) - average[places]
    bias, noise = (average - truth)[places], sigma * rng.standard_normal(places.shape)
    terms = {"variance": scatter**2, "bias2": bias**2, "noise": noise**2}
    terms |= zip(CROSS_TERMS, (2 * scatter * bias, 2 * scatter * noise, 2 * bias * noise), strict=True)
    counts = np.arange(1, len(fits) + 1)
    return {name: without_dust(term.mean(axis=1).cumsum() / counts, truth) for name, term in terms.items()}
