"""Tidied rows, many at a time, so that a large file needs no Python step for each row or cell."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, pairwise

import numpy as np

from engine.data.readers.rows import MAX_COLUMNS, Block, Row, check_size, tidy

# The rows' lines in the file, and the rows. Each is one text with tabs between its cells, which hold none.
Batch = tuple[Sequence[int], list[str]]
_TAB, _NEWLINE, _SPACE = b"\t\n "
_FENCE = "```"
_ODD_SPACES = "\t\v\f\r\x1c\x1d\x1e\x1f"


def filled_batches(raw: Iterable[Row | Block]) -> Iterator[Batch]:
    """Without empty rows, and without the fences round a table that was copied from Markdown."""
    for item in raw:
        lines, rows = _tidied_block(item) if isinstance(item, Block) else _tidied_row(item)
        if not all(map(str.strip, rows)) or "`" in "".join(rows):
            is_kept = [bool(row.strip()) and not row.startswith(_FENCE) for row in rows]
            lines, rows = list(compress(lines, is_kept)), list(compress(rows, is_kept))
        yield lines, rows


def batch_of(rows: Sequence[Row]) -> Batch:
    return [line for line, _ in rows], ["\t".join(cells) for _, cells in rows]


def rows_of(batch: Batch) -> list[Row]:
    return [(line, row.split("\t")) for line, row in zip(*batch, strict=True)]


def columns_of(rows: list[str], width: int) -> list[str] | None:
    """Each column as one text with a cell on each line. None unless every row has `width` cells."""
    codes = np.frombuffer(("\n".join(rows) + "\n").encode("utf-8", "surrogatepass"), np.uint8)
    ends = np.flatnonzero((codes == _TAB) | (codes == _NEWLINE)) + 1
    if len(ends) != len(rows) * width or (codes[ends[width - 1 :: width] - 1] != _NEWLINE).any():
        return None
    # Each cell moves, with the tab or newline after it, from the order of the rows to that of the columns.
    sizes = np.diff(ends, prepend=0).reshape(-1, width).T.ravel()
    new_ends = sizes.cumsum()
    sources = (ends.reshape(-1, width).T.ravel() - new_ends).repeat(sizes)
    sources += np.arange(len(codes))
    moved = codes.take(sources, mode="clip")
    moved[new_ends - 1] = _NEWLINE
    edges = pairwise([0, *new_ends[len(rows) - 1 :: len(rows)].tolist()])
    return [str(moved.data[start : end - 1], "utf-8", "surrogatepass") for start, end in edges]


def _tidied_row(row: Row) -> Batch:
    line, cells = row
    check_size(0, len(cells))
    text = "".join(cells)
    is_tidy = text.isascii() and text.isprintable() and " " not in text
    return [line], ["\t".join(cells if is_tidy else map(tidy, cells))]


def _tidied_block(block: Block) -> Batch:
    text = block.text
    if not _is_tidy(text):
        # A row that is tidied whole may keep one space at either end of a cell.
        text = "\n".join(map(tidy, text.split("\n"))).replace(" \0", "\0").replace("\0 ", "\0")
    rows = text.replace("\0", "\t").split("\n")
    if max(map(len, rows)) >= MAX_COLUMNS:
        check_size(0, max(row.count("\t") for row in rows) + 1)
    return range(block.line, block.line + len(rows)), rows


def _is_tidy(text: str) -> bool:
    """Whether a block is ASCII, and each of its spaces stands alone inside a cell."""
    if not text.isascii() or any(space in text for space in _ODD_SPACES):
        return False
    if " " not in text:
        return True
    codes = np.frombuffer(f"\n{text}\n".encode(), np.uint8)
    spaces = np.flatnonzero(codes == _SPACE)
    return bool((np.minimum(codes[spaces - 1], codes[spaces + 1]) > _SPACE).all())
