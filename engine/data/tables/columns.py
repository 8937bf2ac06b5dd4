"""From columns of text to columns of numbers, dates or categories."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.data.labels import Labels
from engine.data.readers.cells import Cells
from engine.data.readers.progress import phase, report_progress
from engine.data.readers.rows import Dialect, tidy
from engine.data.tables.dates import ORDERS, century_remark, looks_like_dates, read_dates
from engine.data.tables.numbers import MISSING, Numerals
from engine.data.tables.units import plain_numbers
from engine.messages import Notice, SetupError, counted, listed, quoted, suggestion
from engine.task import Flags, Floats

MAX_CLASSES = 50


@dataclass(frozen=True, eq=False)
class Column:
    """Numbers, years, or codes into `categories`; NaN where missing. One with a `fault` cannot be used."""

    name: str
    values: Floats
    categories: tuple[str, ...] | None = None
    fault: SetupError | None = None
    has_heading: bool = True
    notices: tuple[Notice, ...] = ()
    is_date: bool = False

    @property
    def present(self) -> Floats:
        return self.values[~np.isnan(self.values)]

    def usable(self) -> "Column":
        if self.fault:
            raise SetupError(self.fault.key, self.fault.reason)
        return self

    def labels(self, rows: Flags) -> Labels:
        """The values in these rows, as classes."""
        distinct, codes = np.unique(self.values[rows], return_inverse=True)
        if not 2 <= len(distinct) <= MAX_CLASSES:
            raise SetupError(
                "data.target",
                f"classes need 2 to {MAX_CLASSES} different values, and {quoted(self.name)} has "
                f"{len(distinct):,}.",
            )
        names = self.categories
        return Labels(codes, tuple(names[int(v)] if names else f"{v:.15g}" for v in distinct))


def find_name(wanted: str, names: Sequence[str], key: str) -> int:
    """The place of a column's name, in any letter case. `key` is the setting that asked for it."""
    spelling = tidy(wanted)
    if spelling in names:
        return names.index(spelling)
    found = [place for place, name in enumerate(names) if name.casefold() == spelling.casefold()]
    if len(found) != 1:
        raise SetupError(key, f"there is no column {quoted(wanted)}. {suggestion(spelling, names)}")
    return found[0]


def typed_columns(cells: Cells, given: Dialect, separator: str | None) -> tuple[list[Column], Dialect]:
    """The columns, and the decimal mark and order of dates that the file turned out to have."""
    with phase(0, 0.5):
        typer = _ColumnTyper(cells, given, separator)
    columns = []
    for place, name in enumerate(cells.names):
        report_progress(0.5 + place / len(cells.names) / 2)
        columns.append(replace(typer.column(place), has_heading=bool(name)))
    return columns, Dialect(decimal=_only(typer.styles), dates=_only(typer.orders))


def _only(options: set[str]) -> str | None:
    return next(iter(options)) if len(options) == 1 else None


