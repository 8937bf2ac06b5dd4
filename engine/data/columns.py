"""From columns of text to columns of numbers or categories."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.data.cells import Cells
from engine.messages import Notice, SetupError, listed, quoted
from engine.task import Floats

_MISSING = {"", "na", "n/a", "#n/a", "<na>", "nan", "null", "?"}
# These can name a category, so they mean "missing" only among numbers.
_MISSING_NUMBER = _MISSING | {"none", "missing", "-", "--", "–", "—", "."}
_CURRENCY = re.compile("[$¢-¥₠-₿]")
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
    notices: tuple[Notice, ...] = ()

    @property
    def present(self) -> Floats:
        return self.values[~np.isnan(self.values)]

    def usable(self) -> "Column":
        if self.fault:
            raise SetupError(self.fault.key, self.fault.reason)
        return self


def _bare(cell: str) -> str:
    """A would-be number without its currency or percent sign. Accountants' brackets mean minus."""
    text = _CURRENCY.sub("", cell).rstrip("%").strip().replace("−", "-").lower()
    return f"-{text[1:-1].strip()}" if text.startswith("(") and text.endswith(")") else text


@dataclass(frozen=True)
class _Spelling:
    """A column's distinct cells as candidate numbers, and which of them each decimal mark cannot read."""

    numbers: dict[str, str]
    unreadable: dict[str, set[str]]
    is_numeric: bool

    @classmethod
    def of(cls, cells: Sequence[str]) -> "_Spelling":
        counts = Counter(cell for cell in cells if cell.casefold() not in _MISSING_NUMBER)
        numbers = {cell: _bare(cell) for cell in counts}
        unreadable = {
            style: {cell for cell, text in numbers.items() if not pattern.fullmatch(text)}
            for style, pattern in _PATTERNS.items()
        }
        words = unreadable["point"] & unreadable["comma"]
        if len(counts) <= 12 and words and all(counts[word] > 2 for word in words):
            # "0, 1, 2, 3+" is a set of categories, where one word among many numbers is a slip.
            return cls(numbers, unreadable, False)
        mostly_numbers = (
            sum(counts[word] for word in words) < counts.total() / 2 or len(counts) - len(words) > 10
        )
        # Ticket numbers and the like mix in many different words.
        return cls(numbers, unreadable, mostly_numbers and len(words) <= max(5, len(counts) // 10))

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
            columns.append(_categorical(shown, column, bool(name)))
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
    # Beside 21%, a bare 0.2 could mean a fifth or a five-hundredth.
    percents = {cell for cell in spelling.numbers if cell.endswith("%")}
    bare = {cell for cell in spelling.numbers.keys() - percents if cell.strip("0.,")}
    strays = spelling.unreadable[style] | min(percents, bare, key=len)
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


def _categorical(name: str, column: Sequence[str], has_heading: bool) -> Column:
    """Spellings that differ only in letter case are one category, unless that would leave only one."""
    spellings = [cell for cell, _ in Counter(column).most_common() if cell.casefold() not in _MISSING]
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
    return Column(name, values, tuple(shown[folded] for folded in codes), None, has_heading, notices)
