"""Test error over training size and complexity. A row is a learning curve, and a column a U-curve."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.evaluation.metrics import Metric
from engine.labs.base.sweep import Sweep, SweepAxis
from engine.messages import number
from engine.models.base import Model
from engine.studies.errors import Case, ErrorStudy
from engine.task import Floats, Integers, Task


def map_axis(model: Model, task: Task, sizes: Sequence[int]) -> SweepAxis:
    return SweepAxis.of(Sweep(), model, task, max(n for n in sizes if model.fits(task, n)))


def map_cases(models: Sequence[Model], task: Task, sizes: Sequence[int]) -> tuple[Case, ...]:
    return tuple(Case(model, n) for n in sizes for model in models if model.fits(task, n))


@dataclass(frozen=True, eq=False)
class ErrorMap:
    """`test` and `train` are losses, shaped (values, sizes), with NaN where a model needs more points."""

    axis: SweepAxis
    sizes: tuple[int, ...]
    metric: Metric
    test: Floats
    train: Floats

    @classmethod
    def of(cls, model: Model, study: ErrorStudy, metric: Metric, test: Floats, train: Floats) -> "ErrorMap":
        sizes = tuple(n for n, _ in study.by_size())
        axis = map_axis(model, study.problem.task, sizes)
        rows = [axis.models.index(case.model) for case in study.cases]
        columns = [sizes.index(case.n) for case in study.cases]
        grids = np.full((2, len(axis.models), len(sizes)), np.nan)
        grids[:, rows, columns] = test, train
        return cls(axis, sizes, metric, *grids)

    @property
    def best(self) -> Integers:
        """For each size, the index of the value with the lowest test error."""
        return np.nanargmin(self.test, axis=0)

    def sentences(self, n: int) -> tuple[str, ...]:
        axis, best, column = self.axis, self.best, self.sizes.index(n)
        value = number(self.metric.shown(self.test[best[column], column]))
        figure = f"highest test {self.metric.short}" if self.metric.is_score else "lowest test error"
        here = f"At n = {n:,} the {figure} is {value}, with {axis.label(best[column])}."
        # Where the simplest models do not fit yet, the best is only the best of those that do.
        complete = np.flatnonzero(~np.isnan(self.test).any(axis=0))
        shown = np.unique(complete[[0, len(complete) // 2, -1]]) if len(complete) else complete
        if len(shown) < 2:
            return (here,)
        path = ", ".join(f"{axis.label(best[i])} at n = {self.sizes[i]:,}" for i in shown)
        steps = np.diff(best[shown]) * (-1 if axis.is_reversed else 1)
        # Among values that are nearly as good, the lowest wanders by chance.
        early, late = self.test[best[shown[[0, -1]]], shown[-1]]
        if early <= 1.02 * late or steps.min() < 0 < steps.max():
            return here, f"The best choice is {path}."
        trend = "more flexible" if steps.max() > 0 else "smoother"
        return here, f"With more data the best choice grows {trend}: {path}."

    def to_json(self) -> dict[str, Any]:
        return {
            "parameter": self.axis.key.name,
            "values": self.axis.values,
            "sizes": self.sizes,
            "test_error": self.metric.shown(self.test).tolist(),
            "best_values": [self.axis.values[index] for index in self.best],
        }
