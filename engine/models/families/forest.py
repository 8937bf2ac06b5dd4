"""A random forest: the average of trees grown on bootstrap samples."""

from collections.abc import Sequence
from typing import Any, Literal, Self

import numpy as np

from engine.messages import counted
from engine.models.base import Model, Solver
from engine.models.batch import Batch, Cost
from engine.models.batched.bagging import bagged_cost, predict_bagged
from engine.models.depths import at_depths, grown_depths
from engine.models.families.tree import Tree
from engine.models.grids import ENSEMBLE_SIZES, SweepValues, count_grid
from engine.models.parts.common import depth_grid, depth_setting, for_trees, tree_seconds
from engine.models.sample import Sample
from engine.settings import setting
from engine.task import Floats, Task


class Forest(Model):
    kind: Literal["forest"] = "forest"
    title = "Random forest"
    complexity = "depth"
    cumulative = "trees"
    is_random = True

    depth: int | None = depth_setting(None)
    trees: int = setting(
        10,
        "Trees",
        "Trees averaged",
        low=1,
        high=1000,
        slider=(1, 100),
        log=True,
        flexibility=0,
        grid=(*ENSEMBLE_SIZES, 50, 100),
    )
    features: int | None = setting(
        None,
        "Features a split",
        "Features that each split may try, drawn at random. Automatic is all of them for a quantity, and "
        "their square root for classes",
        low=1,
        high=100_000,
        slider=(1, 1000),
        log=True,
        rare=True,
    )

    def estimator(self, task: Task, seed: int) -> Any:
        from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

        family = RandomForestClassifier if task.classes else RandomForestRegressor
        options = {"max_features": min(self.features, task.width)} if self.features else {}
        return for_trees(task, family(self.trees, max_depth=self.depth, random_state=seed, **options))

    def seconds(self, task: Task, n: int) -> float:
        width = self.kept(task).width
        tried = min(self.features or (width**0.5 if task.classes else width), width)
        return 0.65 * self.trees * tree_seconds(n, tried, self.depth)

    def describe(self) -> str:
        tried = f", {counted(self.features, 'feature')} a split" if self.features else ""
        return f"forest of {self.trees}" + (f", depth {self.depth}" if self.depth else "") + tried

    def sweep_values(self, parameter: str, task: Task, n: int) -> SweepValues:
        if parameter == "features":
            return count_grid(self.kept(task).width)
        return depth_grid(n, 8) if parameter == "depth" else super().sweep_values(parameter, task, n)

    def slider_tops(self, task: Task, n: int) -> dict[str, float]:
        return super().slider_tops(task, n) | {"features": max(self.kept(task).width, 2)}

    def averaged(self, bags: int, trees: int) -> Self:
        return self.changed(trees=max(self.trees, trees))

    def solver(self, task: Task, n: int) -> Solver | None:
        return "batch" if task.origin == "curve" else None

    @classmethod
    def predict_batch(cls, models: Sequence[Self], batch: Batch) -> Floats:
        """With one feature there is none to choose among, so a forest is a bagged tree."""
        return predict_bagged([Tree(depth=m.depth) for m in models], [m.trees for m in models], batch)

    @classmethod
    def batch_cost(cls, models: Sequence[Self], n: int, asked: int) -> Cost:
        return bagged_cost([Tree(depth=m.depth) for m in models], [m.trees for m in models], n, asked)

    @classmethod
    def _fit_cumulative(cls, models: Sequence[Self], sample: Sample) -> list[Floats]:
        """The largest forest is fitted. A smaller one is its first trees."""
        known: dict[Self, Floats] = {}
        for features in {model.features for model in models}:
            alike = [model for model in models if model.features == features]
            for grown, depths in grown_depths([model.depth for model in alike], sample.task).items():
                cuts = [model for model in alike if model.depth in depths]
                largest = cls(depth=grown, trees=max(model.trees for model in cuts), features=features)
                fitted = sample.fitted(largest.estimator(sample.task, sample.seed))
                query, totals = fitted[0].transform(sample.query).astype(np.float32), np.zeros(())
                for count, tree in enumerate(fitted[-1].estimators_, 1):
                    totals = totals + at_depths(tree, query, depths)
                    known |= {m: totals[depths.index(m.depth)] / count for m in cuts if m.trees == count}
        return [known[model] for model in models]
