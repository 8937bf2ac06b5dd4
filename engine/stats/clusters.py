"""Standard errors for rows that come in clusters: groups, or stretches of time.

`clusters` gives each row's cluster, numbered from 0 with no gaps. None means that the rows are independent.
"""

import numpy as np

from engine.stats.proportions import critical_value
from engine.task import Flags, Floats, Integers

# With fewer independent units than this, their spread says too little for an interval to be trusted.
MIN_UNITS = 10
# Rows that are scored by fits to each other are not independent, so their spread understates the doubt by
# about this factor. It is empirical: docs/coverage.md has the trials.
OVERLAP = 1.25


def unit_count(clusters: Integers | None, rows: Flags) -> int:
    """How many independent units the chosen rows come from."""
    return int(rows.sum()) if clusters is None else len(np.unique(clusters[rows]))


def standard_error(values: Floats, clusters: Integers | None = None) -> Floats:
    """Of the mean of each line of `values`, which is shaped (figures, rows). NaN from a single unit."""
    rows = values.shape[1]
    sums = values - values.mean(axis=1, keepdims=True)
    if clusters is not None:
        sums = np.array([np.bincount(clusters, line) for line in sums])
    units = sums.shape[1]
    if units < 2:
        return np.full(len(values), np.nan)
    return np.sqrt(np.square(sums).sum(axis=1) * units / (units - 1)) / rows


def t_value(level: float, units: int) -> float:
    """Student's critical value, for a spread that was measured on this many units."""
    from scipy.special import stdtrit

    return float(stdtrit(max(units - 1, 1), (1 + level) / 2))


def effective_rows(values: Floats, clusters: Integers | None) -> float:
    """How many independent rows would give as precise a mean. `clusters` may have gaps here."""
    if clusters is None:
        return len(values)
    codes, sizes = np.unique(clusters, return_inverse=True, return_counts=True)[1:]
    if len(sizes) < 2 or not np.ptp(values):
        # Nothing shows how alike a cluster's rows are, so they count as copies (Kish's formula).
        return float(len(values) ** 2 / np.square(sizes).sum())
    independent, clustered = (standard_error(values[None], each).item() for each in (None, codes))
    return len(values) * (independent / max(clustered, independent)) ** 2


def lingers(values: Floats, stretches: Integers | None) -> bool:
    """Whether values, in order of time, stay alike for so long that stretches are not independent.

    They do if their ranks follow one another closely, or if their means over quarters of a stretch still do.
    """
    if stretches is None or not np.ptp(values):
        return False
    parts = min(4 * (stretches.max() + 1), len(values))
    ranks = np.sort(values).searchsorted(values)
    means = np.array([part.mean() for part in np.array_split(ranks, parts)])
    return _follows(ranks - ranks.mean(), 0.55) or _follows(means - means.mean(), 0.3)


def _follows(centred: Floats, correlation: float) -> bool:
    return bool(centred[1:] @ centred[:-1] > correlation * (centred @ centred))


def effective_trials(hits: Flags, clusters: Integers | None, level: float) -> float:
    """The total to give a binomial interval: Korn and Graubard's, which is lower for few clusters."""
    if clusters is None:
        return len(hits)
    units = len(np.unique(clusters))
    trials = effective_rows(hits.astype(float), clusters)
    if units > 1:
        trials *= (critical_value(level) / t_value(level, units)) ** 2
    # The rows are worth no less than they would be as copies.
    return max(trials, effective_rows(np.zeros(len(hits)), clusters))


class ClusterSums:
    """Collects losses on rows that are tested again and again, in memory that does not grow with them."""

    _MAX_CLUSTERS = 500

    def __init__(self, clusters: Integers, cases: int) -> None:
        # Independent clusters stay independent when they are merged at random.
        merged = np.random.default_rng(0).permutation(clusters.max() + 1) % self._MAX_CLUSTERS
        self._clusters = merged[clusters]
        self._counts = np.zeros(merged.max() + 1)
        self._sums = np.zeros((cases, len(self._counts)))

    def add(self, rows: Integers, losses: Floats) -> None:
        """`losses` is shaped (cases, rows)."""
        np.add.at(self._counts, self._clusters[rows], 1)
        np.add.at(self._sums.T, self._clusters[rows], losses.T)

    def influence(self) -> Floats:
        """Shaped (cases, clusters tested). The root of a case's sum of squares is its standard error."""
        counts, sums = self._counts[self._counts > 0], self._sums[:, self._counts > 0]
        misses = sums - sums.sum(axis=1, keepdims=True) * counts / counts.sum()
        return misses / counts.sum() * np.sqrt(len(counts) / max(len(counts) - 1, 1))
