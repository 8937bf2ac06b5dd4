"""The study behind Trade-off and Learning curve: errors, and their parts, for models at training sizes."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, ClassVar

import numpy as np

from engine.messages import Notice
from engine.models import Model
from engine.stats.decomposition import Estimates
from engine.stats.moments import HeavyTail, Moments
from engine.studies.pacing import Pace, Paced
from engine.task import Flags, Floats, Task

# Bands and single runs come from the first runs, so memory does not grow with their number.
_KEPT_RUNS = 1000


@dataclass(frozen=True)
class Case:
    model: Model
    n: int


@dataclass(frozen=True, eq=False)
class Errors:
    """Figures by name, one value for each case; NaN where a figure cannot be measured.

    `parts` add up to "test_error". `singles` has the first runs' own figures, shaped (cases, runs).
    """

    value: dict[str, Floats]
    standard_error: dict[str, Floats]
    singles: dict[str, Floats]
    parts: tuple[str, ...]
    is_unstable: Flags
    picture: Any

    def subset(self, cases: list[int]) -> "Errors":
        value, error, singles = (
            {name: values[cases] for name, values in figures.items()}
            for figures in (self.value, self.standard_error, self.singles)
        )
        return Errors(value, error, singles, self.parts, self.is_unstable[cases], None)

    def of_case(self, case: int, names: tuple[str, ...]) -> dict[str, Any]:
        """The named figures and their standard errors, as JSON."""

        def pick(figures: dict[str, Floats]) -> dict[str, float | None]:
            return {name: float(figures[name][case]) if name in figures else None for name in names}

        return {**pick(self.value), "standard_error": pick(self.standard_error)}


class Problem:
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
    def loss(self) -> str:
        return "mean squared error"

    @property
    def error_rate_figures(self) -> tuple[str, str] | None:
        """For classes, the names of the test and training error rates."""
        return None

    @property
    def notices(self) -> tuple[Notice, ...]:
        return ()

    def for_learning_curve(self, sizes: tuple[int, ...] | None) -> tuple["Problem", int]:
        """The problem as a learning curve sees it, and the size at which a default curve ends."""
        raise NotImplementedError

    def pace(self, study: "ErrorStudy") -> Pace:
        return Pace()

    def trial(self, study: "ErrorStudy", runs: range) -> Any:
        raise NotImplementedError

    def accumulator(self, study: "ErrorStudy") -> "ErrorAccumulator":
        raise NotImplementedError


@dataclass(frozen=True)
class ErrorStudy(Paced):
    """With `is_pictured`, the summary also carries single fits to draw."""

    problem: Problem
    cases: tuple[Case, ...]
    seed: int
    runs: int
    is_pictured: bool = False

    @property
    def pace(self) -> Pace:
        return self.problem.pace(self)

    def trial(self, runs: range) -> Any:
        return self.problem.trial(self, runs)

    def accumulator(self) -> "ErrorAccumulator":
        return self.problem.accumulator(self)

    def by_size(self) -> Iterator[tuple[int, list[Model]]]:
        for n, cases in groupby(self.cases, lambda case: case.n):
            yield n, [case.model for case in cases]


@dataclass
class FirstRuns:
    """Keeps what the first runs gave, along axis 1. What it has handed out never changes."""

    capacity: int
    runs: list[int] = field(default_factory=list)
    _values: Floats | None = None

    def add(self, runs: range, values: Floats) -> None:
        start = len(self.runs)
        self.runs += runs[: self.capacity - start]
        new = values[:, : len(self.runs) - start]
        if self._values is None:
            # A drag never gets past the first batch, and fresh memory would cost more than the fits.
            self._values = new.astype(float)
            return
        if self._values.shape[1] < len(self.runs):
            first, self._values = self._values, np.empty((len(values), self.capacity, *values.shape[2:]))
            self._values[:, :start] = first
        self._values[:, start : len(self.runs)] = new

    @property
    def values(self) -> Floats:
        assert self._values is not None
        return self._values[:, : len(self.runs)]


class ErrorAccumulator:
    """Collects the figures that each run has on its own. A subclass adds the parts and the picture."""

    def __init__(self, study: ErrorStudy) -> None:
        self.study = study
        self._moments: dict[str, Moments] = defaultdict(Moments)
        self._singles: dict[str, FirstRuns] = defaultdict(lambda: FirstRuns(min(study.runs, _KEPT_RUNS)))
        self._tail = HeavyTail(len(study.cases), study.runs)

    def add(self, runs: range, trial: Any) -> None:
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

    def errors(self, estimates: Estimates, picture: Any, negligible: float = 0) -> Errors:
        figures = {name: (m.mean, m.standard_error) for name, m in self._moments.items()} | estimates
        # What rounding leaves of an exact fit is zero.
        dust = {name: (negligible * 1e-14) ** (0.5 if name.endswith("rmse") else 1) for name in figures}
        value = {name: np.where(np.abs(mean) < dust[name], 0.0, mean) for name, (mean, _) in figures.items()}
        parts = self.study.problem.parts
        total = np.sum([value[part] for part in parts], axis=0)
        value["test_error"] = np.where(np.isnan(total), value["test_error"], total)
        return Errors(
            value,
            {name: error for name, (_, error) in figures.items()},
            {name: kept.values for name, kept in self._singles.items()},
            parts,
            self._tail.flags(negligible),
            picture,
        )

    def known(self, value: float) -> tuple[Floats, Floats]:
        """A figure that is exact, and the same for every case."""
        return np.full(len(self.study.cases), value), np.zeros(len(self.study.cases))


def with_roots(test: Floats, train: Floats) -> dict[str, Floats]:
    return {
        "test_error": test,
        "train_error": train,
        "test_rmse": np.sqrt(test),
        "train_rmse": np.sqrt(train),
    }


def require_finite(predictions: Floats) -> Floats:
    with np.errstate(all="ignore"):
        squares = np.vecdot(predictions, predictions)
    if not squares.max() < 1e140:
        raise FloatingPointError("its predictions overflow.")
    return predictions
