"""A neural network with one hidden layer of tanh units."""

import warnings
from collections.abc import Sequence
from functools import partial
from typing import Any, Literal, Self

import numpy as np

from engine.models.base import Model, Solver
from engine.models.batch import Batch, Cost, UnconvergedWarning
from engine.models.batched.lbfgs import minimise
from engine.models.parts.common import on_standard_target, penalty_setting, standardised
from engine.models.scaling import standard_units
from engine.settings import setting
from engine.task import Floats, Integers, Task


class Network(Model):
    kind: Literal["network"] = "network"
    title = "Neural network"
    complexity = "width"
    is_random = True
    may_stop_early = True

    width: int = setting(
        10, "Width", "Hidden units", low=1, high=500, slider=(1, 100), log=True, grid=(1, 2, 3, 5, 10, 20)
    )
    epochs: int = setting(
        300,
        "Epochs",
        "Most training steps, each on all the points",
        low=1,
        high=10_000,
        slider=(1, 2000),
        grid=(1, 3, 10, 30, 100, 300),
        log=True,
    )
    alpha: float = penalty_setting(0.01, grid=(1e-4, 1e-3, 0.01, 0.1, 1, 10))

    def estimator(self, task: Task, seed: int) -> Any:
        from sklearn.neural_network import MLPClassifier, MLPRegressor

        # On a few dozen points, stochastic solvers stop near a straight line; L-BFGS finds the curve.
        options = {"activation": "tanh", "solver": "lbfgs", "alpha": self.alpha, "max_iter": self.epochs}
        if task.classes:
            return standardised(MLPClassifier(hidden_layer_sizes=self.width, random_state=seed, **options))
        network = MLPRegressor(hidden_layer_sizes=self.width, random_state=seed, **options)
        return standardised(on_standard_target(network))

    def seconds(self, task: Task, n: int) -> float:
        return 1e-9 * self.epochs * n * self.width * (self.kept(task).width / 4 + 25)

    def describe(self) -> str:
        return f"network of {self.width}" + self._unusual(epochs="epochs", alpha="α")

    def solver(self, task: Task, n: int) -> Solver | None:
        return "batch" if task.origin == "curve" else None

    @classmethod
    def predict_batch(cls, models: Sequence[Self], batch: Batch) -> Floats:
        """Every row's network starts from the weights that scikit-learn gives it, and all train together."""
        z, query = (np.stack([values, np.ones_like(values)], axis=1) for values in batch.standardised())
        level, spread = standard_units(batch.y, axis=1)
        draws = _uniform_draws(batch.seeds, 3 * max(model.width for model in models) + 1)
        predictions = np.empty((len(models), len(z), batch.asked))
        for prediction, model in zip(predictions, models, strict=True):
            start = np.sqrt(6 / (model.width + 1)) * draws[:, : 3 * model.width + 1]
            penalties = np.repeat([model.alpha, 0, model.alpha, 0], [model.width] * 3 + [1])
            objective = partial(loss_and_gradient, penalties)
            weights, converged = minimise(objective, start, [z, (batch.y - level) / spread], model.epochs)
            prediction[:] = level + spread * _forward(weights, query)[1]
            if not converged.all():
                warnings.warn(UnconvergedWarning(batch.runs[~converged].tolist()), stacklevel=1)
        return predictions

    @classmethod
    def batch_cost(cls, models: Sequence[Self], n: int, asked: int) -> Cost:
        each = (
            Cost(1e-4, 8e-7 + 2.5e-9 * m.width * (n + 15)).repeated(m.epochs + 2, m.epochs + 2 + asked / n)
            for m in models
        )
        return sum(each, Cost(3e-4, 1e-5))


def _uniform_draws(seeds: Integers, count: int) -> Floats:
    state, draws = np.random.RandomState(0), np.empty((len(seeds), count))
    for row, seed in zip(draws, seeds.tolist(), strict=True):
        state.seed(seed)
        row[:] = state.uniform(-1, 1, count)
    return draws


def _forward(weights: Floats, inputs: Floats) -> tuple[Floats, Floats]:
    """The hidden units and the output. `inputs` holds each row's x above a line of ones.

    A row of weights has the units' slopes, their offsets, their weights in the output, and its offset.
    """
    width = weights.shape[1] // 3
    hidden = weights[:, : 2 * width].reshape(-1, 2, width).mT @ inputs
    np.tanh(hidden, out=hidden)
    return hidden, np.vecmat(weights[:, 2 * width : -1], hidden) + weights[:, -1:]


def loss_and_gradient(penalties: Floats, weights: Floats, inputs: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Half the penalised sum of squares, per point."""
    width = weights.shape[1] // 3
    hidden, residuals = _forward(weights, inputs)
    residuals -= y
    gradient = weights * penalties
    loss = (np.vecdot(residuals, residuals) + np.vecdot(gradient, weights)) / 2
    gradient[:, 2 * width : -1] += np.matvec(hidden, residuals)
    pulls = inputs * residuals[:, None]
    totals = np.matvec(inputs, residuals)
    gradient[:, -1] = totals[:, 1]
    # The slope of tanh is 1 − tanh².
    hidden *= hidden
    inner = (totals[:, :, None] - pulls @ hidden.mT) * weights[:, None, 2 * width : -1]
    gradient[:, : 2 * width] += inner.reshape(len(y), -1)
    return loss / y.shape[1], gradient / y.shape[1]
