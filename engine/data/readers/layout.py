"""Telling a table's header and rows from the titles, totals and notes around them."""

import re
from collections import Counter
from collections.abc import Callable

import numpy as np

from engine.data.readers.rows import Row
from engine.messages import Notice, listed

SAMPLE_ROWS = 60
NUMBER = re.compile(r"[-+]?(?!\.\.)[\d.,]*\d(e[-+]?\d+)?", re.IGNORECASE)
_YEAR = re.compile(r"(19|20)\d\d")
_SUMMARY = re.compile(
    r"((grand |sub)?totals?|totale|totaal|sum|summe|somme|suma|gesamt(summe|ergebnis)?|mean|average|avg"
    r"|median|mittelwert|moyenne|min(imum)?|max(imum)?|count|sd|(st|std|standard)\.? ?(dev(iation)?)?\.?"
    r"|variance|итого|合計|合计)( ?\(.*\))?",
    re.IGNORECASE,
)


def header_position(rows: list[Row]) -> int:
    """The first row that is about as full as the table. Titles and notes above it fill fewer cells."""
    sample = [cells for _, cells in rows[:SAMPLE_ROWS]]
    usual = Counter(sum(map(bool, cells)) for cells in reversed(sample)).most_common(1)[0][0]
    for position, cells in enumerate(sample):
        filled = sum(map(bool, cells))
        names_all_but_row_labels = filled == usual - 1 > 1 and (
            not cells[0] or _labels_rows(sample[position + 1 :])
        )
        is_comment = cells[0].startswith(("# ", "sep=")) and filled != usual
        is_comment |= (filled < usual or cells[0].startswith("#")) and _opens_with_header(
            sample[position + 1 : position + 3], usual
        )
        if not is_comment and (filled >= usual or names_all_but_row_labels or filled > max(2, usual * 0.6)):
            return position
    return 0


def _opens_with_header(rows: list[list[str]], width: int) -> bool:
    """Whether a full row of words is followed by one with numbers."""
    has_numbers = [any(map(NUMBER.fullmatch, cells)) for cells in rows]
    return has_numbers == [False, True] and sum(map(bool, rows[0])) == width


def _labels_rows(rows: list[list[str]]) -> bool:
    return [cells[0] for cells in rows[:2]] == ["1", "2"]


def is_data_row(header: list[str], body: list[Row]) -> bool:
    """Whether the would-be header is a row like the others. Years and even steps can be names."""
    below = [cells for _, cells in body[:SAMPLE_ROWS] if len(cells) >= len(header)]
    numbers = {place: name for place, name in enumerate(header) if NUMBER.fullmatch(name)}
    if not numbers:
        return (
            all(any(cells[place] == name for cells in below) for place, name in enumerate(header))
            and header not in below
        )
    if all(_YEAR.fullmatch(name) for name in numbers.values()):
        return bool(below) and all(_YEAR.fullmatch(cells[place]) for cells in below[:3] for place in numbers)
    steps = np.diff([int(name) for name in numbers.values() if name.isdecimal() and len(name) < 16])
    is_sequence = len(steps) == len(numbers) - 1 > 1 and steps.min() == steps.max() > 0
    return not (is_sequence or header == ["0", "1"] not in below)


def is_footer(body: list[list[str]], width: int, is_above: Callable[[int, str], bool]) -> bool:
    """Whether the last row is a lone note, or opens with a word such as "Total" that is no category.

    `is_above` says whether a column has a cell in the rows before `body`.
    """
    filled = [(place, cell) for place, cell in enumerate(body[-1]) if cell]
    place, word = filled[0]
    is_note = width > 1 and len(filled) == 1 and place == 0 and " " in word
    if len(body) < 3 or not (is_note or _SUMMARY.fullmatch(word.rstrip(":"))):
        return False
    return not is_above(place, word) and all(row[place : place + 1] != [word] for row in body[:-1])


def summary_notice(*lines: int) -> Notice:
    if len(lines) > 1:
        return Notice("dropped-rows", f"Lines {listed(map(str, lines), 5)} are totals, and are left out.")
    return Notice("dropped-rows", f"Line {lines[0]} is a summary or a note, and is left out.")
