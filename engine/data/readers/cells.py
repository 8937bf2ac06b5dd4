"""From the rows of a file to named columns of text."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, compress

from engine.data.readers.batches import Batch, batch_of, columns_of, filled_batches, rows_of
from engine.data.readers.headers import Header, double_header
from engine.data.readers.layout import (
    SAMPLE_ROWS,
    header_position,
    is_data_row,
    is_footer,
    is_spaced,
    summary_notice,
)
from engine.data.readers.rows import Block, Row, check_size, refusal
from engine.messages import Notice, SetupError, counted, quoted

_CHUNK_CELLS = 100_000
# Rows turn into columns faster in pieces that stay in the processor's cache.
_CACHED_CHARACTERS = 2**16
_OPENING_ROWS = 2 * SAMPLE_ROWS


@dataclass(frozen=True)
class Cells:
    """Each column is one text with a cell on each line, which takes a tenth of the memory of a list.

    `lines` gives each row's line in the file. A column with no heading has the name "".
    """

    names: list[str]
    columns: list[str]
    lines: list[int]
    header_line: int
    notices: tuple[Notice, ...]

    def without(self, is_dropped: list[bool]) -> "Cells":
        kept = [not dropped for dropped in is_dropped]
        columns = ["\n".join(compress(column.split("\n"), kept)) for column in self.columns]
        return replace(self, columns=columns, lines=list(compress(self.lines, kept)))


def read_cells(raw: Iterator[Row | Block], header_line: int | None) -> Cells:
    """`header_line` is 0 if there is no header, or None to find it."""
    batches = filled_batches(raw)
    opening, rest = _opening(batches, header_line or 0)
    found = _header(opening, header_line)
    header, heading = found.names, "\t".join(found.names)
    chunk = max(_CHUNK_CELLS // len(header), SAMPLE_ROWS)
    # R writes no heading over its row names.
    is_named = all(len(cells) == len(header) + 1 and cells[-1] for _, cells in found.body)
    table = _Columns(["", *header] if is_named else header, found.line)
    # The last rows wait here, as some of them may turn out to be totals or notes.
    lines: list[int] = []
    rows: list[str] = []
    repeats: list[int] = []
    for new_lines, new_rows in chain([batch_of(found.body), rest], batches):
        if heading in new_rows:
            repeats.append(new_lines[new_rows.index(heading)])
            is_kept = [row != heading for row in new_rows]
            new_lines, new_rows = list(compress(new_lines, is_kept)), list(compress(new_rows, is_kept))
        lines += new_lines
        rows += new_rows
        while len(rows) >= 2 * chunk:
            table.add(lines[:chunk], rows[:chunk])
            del lines[:chunk], rows[:chunk]
    if not rows:
        raise refusal("the file has column names but no rows.")
    notices: list[Notice] = []
    while is_footer(rows, len(header)):
        rows.pop()
        notices.insert(0, summary_notice(lines.pop()))
    table.add(lines, rows)
    if repeats:
        text = f"The header is repeated, first on line {repeats[0]}; repeats are left out."
        notices.append(Notice("dropped-rows", text))
    return table.cells((*found.notices, *notices))


def _opening(batches: Iterator[Batch], first_line: int) -> tuple[list[Row], Batch]:
    """The rows among which the header is sought, and what is left of the last batch that they took."""
    lines: list[int] = []
    rows: list[str] = []
    for new_lines, new_rows in batches:
        start = bisect_left(new_lines, first_line)
        lines += new_lines[start:]
        rows += new_rows[start:]
        if len(rows) >= _OPENING_ROWS:
            break
    return rows_of((lines[:_OPENING_ROWS], rows[:_OPENING_ROWS])), (
        lines[_OPENING_ROWS:],
        rows[_OPENING_ROWS:],
    )


def _header(opening: list[Row], given_line: int | None) -> Header:
    if given_line and not (opening and opening[0][0] == given_line):
        raise SetupError("data.header", f"line {given_line} is empty.")
    if not opening:
        raise refusal("the file is empty.")
    if given_line == 0:
        return Header(0, [""] * len(opening[0][1]), opening)
    start = 0 if given_line else header_position(opening)
    if double := double_header(opening, start):
        return double
    (line, header), body = opening[start], opening[start + 1 :]
    if given_line is None and body and is_data_row(header, body):
        raise refusal(
            f"line {line} holds data where the column names should be. Add a header row, or set the header "
            "line to 0."
        )
    if len(header) == 1 and body and is_spaced(opening):
        raise refusal("the cells seem to be separated by spaces. If so, set the separator to space.")
    return Header(line, header, body)


class _Columns:
    def __init__(self, header: list[str], header_line: int) -> None:
        self.header, self._header_line = header, header_line
        self._fewest = max((place for place, cell in enumerate(header, 1) if cell), default=len(header))
        self._chunks: list[list[str]] = [[] for _ in header]
        self._lines: list[int] = []

    def add(self, lines: list[int], rows: list[str]) -> None:
        width = len(self.header)
        check_size(len(self._lines) + len(rows), width)
        self._lines += lines
        step = max(_CACHED_CHARACTERS // len(rows[-1]), SAMPLE_ROWS)
        for start in range(0, len(rows), step):
            self._add_cells(lines[start : start + step], rows[start : start + step])

    def _add_cells(self, lines: list[int], rows: list[str]) -> None:
        while (columns := columns_of(rows, len(self.header))) is None:
            rows = ["\t".join(self._evened(row)) for row in rows_of((lines, rows))]
        for chunks, column in zip(self._chunks, columns, strict=True):
            chunks.append(column)

    def cells(self, notices: tuple[Notice, ...]) -> Cells:
        names, columns = [], []
        for name, chunks in zip(self.header, self._chunks, strict=True):
            text = "\n".join(chunks)
            chunks.clear()
            if name or text.strip():
                names.append(name)
                columns.append(text)
        for name, count in Counter(filter(None, names)).items():
            if count > 1:
                raise refusal(f"line {self._header_line} names the column {quoted(name)} {count} times.")
        return Cells(names, columns, self._lines, self._header_line, notices)

    def _evened(self, row: Row) -> list[str]:
        (line, cells), width = row, len(self.header)
        if len(cells) < self._fewest or any(cells[width:]):
            model = f"the header on line {self._header_line}" if self._header_line else "the first row"
            raise refusal(f"line {line} has {counted(len(cells), 'cell')}, but {model} has {width}.")
        return (cells + [""] * width)[:width]
