"""From columns of text to columns of numbers or categories."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.data.cells import Cells
from engine.messages import SetupError, quoted
from engine.task import Floats

_MISSING = {"", "na", "n/a", "#n/a", "<na>", "nan", "null", "?"}
# These can name a category, so they mean "missing" only among numbers.
_MISSING_NUMBER = _MISSING | {"none", "missing", "-", "--", "–", "—", "."}
_UNITS = " $€£¥%"
_MARKS = {"point": (".", ","), "comma": (",", ".")}


def _number_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    mark = re.escape(decimal)
    whole = rf"\d+|[1-9]\d{{0,2}}([{thousands} '’])\d{{3}}(?:\1\d{{3}})*"
    return re.compile(rf"[-+]?(?:(?:{whole})(?:{mark}\d*)?|{mark}\d+)(?:e[-+]?\d+)?")


_PATTERNS = {style: _number_pattern(*marks) for style, marks in _MARKS.items()}


@dataclass(frozen=True, eq=False)
class Column:
    """Numbers, or codes into `categories`; NaN where missing. A column with a `fault` cannot be used."""

    name: str
    values: Floats
    categories: tuple[str, ...] | None = None
    fault: SetupError | None = None
    has_heading: bool = True

    @property
    def present(self) -> Floats:
        return self.values[~np.isnan(self.values)]

    def usable(self) -> "Column":
        if self.fault:
            raise SetupError(self.fault.key, self.fault.reason)
        return self


@dataclass(frozen=True)
class _Spelling:
    """A column's distinct cells as candidate numbers, and which of them each decimal mark cannot read."""

    numbers: dict[str, str]
    unreadable: dict[str, set[str]]
    is_numeric: bool

    @classmethod
    def of(cls, cells: Sequence[str]) -> "_Spelling":
        counts = Counter(cell for cell in cells if cell.casefold() not in _MISSING_NUMBER)
        numbers = {cell: cell.strip(_UNITS).replace("−", "-").lower() for cell in counts}
        unreadable = {
            style: {cell for cell, text in numbers.items() if not pattern.fullmatch(text)}
            for style, pattern in _PATTERNS.items()
        }
        words = unreadable["point"] & unreadable["comma"]
        mostly_numbers = sum(counts[word] for word in words) < counts.total() / 2
        # "0, 1, 2, 3+" is a set of categories; one word among many numbers is a slip.
        is_scale = len(counts) <= 12 and all(counts[word] > 2 for word in words)
        return cls(numbers, unreadable, mostly_numbers and not (words and is_scale))

    @property
    def evident_style(self) -> str | None:
        point, comma = (len(self.unreadable[style]) for style in _MARKS)
        return None if point == comma or not self.is_numeric else "point" if point < comma else "comma"


def typed_columns(cells: Cells, decimal: str | None) -> list[Column]:
    """`decimal` is "point", "comma", or None to tell from the file."""
    spellings = [_Spelling.of(column) for column in cells.columns]
    evident = {spelling.evident_style for spelling in spellings} - {None}
    file_style = evident.pop() if len(evident) == 1 else None
    columns = []
    for place, (name, column, spelling) in enumerate(zip(cells.names, cells.columns, spellings, strict=True)):
        shown = name or f"column {place + 1}"
        if not spelling.is_numeric:
            values, categories = _category_codes(column)
            columns.append(Column(shown, values, categories, has_heading=bool(name)))
            continue
        try:
            style = decimal or spelling.evident_style or file_style or _plain_style(shown, spelling, cells)
            values = _numbers(shown, column, spelling, style, cells.lines)
            columns.append(Column(shown, values, has_heading=bool(name)))
        except SetupError as fault:
            columns.append(Column(shown, np.full(len(column), np.nan), fault=fault, has_heading=bool(name)))
    return columns


def _plain_style(name: str, spelling: _Spelling, cells: Cells) -> str:
    """The style of a column that reads both ways, unless that changes its values."""
    marks = "," if cells.separator == "," else ",."
    for cell in spelling.numbers:
        if cell not in spelling.unreadable["point"] and any(mark in cell for mark in marks):
            raise SetupError(
                "data.decimal",
                f"in column {quoted(name)}, {quoted(cell)} could hold a decimal mark or a thousands "
                "separator. Say whether the decimal mark is a point or a comma.",
            )
    return "point"


def _numbers(name: str, column: Sequence[str], spelling: _Spelling, style: str, lines: list[int]) -> Floats:
    decimal, thousands = _MARKS[style]
    plain = str.maketrans(decimal, ".", thousands + " '’")
    strays = spelling.unreadable[style]
    known = {
        cell: np.inf if cell in strays else float(text.translate(plain))
        for cell, text in spelling.numbers.items()
    }
    values = np.array([known.get(cell, np.nan) for cell in column])
    is_bad = np.abs(values) > 1e100
    if is_bad.any():
        row = int(is_bad.argmax())
        raise SetupError(
            "data.path",
            f"line {lines[row]} has {quoted(column[row])} in the number column {quoted(name)}. "
            "Correct the cell, or leave the column out.",
        )
    return values


def _category_codes(column: Sequence[str]) -> tuple[Floats, tuple[str, ...]]:
    """Spellings that differ only in letter case are one category, shown in its commonest spelling."""
    shown: dict[str, str] = {}
    for cell, _ in Counter(column).most_common():
        if cell.casefold() not in _MISSING:
            shown.setdefault(cell.casefold(), cell)
    codes = {folded: code for code, folded in enumerate(sorted(shown))}
    values = np.array([codes.get(cell.casefold(), np.nan) for cell in column], dtype=float)
    return values, tuple(shown[folded] for folded in codes)
