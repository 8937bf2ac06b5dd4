"""Finding the columns that tie a table's rows together: its subjects, and its time.

docs/checks.md has the rules, and how often each fires on real tables.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.data.dataset import Dataset
from engine.data.tables.columns import Column
from engine.data.tables.identifiers import has_identifier_name
from engine.stats.drift import drift_share
from engine.task import Floats, Integers

_SUBJECT_NAME = re.compile(
    r"(subj(ect)?|patient|participant|person|user|customer|client|student|animal|mouse|rat|speaker|household"
    r"|employee|individual|respondent)([ _.-]?(id|no\.?|nr\.?|num(ber)?|#|code|name))?",
    re.IGNORECASE,
)
_TIME_NAME = re.compile(
    r"(^|[\W_])(t|year|yr|date|day|week|month|time|timestamp|period)($|[\W_])", re.IGNORECASE
)
# Such a date describes the row, as an age does. It does not say when the row was recorded.
_ATTRIBUTE_NAME = re.compile(r"birth|born|(^|[\W_])dob($|[\W_])|built|founded|hire|expir", re.IGNORECASE)
_MIN_SUBJECTS, _MANY_SUBJECTS = 5, 30
_MIN_DATES, _MIN_NUMBERS = 12, 20
# Years, a spreadsheet's count of days, and Unix time.
_CALENDARS = (1800, 2200), (25_000, 60_000), (1e8, 1e13)
# The share of a line's error that time must explain: with a time column, and with only the order of the rows.
_MATTERS, _MATTERS_UNDATED = 0.05, 0.25
_STRETCHES, _STRETCH_ROWS = 10, 500
_MAX_TERMS, _MAX_LEVELS, _SLOPES = 50, 12, 3
_MAX_COMPARED, _MAX_TRIED = 1_500, 10


@dataclass(frozen=True, eq=False)
class Subjects:
    """`codes` has one for each row of the data set. A row that names no subject is one of its own."""

    column: Column
    codes: Integers

    @classmethod
    def of(cls, column: Column, table: Dataset) -> "Subjects":
        values = column.values[table.places(np.arange(table.rows))]
        return cls(column, np.unique(values, return_inverse=True, equal_nan=False)[1])

    @property
    def count(self) -> int:
        return int(self.codes.max()) + 1

    @property
    def are_people(self) -> bool:
        """Or animals. A model is seldom for the ones that it was trained on, as it may be for shops."""
        return bool(_SUBJECT_NAME.fullmatch(self.column.name))


def find_subjects(columns: list[Column], table: Dataset) -> Subjects | None:
    """The column, if any, that names the people or things that were each measured several times."""
    found: list[tuple[bool, float, Subjects]] = []
    for column in columns:
        is_named = has_identifier_name(column) or _SUBJECT_NAME.fullmatch(column.name) or _is_coded(column)
        is_many = len(column.categories or ()) >= _MANY_SUBJECTS
        if column.is_date or not (is_named or is_many or (len(found) < _MAX_TRIED and _is_serial(column))):
            continue
        subjects = Subjects.of(column, table)
        sizes = np.bincount(subjects.codes)
        repeated = sizes[sizes > 1].sum() / table.rows
        if (
            len(sizes) < _MIN_SUBJECTS
            or repeated < (0.1 if is_named else 0.5)
            or sizes.max() > table.rows / 4
        ):
            continue
        if subjects.are_people or (is_named and len(sizes) >= _MANY_SUBJECTS):
            found.append((subjects.are_people, 1 / len(sizes), subjects))
        else:
            likeness, needed = _likeness(subjects, table), 0.25 if is_named else 0.5 if is_many else 0.7
            found.append((False, likeness * (likeness > needed), subjects))
    return max((each for each in found if each[1]), key=lambda each: each[:2], default=(0, 0, None))[2]


def _is_serial(column: Column) -> bool:
    """Whether it could be a record number under any name: whole, longer than a year, and of many values."""
    first = column.values[:_MAX_COMPARED]
    is_long = column.categories is None and bool(np.all(first > 2200) and not np.any(first % 1))
    return is_long and len(np.unique(first)) >= _MIN_NUMBERS


def _is_coded(column: Column) -> bool:
    """Whether its values are one word and a number, such as P017."""
    stems = {re.sub(r"(?<=\D)\d+$", "#", name) for name in (column.categories or ())[:200]}
    return len(stems) == 1 and stems.pop().endswith("#")


def _likeness(subjects: Subjects, table: Dataset) -> float:
    """How much more often than by chance a row's nearest neighbour is of its own subject."""
    rng = np.random.default_rng(0)
    rows = rng.permutation(rng.permutation(subjects.count)[subjects.codes].argsort()[:_MAX_COMPARED])
    x, codes = _terms(table, rows, {subjects.column.name}), subjects.codes[rows]
    distances = np.vecdot(x, x) - 2 * x @ x.T
    np.fill_diagonal(distances, np.inf)
    return float(
        np.mean(codes[distances.argmin(axis=1)] == codes) - np.square(np.bincount(codes) / len(rows)).sum()
    )


def find_time(columns: list[Column], table: Dataset) -> Column | None:
    """The date, or the count of days or years, in whose order the target drifts most, if it does in any."""
    shares = {}
    for column, times in _times(columns, table):
        shares[column] = _drift(table, times, {column.name, *table.dates})
    return max((c for c in shares if shares[c] >= _MATTERS), key=shares.__getitem__, default=None)


