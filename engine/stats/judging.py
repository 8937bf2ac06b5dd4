"""Judging scores beyond the ROC: paired tests, precision against recall, calibration and costs."""

from dataclasses import dataclass
from zlib import crc32

import numpy as np

from engine.stats.clusters import effective_trials
from engine.stats.proportions import wilson
from engine.stats.roc import Roc
from engine.task import Flags, Floats, Integers

_CALIBRATION_BINS = _COST_FOLDS = 10


def mcnemar_p(first_is_right: Flags, second_is_right: Flags, clusters: Integers | None = None) -> float:
    """The exact test, on the rows where just one of the two is right.

    With clusters, each one's net lead is as likely to have had the other sign. Those that lead by the same
    amount add up to a binomial count, so this is exact too.
    """
    from scipy.special import bdtr

    leads = first_is_right.astype(int) - second_is_right
    if clusters is not None:
        return _sign_flip_p(np.bincount(clusters, leads).astype(int))
    counts = int((leads > 0).sum()), int((leads < 0).sum())
    return min(1.0, 2 * float(bdtr(min(counts), sum(counts), 0.5))) if sum(counts) else 1.0


def _sign_flip_p(leads: Integers) -> float:
    from scipy.signal import convolve
    from scipy.stats import binom

    chances = np.ones(1)
    for size, count in zip(*np.unique(np.abs(leads[leads != 0]), return_counts=True), strict=True):
        of_size = np.zeros(size * count + 1)
        of_size[::size] = binom.pmf(np.arange(count + 1), count, 0.5)
        chances = convolve(chances, of_size)
    fewer = min(leads[leads > 0].sum(), -leads[leads < 0].sum())
    return float(np.clip(2 * chances[: fewer + 1].sum(), 0, 1))


def share_interval(hits: Flags, clusters: Integers | None = None) -> tuple[float, float]:
    """Wilson's, at 95%, on as many independent rows as these are worth."""
    trials = effective_trials(hits, clusters, 0.95)
    low, high = wilson(hits.mean() * trials, trials, 0.95)
    return float(low), float(high)


@dataclass(frozen=True, eq=False)
class PrecisionRecall:
    recall: Floats
    precision: Floats

    @classmethod
    def of(cls, roc: Roc, prevalence: float) -> "PrecisionRecall":
        found, false_alarms = prevalence * roc.tpr[1:], (1 - prevalence) * roc.fpr[1:]
        return cls(roc.tpr[1:], found / (found + false_alarms))

    @property
    def average_precision(self) -> float:
        return float(np.diff(self.recall, prepend=0) @ self.precision)


@dataclass(frozen=True, eq=False)
class Calibration:
    """For each tenth of the scale that holds rows: their mean score, and the share that is positive."""

    score: Floats
    share: Floats
    rows: Integers
    intervals: tuple[Floats, Floats]

    @classmethod
    def of(cls, probabilities: Floats, is_positive: Flags, clusters: Integers | None = None) -> "Calibration":
        bins = np.linspace(0, 1, _CALIBRATION_BINS + 1)[1:-1].searchsorted(probabilities)
        rows, scores, positives = (
            np.bincount(bins, w) for w in (np.ones(len(bins)), probabilities, is_positive)
        )
        used = np.flatnonzero(rows)
        members = (bins == each for each in used)
        low, high = np.array(
            [share_interval(is_positive[m], None if clusters is None else clusters[m]) for m in members]
        ).T
        return cls(scores[used] / rows[used], positives[used] / rows[used], rows[used], (low, high))


def expected_costs(roc: Roc, prevalence: float, false_alarm: float, miss: float) -> Floats:
    """The cost of a case, on average, at each point of the ROC."""
    return prevalence * miss * (1 - roc.tpr) + (1 - prevalence) * false_alarm * roc.fpr


def cross_fitted_cost(
    scores: Floats, is_positive: Flags, clusters: Integers | None, false_alarm: float, miss: float
) -> float:
    """What the cheapest threshold costs on rows that did not choose it, by ten-fold cross-validation.

    `false_alarm` and `miss` are the costs of getting a whole class wrong, each weighed by its prevalence.
    """
    rank = np.unique(-scores, return_inverse=True)[1]
    if clusters is None:
        # Seeded by the ranking, so that neither the rows' order nor a rank decides the fold.
        order = np.lexsort((is_positive, scores))
        order = np.random.default_rng(crc32(np.packbits(is_positive[order]).tobytes())).permutation(order)
        folds = order[is_positive[order].argsort(kind="stable")].argsort() % _COST_FOLDS
    else:
        folds = clusters % _COST_FOLDS

    def called(side: Flags) -> Floats:
        """In each fold, how many of the class are called positive at each point of the ROC."""
        counts = [np.bincount(rank[side & (folds == f)] + 1, minlength=rank.max() + 2) for f in set(folds)]
        return np.cumsum(counts, axis=1, dtype=float)

    alarms, found = called(~is_positive), called(is_positive)
    other_alarms, other_found = (counts.sum(axis=0) - counts for counts in (alarms, found))
    rates = [counts / np.maximum(counts[:, -1:], 1) for counts in (other_alarms, other_found)]
    chosen = np.arange(len(found)), (false_alarm * rates[0] - miss * rates[1]).argmin(axis=1)
    fpr, tpr = (counts[chosen].sum() / counts[:, -1].sum() for counts in (alarms, found))
    return float(false_alarm * fpr + miss * (1 - tpr))
