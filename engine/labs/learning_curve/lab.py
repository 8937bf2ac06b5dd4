"""Learning curve: what does more data buy?"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field

from engine.data.base import FormHints
from engine.data.readers.rows import MAX_ROWS
from engine.data.simulated.base import MAX_POINTS, Simulated
from engine.evaluation import curves
from engine.evaluation.curves import acts_fixed, typical_means
from engine.evaluation.forecast import TIMES, Forecast
from engine.evaluation.metrics import ERROR_RATE, METRICS, MSE, Metric
from engine.labs.base.costs import check_fit, checked
from engine.labs.base.lab import Lab, model_hints
from engine.labs.base.metric import MetricSetup
from engine.labs.base.reading import FIGURES, Reading, part_text
from engine.labs.base.result import Result
from engine.labs.base.setup import SimulatedSetup
from engine.labs.learning_curve.error_map import ErrorMap, map_axis, map_cases
from engine.labs.learning_curve.regimes import RegimeCurve, read_curve
from engine.labs.tradeoff.reading import unstable_notice
from engine.messages import SetupError, number
from engine.settings import setting
from engine.studies.base import Progress
from engine.studies.errors import METRIC_FIGURES, Errors, ErrorStudy, Problem
from engine.studies.problems import DECOMPOSABLE, problem_of
from engine.task import Floats

MAX_SIZES = 100
_ROUND_SIZES = [round(step * 10**power) for power in range(7) for step in (1, 1.5, 2, 3, 4, 5, 7)][2:]
_MAX_DEFAULT_SIZES = 18
_FIRST_MAP_SIZE = 10


class LearningCurveSetup(SimulatedSetup, MetricSetup):
    takes = DECOMPOSABLE

    tolerance: float | None = setting(
        None,
        "Tolerance ε",
        "The test error, or score, that you could live with, in the metric's units",
        low=0,
        high=1e300,
    )
    show: Literal["curve", "map"] = setting(
        "curve",
        "Show",
        "The curve of the model as set, or a map of test error over n and complexity",
        choices={"curve": "One curve", "map": "Map over complexity"},
    )
    at_n: int | None = setting(
        None,
        "Read at n",
        "On a table, the size whose regime is reported",
        low=1,
        high=MAX_ROWS,
        rare=True,
        unset="the largest",
    )
    sizes: Annotated[tuple[int, ...], Field(min_length=1, max_length=MAX_SIZES)] | None = setting(
        None, "Sizes", "The training sizes to try, such as [20, 100, 500]", rare=True
    )


@dataclass(frozen=True, eq=False)
class LearningCurveResult(Result[LearningCurveSetup]):
    """`listed` are the indices of the sizes that were asked for, in the order given."""

    problem: Problem
    errors: Errors
    curve: RegimeCurve
    figure_names: tuple[str, str]
    listed: tuple[int, ...]
    map: ErrorMap | None

    @cached_property
    def ahead(self) -> curves.LearningCurve | None:
        """The curve at a quarter, a half and all of its last size, as a diagnosis has it."""
        table, curve = self.problem.dataset, self.curve
        n = curve.sizes[-1]
        sizes = [size for size in (n // 4, n // 2, n) if size >= curve.sizes[0]]
        if table is None or self.map or len(sizes) < 2 or n < self.table_size // 2 or curve.test.min() <= 0:
            return None

        def at_sizes(losses: Floats) -> Floats:
            is_known = losses > 0
            logs = np.log(curve.sizes)[is_known], np.log(losses[is_known])
            return np.exp(np.interp(np.log(sizes), *logs)) if is_known.any() else np.zeros(len(sizes))

        errors, variances = (at_sizes(self.errors.value[name]) for name in ("test_error", "variance"))
        is_fixed = self.setup.model.has_fixed_form or (
            len(sizes) == 3 and acts_fixed(errors, variances[:2], self.errors.value["train_error"][-1])
        )
        test = typical_means(at_sizes(curve.test), sizes, table.rows, self.metric)
        train = np.interp(np.log(sizes), np.log(curve.sizes), curve.train)
        shares = (variances / np.maximum(errors, 1e-300))[-2:] if is_fixed else None
        return curves.LearningCurve.of(self.metric, sizes, test, train, shares, table.times is not None)

    @property
    def table_size(self) -> int:
        table = self.problem.dataset
        return 0 if table is None else table.without_test_file.rows

    @property
    def forecasts(self) -> dict[int, Forecast]:
        return self.ahead.forecasts(self.table_size) if self.ahead else {}

    @property
    def knows_truth(self) -> bool:
        return self.curve.floor is not None and self.map is None

    def without_truth(self) -> Self:
        """One data set, taken in growing parts. The usual tolerance would give the noise away."""
        test, train = (runs[:, 0] for runs in self.singles())
        tolerance = _tolerance(self.setup, self.metric, 1.15 * test[self.curve.current])
        curve = replace(self.curve, test=test, train=train, floor=None, tolerance=tolerance)
        return replace(super().without_truth(), curve=curve)

    @property
    def metric(self) -> Metric:
        return self.curve.metric

    @property
    def mismatch(self) -> str:
        return "" if self.is_blind else self.setup.data.mismatch

    def singles(self) -> tuple[Floats, Floats]:
        """The test and training loss of the first runs, shaped (sizes, runs)."""
        test, train = (self.errors.singles[name] for name in self.figure_names)
        return test, train

    def bands(self) -> tuple[Floats, Floats]:
        """For test and training error, the range that holds the middle 80% of runs, shaped (2, sizes)."""
        test, train = (np.quantile(runs, [0.1, 0.9], axis=1) for runs in self.singles())
        return test, train

    @cached_property
    def reading(self) -> Reading:
        test, train = (self.errors.shown_error(name, self.curve.current) or 0 for name in self.figure_names)
        test, train = (0, 0) if self.is_blind else (test, train)
        reading = read_curve(
            self.curve,
            test,
            train,
            is_guess=self.setup.tolerance is None,
            is_fixed=self.setup.model.has_fixed_form,
            mismatch=self.mismatch,
        )
        if self.map:
            return Reading(reading.terms, self.map.sentences(self.curve.sizes[self.curve.current]))
        return Reading(reading.terms, (*reading.sentences, *self._forecast_sentences()))

    def _forecast_sentences(self) -> list[str]:
        if not (ahead := self.forecasts.get(TIMES[0])):
            return []
        likely, *ends = map(self.metric.shown, (ahead.error, *ahead.interval))
        interval = " to ".join(number(end, likely) for end in sorted(ends))
        return [f"The forecast for twice the table, {ahead.n:,} rows, is {number(likely)} ({interval})."]

    def regime(self, index: int) -> str | None:
        """None where training and test rows differ, as training error then cannot tell bias from variance."""
        regime = self.curve.regime(index)
        return None if self.mismatch and regime in ("high-bias", "high-variance") else regime

    def figures(self) -> dict[str, Any]:
        curve, shown = self.curve, self.metric.shown
        return {
            "metric": self.metric.name,
            "tolerance": curve.goal,
            "noise_floor": None if curve.floor is None else shown(curve.floor),
            "regime": self.regime(curve.current),
            "measured_at_n": curve.sizes[curve.current],
            "test_error": shown(curve.test[curve.current]),
            "train_error": shown(curve.train[curve.current]),
            "curve": [self._point(index) for index in self.listed],
            "forecasts": self.ahead.records(self.table_size, self.metric) if self.ahead else [],
            "map": self.map and self.map.to_json(),
        }

    def _point(self, index: int) -> dict[str, Any]:
        point = self.errors.of_case(index, self.problem.reported)
        for shown, name in zip(("test_error", "train_error"), self.figure_names, strict=True):
            point[shown] = self.metric.shown(self.errors.value[name][index])
            point["standard_error"][shown] = self.errors.standard_error[name][index]
        return {"n": self.curve.sizes[index], "regime": self.regime(index), **point}

    def table(self) -> list[list[str]]:
        curve, parts = self.curve, self.errors.parts
        rows = [
            [
                "n",
                f"test {self.metric.name}",
                f"training {self.metric.name}",
                *(FIGURES[p][0] for p in parts),
                "regime",
            ]
        ]
        for i, n in enumerate(curve.sizes):
            test, train = self.metric.shown(np.array([curve.test[i], curve.train[i]]))
            shares = (
                part_text(self.errors.value[part][i], self.errors.value["test_error"][i]) for part in parts
            )
            rows.append([str(n), number(test), part_text(train, test), *shares, self.regime(i) or ""])
        return rows


class LearningCurve(Lab[LearningCurveSetup, ErrorStudy]):
    setup = LearningCurveSetup

    def plan(self, setup: LearningCurveSetup) -> ErrorStudy:
        problem = problem_of(setup.data).for_learning_curve(setup.sizes)
        asked, current = _sizes(setup, problem)
        _check_sizes(setup, problem, current)
        metric = setup.chosen_metric(problem.task)
        # The user's splits are taken in turn, and each counts alike.
        splits = len(problem.dataset.splits) if problem.dataset else 0
        sizes = sorted({*asked, current})
        models = map_axis(setup.model, problem.task, sizes).models if setup.show == "map" else (setup.model,)
        study = ErrorStudy(
            problem,
            map_cases(models, problem.task, sizes),
            setup.seed,
            setup.runs - (setup.runs % splits if 0 < splits <= setup.runs else 0),
            metric=None if metric in problem.own_figures else metric,
        )
        return checked(study, setup.data, "fewer sizes")

    def report(self, setup: LearningCurveSetup, progress: Progress[ErrorStudy]) -> LearningCurveResult:
        study, problem = progress.study, progress.study.problem
        asked, current = _sizes(setup, problem)
        metric = study.metric or setup.named_metric(problem.task)
        names = problem.own_figures.get(metric, METRIC_FIGURES)
        is_fitted = ~np.isnan(progress.summary.value[names[0]])
        places = [
            place for place, case in enumerate(study.cases) if case.model == setup.model and is_fitted[place]
        ]
        errors, sizes = progress.summary.subset(places), tuple(study.cases[place].n for place in places)
        current = current if current in sizes else sizes[-1]
        everywhere = (progress.summary.value[name] for name in names)
        error_map = ErrorMap.of(setup.model, study, metric, *everywhere) if setup.show == "map" else None
        test, train = (errors.value[name] for name in names)
        power = 0.5 if metric.is_in_target_units else 1
        floor = float(errors.value["noise"][0] ** power) if "noise" in errors.value else None
        floor = problem.noise_loss(metric) if study.metric else floor
        # Only a known noise floor says what error is a fair goal. Without it, ε starts at the error in hand.
        guess = floor * 1.25**power if floor else 1.15**power * test[sizes.index(current)]
        tolerance = _tolerance(setup, metric, guess)
        warnings = (
            *unstable_notice(
                [f"n = {sizes[i]}" for i in np.flatnonzero(errors.is_unstable) if metric != ERROR_RATE]
            ),
            *setup.model.notices(problem.task, sizes[0]),
            *progress.notices,
            *problem.notices,
        )
        curve = RegimeCurve(sizes, test, train, floor, tolerance, sizes.index(current), metric)
        listed = tuple(sizes.index(n) for n in asked if n in sizes)
        return LearningCurveResult(
            setup, progress.done, progress.runs, warnings, problem, errors, curve, names, listed, error_map
        )

    def lab_hints(self, setup: LearningCurveSetup) -> FormHints:
        problem = problem_of(setup.data)
        n = setup.data.training_size or problem.for_learning_curve(setup.sizes).n
        relevant = {
            "at_n": setup.data.training_size is None,
            "tolerance": setup.show == "curve",
        }
        return (
            model_hints(setup.model, problem.task, n)
            | setup.metric_hints(problem.task)
            | FormHints(
                hidden=frozenset(key for key, applies in relevant.items() if not applies),
            )
        )

    def follow(self, old: LearningCurveSetup, new: LearningCurveSetup) -> LearningCurveSetup:
        if old.data.problem != new.data.problem:
            return new.changed(metric=None, tolerance=None, sizes=None, at_n=None)
        if old.tolerance != new.tolerance:
            return new
        if old.metric == new.metric or new.tolerance is None:
            return new
        # The automatic metric is an error too.
        before, after = (METRICS[setup.metric] if setup.metric else MSE for setup in (old, new))
        if not (before.is_error and after.is_error):
            return new.changed(tolerance=None)
        converted = min(new.tolerance, 1e150) ** (before.power / after.power)
        return new if before.power == after.power else new.changed(tolerance=float(f"{converted:.4g}"))


def _sizes(setup: LearningCurveSetup, problem: Problem) -> tuple[tuple[int, ...], int]:
    """The sizes asked for, and the size whose regime is reported."""
    current = setup.data.training_size or setup.at_n or problem.n
    return setup.sizes or _default_sizes(setup, problem, max(problem.n, current)), current


def _check_sizes(setup: LearningCurveSetup, problem: Problem, current: int) -> None:
    is_simulated = setup.data.training_size is not None
    if setup.at_n and (is_simulated or setup.at_n > problem.n):
        reason = "applies to tables; set data.n." if is_simulated else f"must be at most {problem.n:,}."
        raise SetupError("at_n", reason)
    check_fit(setup.model, problem.task, current)
    for n in setup.sizes or ():
        if n < 1 or (is_simulated and n > MAX_POINTS):
            raise SetupError("sizes", f"each size must be from 1 to {MAX_POINTS:,}, not {n:,}.")
        try:
            check_fit(setup.model, problem.task, n)
            if isinstance(setup.data, Simulated):
                setup.data.of_size(n).check()
        except SetupError as error:
            raise SetupError("sizes", f"{n:,} does not suit {error.key}: {error.reason}") from None


def _default_sizes(setup: LearningCurveSetup, problem: Problem, largest: int) -> tuple[int, ...]:
    # A map keeps its sizes while the model moves across it.
    start = _FIRST_MAP_SIZE if setup.show == "map" else setup.model.comfortable_size(problem.task)
    sizes = [n for n in _ROUND_SIZES if min(start, largest // 4) <= n < 0.9 * largest]
    sizes = [*sizes[:: len(sizes) // _MAX_DEFAULT_SIZES + 1], largest]
    return tuple(n for n in sizes if setup.show == "map" or setup.model.fits(problem.task, n))


def _tolerance(setup: LearningCurveSetup, metric: Metric, guess: float) -> float:
    """As a loss."""
    return float(f"{guess:.2g}") if setup.tolerance is None else metric.shown(setup.tolerance)
