"""Models that were scored on the same folds: their differences, and whether one of them wins."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.evaluation.folds import Fold, Folds
from engine.evaluation.rows import Rows
from engine.stats.clusters import MIN_UNITS, OVERLAP, t_value
from engine.stats.means import Means
from engine.stats.proportions import critical_value
from engine.task import Floats, Integers

LEVEL = 0.95
# The normal quantile of an 80% chance to find a difference that is there.
_POWER = 0.8416
# Without it, one of two equal neighbour models wins 6% of the time. docs/comparing.md has the trials.
_WIDENING = 1.12
# A rival with this many times the best loss may have an interval that is wide only from its own wild folds.
_WILD = 2


@dataclass(frozen=True, eq=False)
class Paired:
    """`means` has the losses, named by the models' places from 0. `units` are those tested independently."""

    means: Means
    units: int
    overlap: float

    @classmethod
    def of(cls, folds: Folds, used: Sequence[Fold], losses: Sequence[Sequence[Floats]]) -> "Paired":
        """`losses` has, for each model and each fold that is `used`, the loss at each test row."""
        table, tested = folds.table, np.concatenate([fold.test for fold in used])
        codes = folds.units if table.series is None else table.series
        means = Means.over_folds(dict(enumerate(losses)), [codes[fold.test] for fold in used], folds.overlap)
        units = len(np.unique(codes[tested]))
        stretches = None if table.times is None else Rows.of(table).clusters(tested)
        if stretches is not None and stretches.max():
            # Rows that are close in time are alike too, and that adds to the doubt from folds and series.
            by_row = np.array([np.concatenate(each) for each in losses])
            means, units = _with_stretches(means, by_row, stretches), min(units, int(stretches.max()) + 1)
        return cls(means, units, folds.overlap)

    @property
    def has_intervals(self) -> bool:
        return self.units >= MIN_UNITS // 2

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


def _with_stretches(means: Means, by_row: Floats, stretches: Integers) -> Means:
    """The covariance that is at least as large, in every direction, as its own and that of the stretches."""
    count, rows = stretches.max() + 1, by_row.shape[1]
    sums = np.array([np.bincount(stretches, line - line.mean()) for line in by_row])
    extra = OVERLAP**2 * sums @ sums.T * count / (count - 1) / rows**2 - means.covariance
    scale = np.outer(*[np.where(means.errors > 0, means.errors, 1)] * 2)
    strengths, directions = np.linalg.eigh(extra / scale)
    return replace(
        means, covariance=means.covariance + scale * (directions * np.maximum(strengths, 0) @ directions.T)
    )
