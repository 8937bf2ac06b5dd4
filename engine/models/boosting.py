"""Gradient boosting: small trees, each fitted to what the earlier ones left unexplained."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, Literal

from engine.messages import SetupError
from engine.models.base import ENSEMBLE_SIZES, Model, SweepValues
from engine.models.parts import depth_setting, standardised
from engine.settings import setting
from engine.task import Floats, Task


class Boosting(Model):
    kind: Literal["boosting"] = "boosting"
    title = "Gradient boosting"
    complexity = "stages"
    cumulative = "stages"
    ladders: ClassVar[Mapping[str, SweepValues]] = {
        "stages": (*ENSEMBLE_SIZES, 50, 70, 100),
        "rate": (0.003, 0.01, 0.03, 0.1, 0.3, 1),
        "depth": (1, 2, 3, 4, 6),
    }

    stages: int = setting(100, "Stages", "Trees added in turn", low=1, high=2000, slider=(1, 300), log=True)
    rate: float = setting(
        0.1,
        "Rate",
        "Share of each tree's correction that is kept",
        low=1e-4,
        high=1,
        slider=(0.003, 1),
        log=True,
    )
    depth: int | None = depth_setting(3)

    def estimator(self, task: Task, seed: int) -> Any:
        from sklearn.ensemble import GradientBoostingClassifier, GradientBoostingRegressor

        family = GradientBoostingClassifier if task.classes else GradientBoostingRegressor
        return standardised(
            family(n_estimators=self.stages, learning_rate=self.rate, max_depth=self.depth, random_state=seed)
        )

    def describe(self) -> str:
        return f"boosting ×{self.stages}"

    def check(self, task: Task, n: int) -> None:
        if n < 2:
            raise SetupError("model.kind", "boosting needs two points or more.")

    @staticmethod
    def stages_of(fitted: Any, query: Floats, task: Task) -> Iterator[Floats]:
        return fitted.staged_predict_proba(query) if task.classes else fitted.staged_predict(query)
