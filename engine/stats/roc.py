"""ROC curves and confusion matrices. A case is called positive when its score ≥ the threshold."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from engine.task import Flags, Floats


@dataclass(frozen=True, eq=False)
class Roc:
    """One point for each distinct score, from the highest down, after (0, 0) at an infinite threshold."""

    fpr: Floats
    tpr: Floats
    thresholds: Floats

    @property
    def auc(self) -> float:
        return float(np.trapezoid(self.tpr, self.fpr))

    def threshold_at(self, point: int) -> float:
        """A finite threshold that gives the point with this index."""
        highest, lowest = self.thresholds[1], self.thresholds[-1]
        above_all = max(highest + (highest - lowest) / 100, np.nextafter(highest, np.inf))
        return float(self.thresholds[point] if point else above_all)


def weighted_roc(scores: Floats, positive_mass: Floats, negative_mass: Floats) -> Roc:
    distinct, rank = np.unique(-scores, return_inverse=True)
    tp, fp = (np.r_[0, np.bincount(rank, mass).cumsum()] for mass in (positive_mass, negative_mass))
    return Roc(fp / fp[-1], tp / tp[-1], np.r_[np.inf, -distinct])


def roc_curve(scores: Floats, is_positive: Flags) -> Roc:
    return weighted_roc(scores, is_positive.astype(float), (~is_positive).astype(float))


def auc_interval(scores: Floats, is_positive: Flags, level: float = 0.95) -> tuple[float, float] | None:
    """DeLong's interval. None where it has no meaning: a class of one, or no spread to estimate."""
    wins, losses = placements(scores, is_positive)
    if min(len(wins), len(losses)) < 2:
        return None
    variance = wins.var(ddof=1) / len(wins) + losses.var(ddof=1) / len(losses)
    if variance == 0:
        return None
    margin = NormalDist().inv_cdf((1 + level) / 2) * np.sqrt(variance)
    return max(0.0, float(wins.mean() - margin)), min(1.0, float(wins.mean() + margin))


def placements(scores: Floats, is_positive: Flags) -> tuple[Floats, Floats]:
    """For each positive, and then each negative, the share of the other class that it outscores."""
    positives, negatives = scores[is_positive], scores[~is_positive]
    return _share_below(positives, negatives), _share_below(negatives, positives)


def _share_below(scores: Floats, others: Floats) -> Floats:
    ordered = np.sort(others)
    return (ordered.searchsorted(scores, "left") + ordered.searchsorted(scores, "right")) / (2 * len(others))


@dataclass(frozen=True)
class Confusion:
    tp: int
    fp: int
    fn: int
    tn: int

    @classmethod
    def at(cls, threshold: float, scores: Floats, is_positive: Flags) -> "Confusion":
        tn, fn, fp, tp = np.bincount(2 * (scores >= threshold) + is_positive, minlength=4).tolist()
        return cls(tp, fp, fn, tn)

    @property
    def total(self) -> int:
        return self.tp + self.fp + self.fn + self.tn

    @property
    def misclassification(self) -> float | None:
        return _ratio(self.fp + self.fn, self.total)

    @property
    def recall(self) -> float | None:
        return _ratio(self.tp, self.tp + self.fn)

    @property
    def fpr(self) -> float | None:
        return _ratio(self.fp, self.fp + self.tn)

    @property
    def precision(self) -> float | None:
        return _ratio(self.tp, self.tp + self.fp)

    @property
    def accuracy(self) -> float | None:
        return _ratio(self.tp + self.tn, self.total)

    @property
    def specificity(self) -> float | None:
        return _ratio(self.tn, self.fp + self.tn)

    @property
    def f1(self) -> float | None:
        return _ratio(2 * self.tp, 2 * self.tp + self.fp + self.fn)

    @property
    def kappa(self) -> float | None:
        by_chance = (self.tp + self.fp) * (self.fp + self.tn) + (self.tp + self.fn) * (self.fn + self.tn)
        return _ratio(2 * (self.tp * self.tn - self.fn * self.fp), by_chance)


def _ratio(part: int, whole: int) -> float | None:
    return part / whole if whole else None
