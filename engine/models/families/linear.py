"""A straight line or plane; logistic regression on classes."""

from typing import Any, Literal

from engine.models.batched.powers import PowerModel
from engine.models.batched.ridge import head_seconds, linear_head
from engine.models.parts.common import (
    penalty_setting,
    standardised,
)
from engine.task import Task


class Linear(PowerModel):
    kind: Literal["linear"] = "linear"
    title = "Linear"
    complexity = "alpha"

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

    @property
    def degree_and_penalty(self) -> tuple[int, float]:
        return 1, self.alpha
