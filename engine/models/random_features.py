"""The minimum-norm fit on random features, which shows double descent."""

from functools import partial
from typing import Any, Literal

from engine.messages import SetupError
from engine.models.base import Model, SweepValues
from engine.models.parts import on_standard_target, standardised
from engine.models.ridge import RANK_TOLERANCE, head_seconds
from engine.models.rough import rough_features
from engine.settings import setting
from engine.task import Task

MOST_FEATURES = 5_000
_MOST_CELLS = 50_000_000
_ROUND_COUNTS = (1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 100, 200, 300, 500, 1000, 2000)


class RandomFeatures(Model):
    kind: Literal["random-features"] = "random-features"
    title = "Random features"
    complexity = "count"
    regresses_classes = True

    count: int = setting(
        300,
        "Count",
        "Random features; at n of them the fit first passes through every point",
        low=1,
        high=MOST_FEATURES,
        slider=(1, 2000),
        log=True,
    )

    def estimator(self, task: Task, seed: int) -> Any:
        from sklearn.linear_model import LinearRegression
        from sklearn.preprocessing import FunctionTransformer

        features = FunctionTransformer(partial(rough_features, count=self.count, seed=seed))
        return standardised(
            features, on_standard_target(LinearRegression(fit_intercept=False, tol=RANK_TOLERANCE))
        )

    def seconds(self, task: Task, n: int) -> float:
        return head_seconds(Task(), n, self.count)

    def describe(self) -> str:
        return f"{self.count} random features"

    def sweep_values(self, parameter: str, task: Task, n: int) -> SweepValues:
        if parameter != self.complexity:
            return super().sweep_values(parameter, task, n)
        near_threshold = (round(n * share) for share in (0.8, 1, 1.25))
        elsewhere = (c for c in _ROUND_COUNTS if c <= max(10 * n, 1000) and not 0.7 * n < c < 1.4 * n)
        counts = {*near_threshold, *elsewhere}
        return sorted(count for count in counts if count <= min(MOST_FEATURES, _MOST_CELLS / n))

    def landmark(self, parameter: str, n: int) -> tuple[float, str] | None:
        return (n, "interpolation threshold") if parameter == self.complexity else None

    def check(self, task: Task, n: int) -> None:
        if self.count * n > _MOST_CELLS:
            raise SetupError(
                "model.count", f"on {n:,} rows, at most {_MOST_CELLS // n:,} features fit in memory."
            )
