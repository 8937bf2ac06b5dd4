"""Forward stepwise selection: a linear model on inputs that are added one at a time."""

from collections.abc import Sequence
from typing import Any, Literal, Self

import numpy as np

from engine.messages import counted
from engine.models.batched.powers import PowerModel
from engine.models.batched.ridge import head_seconds, linear_head, nested_fits
from engine.models.grids import SweepValues, count_grid
from engine.models.parts.common import standardised
from engine.models.weighted import WeightedModel, Weights
from engine.settings import setting
from engine.task import Floats, Task

_LARGEST_SWEPT = 100


class Stepwise(PowerModel, WeightedModel):
    kind: Literal["stepwise"] = "stepwise"
    title = "Forward stepwise"
    complexity = "size"

    size: int = setting(
        5,
        "Size",
        "Most inputs in the model. Each step adds the one that lowers the training error most",
        low=1,
        high=2000,
        slider=(1, _LARGEST_SWEPT),
        log=True,
    )

    def estimator(self, task: Task, seed: int) -> Any:
        from engine.models.parts.sparse import ForwardSelector

        return standardised(ForwardSelector(self.size, bool(task.classes)), linear_head(task, 0))

    def seconds(self, task: Task, n: int) -> float:
        steps = min(self.size, self._most(task, n))
        return 1e-9 * n * self.kept(task).width * (steps + 10) + head_seconds(task, n, steps)

    def describe(self) -> str:
        return f"stepwise, {counted(self.size, 'input')}"

    def sweep_values(self, parameter: str, task: Task, n: int) -> SweepValues:
        if parameter != self.complexity:
            return super().sweep_values(parameter, task, n)
        # The error of least squares explodes as the inputs near the rows.
        return count_grid(min(self._most(task, n * 3 // 4), _LARGEST_SWEPT))

    def slider_tops(self, task: Task, n: int) -> dict[str, float]:
        return super().slider_tops(task, n) | {"size": max(self._most(task, n), 2)}

    def comfortable_size(self, task: Task) -> int:
        return max(5, 2 * min(self.size, self.kept(task).width))

    @property
    def drops_inputs(self) -> bool:
        return True

    @property
    def degree_and_penalty(self) -> tuple[int, float]:
        return 1, 0

    def _most(self, task: Task, n: int) -> int:
        return max(min(self.kept(task).width, n - 1), 1)

    @classmethod
    def solve(cls, models: Sequence[Self], z: Floats, y: Floats, task: Task) -> Weights:
        """A larger model keeps the inputs of a smaller, so one pass serves every size."""
        from engine.models.parts.sparse import ForwardSelector

        fitted = Weights.zeros(len(models), z.shape[1], y, task)
        order = ForwardSelector(max(model.size for model in models), bool(task.classes)).fit(z, y).order_
        sizes = np.minimum([model.size for model in models], len(order))
        if not task.classes:
            nested = nested_fits(z[None, :, order], y[None] - y.mean(), 0, 0)[0][0]
            fitted.slopes[:, 0, order], fitted.levels[:] = nested[sizes], y.mean()
            return fitted
        for size in np.unique(sizes):
            head = linear_head(task, 0).fit(z[:, order[:size]], y)
            for place in np.flatnonzero(sizes == size):
                fitted.slopes[place][:, order[:size]], fitted.levels[place] = head.coef_, head.intercept_
        return fitted
