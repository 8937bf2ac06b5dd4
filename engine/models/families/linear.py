"""A straight line or plane; logistic regression on classes."""

from collections.abc import Sequence
from typing import Any, Literal, Self

import numpy as np

from engine.messages import SetupError
from engine.models.base import Solver
from engine.models.batch import Cost
from engine.models.batched.paths import ridge_path
from engine.models.batched.powers import PowerModel
from engine.models.batched.ridge import head_seconds, linear_head
from engine.models.families.polynomial import MAX_CELLS, MAX_TERMS
from engine.models.parts.common import (
    penalty_setting,
    standardised,
)
from engine.models.penalties import ridge_trace
from engine.models.sample import Sample
from engine.models.scaling import standard_units
from engine.models.stack import Stack
from engine.models.stacked.logistic import fit_logistic, logistic_cost
from engine.models.weighted import WeightedModel, Weights, scoring_cost
from engine.settings import setting
from engine.task import Floats, Task

# The rows × columns² that least squares solves in a few milliseconds.
_QUICK_WORK = 1e7


class Linear(PowerModel, WeightedModel):
    kind: Literal["linear"] = "linear"
    title = "Linear"
    complexity = "alpha"
    counts_freedom = stacks_balanced = True

    alpha: float = penalty_setting(0.0)
    products: bool = setting(
        False, "Products", "Add the product of each two features, categories included", rare=True
    )

    def estimator(self, task: Task, seed: int) -> Any:
        from sklearn.preprocessing import PolynomialFeatures

        pairs = [PolynomialFeatures(2, interaction_only=True, include_bias=False)] * self.products
        return standardised(*pairs, linear_head(task, self.alpha))

    def check(self, task: Task, n: int) -> None:
        if self.products and self._terms(task) > min(MAX_TERMS, MAX_CELLS / n):
            raise SetupError(
                "model.products", f"these features have {self._terms(task):,} products, too many to fit."
            )

    def _terms(self, task: Task) -> int:
        width = self.kept(task).width
        return width * (width + 1) // 2 if self.products else width

    def seconds(self, task: Task, n: int) -> float:
        return head_seconds(task, n, self._terms(task))

    def describe(self) -> str:
        products = " with products" * self.products
        return f"ridge{products}, α {self.alpha:g}" if self.alpha else f"linear{products}"

    def comfortable_size(self, task: Task) -> int:
        task = self.kept(task)
        return max(5, 2 * (task.numeric + 2 * task.categorical))

    @property
    def is_least_squares(self) -> bool:
        return not (self.alpha or self.bags or self.products or self.select)

    @property
    def has_fixed_form(self) -> bool:
        return not self.select

    @property
    def is_ridge(self) -> bool:
        return self.alpha > 0

    @property
    def degree_and_penalty(self) -> tuple[int, float]:
        return 1, self.alpha

    @property
    def has_weights(self) -> bool:
        return not self.products

    def freedom(self, sample: Sample) -> float:
        if self.products:
            return ridge_trace(self.estimator(sample.task, 0)[:-1].fit_transform(sample.x), self.alpha)
        return ridge_trace(sample.x / standard_units(sample.x)[1], self.alpha)

    def solver(self, task: Task, n: int) -> Solver | None:
        is_quick = self.has_weights and not task.classes and n * max(task.width**2, 500) <= _QUICK_WORK
        return "sample" if task.origin == "table" and is_quick else super().solver(task, n)

    @classmethod
    def stack_cost(cls, models: Sequence[Self], task: Task, n: int, asked: int) -> Cost:
        width, side = task.width, min(n, task.width)
        if task.classes:
            fitting = logistic_cost([model.degree_and_penalty for model in models], width + 1, n)
        else:
            fitting = Cost(0, 1e-4 + 1e-7 * side**2 + 2e-10 * side**2 * (n + width))
        return fitting + scoring_cost(len(models), task, n, asked)

    @classmethod
    def solve_stack(cls, models: Sequence[Self], z: Floats, stack: Stack) -> Weights:
        alphas = np.array([model.alpha for model in models])
        if not stack.task.classes:
            # Far from 0, centring once leaves enough rounding to pass for one more direction.
            z, levels = z - z.mean(axis=1, keepdims=True), stack.y.mean(axis=1)
            paths = [ridge_path(*each, alphas) for each in zip(z, stack.y - levels[:, None], strict=True)]
            slopes = np.stack([path.weights for path in paths], axis=1)
            traces = [1 + (1 / (squares + alphas[:, None])) @ squares for _, squares in paths]
            return Weights(slopes, np.tile(levels, (len(models), 1)), np.column_stack(traces))
        design = np.concatenate([np.ones((len(z), 1, stack.n)), z.mT], axis=1)
        weights = fit_logistic(design, stack, np.ones((len(models), design.shape[1]), bool), alphas)
        return Weights(weights[:, :, 1:] * stack.has_both_classes[:, None], weights[:, :, 0])

    @classmethod
    def solve(cls, models: Sequence[Self], z: Floats, y: Floats, task: Task) -> Weights:
        if task.classes:
            heads = [linear_head(task, model.alpha).fit(z, y) for model in models]
            return Weights(np.array([h.coef_ for h in heads]), np.array([h.intercept_ for h in heads]))
        slopes = ridge_path(z, y - y.mean(), np.array([model.alpha for model in models])).weights
        return Weights(slopes[:, None], np.full((len(models), 1), y.mean()))
