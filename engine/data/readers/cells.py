"""From the rows of a file to named columns of text."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, compress, dropwhile, islice

from engine.data.readers.headers import Header, double_header
from engine.data.readers.layout import (
    SAMPLE_ROWS,
    header_position,
    is_data_row,
    is_footer,
    is_spaced,
    summary_notice,
)
from engine.data.readers.rows import Row, check_size, refusal, tidy
from engine.messages import Notice, SetupError, counted, quoted

_CHUNK_CELLS = 100_000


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


def read_cells(raw: Iterator[Row], header_line: int | None) -> Cells:
    """`header_line` is 0 if there is no header, or None to find it."""
    rows = dropwhile(lambda row: row[0] < (header_line or 0), _filled(raw))
    found = _header(list(islice(rows, 2 * SAMPLE_ROWS)), header_line)
    header_line, header, opening = found.line, found.names, found.body
    table = _Columns(header, header_line)
    chunk = max(_CHUNK_CELLS // len(table.header), SAMPLE_ROWS)
    pending: list[Row] = []
    repeats = []
    is_named = all(len(cells) == len(header) + 1 and cells[-1] for _, cells in opening)
    if is_named:
        # R writes no heading over its row names.
        table = _Columns(["", *header], header_line)
    for row in chain(opening, rows):
        if row[1] == header:
            repeats.append(row[0])
            continue
        pending.append(row)
        if len(pending) == 2 * chunk:
            table.add(pending[:chunk])
            del pending[:chunk]
    if not pending:
        raise refusal("the file has column names but no rows.")
    notices: list[Notice] = []
    while is_footer(pending, len(header)):
        notices.insert(0, summary_notice(pending.pop()[0]))
    table.add(pending)
    if repeats:
        text = f"The header is repeated, first on line {repeats[0]}; repeats are left out."
        notices.append(Notice("dropped-rows", text))
    return table.cells((*found.notices, *notices))


def _filled(rows: Iterator[Row]) -> Iterator[Row]:
    for line, cells in rows:
        check_size(0, len(cells))
        text = "".join(cells)
        is_tidy = text.isascii() and text.isprintable() and " " not in text
        tidied = cells if is_tidy else list(map(tidy, cells))
        if any(tidied) and not tidied[0].startswith("```"):
            yield line, tidied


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

    def add(self, rows: list[Row]) -> None:
        width = len(self.header)
        check_size(len(self._lines) + len(rows), width)
        self._lines += (line for line, _ in rows)
        even = (row[1] if len(row[1]) == width else self._evened(row) for row in rows)
        for chunks, cells in zip(self._chunks, zip(*even, strict=True), strict=True):
            chunks.append("\n".join(cells))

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
