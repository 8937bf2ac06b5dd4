"""Kernel ridge regression with a Gaussian kernel."""

from collections.abc import Sequence
from typing import Any, Literal, Self

import numpy as np

from engine.messages import Notice, SetupError
from engine.models.base import Model, Solver
from engine.models.batch import Batch, Cost
from engine.models.parts.common import gamma_setting, on_standard_target, penalty_setting, standardised
from engine.models.penalties import smoother_trace
from engine.models.sample import Responses, Sample, as_shares
from engine.models.scaling import standard_units
from engine.task import Floats, Task

# The kernel is an n × n matrix.
MAX_POINTS = 5_000
# Beyond this the algebra is nearly all of the time, and scikit-learn's is the faster.
_MAX_BATCHED = 400
# With less, the system is so nearly singular that the answer depends on the solver.
_LEAST_BATCHED_PENALTY = 1e-5
# With less, it is singular to working precision, and the answer is rounding noise.
_LEAST_PENALTY = 1e-8
# With less, a Cholesky factorisation could fail or lose digits.
_FIRM_PENALTY = 1e-3
_CELLS_AT_ONCE = 250_000


class Kernel(Model):
    kind: Literal["kernel"] = "kernel"
    title = "Kernel ridge"
    complexity = "gamma"
    regresses_classes = True
    counts_freedom = True

    gamma: float = gamma_setting()
    alpha: float = penalty_setting(0.1)

    def estimator(self, task: Task, seed: int) -> Any:
        from sklearn.kernel_ridge import KernelRidge

        # Per feature, so that one γ suits a formula and a wide table alike.
        gamma = self.gamma / (task.numeric + task.categorical)
        alpha = max(self.alpha, _LEAST_PENALTY)
        return standardised(on_standard_target(KernelRidge(alpha, kernel="rbf", gamma=gamma)))

    def notices(self, task: Task, n: int) -> tuple[Notice, ...]:
        text = "Kernel ridge is fitted with α = 1e-8 here: any less leaves only rounding noise."
        return (Notice("least-penalty", text),) if self.alpha < _LEAST_PENALTY else ()

    def seconds(self, task: Task, n: int) -> float:
        return 2e-11 * n * n * (n + 1500 + 2 * self.kept(task).width)

    def describe(self) -> str:
        return f"kernel, γ {self.gamma:g}" + self._unusual(alpha="α")

    def check(self, task: Task, n: int) -> None:
        if n > MAX_POINTS:
            raise SetupError(
                "model.kind", f"kernel ridge takes at most {MAX_POINTS:,} training rows, not {n:,}."
            )

    def freedom(self, sample: Sample) -> float:
        centre, spread = standard_units(sample.x)
        z, gamma = (sample.x - centre) / spread, self.gamma / (sample.task.numeric + sample.task.categorical)
        strengths, directions = np.linalg.eigh(_gaussian_kernel(z, z, gamma))
        strengths = np.maximum(strengths, 0)
        return smoother_trace(directions, strengths / (strengths + max(self.alpha, _LEAST_PENALTY)))

    def solver(self, task: Task, n: int) -> Solver | None:
        is_suited = n <= _MAX_BATCHED and self.alpha >= _LEAST_BATCHED_PENALTY
        return "batch" if task.origin == "curve" and is_suited else None

    @classmethod
    def predict_batch(cls, models: Sequence[Self], batch: Batch) -> Floats:
        """The distances serve every γ, and each kernel serves every α."""
        z, query = batch.standardised()
        level = batch.y.mean(axis=1, keepdims=True)
        # The last n points are the inputs, whose part of the kernel is the matrix to solve.
        squares = (query if batch.held is None else np.hstack([query, z]))[:, :, None] - z[:, None]
        squares *= squares
        kernel, predictions = np.empty_like(squares), np.empty((len(models), len(z), batch.asked))
        for gamma in {model.gamma for model in models}:
            np.exp(np.multiply(squares, -gamma, out=kernel), out=kernel)
            for place in (place for place, model in enumerate(models) if model.gamma == gamma):
                system = kernel[:, -batch.n :] + models[place].alpha * np.eye(batch.n)
                weights = np.linalg.solve(system, (batch.y - level)[:, :, None])
                predictions[place] = level + (kernel[:, : batch.asked] @ weights)[:, :, 0]
        return predictions

    @classmethod
    def batch_cost(cls, models: Sequence[Self], n: int, asked: int) -> Cost:
        kernels = 2e-9 * n * (asked + n) * (1 + len({model.gamma for model in models}))
        return Cost(1e-4 + 3e-5 * len(models), kernels + len(models) * (1e-6 + 2e-11 * n * n * (n + 300)))

    def _fit(self, sample: Sample) -> Floats | Responses:
        """By one Cholesky factorisation in place, without the estimator's checks and copies."""
        if self.alpha < _FIRM_PENALTY or sample.weights is not None:
            return super()._fit(sample)
        from scipy.linalg import cho_factor, cho_solve

        task, y, (centre, spread) = sample.task, sample.y[:, None], standard_units(sample.x)
        z, query = (sample.x - centre) / spread, (sample.query - centre) / spread
        targets = (y == np.unique(y)).astype(float) if task.classes else y
        gamma, level = self.gamma / (task.numeric + task.categorical), targets.mean(axis=0)
        system = _gaussian_kernel(z, z, gamma)
        np.fill_diagonal(system, 1 + self.alpha)
        # The transpose is the same matrix, in the order that LAPACK can overwrite.
        factor = cho_factor(system.T, lower=True, overwrite_a=True, check_finite=False)
        weights = cho_solve(factor, targets - level, check_finite=False)
        blocks = np.array_split(query, 1 + len(query) * len(z) // _CELLS_AT_ONCE)
        fitted = level + np.concatenate([_gaussian_kernel(block, z, gamma) @ weights for block in blocks])
        return as_shares(fitted) if task.classes else fitted


def _gaussian_kernel(rows: Floats, z: Floats, gamma: float) -> Floats:
    """The three terms of each squared distance come from one matrix product."""
    left = np.column_stack([2 * rows, np.square(rows).sum(axis=1), np.ones(len(rows))])
    exponents = gamma * left @ np.column_stack([z, -np.ones(len(z)), -np.square(z).sum(axis=1)]).T
    return np.exp(np.minimum(exponents, 0, out=exponents), out=exponents)
