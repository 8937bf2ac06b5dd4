"""A straight line or plane; logistic regression on classes."""

from collections.abc import Sequence
from typing import Any, Literal, Self

from engine.models.base import Model
from engine.models.parts import (
    penalty_setting,
    standardised,
)
from engine.models.ridge import fit_polynomials, head_seconds, linear_head
from engine.task import Floats, Task


class Linear(Model):
    kind: Literal["linear"] = "linear"
    title = "Linear"
    complexity = "alpha"
    has_batched_path = True

    alpha: float = penalty_setting(0.0)

    def estimator(self, task: Task, seed: int) -> Any:
        return standardised(linear_head(task, self.alpha))

    def seconds(self, task: Task, n: int) -> float:
        return head_seconds(task, n, task.width)

    def describe(self) -> str:
        return "linear" + (f", α {self.alpha:g}" if self.alpha else "")

    def comfortable_size(self, task: Task) -> int:
        return max(5, 2 * (task.numeric + 2 * task.categorical))

    @property
    def is_least_squares(self) -> bool:
        return not (self.alpha or self.bags)

    @classmethod
    def fit_curves(cls, models: Sequence[Self], x: Floats, y: Floats, grid: Floats) -> tuple[Floats, Floats]:
        return fit_polynomials([1] * len(models), [model.alpha for model in models], x, y, grid)
