"""Numbers as people write them. A long column has few shapes, such as 11.11, so those are what is checked."""

import io
import re
from collections import Counter
from collections.abc import Iterator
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
_NONZERO_AS_ONE = bytes.maketrans(b"23456789", b"11111111")
_BARE_CELLS = re.compile(r"(?:(?:-?\d++(?:\.\d++)?+(?:e[-+]\d++)?+)?+\n)*+", re.ASCII)
_NO_CURRENCY = str.maketrans("−", "-", CURRENCY)
_PIECE_CHARACTERS = 2**17
_CELLS_AT_ONCE = 8192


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


def _distinct_shapes(column: str) -> set[str]:
    """As `set(_shapes(column))`. Most digits become 1 at once, which leaves few different cells to shape."""
    pairs: set[bytes] = set()
    for piece in _pieces(column):
        codes = np.frombuffer(bytearray(piece, "utf-8", "surrogatepass").translate(_NONZERO_AS_ONE), np.uint8)
        is_digit = codes | 1 == ord("1")
        # A 0 after a digit is no leading zero.
        codes[1:] |= is_digit[1:] & is_digit[:-1]
        # Pairs of cells repeat too, and are quicker to collect. UTF-8 has no byte 0xFF.
        codes[np.flatnonzero(codes == ord("\n"))[1::2]] = 0xFF
        pairs.update(codes.tobytes().split(b"\xff"))
    cells = set(b"\n".join(pairs).decode("utf-8", "surrogatepass").split("\n"))
    return set(_shapes("\n".join(cells)))


def _pieces(column: str) -> Iterator[str]:
    """Runs of whole cells, short enough to stay in the processor's cache."""
    start = 0
    while (end := column.find("\n", start + _PIECE_CHARACTERS)) >= 0:
        yield column[start:end]
        start = end + 1
    yield column[start:]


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
    # The column's spellings of a missing cell.
    gaps: frozenset[str]

    @classmethod
    def of(cls, column: str) -> "Numerals":
        every = frozenset(_distinct_shapes(column))
        gaps = frozenset(shape for shape in every if shape.casefold() in MISSING_QUANTITY)
        shapes = every - gaps
        bare = {shape: _bare(shape) for shape in shapes}
        unreadable = {
            style: {shape for shape in shapes if not pattern.fullmatch(bare[shape])}
            for style, pattern in _PATTERNS.items()
        }
        wordy = unreadable["point"] & unreadable["comma"]
        if not wordy or wordy == shapes:
            return cls(shapes, unreadable, bool(shapes) and not wordy, gaps)
        cells = list(zip(column.split("\n"), _shapes(column), strict=True))
        counts = Counter(cell for cell, shape in cells if shape in shapes)
        words = {cell for cell, shape in cells if shape in wordy}
        return cls(shapes, unreadable, _are_slips(words, counts), gaps)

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

    def slipped_marks(self, column: str, values: Floats, style: str) -> list[int]:
        """The rows such as 27,557 among 50.510, or the reverse, whose mark is likely a slip."""
        both = self.shapes - self.unreadable["point"] - self.unreadable["comma"]
        grouped = {shape for shape in both if _MARKS[style][1] in shape}
        if not (grouped and any(_MARKS[style][0] in shape for shape in self.shapes)):
            return []
        is_grouped = np.array([shape in grouped for shape in _shapes(column)])
        others, sizes = np.abs(values[~is_grouped & np.isfinite(values)]), np.abs(values[is_grouped])
        is_apart = len(others) and 10 * others.max() < sizes.min() and sizes.max() < 10_000 * others.max()
        fewer = is_grouped if len(others) > len(sizes) else ~is_grouped & np.isfinite(values)
        is_alike = len(others) > len(sizes) or both == self.shapes
        return np.flatnonzero(fewer).tolist() if is_apart and is_alike else []

    def read(self, column: str, style: str) -> Floats:
        """NaN where a cell is missing, and infinite where it is no number."""
        decimal, thousands = _MARKS[style]
        # Beside 21%, a bare 0.2 could mean a fifth or a five-hundredth.
        percents = {shape for shape in self.shapes if shape.endswith("%")}
        bare = self.shapes - percents - self.unreadable[style] - {"0"}
        if percents and bare:
            counts = Counter(_shapes(column))
            odd = min(percents, bare, key=lambda group: sum(counts[shape] for shape in group))
        else:
            odd = set()
        if strays := self.unreadable[style] | odd:
            cells = zip(column.split("\n"), _shapes(column), strict=True)
            column = "\n".join("inf" if shape in strays else cell for cell, shape in cells)
        # Twice, as two gaps in a row share the newline between them.
        for gap in [*self.gaps] * 2:
            column = f"\n{column}\n".replace(f"\n{gap}\n", "\nnan\n")[1:-1]
        plain = str.maketrans(f"{decimal}(−", ".--", f"{thousands} '’%){CURRENCY}")
        is_plain = all(shape.translate(plain) == shape for shape in self.shapes)
        values = _floats(column if is_plain else column.translate(plain))
        return np.where(np.abs(values) > 1e100, np.inf, values)


def _floats(column: str) -> Floats:
    """Arrow's reader gives the same bits as `float`, four times as fast."""
    from arro3.core import DataType, Field, Schema
    from arro3.io import read_csv

    schema = Schema([Field("value", DataType.float64())])
    batches = read_csv(io.BytesIO(column.encode()), schema, has_header=False, batch_size=_CELLS_AT_ONCE)
    return np.concatenate([batch.column(0).to_numpy() for batch in batches])


def _are_slips(words: set[str], counts: Counter[str]) -> bool:
    """Whether the words are strays in a column of numbers. `counts` has both."""
    if len(counts) <= 12 and all(counts[word] > 2 for word in words):
        # "0, 1, 2, 3+" is a set of categories.
        return False
    mostly_numbers = sum(counts[word] for word in words) < counts.total() / 2 or len(counts) - len(words) > 10
    # Ticket numbers and the like mix in many different words.
    return mostly_numbers and len(words) <= max(5, len(counts) // 10)
