"""Numbers as people write them. A long column has few shapes, such as 11.11, so those are what is checked."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from engine.task import Floats

MISSING = {"", "na", "n/a", "#n/a", "<na>", "nan", "null", "?", "#nv", "#div/0!", "#value!", "#num!", "#ref!"}
# These can name a category, so they mean "missing" only among numbers and dates.
MISSING_QUANTITY = MISSING | {"none", "missing", "-", "--", "–", "—", "."}
CURRENCY = "$¢£¤¥" + "".join(map(chr, range(0x20A0, 0x20C0)))
_MARKS = {"point": (".", ","), "comma": (",", ".")}
# A zero keeps its shape only at the start of a number, where it rules out a thousands separator.
_LEADING_ZERO = re.compile(r"0(?<![\d.,'’ ]0)|0(?<=[^\d] 0)")
_DIGITS = str.maketrans("0123456789\0", "11111111110")
_BARE_CELLS = re.compile(r"(?:(?:-?\d++(?:\.\d++)?+(?:e[-+]\d++)?+)?+\n)*+", re.ASCII)
_NO_CURRENCY = str.maketrans("−", "-", CURRENCY)


def _number_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    mark = re.escape(decimal)
    whole = (
        rf"\d+|1\d{{0,2}}([{thousands} '’])\d{{3}}(?:\1\d{{3}})*|1\d?(?:{thousands}\d\d)+{thousands}\d{{3}}"
    )
    return re.compile(rf"[-+]?(?:(?:{whole})(?:{mark}\d*)?|{mark}\d+)(?:e[-+]?\d+)?", re.ASCII)


_PATTERNS = {style: _number_pattern(decimal, re.escape(other)) for style, (decimal, other) in _MARKS.items()}


def is_bare(column: str) -> bool:
    """Whether every cell is empty or a number as a program writes it, and so no date, time or amount."""
    return bool(_BARE_CELLS.fullmatch(column + "\n"))


def _shapes(column: str) -> list[str]:
    return _LEADING_ZERO.sub("\0", column).translate(_DIGITS).split("\n")


def _bare(shape: str) -> str:
    """A would-be number without its currency or percent sign. Accountants' brackets mean minus."""
    text = shape.translate(_NO_CURRENCY).rstrip("%").strip().lower()
    return f"-{text[1:-1].strip()}" if text.startswith("(") and text.endswith(")") else text


@dataclass(frozen=True)
class Numerals:
    """The shapes of a column's cells, and those that each decimal mark cannot read."""

    shapes: frozenset[str]
    unreadable: dict[str, set[str]]
    is_numeric: bool

    @classmethod
    def of(cls, column: str) -> "Numerals":
        each = _shapes(column)
        shapes = frozenset(shape for shape in set(each) if shape.casefold() not in MISSING_QUANTITY)
        bare = {shape: _bare(shape) for shape in shapes}
        unreadable = {
            style: {shape for shape in shapes if not pattern.fullmatch(bare[shape])}
            for style, pattern in _PATTERNS.items()
        }
        wordy = unreadable["point"] & unreadable["comma"]
        if not wordy or wordy == shapes:
            return cls(shapes, unreadable, bool(shapes) and not wordy)
        cells = list(zip(column.split("\n"), each, strict=True))
        counts = Counter(cell for cell, shape in cells if shape in shapes)
        return cls(shapes, unreadable, _are_slips({cell for cell, shape in cells if shape in wordy}, counts))

    @property
    def evident_style(self) -> str | None:
        point, comma = (len(self.unreadable[style]) for style in _MARKS)
        return None if point == comma else "point" if point < comma else "comma"

    def ambiguous_cell(self, column: str, marks: str) -> str | None:
        """A cell in which one of `marks` could be either a decimal mark or a thousands separator."""
        both = self.shapes - self.unreadable["point"] - self.unreadable["comma"]
        doubtful = {shape for shape in both if any(mark in shape for mark in marks)}
        cells = zip(column.split("\n"), _shapes(column), strict=True) if doubtful else ()
        return next((cell for cell, shape in cells if shape in doubtful), None)

    def read(self, column: str, style: str) -> Floats:
        """NaN where a cell is missing, and infinite where it is no number."""
        decimal, thousands = _MARKS[style]
        # Beside 21%, a bare 0.2 could mean a fifth or a five-hundredth.
        percents = {shape for shape in self.shapes if shape.endswith("%")}
        bare = self.shapes - percents - self.unreadable[style] - {"0"}
        each = _shapes(column)
        if percents and bare:
            counts = Counter(each)
            odd = min(percents, bare, key=lambda group: sum(counts[shape] for shape in group))
        else:
            odd = set()
        readable = self.shapes - self.unreadable[style] - odd
        plain = column.translate(str.maketrans(f"{decimal}(−", ".--", f"{thousands} '’%){CURRENCY}"))
        texts = (
            text if shape in readable else "inf" if shape in self.shapes else "nan"
            for text, shape in zip(plain.split("\n"), each, strict=True)
        )
        values = np.fromiter(map(float, texts), float, len(each))
        return np.where(np.abs(values) > 1e100, np.inf, values)


def _are_slips(words: set[str], counts: Counter[str]) -> bool:
    """Whether the words are strays in a column of numbers. `counts` has both."""
    if len(counts) <= 12 and all(counts[word] > 2 for word in words):
        # "0, 1, 2, 3+" is a set of categories.
        return False
    mostly_numbers = sum(counts[word] for word in words) < counts.total() / 2 or len(counts) - len(words) > 10
    # Ticket numbers and the like mix in many different words.
    return mostly_numbers and len(words) <= max(5, len(counts) // 10)
