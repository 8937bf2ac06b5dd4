"""A forest of B trees has variance ρs² + (1 − ρ)s²/B (Hastie, Tibshirani and Friedman, section 15.2)."""

import numpy as np

from engine.stats.decomposition import Estimates
from engine.task import Floats


def tree_spread(forests: Floats, others: Floats, trees: Floats, weights: Floats) -> Floats:
    """Estimates (1 − ρ)s², the variance among trees on one training set. Shaped (cases, runs).

    `others` are the forests' first trees or, where a forest has only one, the average of it and a second.
    """
    larger = np.maximum(trees, 2)[:, None]
    return np.square(forests - others) @ weights * larger / (larger - 1)


def forest_parts(variance: tuple[Floats, Floats], spread: tuple[Floats, Floats], trees: Floats) -> Estimates:
    """From the forest's variance and the mean `tree_spread`, each with its standard error."""
    (total, total_error), (within, within_error) = variance, spread
    kept = np.maximum(total - within / trees, 0)
    # Trees that never vary have no correlation.
    single = np.where(kept + within > 1e-24, kept + within, np.nan)
    return {
        "tree_correlation": (kept / single, np.hypot(within * total_error, total * within_error) / single**2),
        "tree_variance": (kept + within, np.hypot(total_error, within_error * (1 - 1 / trees))),
        "kept_variance": (kept, np.hypot(total_error, within_error / trees)),
        "removable_variance": (total - kept, within_error / trees),
    }
