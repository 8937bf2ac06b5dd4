"""What the evidence of a diagnosis comes to: the curve, its forecast, the ranked remedies and the verdict."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.models.base import Model
from engine.stats.forecast import Forecast, forecast
from engine.stats.means import REACH, Means
from engine.stats.verdict import MARGIN, Verdict, judge
from engine.studies.diagnosis import DiagnosisStudy, Evidence
from engine.task import Floats

MORE_ROWS = "Twice the rows"
METRIC_NAMES = {
    "mse": "mean squared error",
    "rmse": "root mean squared error",
    "brier": "Brier score",
    "error": "error rate",
}
# The model as set, on all of a fold's training rows.
OWN = 0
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
    """Figures are in squared error or Brier score, except those named for the `metric`."""

    study: DiagnosisStudy
    evidence: Evidence
    metric: str

    @property
    def means(self) -> Means:
        return self.evidence.squared

    @property
    def error(self) -> float:
        return self.means[OWN]

    @property
    def loss(self) -> str:
        return METRIC_NAMES["brier" if self.study.task.classes else "mse"]

    @cached_property
    def curve(self) -> ForecastCurve:
        return self._curve(self.means, 0)

    @cached_property
    def metric_curve(self) -> ForecastCurve:
        """Pass its figures through `in_metric`."""
        return self._curve(self.evidence.misclassified, 1) if self.metric == "error" else self.curve

    def in_metric(self, values: Floats | float) -> Floats:
        return np.maximum(values, 0) ** (0.5 if self.metric == "rmse" else 1)

    @cached_property
    def changes(self) -> list[Change]:
        """Best first."""
        ahead, tried = self.curve.forecast, self.evidence.remedies
        changes = [Change(MORE_ROWS, None, ahead.change, REACH * ahead.change_spread)]
        if tried:
            paired = self.means.of(tried, less=OWN)
            measured = zip(tried, paired.values.tolist(), paired.joint_margins().tolist(), strict=True)
            changes += [
                Change(remedy.name, remedy.model, change, margin) for remedy, change, margin in measured
            ]
        return sorted(changes, key=lambda change: change.change)

    @property
    def negligible(self) -> float:
        """An error that is as good as none."""
        return _NEGLIGIBLE_BRIER if self.study.task.classes else _NEGLIGIBLE_SHARE * self.means["baseline"]

    def is_large(self, change: Change) -> bool:
        return -change.change >= MARGIN * max(self.error, self.negligible)

    @cached_property
    def verdict(self) -> Verdict:
        fall, units = -self.curve.forecast.change, self.study.folds.unit_count
        return judge(self.means, self._contenders(self.means), fall, self.negligible, units)

    def outlook(self, tolerance: float) -> tuple[str, Hashable]:
        """Whether the tolerance is within reach, and the model with the lowest error in the metric."""
        means = self.evidence.misclassified if self.metric == "error" else self.means
        goal = tolerance**2 if self.metric == "rmse" else tolerance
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

    def _contenders(self, means: Means) -> list[Hashable]:
        """The model as set, and the remedies that are not so wild that chance could make them look best."""
        return [OWN, *(r for r in self.evidence.remedies if means.error(r) <= means["baseline"])]

    def _curve(self, means: Means, loss: int) -> ForecastCurve:
        halvings = list(range(self.study.halvings, -1, -1))
        sizes, points = [self.study.size(count) for count in halvings], means.of(halvings)
        return ForecastCurve(
            sizes,
            points.values,
            REACH * points.errors,
            np.array([self.evidence.training[count][loss] for count in halvings]),
            forecast(sizes, points, 2 * self.study.folds.rows),
            forecast(sizes[:-1], means.of(halvings[:-1]), sizes[-1]) if len(sizes) > 2 else None,
        )
