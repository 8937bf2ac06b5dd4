"""What the evidence of a diagnosis comes to: the curve, its forecast, the ranked remedies and the verdict."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from engine.labs.diagnose.curves import ForecastCurve
from engine.models.base import Model
from engine.models.remedies import Remedy
from engine.stats.forecast import HORIZON, TIMES, Forecast
from engine.stats.means import REACH, Means
from engine.stats.metrics import Metric
from engine.stats.verdict import Verdict, judge
from engine.studies.diagnosis import DiagnosisStudy
from engine.studies.evidence import OWN, Evidence, figure_of
from engine.task import Floats

MORE_ROWS = "Twice the rows"
# These are worked out from the mean squared error of all the tested rows.
FROM_SQUARES = ("rmse", "r2")
_NEGLIGIBLE_BRIER = 0.02
_NEGLIGIBLE_SHARE = 1e-6


@dataclass(frozen=True)
class Change:
    """What a remedy does to the error. `remedy` and `model` are None for more rows, which is a forecast.

    `wins` are the folds in which it is better, and all of them, if that is what shows it to be a gain.
    """

    name: str
    remedy: Remedy | None
    model: Model | None
    change: float
    interval: tuple[float, float]
    wins: tuple[int, int] | None = None

    @property
    def is_gain(self) -> bool:
        return self.interval[1] < 0 or self.wins is not None

    @property
    def edit(self) -> dict[str, Any]:
        """The settings that apply it."""
        data = dict([self.remedy.data] if self.remedy and self.remedy.data else [])
        return {"model": self.model, **data} if self.model else {}

    @property
    def title(self) -> str:
        """For a sentence."""
        if self.remedy and self.remedy.data and self.model:
            return f"{self.model.name} with {self.remedy.kind.lower().replace('log target', 'a log target')}"
        return self.model.name if self.model else self.name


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
        return ForecastCurve.of(self.study, self.evidence, self.squared.name, OWN, self.study.model)

    @cached_property
    def metric_curve(self) -> ForecastCurve:
        return ForecastCurve.of(self.study, self.evidence, self.measured, OWN, self.study.model)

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
        ahead, tried, error, folds = curve.forecast, self.evidence.remedies, means[OWN], self.study.folds
        name = "Twice the sample" if self.is_subsample else MORE_ROWS
        low, high = ahead.change_interval
        changes = [Change(name, None, None, error * ahead.change, (error * low, error * high))]
        paired = means.of(tried, less=OWN) if tried else None
        margins = zip(paired.values.tolist(), paired.joint_margins().tolist(), strict=True) if paired else ()
        for remedy, (change, margin) in zip(tried, margins, strict=True):
            chosen = self.evidence.chosen[remedy]
            wins = None if change + margin < 0 else means.wins(remedy, OWN, folds.overlap, len(tried))
            changes.append(
                Change(remedy.name(chosen), remedy, chosen, change, (change - margin, change + margin), wins)
            )
        return sorted(changes, key=lambda change: change.change)

    @property
    def is_subsample(self) -> bool:
        return self.study.folds.rows < self.study.folds.table_rows

    @property
    def table_size(self) -> int:
        """The size that forecasts multiply: all the rows that the user has to train on."""
        return self.study.full_size * self.study.folds.table_rows // self.study.folds.rows

    def forecasts(self, curve: ForecastCurve) -> dict[int, Forecast]:
        return {times: curve.trend.forecast(times * self.table_size, self.table_size) for times in TIMES}

    @cached_property
    def leader(self) -> Change | None:
        """The best remedy in the metric that has a curve of its own, if it beats the model as set."""
        followed = (
            c for c in self.metric_changes if c.remedy and figure_of(c.remedy, 1) in self.evidence.training
        )
        return next((change for change in followed if change.change < 0), None)

    def leader_curve(self, loss: str) -> ForecastCurve:
        """That of the model as set, if there is no leader."""
        leader = self.leader
        subject, model = (leader.remedy, leader.model) if leader and leader.model else (OWN, self.study.model)
        return ForecastCurve.of(self.study, self.evidence, loss, subject, model)

    def rows_needed(self, tolerance: float) -> list[int | None]:
        """For the model as set. See Trend.rows_needed."""
        return self.metric_curve.trend.rows_needed(self._as_loss(tolerance), HORIZON * self.table_size)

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

    @cached_property
    def verdict(self) -> Verdict:
        fall, units = -self.curve.forecast.change * self.error, self.study.folds.unit_count
        return judge(self.means, self._contenders(self.means), fall, self.negligible, units)

    def outlook(self, tolerance: float) -> tuple[str, Hashable]:
        """Whether the tolerance is within reach, and the model with the lowest error in the metric."""
        means, goal = self.metric_means, self._as_loss(tolerance)
        models = means.of(self._contenders(means))
        best, lowest = models.names[int(models.values.argmin())], min(models.lowest(), means[OWN])
        ahead = self.metric_curve.forecast
        is_gain = any(change.remedy == best and change.is_gain for change in self.metric_changes)
        # A better model should gain from more rows about as much as the model as set does, at the most.
        both = (lowest - REACH * means.error(best)) * (ahead.error / means[OWN] if means[OWN] else 1)
        tests = {
            "met": means[OWN] + REACH * means.error(OWN) <= goal,
            "with-remedy": is_gain and lowest + REACH * means.error(best) <= goal,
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
