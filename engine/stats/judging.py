"""Judging scores beyond the ROC: paired tests, precision against recall, calibration and costs."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from engine.stats.proportions import wilson
from engine.stats.roc import Roc, placements
from engine.task import Flags, Floats

_CALIBRATION_BINS = 10


def delong_p(first: Floats, second: Floats, is_positive: Flags) -> float | None:
    """The paired test of two AUCs on the same rows. None where their difference has no variance."""
    wins, losses = (
        a - b for a, b in zip(placements(first, is_positive), placements(second, is_positive), strict=True)
    )
    if not wins.any() and not losses.any():
        return 1.0
    if min(len(wins), len(losses)) < 2:
        return None
    variance = wins.var(ddof=1) / len(wins) + losses.var(ddof=1) / len(losses)
    return 2 * NormalDist().cdf(-abs(wins.mean()) / variance**0.5) if variance > 1e-30 else None


def mcnemar_p(first_is_right: Flags, second_is_right: Flags) -> float:
    """The exact test, on the rows where just one of the two is right."""
    from scipy.special import bdtr

    counts = int((first_is_right & ~second_is_right).sum()), int((second_is_right & ~first_is_right).sum())
    return min(1.0, 2 * float(bdtr(min(counts), sum(counts), 0.5))) if sum(counts) else 1.0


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
    rows: Floats

    @classmethod
    def of(cls, probabilities: Floats, is_positive: Flags) -> "Calibration":
        bins = np.linspace(0, 1, _CALIBRATION_BINS + 1)[1:-1].searchsorted(probabilities)
        rows, scores, positives = (
            np.bincount(bins, w) for w in (np.ones(len(bins)), probabilities, is_positive)
        )
        used = rows > 0
        return cls(scores[used] / rows[used], positives[used] / rows[used], rows[used].astype(float))

    @property
    def intervals(self) -> tuple[Floats, Floats]:
        return wilson(self.share * self.rows, self.rows, 0.95)


def expected_costs(roc: Roc, prevalence: float, false_alarm: float, miss: float) -> Floats:
    """The cost of a case, on average, at each point of the ROC."""
    return prevalence * miss * (1 - roc.tpr) + (1 - prevalence) * false_alarm * roc.fpr
