"""A straight line or plane; logistic regression on classes."""

from typing import Any, Literal

from engine.messages import SetupError
from engine.models.batched.powers import PowerModel
from engine.models.batched.ridge import head_seconds, linear_head
from engine.models.families.polynomial import MAX_CELLS, MAX_TERMS
from engine.models.parts.common import (
    penalty_setting,
    standardised,
)
from engine.settings import setting
from engine.task import Task


class Linear(PowerModel):
    kind: Literal["linear"] = "linear"
    title = "Linear"
    complexity = "alpha"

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
        return task.width * (task.width + 1) // 2 if self.products else task.width

    def seconds(self, task: Task, n: int) -> float:
        return head_seconds(task, n, self._terms(task))

    def describe(self) -> str:
        return "linear" + " with products" * self.products + (f", α {self.alpha:g}" if self.alpha else "")

    def comfortable_size(self, task: Task) -> int:
        return max(5, 2 * (task.numeric + 2 * task.categorical))

    @property
    def is_least_squares(self) -> bool:
        return not (self.alpha or self.bags or self.products)

    @property
    def has_fixed_form(self) -> bool:
        return True

    @property
    def is_ridge(self) -> bool:
        return self.alpha > 0

    @property
    def degree_and_penalty(self) -> tuple[int, float]:
        return 1, self.alpha
