"""Finding the column in whose order a table's target drifts.

docs/checks.md has the rules, and how often each fires on real tables.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from engine.data.dataset import Dataset
from engine.data.tables.columns import Column
from engine.data.tables.terms import group_means, linear_misses, targets_of, terms_of, values_in
from engine.stats.drift import drift_share
from engine.task import Floats, Integers

# These are matched against a name's words, in lower case with spaces between them.
_TIME_NAME = re.compile(
    r"(?<!per )\b(ts?|\w*year|yr|\w*date|day|week|month|(date)?time|timestamp|period|epoch)\b"
)
# Such a date describes the row, as an age does. It does not say when the row was recorded.
_ATTRIBUTE_NAME = re.compile(
    r"birth|built|\b(born|dob\b|blt|founded|hire|expir|model|vintage|construct|manufactur|remod|renovat)"
)
_MIN_YEARS, _MIN_DATES, _MIN_NUMBERS = 8, 12, 20
# Years, a spreadsheet's count of days, and Unix time.
_YEARS, *_OTHER_CALENDARS = (1800, 2200), (25_000, 60_000), (1e8, 1e13)
# The share of a line's error that time must explain: with a time column, and with only the order of the rows.
_MATTERS, _MATTERS_UNDATED = 0.05, 0.25
_STRETCHES, _STRETCH_ROWS, _SLOPES = 10, 500, 3
# A column that a date explains to within this share of its variance is the same clock.
_SAME_CLOCK = 1e-5


class Time(NamedTuple):
    """It is a guess if it may as well describe the rows, as a car's year does."""

    column: Column
    is_guess: bool


def find_time(columns: list[Column], table: Dataset) -> Time | None:
    """The date, or the count of days or years, in whose order the target drifts most, if it does in any."""
    shares = {
        time: _drift(table, values, {time.column.name, *table.dates})
        for time, values in _times(columns, table)
    }
    drifting = (time for time, share in shares.items() if share >= _MATTERS)
    return max(drifting, key=lambda time: (not time.is_guess, shares[time]), default=None)


def has_time_name(column: Column) -> bool:
    return bool(_TIME_NAME.search(_words(column.name)))


def _words(name: str) -> str:
    return " ".join(re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).casefold()


def _times(columns: list[Column], table: Dataset) -> Iterator[tuple[Time, Floats]]:
    for column in columns:
        is_named = column.categories is None and has_time_name(column)
        if not (column.is_date or is_named) or _ATTRIBUTE_NAME.search(_words(column.name)):
            continue
        times = values_in(table, column)
        known = times[~np.isnan(times)]
        if len(known) < 0.9 * len(times):
            continue
        steps, low, high, count = np.sign(np.diff(known)), known.min(), known.max(), len(np.unique(known))
        is_years = not column.is_date and _YEARS[0] <= low <= high <= _YEARS[1]
        if count < (_MIN_DATES if column.is_date else _MIN_YEARS if is_years else _MIN_NUMBERS):
            continue
        # A number called "time" or "week" may be a duration, unless it orders the file or is of the calendar.
        is_sorted = abs(steps.sum()) >= 0.9 * np.count_nonzero(steps)
        if (
            column.is_date
            or is_sorted
            or any(first <= low <= high <= last for first, last in _OTHER_CALENDARS)
        ):
            yield Time(column, False), times
        elif is_years:
            # In a series, or in each of a panel's, a year comes once.
            units = np.zeros(table.rows) if table.groups is None else table.groups
            yield Time(column, len(np.unique(np.c_[units, times], axis=0)) < table.rows / 2), times


def second_clocks(features: list[Column], time: Column | None) -> dict[Column, Column]:
    """Each feature that only repeats a date, such as a count of days, with that date.

    A leap year parts the two by a day, which a fit to earlier rows can magnify a millionfold.
    """
    numbers, clocks = [column for column in features if column.categories is None], dict[Column, Column]()
    for date in sorted((column for column in numbers if column.is_date), key=lambda date: date is not time):
        for other in (c for c in numbers if date not in clocks and c is not date and c not in clocks):
            if np.array_equal(is_known := ~np.isnan(date.values), ~np.isnan(other.values)) and is_known.any():
                a, b = (values - values.mean() for values in (date.present, other.present))
                if (a @ b) ** 2 > (1 - _SAME_CLOCK) * (a @ a) * (b @ b):
                    clocks[other] = date
    return clocks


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
    x, y = terms_of(table, rows, left_out), targets_of(table, rows)
    if groups is not None:
        codes = np.unique(groups[rows], return_inverse=True)[1]
        x, y = (values - group_means(values, codes)[codes] for values in (x, y))
    misses, x = linear_misses(x, y)
    # A few wild rows that happen to be neighbours are no drift.
    series = np.column_stack([misses, misses[:, :1] * x[:, :_SLOPES]]).T
    series = np.clip(series, *np.quantile(series, [0.02, 0.98], axis=1, keepdims=True))
    return drift_share(series - series.mean(axis=1, keepdims=True))


def _is_in_blocks(values: Floats | Integers) -> bool:
    """Whether equal values stand together, as after sorting."""
    steps = np.diff(values)
    changes = np.count_nonzero(steps)
    if changes > len(values) / 2:
        return bool((steps >= 0).all() or (steps <= 0).all())
    return bool(0 < changes < len(np.unique(values)))
