"""Test error over training size and complexity. A row is a learning curve, and a column a U-curve."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.labs.sweep import Sweep, SweepAxis
from engine.messages import number
from engine.models import Model
from engine.studies.errors import Case, ErrorStudy
from engine.task import Floats, Integers, Task


def map_axis(model: Model, task: Task, sizes: Sequence[int]) -> SweepAxis:
    return SweepAxis.of(Sweep(), model, task, max(n for n in sizes if model.fits(task, n)))


def map_cases(models: Sequence[Model], task: Task, sizes: Sequence[int]) -> tuple[Case, ...]:
    return tuple(Case(model, n) for n in sizes for model in models if model.fits(task, n))


@dataclass(frozen=True, eq=False)
class ErrorMap:
    """`test` and `train` are shaped (values, sizes), with NaN where a model needs more points."""

    axis: SweepAxis
    sizes: tuple[int, ...]
    test: Floats
    train: Floats

    @classmethod
    def of(cls, model: Model, study: ErrorStudy, test: Floats, train: Floats) -> "ErrorMap":
        sizes = tuple(n for n, _ in study.by_size())
        axis = map_axis(model, study.problem.task, sizes)
        rows = [axis.models.index(case.model) for case in study.cases]
        columns = [sizes.index(case.n) for case in study.cases]
        grids = np.full((2, len(axis.models), len(sizes)), np.nan)
        grids[:, rows, columns] = test, train
        return cls(axis, sizes, *grids)

    @property
    def best(self) -> Integers:
        """For each size, the index of the value with the lowest test error."""
        return np.nanargmin(self.test, axis=0)

    def sentences(self, n: int) -> tuple[str, ...]:
        axis, best, column = self.axis, self.best, self.sizes.index(n)
        lowest = number(self.test[best[column], column])
        here = f"At n = {n:,} the lowest test error is {lowest}, with {axis.label(best[column])}."
        if len(self.sizes) == 1:
            return (here,)
        if best[0] == best[-1]:
            return here, f"At both ends of the map the best is {axis.label(best[0])}."
        trend = "a more flexible" if (best[-1] > best[0]) != axis.is_reversed else "a smoother"
        return here, (
            f"With more data the best choice is {trend} one: {axis.label(best[0])} at n = {self.sizes[0]:,}, "
            f"and {axis.label(best[-1])} at n = {self.sizes[-1]:,}."
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "parameter": self.axis.key.name,
            "values": self.axis.values,
            "sizes": self.sizes,
            "test_error": self.test.tolist(),
            "best_values": [self.axis.values[index] for index in self.best],
        }
