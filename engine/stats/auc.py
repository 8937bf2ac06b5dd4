"""How uncertain an AUC is: its interval, and the paired test of two. See clusters.py for `clusters`."""

import numpy as np

from engine.stats.clusters import effective_rows, t_value, unit_count
from engine.stats.proportions import critical_value
from engine.task import Flags, Floats, Integers

# The variance formula weighs as much as this many rows of the rarer class. scripts/coverage.py checks it.
_FORMULA_WEIGHT = 30


def placements(scores: Floats, is_positive: Flags) -> Floats:
    """For each row, the share of the other class that it is ranked correctly against. Ties count half."""
    found = np.empty(len(scores))
    found[is_positive] = _share_below(scores[is_positive], scores[~is_positive])
    found[~is_positive] = 1 - _share_below(scores[~is_positive], scores[is_positive])
    return found


def delong_variance(placed: Floats, is_positive: Flags, clusters: Integers | None = None) -> float:
    """Of an AUC from its placements, or of a difference from theirs. With clusters, it sums over them."""
    influence = np.empty(len(placed))
    for side in (is_positive, ~is_positive):
        units = unit_count(clusters, side)
        influence[side] = (placed[side] - placed[side].mean()) / side.sum() * np.sqrt(units / (units - 1))
    return float(np.square(influence if clusters is None else np.bincount(clusters, influence)).sum())


def auc_interval(
    scores: Floats,
    is_positive: Flags,
    clusters: Integers | None = None,
    level: float = 0.95,
    widening: float = 1,
) -> tuple[float, float] | None:
    """Every AUC from which the observed one is no surprise, as Wilson's interval is for a proportion.

    AUC ± z·SE fails near 1, where a sample that happens to lack hard cases also shows too little spread.
    So the variance follows Hanley and McNeil's formula, scaled to DeLong's estimate at the observed
    AUC. Few rows can scale it up, but hardly down. None for a class of one unit, or a constant score.
    """
    units = _fewest_units(is_positive, clusters)
    if units < 2 or not np.ptp(scores):
        return None
    placed = placements(scores, is_positive)
    auc = float(placed[is_positive].mean())
    sizes = [
        effective_rows(placed[side], None if clusters is None else clusters[side])
        for side in (is_positive, ~is_positive)
    ]
    expected = _formula_variance(auc, *sizes)
    scale = delong_variance(placed, is_positive, clusters) / expected if expected else 1.0
    scale = max(scale, (units * scale + _FORMULA_WEIGHT) / (units + _FORMULA_WEIGHT))
    reach = widening * (critical_value(level) if clusters is None else t_value(level, units))

    def end(outside: float) -> float:
        inside = auc
        for _ in range(50):
            middle = (inside + outside) / 2
            is_plausible = (middle - auc) ** 2 <= reach**2 * scale * _formula_variance(middle, *sizes)
            inside, outside = (middle, outside) if is_plausible else (inside, middle)
        return inside

    return end(0), end(1)


def delong_p(
    first: Floats, second: Floats, is_positive: Flags, clusters: Integers | None = None
) -> float | None:
    """The paired test of two AUCs on the same rows. None where their difference has no variance."""
    from scipy.special import ndtr, stdtr

    differences = placements(first, is_positive) - placements(second, is_positive)
    if not differences.any():
        return 1.0
    units = _fewest_units(is_positive, clusters)
    variance = delong_variance(differences, is_positive, clusters) if units > 1 else 0
    if variance <= 1e-30:
        return None
    statistic = -abs(differences[is_positive].mean()) / variance**0.5
    return 2 * float(ndtr(statistic) if clusters is None else stdtr(units - 1, statistic))


def _fewest_units(is_positive: Flags, clusters: Integers | None) -> int:
    return min(unit_count(clusters, is_positive), unit_count(clusters, ~is_positive))


def _formula_variance(auc: float, positives: float, negatives: float) -> float:
    """In Newcombe's form, which treats the two classes alike."""
    others = (positives + negatives) / 2 - 1
    shape = (1 - auc) / (2 - auc) + auc / (1 + auc)
    return auc * (1 - auc) * (1 + others * shape) / (positives * negatives)


def _share_below(scores: Floats, others: Floats) -> Floats:
    ordered = np.sort(others)
    return (ordered.searchsorted(scores, "left") + ordered.searchsorted(scores, "right")) / (2 * len(others))
