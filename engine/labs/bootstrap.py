"""Bootstrap: how uncertain is my statistic?"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from math import ceil
from typing import Any, Literal, Self

import numpy as np

from engine.data.base import FormHints
from engine.data.simulated.base import Population
from engine.data.tables.file import complete_rows
from engine.data.tables.identifiers import is_identifier
from engine.data.tables.sheet import Sheet
from engine.data.tables.table import TableData
from engine.labs.base.lab import Lab
from engine.labs.base.points import PointsSetup
from engine.labs.base.reading import Reading, Term
from engine.labs.base.result import Result
from engine.labs.base.setup import level_setting, runs_setting
from engine.messages import Notice, SetupError, SimulationError, counted, number, percent, quoted
from engine.settings import setting
from engine.stats.bootstrap import INTERVAL_NAMES, STATISTICS, Interval, intervals, running_standard_error
from engine.studies.base import Progress
from engine.studies.bootstrap import BootstrapStudy, Observed, Resampled
from engine.task import Floats

STATISTIC_NAMES = {
    "mean": "Mean",
    "median": "Median",
    "sd": "SD",
    "maximum": "Maximum",
    "correlation": "Correlation",
}
_MIN_IN_TAIL = 5
_MIN_VALUES = 4
# With fewer rows, coverage is well short on skewed data. See scripts/coverage.py.
_MIN_ROWS = 50
_MIN_ROWS_FOR_SD = 500
_TABLE_KEYS = {
    f"data.{name}"
    for name in (
        "target",
        "positive",
        "features",
        "task",
        "missing",
        "group",
        "exclude",
        "transform",
        "time",
        "test",
    )
}


class BootstrapSetup(PointsSetup):
    takes = (Population, TableData)

    runs: int = runs_setting("Checks", "Fresh samples from a known population, on which coverage is measured")
    statistic: Literal["mean", "median", "sd", "maximum", "correlation"] = setting(
        "mean", "Statistic", "What is computed from the sample", choices=STATISTIC_NAMES, order=-1
    )
    columns: tuple[str, ...] | None = setting(
        None,
        "Columns",
        "A table's column, or two for the correlation",
        editor="options",
        unset="the first that fit",
        order=-1,
    )
    resamples: int = setting(
        2000,
        "Resamples B",
        "How many resamples are drawn",
        low=2,
        high=1_000_000,
        slider=(10, 20_000),
        log=True,
        order=-1,
    )
    level: float = level_setting()


@dataclass(frozen=True, eq=False)
class BootstrapResult(Result[BootstrapSetup]):
    """`replicates` leaves out the resamples on which the statistic is undefined."""

    study: BootstrapStudy
    found: Resampled
    estimate: float
    replicates: Floats
    truth: float | None

    @property
    def knows_truth(self) -> bool:
        return isinstance(self.setup.data, Population)

    def without_truth(self) -> Self:
        found = Resampled(self.found.replicates, self.found.skew)
        warnings = tuple(notice for notice in self.warnings if notice.code != "no-true-value")
        return replace(self, is_blind=True, found=found, truth=None, warnings=warnings)

    @property
    def status(self) -> str:
        checks = (
            f", {self.found.checked:,} of {self.study.checks:,} coverage checks" if self.study.checks else ""
        )
        return f"{len(self.found.replicates):,} of {self.study.resamples:,} resamples{checks}"

    @property
    def name(self) -> str:
        return "SD" if self.setup.statistic == "sd" else self.setup.statistic

    @cached_property
    def standard_errors(self) -> Floats:
        return running_standard_error(self.replicates)

    @property
    def true_standard_error(self) -> float | None:
        return float(self.found.sampling.std()) if len(self.found.sampling) else None

    @cached_property
    def intervals(self) -> dict[str, Interval | None]:
        return intervals(self.estimate, self.replicates, self.found.skew, self.setup.level)

    @property
    def coverage(self) -> dict[str, float] | None:
        checked = self.found.checked
        return (
            dict(zip(INTERVAL_NAMES, (self.found.covered / checked).tolist(), strict=True))
            if checked
            else None
        )

    @cached_property
    def reading(self) -> Reading:
        error, true_error = float(self.standard_errors[-1]), self.true_standard_error
        scale = min(abs(self.estimate), 30 * error) or None
        terms = [
            Term(number(self.estimate, scale), f"sample {self.name}"),
            Term(number(error, scale), "standard error", "variance", "±", ("by the bootstrap",)),
        ]
        if true_error is not None:
            terms.append(Term(number(true_error, scale), "true standard error", "noise"))
        kind = "bca" if self.intervals["bca"] else "percentile"
        low, high = (number(end, scale) for end in self.intervals[kind] or ())
        sentences = [f"The {percent(self.setup.level)} {INTERVAL_NAMES[kind]} interval is {low} to {high}."]
        if coverage := self.coverage:
            worst, best = (
                f"{coverage[k]:.0%} ({INTERVAL_NAMES[k]})"
                for k in (pick(coverage, key=coverage.__getitem__) for pick in (min, max))
            )
            sentences.append(
                f"Over {counted(self.found.checked, 'fresh sample')}, "
                f"intervals held the truth from {worst} to {best} of the time."
            )
        if self.setup.statistic == "maximum":
            tied = float((self.replicates == self.estimate).mean())
            sentences.append(
                f"The bootstrap fails here: no resample exceeds this maximum, and {tied:.0%} equal it."
            )
        return Reading(tuple(terms), tuple(sentences))

    def figures(self) -> dict[str, Any]:
        coverage, checked = self.coverage, self.found.checked
        return {
            "estimate": self.estimate,
            "se": float(self.standard_errors[-1]),
            "bias": float(self.replicates.mean()) - self.estimate,
            "intervals": self.intervals,
            "rows": self.study.sample.values.shape[1],
            "columns": self.study.sample.names,
            "true_value": self.truth,
            "true_se": self.true_standard_error,
            "coverage": coverage,
            "coverage_standard_error": coverage
            and {k: (p * (1 - p) / checked) ** 0.5 for k, p in coverage.items()},
        }

    def table(self) -> list[list[str]]:
        coverage = self.coverage or {}
        rows = (
            [
                *(number(end) for end in ends or (None, None)),
                f"{coverage[kind]:.1%}" if coverage else "–",
                INTERVAL_NAMES[kind],
            ]
            for kind, ends in self.intervals.items()
        )
        return [["low", "high", "coverage", "interval"], *rows]


class Bootstrap(Lab[BootstrapSetup, BootstrapStudy]):
    title = "Bootstrap"
    question = "How uncertain is my statistic?"
    setup = BootstrapSetup

    def plan(self, setup: BootstrapSetup) -> BootstrapStudy:
        data = setup.data
        if not isinstance(data, Population):
            if setup.points is not None:
                raise SetupError("points", "apply to a population, not to a table.")
            return BootstrapStudy(_observed(setup), setup.statistic, setup.resamples, setup.seed)
        if setup.columns is not None:
            raise SetupError("columns", "apply to a table, not to a population.")
        if setup.statistic == "correlation" and data.as_pairs() != data:
            raise SetupError(
                "statistic", "a correlation needs a population of pairs, such as data.shape=pair."
            )
        if setup.points is not None:
            values = np.array(setup.checked_points(_column_count(setup))).T
            return BootstrapStudy(
                Observed(values, ("x", "y")[: len(values)]), setup.statistic, setup.resamples, setup.seed
            )
        checks = 0 if data.parameter(setup.statistic) is None else setup.runs
        return BootstrapStudy(data, setup.statistic, setup.resamples, setup.seed, setup.level, checks)

    def report(self, setup: BootstrapSetup, progress: Progress[BootstrapStudy]) -> BootstrapResult:
        study, found = progress.study, progress.summary
        replicates = found.replicates[~np.isnan(found.replicates)]
        if len(replicates) == 0:
            raise SimulationError("The correlation was undefined in every resample. Draw more of them.")
        warnings, truth = [*progress.notices, *study.sample.notices], None
        if isinstance(setup.data, Population):
            truth = setup.data.parameter(setup.statistic)
            if truth is None:
                text = f"This population has no {setup.statistic} to cover. Try the uniform one."
                warnings.append(Notice("no-true-value", text))
        if undefined := len(found.replicates) - len(replicates):
            text = (
                f"Left out: {counted(undefined, 'resample')} with a constant column, and so no correlation."
            )
            warnings.append(Notice("undefined-resamples", text))
        warnings += _doubts(setup, study, replicates)
        estimate = float(STATISTICS[setup.statistic](study.sample.values))
        return BootstrapResult(
            setup, progress.done, progress.runs, tuple(warnings), study, found, estimate, replicates, truth
        )

    def hints(self, setup: BootstrapSetup) -> FormHints:
        if isinstance(setup.data, Population):
            return setup.data.hints() | FormHints(hidden=frozenset({"columns"}))
        return super().hints(setup) | FormHints(hidden=frozenset({"runs", *_TABLE_KEYS}))

    def lab_hints(self, setup: BootstrapSetup) -> FormHints:
        numeric = {column.name: column.name for column in _sheet(setup).columns if column.categories is None}
        return FormHints({"columns": numeric}, {"columns": _default_columns(setup)})

    def follow(self, old: BootstrapSetup, new: BootstrapSetup) -> BootstrapSetup:
        data, wanted = new.data, _column_count(new)
        new = new if wanted == _column_count(old) else new.changed(points=None)
        if isinstance(data, Population):
            pairs = data.as_pairs()
            if wanted == 1 or pairs == data:
                return new.changed(columns=None)
            is_asked_for = pairs is not None and old.statistic != new.statistic
            return new.edited(
                {"columns": None} | ({"data": pairs} if is_asked_for else {"statistic": "mean"})
            )
        if not data.resembles(old.data) or new.columns is None:
            return new.changed(columns=None)
        if len(new.columns) < wanted and old.statistic != new.statistic:
            return new.changed(columns=None)
        # Ticking one column too many replaces an earlier one.
        earlier = old.columns or self.hints(old).automatic.get("columns", ())
        kept = sorted(new.columns, key=lambda name: name in earlier)[:wanted]
        return new.changed(columns=tuple(name for name in new.columns if name in kept))


def _doubts(setup: BootstrapSetup, study: BootstrapStudy, replicates: Floats) -> Iterator[Notice]:
    """Reasons why the intervals may hold the truth less often than they say."""
    tail, rows = (1 - setup.level) / 2, study.sample.values.shape[1]
    low, high = np.quantile(replicates, [tail, 1 - tail])
    values = len(np.unique(replicates[(low <= replicates) & (replicates <= high)]))
    if study.resamples * tail < _MIN_IN_TAIL:
        needed = ceil(round(_MIN_IN_TAIL / tail, 6))
        text = (
            f"With under {needed:,} resamples, the ends of a {percent(setup.level)} interval are unreliable."
        )
        yield Notice("few-resamples", text)
    elif values < _MIN_VALUES and len(replicates) * tail >= _MIN_IN_TAIL and setup.statistic != "maximum":
        taken = "the same value" if values == 1 else f"one of {values} values"
        text = (
            f"Nearly every resample gives {taken}, so the intervals and standard error may be far too small."
        )
        yield Notice("tied-resamples", text)
    # For a population, the coverage itself is measured and shown.
    if not isinstance(study.source, Observed):
        return
    if rows < (_MIN_ROWS_FOR_SD if setup.statistic == "sd" else _MIN_ROWS):
        text = f"With only {rows} rows, these intervals tend to hold the truth less often than they say."
        yield Notice("few-cases", text)
    if setup.data.time_column:
        text = "Rows are resampled singly. If those close in time are alike, the intervals are too narrow."
        yield Notice("time-order", text)


def _column_count(setup: BootstrapSetup) -> int:
    return 2 if setup.statistic == "correlation" else 1


def _sheet(setup: BootstrapSetup) -> Sheet:
    assert isinstance(setup.data, TableData)
    return setup.data.read()


def _default_columns(setup: BootstrapSetup) -> tuple[str, ...]:
    columns = [c.name for c in _sheet(setup).columns if c.categories is None and not is_identifier(c)]
    return tuple(columns[: _column_count(setup)])


def _observed(setup: BootstrapSetup) -> Observed:
    if setup.value("data.group") is not None:
        raise SetupError("data.group", "the bootstrap resamples single rows here. Clear the group.")
    names = _default_columns(setup) if setup.columns is None else setup.columns
    if len(names) != _column_count(setup):
        raise SetupError(
            "columns", f"the {setup.statistic} takes {counted(_column_count(setup), 'column')} of numbers."
        )
    return _read_columns(_sheet(setup), names)


@lru_cache(maxsize=4)
def _read_columns(sheet: Sheet, names: tuple[str, ...]) -> Observed:
    columns = [sheet.column(name, "columns").usable() for name in names]
    rows, dropped = complete_rows(columns, "a missing value")
    for column in columns:
        if column.categories is not None:
            raise SetupError("columns", f"{quoted(column.name)} holds text, not numbers.")
        if rows.sum() < 3:
            raise SetupError("columns", f"three rows with a value are needed, and there are {rows.sum()}.")
        if len(columns) == 2 and np.ptp(column.values[rows]) == 0:
            raise SetupError("columns", f"{quoted(column.name)} is constant, so it has no correlation.")
    values = np.array([column.values[rows] for column in columns])
    notices = (*sheet.notices, *dropped, *(notice for column in columns for notice in column.notices))
    return Observed(values, tuple(column.name for column in columns), notices)
