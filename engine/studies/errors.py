"""The study behind Trade-off and Learning curve: errors, and their parts, for models at training sizes."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from typing import Any, ClassVar, Generic, Literal, Self

import numpy as np

from engine.data.dataset import Dataset
from engine.evaluation.metrics import MSE, RMSE, Metric
from engine.messages import Notice
from engine.models.base import Model
from engine.stats.clusters import OVERLAP, t_value
from engine.stats.decomposition import Estimates
from engine.stats.moments import HeavyTail, Moments, is_clearly_positive
from engine.studies.base import Study, TrialT
from engine.studies.first_runs import FirstRuns
from engine.studies.pacing import Pace
from engine.studies.pictures import CurvePicture, Picture, fits_to_keep
from engine.task import Flags, Floats, Task

# Bands and single runs come from the first runs, so memory does not grow with their number.
_KEPT_RUNS = 1000
_SAMPLE_PARTS = 64
# Where a default learning curve on simulated data ends. Its cases carry the sizes, so the study stays the
# same while the user moves n along the curve.
CURVE_END = 1000
METRIC_FIGURES = "test_metric", "train_metric"
# See engine.studies.extras.
Extra = Literal["freedom", "trees", "weights", "predicted"]


@dataclass(frozen=True)
class Case:
    model: Model
    n: int


@dataclass(frozen=True, eq=False)
class Errors:
    """Figures by name, one value for each case; NaN where a figure cannot be measured.

    `parts` add up to "test_error". `singles` has the first runs' own figures, shaped (cases, runs).
    On a table, `influence` is shaped (cases, clusters of rows). The root of a case's sum of squares is how
    far its test error would move on another table, which no number of runs reduces. On a sample of test
    inputs, `sample_means` is the test error on each of its equal parts, shaped (cases, parts).
    """

    value: dict[str, Floats]
    standard_error: dict[str, Floats]
    singles: dict[str, Floats]
    parts: tuple[str, ...]
    is_unstable: Flags
    # Where the tails are too heavy for a standard error to hold, even if no run has yet shown it.
    is_rough: Flags
    _picture: Picture | None
    influence: Floats | None = None
    sample_means: Floats | None = None
    # The first runs' `weight_figures`, shaped (cases, runs, inputs).
    by_input: dict[str, Floats] = field(default_factory=dict)
    # One for each case, if the cases differ in their data.
    pictures: tuple[Picture, ...] = ()

    @property
    def fit_bytes(self) -> int:
        """Of the single fits that are kept to be drawn."""
        return self._picture.fits.nbytes if self._picture else 0

    @property
    def picture(self) -> Picture:
        assert self._picture is not None, "Only a pictured study has one."
        return self._picture

    def picture_of(self, case: int) -> tuple[Picture, int]:
        """The picture that has this case, and the case's place in it."""
        return (self.pictures[case], 0) if self.pictures else (self.picture, case)

    def only(self, case: int) -> "Errors":
        """As if the study had had this one case."""
        picture, place = self.picture_of(case)
        means = None if self.sample_means is None else self.sample_means[[case]]
        return replace(self.subset([case]), _picture=picture.only(place), sample_means=means)

    def with_figures(self, more: Estimates) -> "Errors":
        value, error = ({name: pair[side] for name, pair in more.items()} for side in (0, 1))
        return replace(self, value=self.value | value, standard_error=self.standard_error | error)

    def is_clearly_worse(self, case: int, other: int) -> bool:
        """Whether its test error is higher by more than the luck of the runs, and of a table's rows."""
        test, singles = self.value["test_error"], self.singles["test_error"]
        # A few wild fits widen the spread as much as the gap, so that no paired test would see it.
        if test[case] > (2 if self.influence is None else 4) * test[other]:
            return True
        is_beyond_runs = is_clearly_positive(singles[case] - singles[other])
        if self.sample_means is not None:
            is_beyond_runs &= is_clearly_positive(self.sample_means[case] - self.sample_means[other])
        return is_beyond_runs and test[case] - test[other] > self.table_margin(case, other)

    def on_sample(self, by_point: dict[str, Floats], sampled: int) -> "Errors":
        """With the luck of a sample of test inputs counted. They are the first `sampled` of the points."""
        if not sampled:
            return self
        luck = {name: v[:, :sampled].std(axis=1, ddof=1) / np.sqrt(sampled) for name, v in by_point.items()}
        if "test_rmse" in self.value:
            luck["test_rmse"] = luck["test_error"] / np.maximum(2 * self.value["test_rmse"], 1e-150)
        errors = {name: np.hypot(error, luck.get(name, 0)) for name, error in self.standard_error.items()}
        test = by_point["test_error"][:, :sampled]
        means = np.column_stack([test[:, part::_SAMPLE_PARTS].mean(axis=1) for part in range(_SAMPLE_PARTS)])
        return replace(self, standard_error=errors, sample_means=means)

    def table_margin(self, case: int, other: int) -> float:
        """The half-width of a 95% interval for the gap in test error, over tables like this one."""
        if self.influence is None:
            return 0
        gaps = self.influence[case] - self.influence[other]
        return t_value(0.95, len(gaps)) * float(np.linalg.norm(gaps)) if len(gaps) > 1 else np.inf

    def shown_error(self, name: str, case: int) -> float | None:
        """The ± beside a figure, or None where two of them would not hold the truth nine times in ten."""
        if self.is_rough[case] and name not in ("train_error", "train_metric", "noise"):
            return None
        error = float(self.standard_error[name][case])
        if self.influence is None:
            return error
        # How far the parts would move on another table is not measured.
        is_whole = name == "test_error"
        return float(np.hypot(error, OVERLAP * np.linalg.norm(self.influence[case]))) if is_whole else None

    def is_unmeasured(self, name: str) -> Flags:
        """Where bias² is lost in Monte-Carlo noise. Other figures are means that are always measured."""
        if name != "bias2":
            return np.zeros(len(self.is_unstable), dtype=bool)
        error = self.standard_error[name]
        # Where a few runs carry the variance, the standard error is itself unsure.
        is_faint = self.value[name] < np.where(self.is_unstable, 5, 2) * error
        return is_faint & (error > 1e-9 * self.value["test_error"]) & (self.value["variance"] > 0)

    def is_swamped(self, name: str) -> Flags:
        """Where it is unmeasured, and its noise is large enough to be mistaken for a part of the error."""
        return self.is_unmeasured(name) & (self.standard_error[name] > 0.02 * self.value["test_error"].min())

    def subset(self, cases: list[int]) -> "Errors":
        value, error, singles = (
            {name: values[cases] for name, values in figures.items()}
            for figures in (self.value, self.standard_error, self.singles)
        )
        return Errors(value, error, singles, self.parts, self.is_unstable[cases], self.is_rough[cases], None)

    def of_case(self, case: int, names: tuple[str, ...]) -> dict[str, Any]:
        """The named figures and their standard errors, as JSON."""

        def pick(figures: dict[str, Floats]) -> dict[str, float | None]:
            return {name: float(figures[name][case]) if name in figures else None for name in names}

        return {**pick(self.value), "standard_error": pick(self.standard_error)}


