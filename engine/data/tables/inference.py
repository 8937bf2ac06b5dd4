"""From columns of text to columns of numbers, dates or categories."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from engine.data.readers.cells import Cells
from engine.data.readers.progress import phase, report_progress
from engine.data.readers.rows import Dialect
from engine.data.tables.categories import categorical
from engine.data.tables.causes import code_cause, names_codes, text_cause
from engine.data.tables.columns import NAMED_AS_CODES, Column, find_name
from engine.data.tables.dates import (
    ORDERS,
    century_remark,
    looks_like_dates,
    may_be_short_dates,
    read_dates,
    with_separators,
    with_swaps_undone,
)
from engine.data.tables.missing import (
    blanked,
    cells_by_place,
    na_as_name,
    spellings,
    with_cells,
    without_values,
)
from engine.data.tables.numbers import Numerals
from engine.data.tables.units import currencies, plain_numbers
from engine.messages import Fix, Notice, SetupError, counted, quoted
from engine.task import Floats

_SWAPPED = "a spreadsheet has swapped the day and month wherever it could, and they are swapped back"


def typed_columns(cells: Cells, given: Dialect, separator: str | None) -> tuple[list[Column], Dialect]:
    """The columns, and the decimal mark and order of dates that the file turned out to have."""
    with phase(0, 0.5):
        typer = _ColumnTyper(cells, given, separator)
    columns = []
    for place, name in enumerate(cells.names):
        report_progress(0.5 + place / len(cells.names) / 2)
        columns.append(replace(typer.column(place), has_heading=bool(name), is_index=place in cells.indexes))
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
        self._missing = cells_by_place(given.missing_values, self._names, "data.missing_values")
        self._kept = cells_by_place(given.not_missing, self._names, "data.not_missing")
        self._texts = list(map(blanked, cells.columns, self._missing, self._kept))
        # For each column of numbers or dates, its text in a standard form, and what that assumed.
        self._plain: dict[int, tuple[str, str]] = {}
        self._numerals: dict[int, Numerals] = {}
        self._dates: dict[int, dict[str, Floats]] = {}
        # For each column of numbers that are labels, why they are.
        self._codes: dict[int, str] = {}
        self._as_words = as_words
        for place in range(len(cells.names)):
            report_progress(place / len(cells.names))
            if place not in as_words and place not in cells.typed:
                self._infer(place)
        self.styles = {style for numerals in self._numerals.values() if (style := numerals.evident_style)}
        self.orders = {
            order for readings in self._dates.values() if len(readings) == 1 for order in readings if order
        }

    @cached_property
    def _has_na_gaps(self) -> bool:
        return any("\nNA\n" in f"\n{self._texts[place]}\n" for place in self._plain)

    def column(self, place: int) -> Column:
        name, is_date = self._names[place], place in self._dates
        if typed := self._cells.typed.get(place):
            column = Column(name, typed.values, typed.categories, is_date=typed.is_date)
            column = without_values(column, self._missing[place], self._kept[place])
            return column.as_categories() if place in self._as_words else self._unless_codes(place, column)
        if place not in self._plain:
            return self._categories(place)
        try:
            values = self._years(place) if is_date else self._numbers(place)
            column = self._without_strays(place, values)
        except SetupError as fault:
            return Column(name, np.full(len(self._cells.lines), np.nan), fault=fault, is_date=is_date)
        column = replace(column, is_date=is_date, notices=column.notices + self._assumptions(place, column))
        return self._unless_codes(place, without_values(column, self._missing[place], self._kept[place]))

    def _unless_codes(self, place: int, column: Column) -> Column:
        """Whole numbers under a name such as zip or product_code are labels."""
        if place in self._as_numbers or column.categories or column.is_date or not names_codes(column.name):
            return column
        distinct, name = len(np.unique(column.present)), column.name.casefold()
        # With many values, an ID is an identifier, which is no feature at all.
        if (
            distinct < 3
            or (distinct > 10 and name.endswith("id"))
            or (np.any(column.present % 1) and "icd" not in name)
        ):
            return column
        fix = Fix("Read as numbers", {"data.numeric": (*self._given.numeric, column.name)})
        text = f"{quoted(column.name)} {NAMED_AS_CODES}. It is read as categories."
        notices = (*column.notices, Notice("assumed-type", text, column.name, fix))
        return replace(column.as_categories(), cause=NAMED_AS_CODES, notices=notices)

    def _infer(self, place: int) -> None:
        text = self._texts[place]
        orders = [self._given.dates] if self._given.dates else ORDERS
        if separated := with_separators(text):
            self._plain[place] = separated, "the digits are read as dates"
            self._dates[place] = _readings(separated, orders)
            return
        plain, remark = plain_numbers(text)
        numerals = Numerals.of(plain)
        if not numerals.is_numeric and looks_like_dates(text):
            mended = with_swaps_undone(text)
            remark = century_remark(text) if mended == text else _SWAPPED
            self._plain[place], self._dates[place] = (mended, remark), _readings(mended, orders)
        elif numerals.is_numeric and place not in self._as_numbers and (cause := code_cause(text, numerals)):
            self._codes[place] = cause
        elif numerals.is_numeric or place in self._as_numbers:
            self._plain[place], self._numerals[place] = (plain, remark), numerals

    def _categories(self, place: int) -> Column:
        name, text, kept = self._names[place], self._texts[place], spellings(self._kept[place])
        notices = []
        may_name = "na" not in kept and any(f"\n{na}\n" in f"\n{text}\n" for na in ("NA", "Na", "na"))
        na = na_as_name(set(text.split("\n")), self._has_na_gaps) if may_name else None
        if na:
            kept.add("na")
            fix = Fix(
                "Treat as missing",
                {"data.missing_values": with_cells(self._given.missing_values, [name], [na])},
            )
            said = f"In {quoted(name)}, {quoted(na)} is read as a name like the others, and not as missing."
            notices.append(Notice("assumed-category", said, name, fix))
        cause = (
            "" if place in self._as_words else self._codes.get(place) or text_cause(text, self._cells.lines)
        )
        if place in self._codes or cause.startswith("mixes units"):
            as_numbers = Fix("Read as numbers", {"data.numeric": (*self._given.numeric, name)})
            said = f"{quoted(name)} {cause}. It is read as categories."
            notices.append(Notice("assumed-type", said, name, as_numbers if place in self._codes else None))
        column = categorical(name, text, kept - {""})
        return replace(column, notices=(*column.notices, *notices), cause=cause)

    def _assumptions(self, place: int, column: Column) -> tuple[Notice, ...]:
        name, remark = self._names[place], self._plain[place][1]
        if remark:
            return (Notice("assumed-unit", f"In {quoted(name)}, {remark}.", name),)
        if place not in self._as_numbers and may_be_short_dates(column.present):
            text = f"{quoted(name)} is fitted as a quantity. If it holds dates, write their years in full."
            return (Notice("assumed-type", text, name),)
        return ()

    def _numbers(self, place: int) -> Floats:
        """Amounts in a second currency are unreadable, like words."""
        text, plain, numerals = self._texts[place], self._plain[place][0], self._numerals[place]
        values = numerals.read(plain, self._style(place))
        if not self._given.decimal:
            values[numerals.slipped_marks(plain, values, self._style(place))] = np.inf
        # The shapes have every sign that the cells have, and are far fewer.
        if plain == text and not currencies("\n".join(numerals.shapes)):
            return values
        signs = np.where(np.isfinite(values), currencies(text) or "", "")
        if len(counts := Counter(signs[signs != ""].tolist())) < 2:
            return values
        usual = counts.most_common(1)[0][0]
        is_foreign = (signs != usual) & (signs != "")
        if place not in self._as_numbers:
            raise SetupError(
                "data.path",
                f"{self._whereabouts(place, int(is_foreign.argmax()))}, where most amounts are in {usual}. "
                "Convert them to one currency, or leave the column out.",
            )
        return np.where(is_foreign, np.inf, values)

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
                "as missing. If it marks a gap, declare it (data.missing_values).",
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