def _times(columns: list[Column], table: Dataset) -> Iterator[tuple[Column, Floats]]:
    for column in columns:
        is_named = column.categories is None and _TIME_NAME.search(column.name)
        if not (column.is_date or is_named) or _ATTRIBUTE_NAME.search(column.name):
            continue
        times = column.values[table.places(np.arange(table.rows))]
        known = times[~np.isnan(times)]
        if len(known) < 0.9 * len(times) or len(np.unique(known)) < (
            _MIN_DATES if column.is_date else _MIN_NUMBERS
        ):
            continue
        # A number called "time" or "week" may be a duration, unless it orders the file or is of the calendar.
        steps, low, high = np.sign(np.diff(known)), known.min(), known.max()
        is_sorted = abs(steps.sum()) >= 0.9 * np.count_nonzero(steps)
        if column.is_date or is_sorted or any(first <= low <= high <= last for first, last in _CALENDARS):
            yield column, times


def drifts_in_row_order(table: Dataset) -> bool:
    # Neighbours are also alike in a file sorted by the target, a feature or a group, which is harmless.
    sorters = (column for column in (table.y, table.groups, *table.x.T) if column is not None)
    share = _drift(table, np.arange(table.rows, dtype=float), set())
    return share >= _MATTERS_UNDATED and not any(map(_is_in_blocks, sorters))


def is_panel(groups: Integers, times: Floats) -> bool:
    """Whether the groups last so long that most of the early rows are of groups that go on to the end."""
    is_late = times >= np.nanquantile(times, 0.7)
    return bool(is_late.all() or np.isin(groups[~is_late], groups[is_late]).mean() > 0.5)


def _drift(table: Dataset, times: Floats, left_out: set[str]) -> float:
    """The share of a linear fit's error that a drifting level, or a drifting slope, explains."""
    rows = np.random.default_rng(0).permutation(np.flatnonzero(~np.isnan(times)))
    groups = table.groups if table.groups is not None and is_panel(table.groups, times) else None
    # Rows of one unit are alike whatever the time, so one stands for all. A panel's are centred below.
    if (units := table.units if groups is None else table.duplicates) is not None:
        rows = rows[np.sort(np.unique(units[rows], return_index=True)[1])]
    rows = rows[times[rows].argsort(kind="stable")]
    rows = np.concatenate([stretch[:_STRETCH_ROWS] for stretch in np.array_split(rows, _STRETCHES)])
    if table.labels:
        y = table.outputs(rows)[:, np.argsort(-np.bincount(table.labels.codes))[: min(table.task.scores, 3)]]
    else:
        y = ranks(table.y[rows])[:, None]
    x, y = _terms(table, rows, left_out), y - y.mean(axis=0)
    if groups is not None:
        codes = np.unique(groups[rows], return_inverse=True)[1]
        x, y = (
            v
            - np.array([np.bincount(codes, c) / np.bincount(codes) for c in v.T])
            .reshape(-1, codes.max() + 1)
            .T[codes]
            for v in (x, y)
        )
    x = x[:, np.argsort(-np.abs(x.T @ y).max(axis=1))[: min(_MAX_TERMS, len(rows) // 10)]]
    misses = y - x @ np.linalg.solve(x.T @ x + np.eye(x.shape[1]), x.T @ y)
    # A few wild rows that happen to be neighbours are no drift.
    series = np.column_stack([misses, misses[:, :1] * x[:, :_SLOPES]]).T
    series = np.clip(series, *np.quantile(series, [0.02, 0.98], axis=1, keepdims=True))
    return drift_share(series - series.mean(axis=1, keepdims=True))


def _terms(table: Dataset, rows: Integers, left_out: set[str]) -> Floats:
    """The features, standardised, with a 0/1 column for each common category and no gaps."""
    terms = [np.zeros((len(rows), 0))]
    is_kept = np.array([name not in left_out for name in table.features])
    x, numeric = table.x[rows], table.task.numeric
    terms.append(x[:, :numeric][:, is_kept[:numeric]])
    for codes in x[:, numeric:][:, is_kept[numeric:]].T:
        levels, counts = np.unique(codes, return_counts=True)
        terms.append(codes[:, None] == levels[np.argsort(-counts)[:_MAX_LEVELS]])
    joined = np.hstack(terms)
    is_known = np.isfinite(joined)
    joined = np.where(is_known, joined, 0) / np.maximum(
        np.abs(joined).max(axis=0, where=is_known, initial=0), 1e-300
    )
    joined = np.where(is_known, joined - joined.sum(axis=0) / np.maximum(is_known.sum(axis=0), 1), 0)
    return np.clip(joined / np.maximum(joined.std(axis=0), 1e-12), -4, 4)


def _is_in_blocks(values: Floats | Integers) -> bool:
    """Whether equal values stand together, as after sorting."""
    steps = np.diff(values)
    changes = np.count_nonzero(steps)
    if changes > len(values) / 2:
        return bool((steps >= 0).all() or (steps <= 0).all())
    return bool(0 < changes < len(np.unique(values)))


def ranks(values: Floats) -> Floats:
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (counts.cumsum() - (counts + 1) / 2)[codes]
