"""Models that were scored on the same folds: their differences, and whether one of them wins."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.evaluation.folds import Fold, Folds
from engine.evaluation.metrics import Metric
from engine.evaluation.rows import Rows
from engine.stats.clusters import MIN_UNITS, OVERLAP, t_value
from engine.stats.means import Means
from engine.stats.proportions import critical_value
from engine.task import Floats

LEVEL = 0.95
# The normal quantile of an 80% chance to find a difference that is there.
_POWER = 0.8416
# Without it, one of two equal neighbour models wins 6% of the time. docs/comparing.md has the trials.
_WIDENING = 1.12
# A rival with this many times the best loss may have an interval that is wide only from its own wild folds.
_WILD = 2
_FEW_IN_A_FOLD = 5
# A chance pattern among the rarer class helps in training and in testing alike. On pure noise, that widens
# the spread of an AUC by about this much, plus that much over the rows of the class.
_RANKED = 1.1, 6


@dataclass(frozen=True, eq=False)
class Paired:
    """`means` has the losses, named by the models' places from 0. `units` are those tested independently."""

    means: Means
    units: int
    overlap: float

    # With a metric that sets classes against each other, the tested rows of the rarest.
    rarest: int | None = None

    @classmethod
    def of(
        cls, folds: Folds, used: Sequence[Fold], losses: Sequence[Sequence[Floats]], metric: Metric
    ) -> "Paired":
        """`losses` has, for each model and each fold that is `used`, the loss at each test row."""
        table, tested = folds.table, np.concatenate([fold.test for fold in used])
        codes = folds.units if table.series is None else table.series
        means = Means.over_folds(dict(enumerate(losses)), [codes[fold.test] for fold in used], folds.overlap)
        units, rarest, by_fold = len(np.unique(codes[tested])), None, means.by_fold
        if table.labels and not metric.is_row_mean and by_fold is not None:
            counts = np.unique(table.y[np.unique(tested)], return_counts=True)[1]
            rarest = int(counts.min())
            units = min(units, rarest)
            if rarest < _FEW_IN_A_FOLD * folds.parts:
                # A fold's rows cannot show how much its one or two rare rows vary, but the folds can.
                means = _at_least(means, (1 / len(used) + folds.overlap) * np.atleast_2d(np.cov(by_fold)))
            means = replace(means, covariance=means.covariance * (_RANKED[0] + _RANKED[1] / rarest) ** 2)
        stretches = None if table.times is None else Rows.of(table).clusters(tested)
        if stretches is not None and stretches.max():
            # Rows that are close in time are alike too, and that adds to the doubt from folds and series.
            count, by_row = int(stretches.max()) + 1, (np.concatenate(each) for each in losses)
            sums = np.array([np.bincount(stretches, line - line.mean()) for line in by_row]) / len(tested)
            means, units = (
                _at_least(means, OVERLAP**2 * sums @ sums.T * count / (count - 1)),
                min(units, count),
            )
        return cls(means, units, folds.overlap, rarest)

    @property
    def has_rare_class(self) -> bool:
        return self.rarest is not None and self.rarest < MIN_UNITS

    @property
    def has_intervals(self) -> bool:
        return self.units >= MIN_UNITS // 2 and not self.has_rare_class

    @cached_property
    def reach(self) -> float:
        """Standard errors for which all the differences from the first model hold at once (Dunnett, 1955)."""
        normal, changes = critical_value(LEVEL), self.means.of(self.means.names[1:], less=0)
        joint = changes.joint_reach(LEVEL) if len(changes.names) > 1 else normal
        return _WIDENING * max(joint, normal) * self._single / normal

    @property
    def _single(self) -> float:
        return t_value(LEVEL, self.units) if self.has_intervals else np.nan

    def margin(self, model: int) -> float:
        """Of its own loss."""
        return self._single * self.means.error(model)

    def difference(self, model: int, other: int) -> tuple[float, float]:
        """With its margin."""
        change = self.means.of([model], less=other)
        return change[model], self.reach * change.error(model)

    @property
    def best(self) -> int:
        return int(self.means.values.argmin())

    @cached_property
    def rivals(self) -> list[int]:
        """Those that the best does not clearly beat, closest first."""
        others = (place for place in self.means.values.argsort(kind="stable").tolist() if place != self.best)
        return [other for other in others if not (self._is_clear(other) or self.wins(other))]

    def wins(self, other: int) -> tuple[int, int] | None:
        """The folds in which the best beats a wild model, of all, if only they show that it is better."""
        if (
            self._is_clear(other)
            or not self.has_intervals
            or self.means[other] <= _WILD * self.means[self.best]
        ):
            return None
        return self.means.wins(self.best, other, self.overlap, 4 * (len(self.means.names) - 1))

    def rows_to_tell(self, rows: int) -> int | None:
        """At which the best would beat every rival four times in five, if the gaps are as measured."""
        gaps = [self.difference(rival, self.best) for rival in self.rivals]
        if not (gaps and self.has_intervals and all(change > 0 for change, _ in gaps)):
            return None
        times = max(margin / change for change, margin in gaps) * (1 + _POWER / self.reach)
        return int(float(f"{rows * times**2:.2g}"))

    def _is_clear(self, other: int) -> bool:
        change, margin = self.difference(other, self.best)
        return change > margin


def _at_least(means: Means, covariance: Floats) -> Means:
    """With a covariance that is no smaller, in any direction, than its own or this one."""
    extra = covariance - means.covariance
    scale = np.outer(*[np.where(means.errors > 0, means.errors, 1)] * 2)
    strengths, directions = np.linalg.eigh(extra / scale)
    return replace(
        means, covariance=means.covariance + scale * (directions * np.maximum(strengths, 0) @ directions.T)
    )
