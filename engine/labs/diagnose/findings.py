"""What the evidence of a diagnosis comes to: the curve, its forecast, the ranked remedies and the verdict."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from engine.evaluation.curves import LearningCurve, acts_fixed
from engine.evaluation.forecast import HORIZON, Forecast
from engine.evaluation.metrics import Metric
from engine.models.base import Model
from engine.models.remedies import RECALIBRATED, Remedy
from engine.stats.drift import drift_share
from engine.stats.means import REACH, Means
from engine.stats.verdict import MARGIN, MIN_UNITS, Verdict, carried, judge
from engine.studies.diagnosis import DiagnosisStudy
from engine.studies.evidence import OWN, Evidence, figure_of
from engine.task import Floats

MORE_ROWS = "Twice the rows"
_NEGLIGIBLE_BRIER = 0.02
_NEGLIGIBLE_SHARE = 1e-6
# In standard errors.
_CLEAR_SHIFT = 2.5
_MOSTLY = 2 / 3
# Training error as a share of test error.
_INTERPOLATING, _SMOOTHING = 0.05, 0.2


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
    # The standard error of the change.
    error: float = 0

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

    @cached_property
    def means(self) -> Means:
        means = self.evidence.means[self.squared]
        if not (self.study.model.has_fixed_form and "earlier_variance" in means.names):
            return means
        quarter, whole = (self.evidence.training[halvings][self.squared] for halvings in (2, OWN))
        if quarter > _INTERPOLATING * means[2] or whole < _SMOOTHING * means[OWN]:
            return means
        # On a quarter of the rows it passes through them all, and on all it does not. Its variance there
        # says nothing of the trend, which past that threshold falls at least as fast as 1/n.
        scales = np.where([name == "earlier_variance" for name in means.names], 2, 1)
        read = means.of(["variance" if name == "earlier_variance" else name for name in means.names])
        return Means(means.names, scales * read.values, np.outer(scales, scales) * read.covariance)

    @property
    def squared(self) -> Metric:
        return self.study.metrics[0]

    @property
    def metric_means(self) -> Means:
        return self.evidence.means[self.metric]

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
    def baseline(self) -> str:
        """The figure that a model must beat."""
        return "last_known" if "last_known" in self.metric_means.names else "baseline"

    @property
    def loss(self) -> str:
        return self.squared.title

    @cached_property
    def curve(self) -> LearningCurve:
        return self.curve_of(OWN, self.study.model, self.squared)

    @cached_property
    def metric_curve(self) -> LearningCurve:
        return self.curve_of(OWN, self.study.model, self.metric)

    def curve_of(self, subject: Hashable, model: Model, metric: Metric) -> LearningCurve:
        """`subject` is the model as set, or a remedy that has a curve."""
        curve = self._steady_curve(subject, model, metric)
        return replace(curve, trend=curve.trend.drifting(self.drift)) if self.is_drifting else curve

    def _steady_curve(self, subject: Hashable, model: Model, metric: Metric) -> LearningCurve:
        study, training, means = self.study, self.evidence.training, self.evidence.means[metric]
        halvings = [n for n in range(study.halvings, -1, -1) if figure_of(subject, n) in means.names]
        names = [figure_of(subject, count) for count in halvings]
        train = np.array([training[name][metric] for name in names])
        shares = self._variance_shares(subject) if model.has_fixed_form or self._acts_fixed(subject) else None
        sizes, is_in_time = list(map(study.size, halvings)), study.folds.table.times is not None
        curve = LearningCurve.of(metric, sizes, means.of(names), train, shares, is_in_time)
        if shares is not None or not self.is_shifted:
            return curve
        # A shifted test file makes a poor guide to the slope, and more of these rows remove only variance.
        return LearningCurve.of(
            metric, sizes, means.of(names), train, self._variance_shares(subject), is_in_time
        )

    def _variance_shares(self, subject: Hashable) -> Floats:
        """Of the squared error, on half of the training rows and on all."""
        half, whole, variance = (self.means[figure_of(subject, name)] for name in (1, 0, "variance"))
        earlier = figure_of(subject, "earlier_variance")
        quarter = self.means[earlier] if earlier in self.means.names else variance
        return np.array([variance, carried(quarter, variance, whole)]) / np.maximum([half, whole], 1e-300)

    def _acts_fixed(self, subject: Hashable) -> bool:
        names = [figure_of(subject, name) for name in (2, 1, 0, "earlier_variance", "variance")]
        if not set(names) <= set(self.means.names):
            return False
        errors, variances = np.split(self.means.of(names).values, [3])
        return acts_fixed(errors, variances, self.evidence.training[subject][self.squared])

    def doubled(self, curve: LearningCurve) -> Forecast:
        """For twice the rows that were used, with its change from those."""
        return curve.trend.forecast(2 * self.study.full_size, self.study.full_size)

    def in_metric(self, losses: Floats | float) -> Floats:
        """The end of an interval may lie past a perfect loss, and is shown as perfect."""
        return self.metric.shown(np.maximum(losses, min(self.metric_error, 0)))

    @property
    def value(self) -> float:
        """The metric, for the model as set."""
        return self.metric.shown(self.metric_error)

    def shown_change(self, change: Change) -> tuple[float, float, float]:
        """One of `metric_changes` in the metric's values: the change, then the ends of its interval."""
        losses = self.metric_error + np.array([change.change, *change.interval])
        middle, *ends = (self.in_metric(losses) - self.value).tolist()
        return middle, min(ends), max(ends)

    @cached_property
    def changes(self) -> list[Change]:
        """Best first."""
        return self._changes(self.squared, self.curve)

    @cached_property
    def metric_changes(self) -> list[Change]:
        return self.changes if self.metric == self.squared else self._changes(self.metric, self.metric_curve)

    def _changes(self, metric: Metric, curve: LearningCurve) -> list[Change]:
        means = self.evidence.means[metric]
        ahead, tried, error, folds = self.doubled(curve), self.evidence.remedies, means[OWN], self.study.folds
        name = "Twice the sample" if self.is_subsample else MORE_ROWS
        low, high = ahead.change_interval
        changes = [Change(name, None, None, error * ahead.change, (error * low, error * high))]
        paired = means.of(tried, less=OWN)
        for remedy, margin in zip(tried, paired.joint_margins().tolist() if tried else (), strict=True):
            chosen, change = self.evidence.chosen[remedy], paired[remedy]
            wins = None if change + margin < 0 else self.evidence.wins(remedy, metric, folds.overlap)
            interval = change - margin, change + margin
            changes.append(
                Change(remedy.name(chosen), remedy, chosen, change, interval, wins, paired.error(remedy))
            )
        return sorted(changes, key=lambda change: change.change)

    @property
    def is_subsample(self) -> bool:
        return self.study.folds.rows < self.study.folds.table_rows

    @property
    def table_size(self) -> int:
        """The size that forecasts multiply: all the rows that the user has to train on."""
        return self.study.full_size * self.study.folds.table_rows // self.study.folds.rows

    def forecasts(self, curve: LearningCurve) -> dict[int, Forecast]:
        return curve.forecasts(self.table_size)

    @cached_property
    def leader(self) -> Change | None:
        """The best remedy in the metric that has a curve of its own, if it beats the model as set."""
        followed = (
            c for c in self.metric_changes if c.remedy and figure_of(c.remedy, 1) in self.metric_means.names
        )
        return next((change for change in followed if change.change < 0), None)

    def leader_curve(self, metric: Metric) -> LearningCurve:
        """That of the model as set, if there is no leader."""
        leader = self.leader
        subject, model = (leader.remedy, leader.model) if leader and leader.model else (OWN, self.study.model)
        return self.curve_of(subject, model, metric)

    def rows_needed(self, tolerance: float) -> list[int | None]:
        """For the model as set. See Trend.rows_needed. It is never fewer than the table has."""
        needed = self.metric_curve.trend.rows_needed(self.metric.shown(tolerance), HORIZON * self.table_size)
        return [None if n is None else max(n, self.table_size) for n in needed]

    @property
    def negligible(self) -> float:
        """An error that is as good as none."""
        return _NEGLIGIBLE_BRIER if self.study.task.classes else _NEGLIGIBLE_SHARE * self.means["baseline"]

    @property
    def metric_scale(self) -> float:
        """The loss against which a change is judged."""
        if self.study.task.classes and self.metric.is_score:
            # On rare classes a score stays far from perfect, so a gain is set beside its lift over guessing.
            lift = self.metric_means["baseline"] - self.metric_error
            return max(min(self.metric_error, max(lift, MARGIN * self.metric_error)), self.negligible)
        if self.study.task.classes:
            return max(self.metric_error, self.negligible)
        share = _NEGLIGIBLE_SHARE ** (0.5 if self.metric.is_in_target_units else 1)
        return max(self.metric_error, share * self.metric_means["baseline"])

    @cached_property
    def verdict(self) -> Verdict:
        fall, units = -self.doubled(self.curve).change * self.error, self.study.folds.unit_count
        verdict = judge(self.means, self.contenders(self.means), fall, self.negligible, units)
        if self.is_drifting:
            return replace(verdict, name="drift")
        if self.is_shifted:
            return replace(verdict, name="shift")
        if verdict.name in ("high-bias", "both", "unclear") and self._is_miscalibrated:
            return replace(verdict, name="miscalibrated")
        return verdict

    @cached_property
    def is_drifting(self) -> bool:
        """Whether drift matters, and more than twice the rows would."""
        if self.drift < MARGIN:
            return False
        return self.drift >= -self.doubled(self._steady_curve(OWN, self.study.model, self.squared)).change

    @cached_property
    def drift(self) -> float:
        """The share of the squared error that the misses on rows nearby in time foretell."""
        table, found = self.study.folds.table, self.evidence.out_of_fold
        if table.times is None:
            return 0
        order = found.rows.argsort()
        misses = (table.outputs(found.rows) - found.fitted.values)[order].T
        return drift_share(np.clip(misses, *np.quantile(misses, [0.02, 0.98], axis=1, keepdims=True)))

    @cached_property
    def shift(self) -> float:
        """How many times the error on the test file is that on unseen training rows, or 1 if not clearly
        more.
        """
        parts = self.evidence.out_of_fold.at_home
        if parts is None or min(map(len, parts)) < MIN_UNITS:
            return 1
        (home, away), doubt = map(np.mean, parts), np.sqrt(sum(each.var() / len(each) for each in parts))
        return (
            float(away / home) if away - home > max(_CLEAR_SHIFT * doubt, MARGIN * away) and home > 0 else 1
        )

    @property
    def is_shifted(self) -> bool:
        return self.shift > 1

    @property
    def _is_miscalibrated(self) -> bool:
        """Whether recalibration clearly gives most of what any remedy gains."""
        tried = [change for change in self.changes if change.remedy]
        return any(
            c.remedy and c.remedy.kind == RECALIBRATED and c.is_gain and c.change <= _MOSTLY * tried[0].change
            for c in tried
        )

    def outlook(self, tolerance: float) -> tuple[str, Hashable]:
        """Whether the tolerance is within reach, and the model with the lowest error in the metric."""
        means, goal = self.metric_means, self.metric.shown(tolerance)
        models = means.of(self.contenders(means))
        best, lowest = models.names[int(models.values.argmin())], min(models.lowest(), means[OWN])
        ahead = self.doubled(self.metric_curve)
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

    def contenders(self, means: Means) -> list[Hashable]:
        """The model as set, and the remedies that are not so wild that chance could make them look best."""
        return [OWN, *(r for r in self.evidence.remedies if means.error(r) <= means["baseline"])]
