"""A neural network with one hidden layer of tanh units."""

from collections.abc import Mapping
from typing import Any, ClassVar, Literal

from engine.models.base import Model, SweepValues
from engine.models.parts import on_standard_target, penalty_setting, standardised
from engine.settings import setting
from engine.task import Task


class Network(Model):
    kind: Literal["network"] = "network"
    title = "Neural network"
    complexity = "width"
    ladders: ClassVar[Mapping[str, SweepValues]] = {
        "width": (1, 2, 3, 5, 10, 20),
        "epochs": (1, 3, 10, 30, 100, 300),
        "alpha": (1e-4, 1e-3, 0.01, 0.1, 1, 10),
    }

    width: int = setting(10, "Width", "Hidden units", low=1, high=500, slider=(1, 100), log=True)
    epochs: int = setting(
        300,
        "Epochs",
        "Most training steps, each on all the points",
        low=1,
        high=10_000,
        slider=(1, 2000),
        log=True,
    )
    alpha: float = penalty_setting(0.01)

    def estimator(self, task: Task, seed: int) -> Any:
        from sklearn.neural_network import MLPClassifier, MLPRegressor

        # On a few dozen points, stochastic solvers stop near a straight line; L-BFGS finds the curve.
        options = {"activation": "tanh", "solver": "lbfgs", "alpha": self.alpha, "max_iter": self.epochs}
        if task.classes:
            return standardised(MLPClassifier(hidden_layer_sizes=self.width, random_state=seed, **options))
        network = MLPRegressor(hidden_layer_sizes=self.width, random_state=seed, **options)
        return standardised(on_standard_target(network))

    def seconds(self, task: Task, n: int) -> float:
        return 1e-9 * self.epochs * n * self.width * (task.width / 4 + 25)

    def describe(self) -> str:
        return f"network of {self.width}"
