"""Kernel ridge regression with a Gaussian kernel."""

from collections.abc import Mapping
from typing import Any, ClassVar, Literal

from engine.messages import SetupError
from engine.models.base import Model, SweepValues
from engine.models.parts import on_standard_target, penalty_setting, standardised
from engine.settings import setting
from engine.task import Task

# The kernel is an n × n matrix.
MOST_POINTS = 5_000


class Kernel(Model):
    kind: Literal["kernel"] = "kernel"
    title = "Kernel ridge"
    complexity = "gamma"
    regresses_classes = True
    ladders: ClassVar[Mapping[str, SweepValues]] = {"gamma": (0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300)}

    gamma: float = setting(
        1.0,
        "Kernel γ",
        "Larger makes each point's reach narrower",
        low=1e-6,
        high=1e6,
        slider=(0.01, 300),
        log=True,
    )
    alpha: float = penalty_setting(0.1)

    def estimator(self, task: Task, seed: int) -> Any:
        from sklearn.kernel_ridge import KernelRidge

        # Per feature, so that one γ suits a formula and a wide table alike.
        gamma = self.gamma / (task.numeric + task.categorical)
        return standardised(on_standard_target(KernelRidge(self.alpha, kernel="rbf", gamma=gamma)))

    def seconds(self, task: Task, n: int) -> float:
        return 2e-11 * n * n * (n + 1500)

    def describe(self) -> str:
        return f"kernel, γ {self.gamma:g}"

    def check(self, task: Task, n: int) -> None:
        if n > MOST_POINTS:
            raise SetupError(
                "model.kind", f"kernel ridge takes at most {MOST_POINTS:,} training rows, not {n:,}."
            )
