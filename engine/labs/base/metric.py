"""The `metric` setting of the labs that score a model."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from pydantic import Field, InstanceOf

from engine.data.base import FormHints
from engine.data.dataset import Dataset
from engine.labs.base.setup import ModelSetup
from engine.messages import SetupError, listed
from engine.models.user.scorer import Scorer
from engine.settings import setting
from engine.stats.metrics import METRICS, Metric, MetricName
from engine.task import Task


def _label(metric: Metric) -> str:
    return metric.short[0].upper() + metric.short[1:]


def metric_setting(classes_default: str, **hints: Any) -> Any:
    help = f"How predictions are scored. Automatic: mse, or {classes_default} for classes"
    return setting(None, "Metric", help, choices={name: _label(m) for name, m in METRICS.items()}, **hints)


class MetricSetup(ModelSetup):
    metric: MetricName | None = metric_setting("error")
    # A scorer from Python. It is used while `metric` is null.
    scorer: InstanceOf[Scorer] | None = Field(None, exclude=True)

    def chosen_metric(self, task: Task, table: Dataset | None, for_classes: str = "error") -> Metric:
        """`table` is None for simulated data. Raises SetupError."""
        if self.scorer and not self.metric:
            if table is None:
                raise SetupError("metric", f"on simulated data it is one of {listed(_names(task))}.")
            metric = self.scorer.metric(task, table.y)
        else:
            metric = METRICS[self.metric or (for_classes if task.classes else "mse")]
            if metric.name not in _names(task):
                target = "classes" if task.classes else "regression"
                raise SetupError(
                    "metric", f"{metric.name} does not apply to {target}. Use one of {listed(_names(task))}."
                )
            metric = (
                replace(metric, positive=table.positive) if table and metric.needs == "ranking" else metric
            )
        if metric.needs == "probabilities" and not self.model.gives_probabilities(task):
            raise SetupError(
                "metric", f"{metric.title} needs probabilities, and {self.model.name} gives none."
            )
        return metric

    def metric_hints(self, task: Task, for_classes: str = "error") -> FormHints:
        options = {name: _label(METRICS[name]) for name in _names(task)}
        usual = self.scorer.name if self.scorer else for_classes if task.classes else "mse"
        return FormHints({"metric": options}, {"metric": usual})


def _names(task: Task) -> Iterable[str]:
    return [name for name, metric in METRICS.items() if metric.is_for_classes == bool(task.classes)]
