"""A decision tree, grown greedily to a depth."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, Literal, Self

import numpy as np

from engine.models.base import Model, SweepValues
from engine.models.parts import (
    depth_ladder,
    depth_setting,
    standardised,
    tree_seconds,
)
from engine.models.steps import sorted_by_x, steps_on_grid
from engine.task import Flags, Floats, Task

# scikit-learn never splits between inputs that are closer than this, in single precision.
_SMALLEST_GAP = np.float32(1e-7)


class Tree(Model):
    kind: Literal["tree"] = "tree"
    title = "Decision tree"
    complexity = "depth"
    has_batched_path = True

    depth: int | None = depth_setting(3)

    def estimator(self, task: Task, seed: int) -> Any:
        from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

        # Trees work in single precision, where unscaled timestamps or tiny values would merge.
        family = DecisionTreeClassifier if task.classes else DecisionTreeRegressor
        return standardised(family(max_depth=self.depth, random_state=seed))

    def seconds(self, task: Task, n: int) -> float:
        return tree_seconds(n, task.width, self.depth)

    def describe(self) -> str:
        return "full tree" if self.depth is None else f"depth-{self.depth} tree"

    def sweep_values(self, parameter: str, task: Task, n: int) -> SweepValues:
        if parameter != self.complexity:
            return super().sweep_values(parameter, task, n)
        return depth_ladder(n)

    @classmethod
    def fit_curves(cls, models: Sequence[Self], x: Floats, y: Floats, grid: Floats) -> tuple[Floats, Floats]:
        """Splits fall midway between points, so a tree predicts the fitted value of the nearest one."""
        x, y = sorted_by_x(x, y)
        may_start = leaf_starts_allowed(x)
        depths = {model.depth or 0 for model in models}
        levels = enumerate(islice(grow(y, may_start), max(depths)), 1)
        starts = {depth: leaves for depth, leaves in levels if depth in depths}
        fitted = np.stack([leaf_means(y, starts[m.depth] if m.depth else may_start) for m in models])
        nearest = steps_on_grid(np.arange(y.size).reshape(y.shape), (x[:, 1:] + x[:, :-1]) / 2, grid)
        return fitted.reshape(len(models), -1).take(nearest, axis=1), np.square(fitted - y).mean(axis=2)


def leaf_starts_allowed(x: Floats) -> Flags:
    """For sorted rows of x, the points at which a leaf may begin."""
    spread = x.std(axis=1, keepdims=True)
    z = ((x - x.mean(axis=1, keepdims=True)) / np.where(spread > 0, spread, 1)).astype(np.float32)
    return np.pad(z[:, 1:] > z[:, :-1] + _SMALLEST_GAP, ((0, 0), (1, 0)), constant_values=True)


def leaf_means(y: Floats, starts: Flags) -> Floats:
    first = np.flatnonzero(starts)
    sizes = np.diff(first, append=y.size)
    return np.repeat(np.add.reduceat(y.ravel(), first) / sizes, sizes).reshape(y.shape)


def grow(y: Floats, may_start: Flags) -> Iterator[Flags]:
    """The points at which leaves begin, at depth 1, 2, 3, ...: every leaf of every row splits at once."""
    centred = (y - y.mean(axis=1, keepdims=True)).ravel()
    before = np.r_[0, centred.cumsum()]
    place = np.arange(y.size)
    starts = place % y.shape[1] == 0
    while True:
        first = np.flatnonzero(starts)
        sizes = np.diff(first, append=y.size)
        size = np.repeat(sizes, sizes)
        left = place - np.repeat(first, sizes)
        leaf_mean = np.repeat((before[first + sizes] - before[first]) / sizes, sizes)
        surplus = before[:-1] - np.repeat(before[first], sizes) - left * leaf_mean
        is_open = may_start.ravel() & ~starts
        gain = np.where(is_open, surplus**2 / np.maximum(left * (size - left), 1), -1)
        is_best = is_open & (gain == np.repeat(np.maximum.reduceat(gain, first), sizes))
        chosen = np.minimum.reduceat(np.where(is_best, place, y.size), first)
        starts = starts.copy()
        starts[chosen[chosen < y.size]] = True
        yield starts.reshape(y.shape)
