"""ROC curves and confusion matrices. A case is called positive when its score ≥ the threshold."""

from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context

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


def threshold_text(threshold: float, scores: Floats, digits: int = 3) -> str:
    """A threshold in as few digits as call the same rows positive. Plain rounding may step over a score."""
    called = (scores >= threshold).sum()
    for precision in range(digits, 17):
        for rounding in (ROUND_HALF_EVEN, ROUND_FLOOR, ROUND_CEILING):
            rounded = float(Context(precision, rounding).create_decimal(repr(float(threshold))))
            if (scores >= rounded).sum() == called:
                return f"{rounded:.{precision}g}"
    return repr(float(threshold))


@dataclass(frozen=True)
class Confusion:
    tp: int
    fp: int
    fn: int
    tn: int

    @classmethod
    def at(cls, threshold: float, scores: Floats, is_positive: Flags) -> "Confusion":
        return cls.of(scores >= threshold, is_positive)

    @classmethod
    def of(cls, is_called: Flags, is_positive: Flags) -> "Confusion":
        tn, fn, fp, tp = np.bincount(2 * is_called + is_positive, minlength=4).tolist()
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
