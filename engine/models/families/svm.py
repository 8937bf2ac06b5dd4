"""A support vector machine, for classes or for a quantity."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np

from engine.messages import SetupError
from engine.models.base import Model
from engine.models.parts.common import gamma_setting, on_standard_target, standardised
from engine.models.sample import Responses, Sample, class_responses
from engine.settings import Key, setting
from engine.task import Floats, Task

MAX_POINTS = 20_000
# A large cost on classes that overlap can keep the solver going for hours. The fit then warns, and stops.
_STEPS = 1_000_000
_KERNELS = {"rbf": "Gaussian", "linear": "Linear", "poly": "Cubic"}


class SupportVectors(Model):
    kind: Literal["svm"] = "svm"
    title = "Support vectors"
    complexity = "cost"

    cost: float = setting(
        1.0,
        "Cost C",
        "Price of a point on the wrong side of the margin; larger is more flexible",
        low=1e-6,
        high=1e6,
        slider=(0.01, 1000),
        grid=(0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100),
        log=True,
    )
    gamma: float = gamma_setting()
    kernel: Literal["rbf", "linear", "poly"] = setting(
        "rbf", "Kernel", "How the likeness of two points is measured", choices=_KERNELS
    )

    def estimator(self, task: Task, seed: int) -> Any:
        from sklearn.svm import SVC, SVR

        options: dict[str, Any] = {"kernel": self.kernel, "C": self.cost, "max_iter": _STEPS}
        if self.kernel != "linear":
            # Per feature, as in kernel ridge.
            options["gamma"] = self.gamma / (task.numeric + task.categorical)
        if self.kernel == "poly":
            # Without it, the kernel has the terms of degree 3 and none of the lower ones.
            options["coef0"] = 1
        return standardised(SVC(**options) if task.classes else on_standard_target(SVR(**options)))

    @property
    def unused(self) -> frozenset[str]:
        return frozenset({"gamma"} if self.kernel == "linear" else ())

    def sweepable(self) -> dict[str, Key]:
        return {name: key for name, key in super().sweepable().items() if name not in self.unused}

    def seconds(self, task: Task, n: int) -> float:
        return 1e-9 * n * n * (min(self.kept(task).width, 2 * n) + 20 * max(self.cost, 1) ** 0.5)

    def describe(self) -> str:
        kernel = "" if self.kernel == "rbf" else f"{_KERNELS[self.kernel].lower()} "
        return f"{kernel}SVM, C {self.cost:g}" + ("" if self.unused else self._unusual(gamma="γ"))

    def check(self, task: Task, n: int) -> None:
        if n > MAX_POINTS:
            reason = f"a support vector machine takes at most {MAX_POINTS:,} training rows, not {n:,}."
            raise SetupError("model.kind", reason)

    @classmethod
    def _fit_apart(cls, models: Sequence[Self], sample: Sample) -> Sequence[Floats | Responses]:
        """With far more inputs than rows, the rows' own span serves as well, and has far fewer columns."""
        if sample.x.shape[1] <= 2 * len(sample.x):
            return super()._fit_apart(models, sample)
        pipelines = [model.estimator(sample.task, sample.seed) for model in models]
        scaler = pipelines[0][0]
        x, query = _in_span(scaler.fit_transform(sample.x), scaler.transform(sample.query))
        fits = (replace(sample, x=x).fitted(pipeline[-1]) for pipeline in pipelines)
        if sample.task.classes:
            return [class_responses(fit, query, np.unique(sample.y), sample.is_for_ranking) for fit in fits]
        return [fit.predict(query) for fit in fits]


def _in_span(x: Floats, query: Floats) -> tuple[Floats, Floats]:
    """Coordinates that keep each product and distance with a row of x. The last leads out of the span."""
    basis, triangle = np.linalg.qr(x.T)
    inside = query @ basis
    outside = np.sqrt(np.maximum(np.vecdot(query, query) - np.vecdot(inside, inside), 0))
    return np.column_stack([triangle.T, np.zeros(len(x))]), np.column_stack([inside, outside])
