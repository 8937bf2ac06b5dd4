"""Gradient boosting: small trees, each fitted to what the earlier ones left unexplained."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal, Self

import numpy as np

from engine.messages import SetupError
from engine.models.base import Model, Solver
from engine.models.batch import Batch, Cost
from engine.models.batched.growing import Grower, growing_cost, leaf_means
from engine.models.batched.steps import nearest_inputs
from engine.models.grids import ENSEMBLE_SIZES
from engine.models.parts.common import depth_setting, for_trees, tree_seconds
from engine.settings import setting
from engine.task import Floats, Task

_NARROW = 200


class Boosting(Model):
    kind: Literal["boosting"] = "boosting"
    title = "Gradient boosting"
    complexity = "stages"
    cumulative = "stages"

    stages: int = setting(
        100,
        "Stages",
        "Trees added in turn",
        low=1,
        high=2000,
        slider=(1, 300),
        log=True,
        grid=(*ENSEMBLE_SIZES, 50, 70, 100),
    )
    rate: float = setting(
        0.1,
        "Rate",
        "Share of each tree's correction that is kept",
        low=1e-4,
        high=1,
        slider=(0.003, 1),
        grid=(0.003, 0.01, 0.03, 0.1, 0.3, 1),
        log=True,
    )
    depth: int | None = depth_setting(3, grid=(1, 2, 3, 4, 6))
    binned: bool = setting(
        False, "Binned", "Round each feature to 255 levels, which is far faster on a large table", rare=True
    )

    def estimator(self, task: Task, seed: int) -> Any:
        from sklearn import ensemble

        options = {"learning_rate": self.rate, "max_depth": self.depth, "random_state": seed}
        if self.binned:
            options |= {"max_iter": self.stages, "min_samples_leaf": 5, "early_stopping": False}
            families = ensemble.HistGradientBoostingRegressor, ensemble.HistGradientBoostingClassifier
        else:
            options |= {"n_estimators": self.stages}
            families = ensemble.GradientBoostingRegressor, ensemble.GradientBoostingClassifier
        return for_trees(task, families[bool(task.classes)](**options))

    def seconds(self, task: Task, n: int) -> float:
        width = self.kept(task).width
        tree = 4e-9 * n * (width + 20) if self.binned else tree_seconds(n, width, self.depth)
        trees = self.stages * task.scores
        # Binning a column, and scanning its bins, take time however few the rows. It tells on a wide table.
        by_column = 2e-4 + trees * 5e-8 * min(n, 255) if self.binned else 0
        return trees * tree + by_column * max(width - _NARROW, 0)

    def describe(self) -> str:
        return f"{'binned ' * self.binned}boosting ×{self.stages}" + self._unusual(depth="depth", rate="rate")

    def check(self, task: Task, n: int) -> None:
        if n < 2:
            raise SetupError("model.kind", "boosting needs two points or more.")

    @staticmethod
    def stages_of(fitted: Any, query: Floats, task: Task) -> Iterator[Floats]:
        return fitted.staged_predict_proba(query) if task.classes else fitted.staged_predict(query)

    def solver(self, task: Task, n: int) -> Solver | None:
        return "batch" if task.origin == "curve" and not self.binned else None

    @classmethod
    def predict_batch(cls, models: Sequence[Self], batch: Batch) -> Floats:
        """Every stage splits midway between points, so their sum too is that of the nearest point."""
        grower, fitted = Grower(batch.x), np.empty((len(models), batch.y.size))
        for (rate, depth), stages in _longest(models).items():
            places = [place for place, m in enumerate(models) if (m.rate, m.depth) == (rate, depth)]
            residuals = batch.y - batch.y.mean(axis=1, keepdims=True)
            for stage in range(1, stages + 1):
                residuals -= rate * leaf_means(residuals, grower.leaves(residuals, [depth])[0])
                if ended := [place for place in places if models[place].stages == stage]:
                    fitted[ended] = (batch.y - residuals).ravel()
        return fitted.take(nearest_inputs(batch), axis=1)

    @classmethod
    def batch_cost(cls, models: Sequence[Self], n: int, asked: int) -> Cost:
        each = (
            growing_cost(n, depth).repeated(stages, stages) for (_, depth), stages in _longest(models).items()
        )
        return sum(each, Cost(1e-4, 3e-8 * n + 1e-9 * asked * len(models)))


def _longest(models: Sequence[Boosting]) -> dict[tuple[float, int | None], int]:
    """The most stages that are wanted at each rate and depth."""
    return {(m.rate, m.depth): m.stages for m in sorted(models, key=lambda model: model.stages)}