class _ColumnTyper:
    """A column that reads both ways follows the others in its file."""

    def __init__(self, cells: Cells, given: Dialect, separator: str | None) -> None:
        self._cells, self._given, self._separator = cells, given, separator
        self._names = [name or f"column {place}" for place, name in enumerate(cells.names, 1)]
        self._as_numbers = {find_name(name, self._names, "data.numeric") for name in given.numeric}
        as_words = {find_name(name, self._names, "data.categorical") for name in given.categorical}
        for place in as_words & self._as_numbers:
            raise SetupError("data.numeric", f"{quoted(self._names[place])} is also listed as categorical.")
        self._plain: dict[int, tuple[str, str]] = {}
        self._numerals: dict[int, Numerals] = {}
        self._dates: dict[int, dict[str, Floats]] = {}
        for place, column in enumerate(cells.columns):
            report_progress(place / len(cells.names))
            if place in as_words:
                continue
            self._plain[place] = plain_numbers(column)
            numerals = Numerals.of(self._plain[place][0])
            if not numerals.is_numeric and looks_like_dates(column):
                self._dates[place] = _readings(column, [given.dates] if given.dates else ORDERS)
            elif numerals.is_numeric or place in self._as_numbers:
                self._numerals[place] = numerals
        self.styles = {style for numerals in self._numerals.values() if (style := numerals.evident_style)}
        self.orders = {
            order for readings in self._dates.values() if len(readings) == 1 for order in readings if order
        }

    def column(self, place: int) -> Column:
        name, text, is_date = self._names[place], self._cells.columns[place], place in self._dates
        if not (is_date or place in self._numerals):
            return _categorical(name, text.split("\n"))
        try:
            plain, unit = self._plain[place]
            values = self._years(place) if is_date else self._numerals[place].read(plain, self._style(place))
            column = self._without_strays(place, values)
            remark = century_remark(text) if is_date else unit and f"the numbers are read in {unit}"
            notices = (Notice("assumed-unit", f"In {quoted(name)}, {remark}.", name),) if remark else ()
            return replace(column, is_date=is_date, notices=column.notices + notices)
        except SetupError as fault:
            return Column(name, np.full(len(self._cells.lines), np.nan), fault=fault, is_date=is_date)

    def _style(self, place: int) -> str:
        numerals = self._numerals[place]
        # A workbook's own numbers say nothing about how those stored as text were typed.
        style = self._given.decimal or numerals.evident_style or (self._separator and _only(self.styles))
        marks = "," if self._separator == "comma" else ",."
        if not style and (cell := numerals.ambiguous_cell(self._plain[place][0], marks)):
            raise SetupError(
                "data.decimal",
                f"in column {quoted(self._names[place])}, {quoted(cell)} could hold a decimal mark or a "
                "thousands separator. Say whether the decimal mark is a point or a comma.",
            )
        return style or "point"

    def _years(self, place: int) -> Floats:
        readings = self._dates[place]
        order = _only(set(readings)) if len(readings) == 1 else _only(self.orders)
        if order is None:
            first, second = readings.values()
            row = int(np.flatnonzero((first != second) & ~np.isnan(first))[0])
            raise SetupError(
                "data.dates",
                f"{self._whereabouts(place, row)}, which reads two ways. "
                "Say whether the day or the month comes first.",
            )
        return readings[order]

    def _without_strays(self, place: int, values: Floats) -> Column:
        name, strays = self._names[place], np.flatnonzero(np.isinf(values))
        if not len(strays):
            return Column(name, values)
        first = self._whereabouts(place, int(strays[0]))
        if place not in self._as_numbers:
            raise SetupError(
                "data.path",
                f"{first}. Correct the cell, leave the column out, or set its type: as numeric, words count "
                "as missing.",
            )
        text = f"Counted as missing: {counted(len(strays), 'unreadable cell')}; {first}."
        return Column(
            name, np.where(np.isinf(values), np.nan, values), notices=(Notice("stray-words", text, name),)
        )

    def _whereabouts(self, place: int, row: int) -> str:
        cell = self._cells.columns[place].split("\n")[row]
        kind = "date" if place in self._dates else "number"
        line, name = self._cells.lines[row], self._names[place]
        return f"line {line} has {quoted(cell)} in the {kind} column {quoted(name)}"


def _readings(column: str, orders: Sequence[str]) -> dict[str, Floats]:
    """The dates under each order that reads the most cells, or under "" if the order makes no difference."""
    readings = {order: read_dates(column, order) for order in orders}
    if len(orders) > 1 and np.array_equal(readings[orders[0]], readings[orders[1]], equal_nan=True):
        return {"": readings[orders[0]]}
    misses = {order: np.isinf(values).sum() for order, values in readings.items()}
    return {order: values for order, values in readings.items() if misses[order] == min(misses.values())}


def _categorical(name: str, column: Sequence[str]) -> Column:
    """Spellings that differ only in letter case are one category, unless that would leave only one."""
    spellings = [cell for cell, _ in Counter(column).most_common() if cell.casefold() not in MISSING]
    fold = str.casefold if len(set(map(str.casefold, spellings))) > 1 else str
    shown = {fold(cell): cell for cell in reversed(spellings)}
    codes = {folded: code for code, folded in enumerate(sorted(shown))}
    values = np.array([codes.get(fold(cell), np.nan) for cell in column], dtype=float)
    merged = [
        f"{quoted(cell)} counts as {quoted(shown[fold(cell)])}"
        for cell in spellings
        if shown[fold(cell)] != cell
    ]
    notices = (
        (Notice("merged-categories", f"In {quoted(name)}, {listed(merged, 2)}.", name),) if merged else ()
    )
    return Column(name, values, tuple(shown[folded] for folded in codes), notices=notices)
