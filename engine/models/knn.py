"""k nearest neighbours, on standardised features."""

from collections.abc import Sequence
from typing import Any, Literal, Self

import numpy as np

from engine.messages import SetupError
from engine.models.base import Model, Sample, SweepValues
from engine.models.parts import (
    standardised,
    whole_ladder,
)
from engine.models.steps import sorted_by_x, steps_on_grid
from engine.settings import setting
from engine.task import Floats, Task

_LARGEST_SWEPT = 100


class Neighbours(Model):
    kind: Literal["knn"] = "knn"
    title = "Nearest neighbours"
    complexity = "k"
    has_batched_path = True

    k: int = setting(
        5,
        "Neighbours k",
        "Neighbours averaged; fewer is more flexible",
        low=1,
        high=2000,
        slider=(1, 100),
        log=True,
        flexibility=-1,
    )

    def estimator(self, task: Task, seed: int) -> Any:
        from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

        return standardised((KNeighborsClassifier if task.classes else KNeighborsRegressor)(self.k))

    def seconds(self, task: Task, n: int) -> float:
        return 3e-11 * n * n * (task.width + 20)

    def describe(self) -> str:
        return f"{self.k}-NN"

    def sweep_values(self, parameter: str, task: Task, n: int) -> SweepValues:
        if parameter != self.complexity:
            return super().sweep_values(parameter, task, n)
        return range(1, n + 1) if n <= 30 else sorted({10, *whole_ladder(1, min(n, _LARGEST_SWEPT), 24)})

    def check(self, task: Task, n: int) -> None:
        if self.k > n:
            raise SetupError("model.k", f"{self.k} neighbours is more than the {n} points of a training set.")

    def slider_tops(self, task: Task, n: int) -> dict[str, float]:
        return {"k": n}

    def comfortable_size(self, task: Task) -> int:
        return max(5, 2 * self.k)

    @classmethod
    def fit_curves(cls, models: Sequence[Self], x: Floats, y: Floats, grid: Floats) -> tuple[Floats, Floats]:
        """In sorted order the k nearest points are a window, which slides on when x passes its midpoint."""
        x, y = sorted_by_x(x, y)
        runs, n = x.shape
        level = y.mean(axis=1, keepdims=True)
        sums = np.pad((y - level).cumsum(axis=1), ((0, 0), (1, 0)))
        # Rows laid end to end on one axis, so that one search serves them all.
        row = np.arange(runs)[:, None]
        line = (x - x[:, :1]) / np.maximum(x[:, -1:] - x[:, :1], 1e-300) + 2 * row
        predictions = np.empty((len(models), runs, len(grid)))
        train_errors = np.empty((len(models), runs))
        for place, k in enumerate(model.k for model in models):
            means = level + (sums[:, k:] - sums[:, :-k]) / k if k > 1 else y
            predictions[place] = steps_on_grid(means, (x[:, k:] + x[:, : n - k]) / 2, grid)
            # The nudge settles ties between evenly spaced points the same way in every row.
            slides = ((line[:, k:] + line[:, : n - k]) / 2 + 1e-11).ravel()
            train_errors[place] = np.square(means.ravel()[slides.searchsorted(line) + row] - y).mean(axis=1)
        return predictions, train_errors

    @classmethod
    def fit_each(cls, models: Sequence[Self], sample: Sample) -> Floats:
        """One search for the largest k serves every smaller one."""
        from sklearn.neighbors import NearestNeighbors
        from sklearn.preprocessing import StandardScaler

        ks = np.array([model.k for model in models])
        scaler = StandardScaler().fit(sample.x)
        search = NearestNeighbors(n_neighbors=ks.max()).fit(scaler.transform(sample.x))
        nearest = sample.y[search.kneighbors(scaler.transform(sample.query), return_distance=False)]
        outputs = (
            (nearest == label for label in range(sample.task.classes)) if sample.task.classes else [nearest]
        )
        return np.stack([(values.cumsum(axis=1)[:, ks - 1] / ks).T for values in outputs], axis=-1)
