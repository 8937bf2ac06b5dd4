"""Bootstrap: how uncertain is my statistic?"""

from collections.abc import Iterator
from functools import lru_cache
from math import ceil

import numpy as np

from engine.data.base import FormHints
from engine.data.simulated.base import Population
from engine.data.tables.file import complete_rows
from engine.data.tables.identifiers import is_identifier
from engine.data.tables.sheet import Sheet
from engine.data.tables.table import TableData
from engine.labs.base.lab import Lab
from engine.labs.bootstrap.result import BootstrapResult, BootstrapSetup
from engine.messages import Notice, SetupError, SimulationError, counted, percent, quoted
from engine.stats.bootstrap import STATISTICS
from engine.studies.base import Progress
from engine.studies.bootstrap import BootstrapStudy, Observed
from engine.task import Floats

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


class Bootstrap(Lab[BootstrapSetup, BootstrapStudy]):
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
        return FormHints({"columns": numeric}, {"columns": default_columns(setup)})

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


def default_columns(setup: BootstrapSetup) -> tuple[str, ...]:
    columns = [c.name for c in _sheet(setup).columns if c.categories is None and not is_identifier(c)]
    return tuple(columns[: _column_count(setup)])


def _observed(setup: BootstrapSetup) -> Observed:
    if setup.value("data.group") is not None:
        raise SetupError("data.group", "the bootstrap resamples single rows here. Clear the group.")
    names = default_columns(setup) if setup.columns is None else setup.columns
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