class Problem(Generic[TrialT]):
    """One kind of data, as something to train on and score against."""

    parts: ClassVar[tuple[str, ...]]
    # What is reported beside the test and training error. Parts that this data cannot show are null.
    reported: ClassVar[tuple[str, ...]]

    @property
    def task(self) -> Task:
        raise NotImplementedError

    @property
    def n(self) -> int:
        """The size of a training set."""
        raise NotImplementedError

    @property
    def has_random_inputs(self) -> bool:
        return True

    @property
    def loss(self) -> str:
        return "mean squared error"

    @property
    def own_figures(self) -> dict[Metric, tuple[str, str]]:
        """The metrics that every study of it measures, with the names of their test and training figures."""
        return {MSE: ("test_error", "train_error"), RMSE: ("test_rmse", "train_rmse")}

    @property
    def notices(self) -> tuple[Notice, ...]:
        return ()

    @property
    def drawn_features(self) -> tuple[str, ...]:
        """Those that the fits can be drawn along, if there is a choice."""
        return ()

    @property
    def drawn_feature(self) -> str | None:
        return None

    @property
    def dataset(self) -> Dataset | None:
        """None for simulated data."""
        return None

    def for_learning_curve(self, sizes: tuple[int, ...] | None) -> Self:
        """The problem as a learning curve sees it. Its `n` is the size at which a default curve ends."""
        raise NotImplementedError

    def noise_loss(self, metric: Metric) -> float | None:
        return None

    def pace(self, study: "ErrorStudy") -> Pace:
        return Pace()

    def trial(self, study: "ErrorStudy", runs: range) -> TrialT:
        raise NotImplementedError

    def accumulator(self, study: "ErrorStudy") -> "ErrorAccumulator[TrialT]":
        raise NotImplementedError


