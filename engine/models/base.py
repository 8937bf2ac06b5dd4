"""What every family of models offers. scikit-learn is imported only when a fit needs it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from engine.messages import Notice, SetupError
from engine.settings import Settings, setting
from engine.task import Floats, Task

SweepValues = Sequence[float | None]
PENALTIES: SweepValues = (0, *(float(f"{10 ** (power / 2):.1g}") for power in range(-8, 9)))


@dataclass(frozen=True)
class Sample:
    """One training set, encoded as numbers, and the points at which its fits are asked."""

    x: Floats
    y: Floats
    query: Floats
    task: Task
    seed: int


class Model(Settings):
    kind: str
    title: ClassVar[str]
    # The setting that is swept unless another is named, and those for which larger means simpler.
    complexity: ClassVar[str]
    simplifiers: ClassVar[frozenset[str]] = frozenset({"alpha"})

    def estimator(self, task: Task, seed: int) -> Any:
        """The scikit-learn estimator that defines this model, on imputed and one-hot encoded inputs."""
        raise NotImplementedError

    def describe(self) -> str:
        raise NotImplementedError

    def sweep_values(self, parameter: str, task: Task, n: int) -> SweepValues:
        """Values of `parameter` that show its effect on training sets of n points."""
        raise NotImplementedError

    def check(self, task: Task, n: int) -> None:
        """Raises SetupError if this model cannot be fitted to n points."""

    def fits(self, task: Task, n: int) -> bool:
        try:
            self.check(task, n)
        except SetupError:
            return False
        return True

    def notices(self, task: Task, n: int) -> tuple[Notice, ...]:
        return ()

    def slider_tops(self, task: Task, n: int) -> dict[str, float]:
        """Where a slider should stop, because larger values would be refused."""
        return {}

    def comfortable_size(self, task: Task) -> int:
        """Where a default learning curve starts."""
        return 5

    @property
    def is_batched(self) -> bool:
        """Whether `fit_curves` stands in for the estimator on one numeric input."""
        return False

    @classmethod
    def fit_curves(cls, models: Sequence[Self], x: Floats, y: Floats, grid: Floats) -> tuple[Floats, Floats]:
        """Fit every model to every row of x and y at once.

        Returns predictions on the ascending `grid`, shaped (models, rows, grid), and each training error.
        """
        raise NotImplementedError

    @classmethod
    def fit_each(cls, models: Sequence[Self], sample: Sample) -> Floats:
        """Predictions shaped (models, query, outputs). A family overrides this to share work."""
        return np.stack(
            [fit_and_predict(model.estimator(sample.task, sample.seed), sample) for model in models]
        )


def fit_and_predict(estimator: Any, sample: Sample) -> Floats:
    """One output for regression; for classes, the probability of each, including those never seen."""
    if not sample.task.classes:
        return estimator.fit(sample.x, sample.y).predict(sample.query)[:, None]
    labels = sample.y.astype(np.intp)
    seen = np.unique(labels)
    probabilities = np.zeros((len(sample.query), sample.task.classes))
    probabilities[:, seen] = (
        estimator.fit(sample.x, labels).predict_proba(sample.query) if len(seen) > 1 else 1
    )
    return probabilities


def standardised(*steps: Any) -> Any:
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    return make_pipeline(StandardScaler(), *steps)


def penalty_setting(default: float) -> Any:
    return setting(
        default,
        "Ridge α",
        "Penalty on the squared weights; larger is simpler",
        low=0,
        high=1e9,
        slider=(1e-4, 1e4),
        log=True,
    )


def whole_ladder(low: int, high: int, steps: int) -> list[int]:
    """About `steps` whole numbers from low to high, evenly spaced on a log scale."""
    return np.unique(np.geomspace(low, high, steps).round().astype(int)).tolist()
