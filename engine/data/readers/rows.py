"""What every reader of files produces, what the user may tell it, and the limits on it."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from engine.messages import SetupError

MAX_BYTES = 200_000_000
MAX_ROWS = 1_000_000
# Ten thousand features, with room for a target and other columns beside them.
MAX_COLUMNS = 10_100
MAX_CELLS = 30_000_000
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans("￠￡￥￦", "¢£¥₩")
_FULL_WIDTH_RUN = re.compile(f"[{''.join(map(chr, _FULL_WIDTH))}]+")

# A row's line in the file, and its cells.
Row = tuple[int, list[str]]
Cell = int | float | str


@dataclass(frozen=True)
class Block:
    """Rows of one line each, from `line` on, by column. Taking rows one at a time is three times as slow."""

    line: int
    columns: Sequence[Sequence[str]]

    @property
    def rows(self) -> Iterator[Row]:
        return enumerate(map(list, zip(*self.columns, strict=True)), self.line)


class ByColumn(dict[str, tuple[Cell, ...]]):
    """Hashable, as every part of a setup must be, and so never changed."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))


# Cells that a setting lists, for the whole table or by column.
CellList = tuple[Cell, ...] | dict[str, tuple[Cell, ...]]


@dataclass(frozen=True)
class Dialect:
    """How a file is written. None is "tell from the file" or, from a reader, "does not apply"."""

    sheet: str | None = None
    separator: str | None = None
    encoding: str | None = None
    header: int | None = None
    decimal: str | None = None
    dates: str | None = None
    numeric: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    missing_values: CellList = ()
    not_missing: CellList = ()
    # Whether a plain code for missing, such as −999, is read as the number that it is.
    keeps_codes: bool = False


@dataclass(frozen=True)
class RawTable:
    """`sheets` are all those of a workbook."""

    rows: Iterator[Row | Block]
    dialect: Dialect
    sheets: tuple[str, ...] = ()


def tidy(text: str) -> str:
    """One spelling for text that looks the same: composed letters and plain single spaces."""
    if not text.isascii():
        text = _FULL_WIDTH_RUN.sub(_narrowed, unicodedata.normalize("NFC", text))
    return " ".join(text.split())


def _narrowed(letters: re.Match[str]) -> str:
    return letters[0].translate(_FULL_WIDTH)


def refusal(reason: str) -> SetupError:
    return SetupError("data.path", reason)


def check_size(rows: int, columns: int) -> None:
    for count, most, noun in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if count > most:
            raise refusal(f"the table is past the limit of {most:,} {noun}.")
