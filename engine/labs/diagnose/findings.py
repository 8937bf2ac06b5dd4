"""What the evidence of a diagnosis comes to: the curve, its forecast, the ranked remedies and the verdict."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.models.base import Model
from engine.stats.forecast import Forecast, forecast
from engine.stats.means import REACH, Means
from engine.stats.metrics import Metric
from engine.stats.verdict import MARGIN, Verdict, judge
from engine.studies.diagnosis import OWN, DiagnosisStudy, Evidence
from engine.task import Floats

MORE_ROWS = "Twice the rows"
# These are worked out from the mean squared error of all the tested rows.
FROM_SQUARES = ("rmse", "r2")
_NEGLIGIBLE_BRIER = 0.02
_NEGLIGIBLE_SHARE = 1e-6


@dataclass(frozen=True)
class Change:
    """What a remedy does to the error. `model` is None for more rows, which is a forecast."""

    name: str
    model: Model | None
    change: float
    margin: float

    @property
    def interval(self) -> tuple[float, float]:
        return self.change - self.margin, self.change + self.margin

    @property
    def is_gain(self) -> bool:
        return self.change + self.margin < 0


@dataclass(frozen=True, eq=False)
class ForecastCurve:
    """`check` forecasts the last point from the others."""

    sizes: list[int]
    test: Floats
    margins: Floats
    train: Floats
    forecast: Forecast
    check: Forecast | None


@dataclass(frozen=True, eq=False)
class Findings:
    """Figures are in squared error or Brier score, on which the verdict rests, except those named for the
    `metric`. Those are its losses, which `in_metric` turns into the values that are shown.
    """

    study: DiagnosisStudy
    evidence: Evidence
    metric: Metric

    @property
    def means(self) -> Means:
        return self.evidence.means[self.squared.name]

    @property
    def squared(self) -> Metric:
        return self.study.metrics[0]

    @property
    def measured(self) -> str:
        """The name under which the evidence has the metric's losses."""
        return self.squared.name if self.metric.name in FROM_SQUARES else self.metric.name

    @property
    def metric_means(self) -> Means:
        return self.evidence.means[self.measured]

    @property
    def metric_error(self) -> float:
        return self.metric_means[OWN]

    @property
    def noun(self) -> str:
        return "error" if self.metric == self.squared else self.metric.short

    @property
    def error(self) -> float:
        return self.means[OWN]

    @property
    def loss(self) -> str:
        return self.squared.title

    @cached_property
    def curve(self) -> ForecastCurve:
        return self._curve(self.squared.name)

    @cached_property
    def metric_curve(self) -> ForecastCurve:
        return self.curve if self.measured == self.squared.name else self._curve(self.measured)

    def in_metric(self, losses: Floats | float) -> Floats:
        kept = np.maximum(losses, 0)
        if self.metric.name == "r2":
            return 1 - kept / self._target_variance
        return np.sqrt(kept) if self.metric.name == "rmse" else self.metric.shown(kept)

    @property
    def value(self) -> float:
        """The metric, for the model as set."""
        return float(self.in_metric(self.metric_error))

    def shown_change(self, change: Change) -> tuple[float, float, float]:
        """One of `metric_changes` in the metric's values: the change, then the ends of its interval."""
        losses = self.metric_error + np.array([change.change, *change.interval])
        middle, *ends = (self.in_metric(losses) - self.value).tolist()
        return middle, min(ends), max(ends)

    @cached_property
    def changes(self) -> list[Change]:
        """Best first."""
        return self._changes(self.means, self.curve)

    @cached_property
    def metric_changes(self) -> list[Change]:
        return (
            self.changes
            if self.measured == self.squared.name
            else self._changes(self.metric_means, self.metric_curve)
        )

    def _changes(self, means: Means, curve: ForecastCurve) -> list[Change]:
        ahead, tried = curve.forecast, self.evidence.remedies
        changes = [Change(MORE_ROWS, None, ahead.change, REACH * ahead.change_spread)]
        if tried:
            paired = means.of(tried, less=OWN)
            measured = zip(tried, paired.values.tolist(), paired.joint_margins().tolist(), strict=True)
            changes += [
                Change(remedy.name, remedy.model, change, margin) for remedy, change, margin in measured
            ]
        return sorted(changes, key=lambda change: change.change)

    @property
    def negligible(self) -> float:
        """An error that is as good as none."""
        return _NEGLIGIBLE_BRIER if self.study.task.classes else _NEGLIGIBLE_SHARE * self.means["baseline"]

    @property
    def metric_scale(self) -> float:
        """The loss against which a change is judged."""
        if self.measured == self.squared.name or self.study.task.classes:
            return max(self.metric_error, self.negligible)
        return max(self.metric_error, _NEGLIGIBLE_SHARE**0.5 * self.metric_means["baseline"])

    def is_large(self, change: Change) -> bool:
        return -change.change >= MARGIN * self.metric_scale

    @cached_property
    def verdict(self) -> Verdict:
        fall, units = -self.curve.forecast.change, self.study.folds.unit_count
        return judge(self.means, self._contenders(self.means), fall, self.negligible, units)

    def outlook(self, tolerance: float) -> tuple[str, Hashable]:
        """Whether the tolerance is within reach, and the model with the lowest error in the metric."""
        means, goal = self.metric_means, self._as_loss(tolerance)
        models = means.of(self._contenders(means))
        best, lowest = models.names[int(models.values.argmin())], min(models.lowest(), means[OWN])
        ahead = self.metric_curve.forecast
        # A better model should gain from more rows about as much as the model as set does, at the most.
        both = (lowest - REACH * means.error(best)) * (ahead.error / means[OWN] if means[OWN] else 1)
        tests = {
            "met": means[OWN] + REACH * means.error(OWN) <= goal,
            "with-remedy": lowest + REACH * means.error(best) <= goal,
            "with-more-rows": ahead.interval[1] <= goal,
            "borderline": min(both, ahead.interval[0]) <= goal,
        }
        return next((name for name, holds in tests.items() if holds), "out-of-reach"), best

    @cached_property
    def _target_variance(self) -> float:
        return max(float(self.study.folds.y[self.evidence.out_of_fold.rows].var()), 1e-300)

    def _as_loss(self, value: float) -> float:
        if self.metric.name == "r2":
            return (1 - value) * self._target_variance
        return min(value, 1e150) ** 2 if self.metric.name == "rmse" else self.metric.shown(value)

    def _contenders(self, means: Means) -> list[Hashable]:
        """The model as set, and the remedies that are not so wild that chance could make them look best."""
        return [OWN, *(r for r in self.evidence.remedies if means.error(r) <= means["baseline"])]

    def _curve(self, loss: str) -> ForecastCurve:
        means, halvings = self.evidence.means[loss], sorted(self.evidence.training, reverse=True)
        sizes, points = [self.study.size(count) for count in halvings], means.of(halvings)
        return ForecastCurve(
            sizes,
            points.values,
            REACH * points.errors,
            np.array([self.evidence.training[count][loss] for count in halvings]),
            forecast(sizes, points, 2 * self.study.full_size),
            forecast(sizes[:-1], means.of(halvings[:-1]), sizes[-1]) if len(sizes) > 2 else None,
        )
