"""Headers of several rows: groups above the names, or units below them."""

import re
from dataclasses import dataclass
from itertools import accumulate

from engine.data.readers.layout import NUMBER, SAMPLE_ROWS, is_data_row
from engine.data.readers.rows import Row
from engine.messages import Notice

_FIGURE = re.compile(r"\W{0,3}\d")
_UNIT = re.compile(r"[(\[].*[)\]]|[%$€£¥]|°[CF]?|[kmc]?[gm][23²³]?|EUR|USD|GBP")
# What a row of data may hold in place of a number.
_GAP = re.compile(r"[-–—.?]*|#.+|<?n\W?[adv]\.?>?|nan|null|none|missing", re.IGNORECASE)


@dataclass(frozen=True)
class Header:
    line: int
    names: list[str]
    body: list[Row]
    notices: tuple[Notice, ...] = ()


def double_header(rows: list[Row], start: int) -> Header | None:
    """The header of two rows, if there is one at or just above `start`, the first full row."""
    first, body = rows[start][1], rows[start + 1 :]
    if len(body) > 4 and _has_third_row(first, body):
        text = f"Lines {body[0][0]} and {body[1][0]} are taken as part of the header, and left out."
        return Header(rows[start][0], first, body[2:], (Notice("assumed-header", text),))
    if len(body) > 3 and _is_second_row(first, body[0][1], body[1:]):
        return _merged(rows[start], body[0], body[1:])
    if start > 0 and body and _has_repeats(first) and not is_data_row(first, body):
        header = _merged(rows[start - 1], rows[start], body)
        return None if _has_repeats(header.names) else header
    if start > 1 and body and is_data_row(first, body):
        header = _merged(rows[start - 2], rows[start - 1], rows[start:])
        is_whole = len(header.names) == len(first) and all(header.names)
        return header if is_whole and not any(map(NUMBER.fullmatch, header.names)) else None
    return None


def _has_third_row(names: list[str], body: list[Row]) -> bool:
    """As in a survey's export: the names, the questions, and then the tool's own record of each."""
    is_record = all(cell.startswith('{"') for cell in body[1][1]) and not body[2][1][0].startswith('{"')
    is_wordy = all(_is_second_row(names, cells, body[2:]) for _, cells in body[:2])
    return not _has_repeats(names) and all(names) and (is_record or is_wordy)


def _is_second_row(upper: list[str], lower: list[str], body: list[Row]) -> bool:
    """Whether `lower` has words above the numbers, and nothing in common with the rows below it."""
    if len(lower) != len(upper) or lower == upper or any(map(_FIGURE.match, lower)):
        return False
    below = [cells for _, cells in body[:SAMPLE_ROWS] if len(cells) == len(lower) and cells != upper]
    words = set()
    for cell, column in zip(lower, zip(*below, strict=True), strict=False):
        if _GAP.fullmatch(cell):
            continue
        if cell in column:
            return False
        filled = [other for other in column if not _GAP.fullmatch(other)]
        if sum(bool(_FIGURE.match(other)) for other in filled) > 0.8 * len(filled):
            words.add(cell)
    # A single word may be a slip in the first row of data.
    return len(words) > 1 or any(_has_repeats(upper) or _UNIT.fullmatch(word) for word in words)


def _merged(upper: Row, lower: Row, body: list[Row]) -> Header:
    width = max(len(upper[1]), len(lower[1]))
    top, bottom = (cells + [""] * (width - len(cells)) for _, cells in (upper, lower))
    pairs = list(zip(top, bottom, strict=True))
    if not _has_repeats(top) and all(above or not below for above, below in pairs):
        line, names, outcome = upper[0], top, f"line {upper[0]} gives the names"
    elif not _has_repeats(names := [below or above for above, below in pairs]):
        line, outcome = lower[0], f"line {lower[0]} gives the names"
    else:
        # A heading that spans several columns is stored in the first of them.
        groups: list[str] = list(accumulate(top, _or_left))
        names = [
            f"{group} {below}".strip() if below and below != group else above or below
            for group, (above, below) in zip(groups, pairs, strict=True)
        ]
        line, outcome = upper[0], "the names join the two"
    text = f"Lines {upper[0]} and {lower[0]} are both taken as the header, and {outcome}."
    return Header(line, names, body, (Notice("assumed-header", text),))


def _or_left(left: str, cell: str) -> str:
    return cell or left


def _has_repeats(names: list[str]) -> bool:
    filled = list(filter(None, names))
    return len(set(filled)) < len(filled)
