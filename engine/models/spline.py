"""A cubic regression spline for each numeric feature, added together."""

from collections.abc import Mapping
from typing import Any, ClassVar, Literal

from engine.messages import SetupError
from engine.models.base import Model, SweepValues
from engine.models.parts import on_numbers, penalty_setting, standardised
from engine.models.ridge import head_seconds, linear_head
from engine.settings import setting
from engine.task import Task

_MOST_TERMS = 5_000


class Spline(Model):
    kind: Literal["spline"] = "spline"
    title = "Spline"
    complexity = "knots"
    ladders: ClassVar[Mapping[str, SweepValues]] = {"knots": (2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 25, 30)}

    knots: int = setting(
        5, "Knots", "Evenly spaced joins, counting both ends", low=2, high=100, slider=(2, 30), log=True
    )
    alpha: float = penalty_setting(0.01)

    def estimator(self, task: Task, seed: int) -> Any:
        from sklearn.preprocessing import SplineTransformer

        # The basis functions already share one scale. Standardising them would inflate those with few points.
        return standardised(on_numbers(SplineTransformer(self.knots), task), linear_head(task, self.alpha))

    def seconds(self, task: Task, n: int) -> float:
        return head_seconds(task, n, task.numeric * (self.knots + 2) + task.indicators)

    def describe(self) -> str:
        return f"{self.knots}-knot spline"

    def sweep_values(self, parameter: str, task: Task, n: int) -> SweepValues:
        values = super().sweep_values(parameter, task, n)
        return [value for value in values if self.changed(**{parameter: value}).fits(task, n)]

    def check(self, task: Task, n: int) -> None:
        if n < 2:
            raise SetupError("model.kind", "a spline needs two points or more.")
        if task.numeric * (self.knots + 2) > _MOST_TERMS:
            raise SetupError(
                "model.knots", f"{self.knots} knots on {task.numeric} features is too many terms."
            )