@dataclass(frozen=True)
class ErrorStudy(Study[TrialT, Errors]):
    """With `is_pictured`, the summary also carries single fits to draw.

    With a `metric`, its losses are the METRIC_FIGURES.
    """

    problem: Problem[TrialT]
    cases: tuple[Case, ...]
    seed: int
    runs: int
    is_pictured: bool = False
    metric: Metric | None = None
    # Only for cases of one size, with no metric.
    extras: frozenset[Extra] = frozenset()
    # How many studies share the memory for single fits.
    sharers: int = 1

    @cached_property
    def pace(self) -> Pace:
        return self.problem.pace(self)

    def trial(self, runs: range) -> TrialT:
        return self.problem.trial(self, runs)

    def accumulator(self) -> "ErrorAccumulator[TrialT]":
        return self.problem.accumulator(self)

    def fits_to_keep(self, points: int) -> int:
        return fits_to_keep(self.runs, len(self.cases) * self.sharers, points)

    def by_size(self) -> Iterator[tuple[int, list[Model]]]:
        for n, cases in groupby(self.cases, lambda case: case.n):
            yield n, [case.model for case in cases]


class ErrorAccumulator(Generic[TrialT]):
    """Collects the figures that each run has on its own. A subclass adds the parts and the picture."""

    def __init__(self, study: ErrorStudy) -> None:
        self.study = study
        self._moments: dict[str, Moments] = defaultdict(Moments)
        self._singles: dict[str, FirstRuns] = defaultdict(lambda: FirstRuns(min(study.runs, _KEPT_RUNS)))
        self._tail = HeavyTail(len(study.cases), study.runs)

    def add(self, runs: range, trial: TrialT) -> None:
        raise NotImplementedError

    def summary(self) -> Errors:
        raise NotImplementedError

    def record(
        self, runs: range, figures: dict[str, Floats], singles: dict[str, Floats] | None = None
    ) -> None:
        for name, values in figures.items():
            self._moments[name].add(values)
        for name, values in (singles or figures).items():
            self._singles[name].add(runs, values)

    def watch_tail(self, errors: Floats) -> None:
        self._tail.add(errors)

    def errors(self, estimates: Estimates, picture: Picture | None, negligible: float = 0) -> Errors:
        figures = {name: (m.mean, m.standard_error) for name, m in self._moments.items()} | estimates
        # An exact fit's error is rounding noise, and is shown as zero.
        dust = {name: (negligible * 1e-14) ** (0.5 if name.endswith("rmse") else 1) for name in figures}
        value = {name: _zeroed(mean, dust[name]) for name, (mean, _) in figures.items()}
        singles = {name: kept.values for name, kept in self._singles.items()}
        # Single fits and the parts along x are large, so they are gone through only after an exact fit.
        if any(np.count_nonzero(value[name]) < np.count_nonzero(figures[name][0]) for name in figures):
            singles = {name: _zeroed(values, dust.get(name, 0)) for name, values in singles.items()}
            if isinstance(picture, CurvePicture):
                layers = {name: _zeroed(values, dust.get(name, 0)) for name, values in picture.layers.items()}
                picture = replace(picture, layers=layers)
        parts = self.study.problem.parts
        total = np.sum([value[part] for part in parts], axis=0)
        value["test_error"] = np.where(np.isnan(total), value["test_error"], total)
        return Errors(
            value,
            {name: _zeroed(error, dust[name]) for name, (_, error) in figures.items()},
            singles,
            parts,
            self._tail.flags(negligible),
            self._tail.flags(negligible, 1 / 4 if self.study.runs >= 200 else 1 / 2) | self._has_wild_fits,
            picture,
        )

    @cached_property
    def _has_wild_fits(self) -> Flags:
        problem = self.study.problem
        is_wild = [case.model.has_wild_fits(problem.task, case.n) for case in self.study.cases]
        return np.array(is_wild) & problem.has_random_inputs

    def known(self, value: float) -> tuple[Floats, Floats]:
        """A figure that is exact, and the same for every case."""
        return np.full(len(self.study.cases), value), np.zeros(len(self.study.cases))


def _zeroed(values: Floats, below: float) -> Floats:
    return np.where(np.abs(values) < below, 0.0, values)


def with_roots(test: Floats, train: Floats) -> dict[str, Floats]:
    return {
        "test_error": test,
        "train_error": train,
        "test_rmse": np.sqrt(test),
        "train_rmse": np.sqrt(train),
    }


def training_losses(metric: Metric, fitted: Floats, y: Floats) -> Floats:
    """Of each model. Where every row has one target the metric may be undefined, and the fit is perfect."""
    return np.nan_to_num(metric.row_losses(fitted, y).mean(axis=1))
