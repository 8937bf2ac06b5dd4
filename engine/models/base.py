"""What every family of models offers. scikit-learn is imported only when a fit needs it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from engine.messages import Notice, SetupError, counted
from engine.models.batched.batch import Batch, Cost
from engine.settings import Settings, setting
from engine.task import Floats, Task

SweepValues = Sequence[float | None]
PENALTIES: SweepValues = (0, *(float(f"{10 ** (power / 2):.1g}") for power in range(-8, 9)))

ENSEMBLE_SIZES: SweepValues = (1, 2, 3, 5, 7, 10, 15, 20, 30)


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
    # The setting that is swept unless another is named.
    complexity: ClassVar[str]
    # Default sweeps that do not depend on the data.
    parameter_grids: ClassVar[Mapping[str, SweepValues]] = {}
    # Whether a fit depends on its seed, even without bags.
    is_random: ClassVar[bool] = False
    # Whether a batched fit may warn that it stopped early. Only a worker process can catch that safely.
    may_stop_early: ClassVar[bool] = False
    # Whether the estimator is always a regressor, which on classes is fitted to a 0/1 column for each.
    regresses_classes: ClassVar[bool] = False
    # A setting whose smaller values can be read off the fit of a larger one, by `stages_of` or `fit_each`.
    cumulative: ClassVar[str | None] = None

    bags: int = setting(
        0,
        "Bags",
        "Average this many fits to bootstrap samples; 0 is no bagging",
        low=0,
        high=500,
        slider=(1, 50),
        log=True,
        flexibility=0,
        order=1,
    )

    def estimator(self, task: Task, seed: int) -> Any:
        """The scikit-learn estimator that defines one bag, on imputed and one-hot encoded inputs."""
        raise NotImplementedError

    def describe(self) -> str:
        """A few words that tell this model from others, leaving out its bags."""
        raise NotImplementedError

    @property
    def name(self) -> str:
        return self.describe() + (f", {counted(self.bags, 'bag')}" if self.bags else "")

    def sweep_values(self, parameter: str, task: Task, n: int) -> SweepValues:
        """Values of `parameter` that show its effect on training sets of n points."""
        return {"alpha": PENALTIES, "bags": ENSEMBLE_SIZES, **self.parameter_grids}[parameter]

    def landmark(self, parameter: str, n: int) -> tuple[float, str] | None:
        """A value of `parameter` that deserves a mark on the sweep, and its name."""
        return None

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

    def seconds(self, task: Task, n: int) -> float:
        """Roughly how long one bag takes on n rows. A formula, so that no result depends on the machine."""
        raise NotImplementedError

    def comfortable_size(self, task: Task) -> int:
        """Where a default learning curve starts."""
        return 5

    @property
    def is_least_squares(self) -> bool:
        """Whether the fit is a projection onto columns whose span does not depend on the training rows."""
        return False

    def is_batched(self, n: int) -> bool:
        """Whether `predict_batch` stands in for the estimator on n points of one numeric input."""
        return False

    @classmethod
    def predict_batch(cls, models: Sequence[Self], batch: Batch) -> Floats:
        """Fits every model, without bags, to every row at once. Shaped (models, rows, asked)."""
        raise NotImplementedError

    @classmethod
    def batch_cost(cls, models: Sequence[Self], n: int, asked: int) -> Cost:
        """What `predict_batch` takes, which decides how many rows it gets and where it runs."""
        raise NotImplementedError

    @classmethod
    def fit_curves(cls, models: Sequence[Self], batch: Batch) -> tuple[Floats, Floats]:
        """Predictions on the grid, and each training error."""
        return batch.curves_and_errors(cls.predict_batch(models, batch))

    @classmethod
    def fit_each(cls, models: Sequence[Self], sample: Sample) -> Floats:
        """Predictions shaped (models, query, outputs): one output, or the probability of each class."""
        seen = np.unique(sample.y).astype(np.intp) if sample.task.classes else np.zeros(1, np.intp)
        predictions = np.zeros((len(models), len(sample.query), sample.task.classes or 1))
        if sample.task.classes and len(seen) == 1:
            predictions[:, :, seen] = 1
            return predictions
        fitted = cls._fit_cumulative(models, sample) if cls.cumulative else (m._fit(sample) for m in models)
        for prediction, values in zip(predictions, fitted, strict=True):
            prediction[:, seen] = values.reshape(len(prediction), -1)
        return predictions

    @staticmethod
    def stages_of(fitted: Any, query: Floats, task: Task) -> Iterator[Floats]:
        """The fitted estimator's predictions with `cumulative` at 1, 2, 3, ..."""
        raise NotImplementedError

    def _fit(self, sample: Sample) -> Floats:
        estimator = self.estimator(sample.task, sample.seed)
        if not sample.task.classes:
            return estimator.fit(sample.x, sample.y).predict(sample.query)
        if not self.regresses_classes:
            return estimator.fit(sample.x, sample.y).predict_proba(sample.query)
        indicators = (sample.y[:, None] == np.unique(sample.y)).astype(float)
        shares = np.maximum(estimator.fit(sample.x, indicators).predict(sample.query), 1e-300)
        return shares / shares.sum(axis=1, keepdims=True)

    @classmethod
    def _fit_cumulative(cls, models: Sequence[Self], sample: Sample) -> list[Floats]:
        name, known = str(cls.cumulative), {}
        for longest in sorted(models, key=lambda model: -getattr(model, name)):
            if longest in known:
                continue
            pipeline = longest.estimator(sample.task, sample.seed).fit(sample.x, sample.y)
            stages = cls.stages_of(pipeline[-1], pipeline[:-1].transform(sample.query), sample.task)
            for count, values in enumerate(stages, 1):
                if (shorter := longest.model_copy(update={name: count})) in models:
                    known[shorter] = values
        return [known[model] for model in models]
