"""From the rows of a file to named columns of text."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, compress
from typing import NamedTuple

from engine.data.readers.headers import Header, double_header
from engine.data.readers.layout import SAMPLE_ROWS, header_position, is_data_row, is_footer, summary_notice
from engine.data.readers.rows import Block, Row, check_size, refusal, tidy
from engine.messages import Notice, SetupError, counted, quoted
from engine.task import Floats

_CHUNK_CELLS = 20_000
_SPACES = " \t\v\f\r\x1c\x1d\x1e\x1f"


class Typed(NamedTuple):
    """A column whose file gives its type: numbers, years with a fraction, or codes into `categories`."""

    values: Floats
    categories: tuple[str, ...] | None = None
    is_date: bool = False


@dataclass(frozen=True)
class Cells:
    """Each column is one text with a cell on each line, which takes a tenth of the memory of a list.

    `lines` gives each row's line in the file. A column with no heading has the name "". One that is `typed`
    has no text. `indexes` are the places of those that only label the rows.
    """

    names: list[str]
    columns: list[str]
    lines: Sequence[int]
    header_line: int
    notices: tuple[Notice, ...]
    typed: Mapping[int, Typed] = field(default_factory=dict)
    indexes: frozenset[int] = frozenset()

    def without(self, is_dropped: list[bool]) -> "Cells":
        kept = [not dropped for dropped in is_dropped]
        columns = ["\n".join(compress(column.split("\n"), kept)) for column in self.columns]
        typed = {place: each._replace(values=each.values[kept]) for place, each in self.typed.items()}
        return replace(self, columns=columns, typed=typed, lines=list(compress(self.lines, kept)))


def read_cells(raw: Iterator[Row | Block], header_line: int | None) -> Cells:
    """`header_line` is 0 if there is no header, or None to find it."""
    opening: list[Row] = []
    while len(opening) < 2 * SAMPLE_ROWS and (item := next(raw, None)):
        opening += (_tidied(row) for row in _filled(item) if row[0] >= (header_line or 0))
    found = _header(opening[: 2 * SAMPLE_ROWS], header_line)
    header, notices = found.names, list[Notice]()
    chunk = max(_CHUNK_CELLS // len(header), SAMPLE_ROWS)
    # R writes no heading over its row names.
    is_named = all(len(cells) == len(header) + 1 and cells[-1] for _, cells in found.body)
    table = _Columns(["", *header] if is_named else header, found.line)
    # The last rows wait here, as some of them may turn out to be totals or notes.
    waiting, repeats = list[Row](), list[int]()
    for item in chain(found.body, opening[2 * SAMPLE_ROWS :], raw):
        if isinstance(item, Block) and (texts := table.as_plain(item)):
            table.add(waiting)
            table.add_texts(range(item.line, item.line + len(item.columns[0])), texts)
            waiting = []
            continue
        for row in _filled(item):
            if tidy(row[1][-1]) == header[-1] and _tidied(row)[1] == header:
                repeats.append(row[0])
            else:
                waiting.append(row)
        if len(waiting) >= 2 * chunk:
            table.add(waiting[:-chunk])
            del waiting[:-chunk]
    waiting = list(map(_tidied, waiting))
    while waiting and is_footer([cells for _, cells in waiting], len(header), table.holds):
        notices.insert(0, summary_notice(waiting.pop()[0]))
    table.add(waiting)
    if repeats:
        text = f"The header is repeated, first on line {repeats[0]}; repeats are left out."
        notices.append(Notice("dropped-rows", text))
    return table.cells((*found.notices, *notices))


def _filled(item: Row | Block) -> Iterator[Row]:
    """Without empty rows, and without the fences round a table that was copied from Markdown."""
    rows = item.rows if isinstance(item, Block) else [item]
    return (row for row in rows if any(map(str.strip, row[1])) and not row[1][0].startswith("```"))


def _tidied(row: Row) -> Row:
    check_size(0, len(row[1]))
    return row[0], list(map(tidy, row[1]))


def as_text(cells: Sequence[str]) -> str:
    """Tidied, with a cell on each line."""
    text = "\n".join(cells)
    if text.isascii() and text.count("\n") < len(cells) and not any(space in text for space in _SPACES):
        return text
    changed = {cell: tidied for cell in set(cells) if (tidied := tidy(cell)) != cell}
    return "\n".join(map(changed.get, cells, cells) if changed else cells)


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
    return Header(line, header, body)


class _Columns:
    def __init__(self, header: list[str], header_line: int) -> None:
        self.header, self._header_line = header, header_line
        self._fewest = max((place for place, cell in enumerate(header, 1) if cell), default=len(header))
        self._chunks: list[list[str]] = [[] for _ in header]
        self._lines: list[int] = []

    def as_plain(self, block: Block) -> list[str]:
        """Its columns' texts, unless a row could be empty, a fence, the header again or of another width."""
        texts = list(map(as_text, block.columns)) if len(block.columns) == len(self.header) else []
        lined = [f"\n{text}\n" for text in texts]
        is_odd = (
            all("\n\n" in text for text in lined)
            or f"\n{self.header[-1]}\n" in lined[-1]
            or "```" in lined[0]
        )
        return [] if is_odd else texts

    def holds(self, place: int, cell: str) -> bool:
        return any(
            f"\n{cell}\n" in f"\n{text}\n" for chunks in self._chunks[place : place + 1] for text in chunks
        )

    def add(self, rows: list[Row]) -> None:
        even = (row[1] if len(row[1]) == len(self.header) else self._evened(row) for row in rows)
        self.add_texts([line for line, _ in rows], list(map(as_text, zip(*even, strict=True))))

    def add_texts(self, lines: Sequence[int], texts: list[str]) -> None:
        self._lines += lines
        check_size(len(self._lines), len(self.header))
        for chunks, text in zip(self._chunks, texts, strict=False):
            chunks.append(text)

    def cells(self, notices: tuple[Notice, ...]) -> Cells:
        if not self._lines:
            raise refusal("the file has column names but no rows.")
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
        if len(cells) < self._fewest or any(map(str.strip, cells[width:])):
            model = f"the header on line {self._header_line}" if self._header_line else "the first row"
            raise refusal(f"line {line} has {counted(len(cells), 'cell')}, but {model} has {width}.")
        return (cells + [""] * width)[:width]
