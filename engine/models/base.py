"""What every family of models offers. scikit-learn is imported only when a fit needs it."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from typing import Any, ClassVar, Literal, Self

import numpy as np

from engine.messages import Notice, SetupError, counted
from engine.models.batch import Batch, Cost
from engine.models.grids import ENSEMBLE_SIZES, SweepValues, count_grid, parameter_grid
from engine.models.penalties import fit_penalties
from engine.models.sample import Responses, Sample, as_shares, class_responses
from engine.models.stack import Stack, StackFits
from engine.settings import Key, Settings, keys_of, setting
from engine.task import Floats, Task

# The fast paths, by what they fit: many training sets of a curve, with `predict_batch`; many with several
# inputs, with `fit_stack`; or one of a table, for which `fit_each` takes a moment and needs only numpy.
Solver = Literal["batch", "stack", "sample"]
CALIBRATION_FOLDS = 3


class Model(Settings):
    """A family needs its `kind`, its settings and `estimator`. All else here has a default."""

    kind: str
    # By default, the name of the class in words.
    title: ClassVar[str]
    # The setting that is swept unless another is named. By default, the first that is a number.
    complexity: ClassVar[str]
    # Whether a fit depends on its seed, even without bags.
    is_random: ClassVar[bool] = False
    # Whether a batched fit may warn that it stopped early. Only a worker process can catch that safely.
    may_stop_early: ClassVar[bool] = False
    # Whether the estimator is always a regressor, which on classes is fitted to a 0/1 column for each.
    regresses_classes: ClassVar[bool] = False
    # Whether the estimator gets the columns as they were given, with none of our imputing or encoding.
    prepares_inputs: ClassVar[bool] = False
    # Whether one data set gives its degrees of freedom, by `freedom`.
    counts_freedom: ClassVar[bool] = False
    # Whether `fit_stack` heeds the stack's class weights.
    stacks_balanced: ClassVar[bool] = False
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
        grid=ENSEMBLE_SIZES,
        order=1,
    )
    select: int | None = setting(
        None,
        "Keep features",
        "Keep only this many features: those most correlated with the target in each training set",
        low=1,
        high=100_000,
        slider=(1, 1000),
        log=True,
        unset="all",
        rare=True,
        order=1,
    )
    class_weight: Literal["none", "balanced"] = setting(
        "none",
        "Class weights",
        "Balanced makes every class count alike in the fit, however rare",
        choices={"none": "None", "balanced": "Balanced"},
        rare=True,
        order=1,
    )
    calibrate: Literal["none", "sigmoid", "isotonic"] = setting(
        "none",
        "Recalibrate",
        "Correct the probabilities, by three-fold cross-validation inside each training set",
        choices={"none": "No", "sigmoid": "Sigmoid (Platt)", "isotonic": "Isotonic"},
        rare=True,
        order=1,
    )

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        if "title" not in vars(cls):
            cls.title = re.sub(r"(?<=[a-z])[A-Z]", lambda capital: f" {capital[0].lower()}", cls.__name__)
        if "complexity" not in vars(cls):
            cls.complexity = next(iter(_numeric(keys_of(cls))))

    @property
    def family(self) -> Hashable:
        """Equal for models that have the same settings."""
        return self.kind

    def settings(self) -> dict[str, Key]:
        return keys_of(type(self))

    def sweepable(self) -> dict[str, Key]:
        return _numeric(self.settings())

    @property
    def unused(self) -> frozenset[str]:
        """The settings that have no effect, given the others."""
        return frozenset()

    def is_adjusted(self, task: Task) -> bool:
        """Whether it has class weights or recalibration. On a quantity, those settings do nothing."""
        return bool(task.classes) and (self.class_weight, self.calibrate) != ("none", "none")

    @property
    def fit_count(self) -> int:
        """How many times one training set has the estimator fitted."""
        return max(self.bags, 1) * (1 if self.calibrate == "none" else 1 + CALIBRATION_FOLDS)

    def has_probabilities(self, task: Task) -> bool:
        """As `gives_probabilities`, which is about the bare estimator, but with bags and recalibration."""
        return bool(self.bags) or self.calibrate != "none" or self.gives_probabilities(task)

    def is_selecting(self, task: Task) -> bool:
        """Whether `select` leaves any column out."""
        return self.select is not None and self.select < task.width

    def kept(self, task: Task) -> Task:
        """The task after the selection step, whose columns all count as numbers."""
        if not (self.select and self.is_selecting(task)):
            return task
        plain = replace(task, categorical=0, indicators=0, has_missing=False, flags_missing=False)
        return replace(plain, numeric=self.select, is_selected=True)

    def estimator(self, task: Task, seed: int) -> Any:
        """The scikit-learn estimator that defines one bag, on imputed, encoded and selected inputs."""
        raise NotImplementedError

    def describe(self) -> str:
        """A few words that tell this model from others, leaving out its bags and selection step."""
        changed = (
            f"{name} {value:g}" if isinstance(value, float) else f"{name} {value}"
            for name, key in keys_of(type(self)).items()
            if name not in Model.model_fields
            and ((value := getattr(self, name)) != key.default or name == self.complexity)
        )
        return ", ".join([self.title.lower(), *changed])

    @property
    def name(self) -> str:
        selection = f", top {counted(self.select, 'feature')}" if self.select else ""
        bags = f", {counted(self.bags, 'bag')}" if self.bags else ""
        balanced = ", balanced" * (self.class_weight != "none")
        calibrated = {"none": "", "sigmoid": ", recalibrated", "isotonic": ", isotonic"}[self.calibrate]
        return self.describe() + selection + bags + balanced + calibrated

    def sweep_values(self, parameter: str, task: Task, n: int) -> SweepValues:
        """Values of `parameter` that show its effect on training sets of n points."""
        grid = parameter_grid(self.sweepable()[parameter])
        if parameter == "select":
            grid = [*(count_grid(task.width)[:-1] or [1]), None]
        usable = [value for value in grid if self.model_copy(update={parameter: value}).fits(task, n)]
        return usable or [getattr(self, parameter)]

    def averaged(self, bags: int, trees: int) -> Self:
        """This model with its variance lowered by averaging, over that many bags or trees."""
        return self if self.bags else self.changed(bags=bags)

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
        """Where a slider should stop, because larger values would be refused or change nothing."""
        return {"select": max(task.width, 2)}

    def seconds(self, task: Task, n: int) -> float:
        """Roughly how long one bag takes on n rows. A formula, so that no result depends on the machine.

        A family that leaves it at 0 is never refused or skipped as too costly.
        """
        return 0

    def shared_setting(self, task: Task) -> str | None:
        """A setting whose whole sweep costs about as much as its dearest value."""
        return self.cumulative

    def gives_probabilities(self, task: Task) -> bool:
        return self.regresses_classes or hasattr(self.estimator(task, 0), "predict_proba")

    def comfortable_size(self, task: Task) -> int:
        """Where a default learning curve starts."""
        return 5

    def has_wild_fits(self, task: Task, n: int) -> bool:
        """Whether a rare set of n random inputs gives a fit so far off that it outweighs all the others."""
        return False

    @property
    def is_least_squares(self) -> bool:
        """Whether the fit is a projection onto columns whose span does not depend on the training rows."""
        return False

    @property
    def has_fixed_form(self) -> bool:
        """Whether more rows leave its bias as it is."""
        return False

    @property
    def drops_inputs(self) -> bool:
        """Whether the estimator itself may give an input a weight of exactly 0."""
        return False

    @property
    def is_ridge(self) -> bool:
        """Whether the estimator is a pipeline that ends in a linear model with a positive `alpha`."""
        return False

    @classmethod
    def traces(cls, models: Sequence[Self], x: Floats) -> Floats:
        """The exact degrees of freedom of linear smoothers on a quantity, without bags or selection.

        `x` is shaped (sets, n, inputs), and the result (models, sets). NaN for any other model, and where
        `fit_stack` gives them.
        """
        return np.full((len(models), len(x)), np.nan)

    def freedom(self, sample: Sample) -> float:
        """The degrees of freedom of the fit to one encoded set, if the family `counts_freedom`."""
        raise NotImplementedError

    def solver(self, task: Task, n: int) -> Solver | None:
        """The family's fast path for n rows of this task, if it has one. It gives the estimator's numbers."""
        return None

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
    def fit_stack(cls, models: Sequence[Self], stack: Stack) -> StackFits:
        """Fits every model, without bags or selection, to every set."""
        raise NotImplementedError

    @classmethod
    def stack_cost(cls, models: Sequence[Self], task: Task, n: int, asked: int) -> Cost | None:
        """What `fit_stack` takes. With None, it gets one set at a time, in a worker process."""
        return None

    @classmethod
    def fit_each(cls, models: Sequence[Self], sample: Sample) -> Responses:
        """Shaped (models, query, outputs). A class that no training row has gets 0."""
        seen = np.unique(sample.y).astype(np.intp) if sample.task.classes else np.zeros(1, np.intp)

        def widened(values: Floats) -> Floats:
            wide = np.zeros((1, len(sample.query), sample.task.classes or 1))
            wide[0][:, seen] = values.reshape(len(sample.query), len(seen))
            return wide

        if sample.task.classes and len(seen) == 1:
            return Responses(widened(np.ones(len(sample.query))).repeat(len(models), axis=0))
        fits = cls._fit_cumulative(models, sample) if cls.cumulative else cls._fit_apart(models, sample)
        each = [(fit if isinstance(fit, Responses) else Responses(fit)).map(widened) for fit in fits]
        return Responses.joined(each, axis=0)

    @staticmethod
    def stages_of(fitted: Any, query: Floats, task: Task) -> Iterator[Floats]:
        """The fitted estimator's predictions with `cumulative` at 1, 2, 3, ..."""
        raise NotImplementedError

    def _unusual(self, **labels: str) -> str:
        """For `describe`: those of these settings that are not at their defaults, as in ", α 10"."""
        values = {name: getattr(self, name) for name in labels}
        changed = (name for name, value in values.items() if value != self.settings()[name].default)
        return "".join(
            f", {labels[name]} {'∞' if values[name] is None else format(values[name], 'g')}"
            for name in changed
        )

    def _fit(self, sample: Sample) -> Floats | Responses:
        estimator = self.estimator(sample.task, sample.seed)
        if not sample.task.classes:
            return sample.fitted(estimator).predict(sample.query)
        seen = np.unique(sample.y)
        if self.regresses_classes:
            indicators = (sample.y[:, None] == seen).astype(float)
            return as_shares(sample.fitted(estimator, indicators).predict(sample.query))
        if hasattr(estimator, "predict_proba"):
            return sample.fitted(estimator).predict_proba(sample.query)
        return class_responses(sample.fitted(estimator), sample.query, seen, sample.is_for_ranking)

    @classmethod
    def _fit_apart(cls, models: Sequence[Self], sample: Sample) -> Sequence[Floats | Responses]:
        alike, known = defaultdict(list), dict[Model, Floats]()
        for model in models if sample.weights is None else ():
            if (penalised := model.model_copy(update={"alpha": 1})).is_ridge:
                alike[penalised].append(model)
        for members in alike.values():
            # On a quantity, this is quicker than the estimator's SVD even for one penalty.
            if len(members) == 1 and (sample.task.classes or not members[0].is_ridge):
                continue
            pipelines = [model.estimator(sample.task, sample.seed) for model in members]
            fits = fit_penalties(pipelines, sample.x, sample.y, sample.query, bool(sample.task.classes))
            known.update(zip(members, fits, strict=True))
        return [known[model] if model in known else model._fit(sample) for model in models]

    @classmethod
    def _fit_cumulative(cls, models: Sequence[Self], sample: Sample) -> list[Floats]:
        name, known = str(cls.cumulative), {}
        for longest in sorted(models, key=lambda model: -getattr(model, name)):
            if longest in known:
                continue
            pipeline = sample.fitted(longest.estimator(sample.task, sample.seed))
            stages = cls.stages_of(pipeline[-1], pipeline[:-1].transform(sample.query), sample.task)
            for count, values in enumerate(stages, 1):
                if (shorter := longest.model_copy(update={name: count})) in models:
                    known[shorter] = values
        return [known[model] for model in models]


def _numeric(keys: dict[str, Key]) -> dict[str, Key]:
    return {name: key for name, key in keys.items() if key.type in ("integer", "number")}
