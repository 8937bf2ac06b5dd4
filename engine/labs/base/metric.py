"""The `metric` setting of the labs that score a model."""

from collections.abc import Callable
from math import inf
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field, InstanceOf

from engine.data.base import FormHints, Table
from engine.data.simulated.base import Simulated
from engine.evaluation.metrics import METRICS, Metric, usual_metric
from engine.evaluation.scorers import Scorer
from engine.evaluation.truth import lowest_target
from engine.labs.base.setup import ModelSetup, Setup
from engine.messages import SetupError, listed, plain
from engine.settings import setting
from engine.task import Task

if TYPE_CHECKING:
    MetricName = str
else:
    MetricName = Literal[*METRICS]


def _label(metric: Metric) -> str:
    return metric.short[0].upper() + metric.short[1:]


def metric_setting(classes_default: str, **hints: Any) -> Any:
    help = f"How predictions are scored. Automatic: mse, or {classes_default} for classes"
    return setting(None, "Metric", help, choices={name: _label(m) for name, m in METRICS.items()}, **hints)


class ScoredSetup(Setup):
    metric: MetricName | None = metric_setting("error")
    # A scorer from Python. It is used while `metric` is null.
    scorer: InstanceOf[Scorer] | None = Field(None, exclude=True)

    def named_metric(self, task: Task, automatic: Callable[[object], Metric] = usual_metric) -> Metric:
        """The one that `metric` names, or else a scorer's twin. It reads no file."""
        if self.metric:
            return METRICS[self.metric]
        return (self.scorer and self.scorer.twin) or automatic(task.classes)

    def chosen_metric(self, task: Task, automatic: Callable[[object], Metric] = usual_metric) -> Metric:
        """Raises SetupError if it cannot judge these models on this data."""
        table = self.data.load() if isinstance(self.data, Table) else None
        scorer = None if self.metric else self.scorer
        if scorer and table:
            metric = scorer.metric(table, self.data.names_positive)
        else:
            named = scorer.twin if scorer else self.named_metric(task, automatic)
            if named is None or not self._applies(named, task):
                offered = listed(metric.name for metric in self.offered_metrics(task))
                raise SetupError("metric", f"{_fault(named, task)} Use one of {offered}.")
            metric = named.on(table)
        for model in self.fitted_models:
            if (
                metric.needs_probabilities
                and model.calibrate == "none"
                and not model.gives_probabilities(task)
            ):
                raise SetupError(
                    "metric", f"{metric.title} needs probabilities, and {model.name} gives none."
                )
            if not (metric.judges_any_model or model.prepares_inputs):
                raise SetupError(
                    "metric", "the scorer needs more than predictions, so it needs a model of your own."
                )
        return metric

    def offered_metrics(self, task: Task) -> list[Metric]:
        return [metric for metric in METRICS.values() if self._applies(metric, task)]

    def _applies(self, metric: Metric, task: Task) -> bool:
        if metric.is_for_classes != bool(task.classes) or metric.lowest_target == -inf:
            return metric.is_for_classes == bool(task.classes)
        if isinstance(self.data, Table):
            return metric.lowest_target <= self.data.load().y.min()
        assert isinstance(self.data, Simulated)
        return metric.lowest_target <= lowest_target(self.data)

    def metric_hints(self, task: Task, automatic: Callable[[object], Metric] = usual_metric) -> FormHints:
        options = {metric.name: _label(metric) for metric in self.offered_metrics(task)}
        usual = self.scorer.name if self.scorer else automatic(task.classes).name
        return FormHints({"metric": options}, {"metric": usual})


class MetricSetup(ScoredSetup, ModelSetup):
    """One model, and its metric."""


def _fault(metric: Metric | None, task: Task) -> str:
    if metric is None:
        return "a scorer has no true value on simulated data."
    if metric.is_for_classes != bool(task.classes):
        return f"{metric.name} does not apply to {'classes' if task.classes else 'regression'}."
    return f"{metric.name} needs targets that are never below {plain(metric.lowest_target)}."
