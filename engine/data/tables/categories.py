"""Text as categories, with the slips of typing that would split one category in two."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator

import numpy as np

from engine.data.tables.columns import MAX_CLASSES, Column
from engine.data.tables.numbers import MISSING
from engine.messages import Notice, counted, listed, quoted

_STRAY_MARKS = ".,;: "
# A spelling may be a slip for another that is this many times as common.
_RARITY = 8
_LONGEST_NAME = 40


def categorical(name: str, text: str, kept: Collection[str]) -> Column:
    """Spellings that differ only in letter case or a final stop are merged, unless one would be left.

    `kept` are the spellings, in lower case, that are not to count as missing.
    """
    cells, gaps = text.split("\n"), MISSING.difference(kept)
    every = Counter(cells)
    counts = {cell: count for cell, count in every.most_common() if cell.casefold() not in gaps}
    folded = {cell: folded_name(cell) for cell in counts}
    if len(set(folded.values())) < 2:
        folded = {cell: cell for cell in counts}
    shown = {folded[cell]: cell for cell in reversed(counts)}
    order = sorted(shown)
    places = {key: place for place, key in enumerate(order)}
    codes = {cell: float(places[folded[cell]]) if cell in folded else np.nan for cell in every}
    values = np.fromiter(map(codes.__getitem__, cells), float, len(cells))
    merged = [
        f"{quoted(cell)} counts as {quoted(shown[key])}" for cell, key in folded.items() if shown[key] != cell
    ]
    slips = list(_slips({cell: counts[cell] for cell in shown.values()}))
    notices = tuple(
        Notice(code, f"In {quoted(name)}, {listed(found, 2)}.{advice}", name)
        for code, found, advice in (
            ("merged-categories", merged, ""),
            ("similar-categories", slips, " They count as different."),
        )
        if found
    )
    gap_words = tuple(sorted(every.keys() - counts.keys() - {""}))
    return Column(name, values, tuple(shown[key] for key in order), notices=notices, gap_words=gap_words)


def folded_name(cell: str) -> str:
    bare = cell.rstrip(_STRAY_MARKS)
    return (bare if bare != cell and bare[-1:].isalpha() else cell).casefold()


def _slips(counts: dict[str, int]) -> Iterator[str]:
    names = [name for name in counts if len(name) <= _LONGEST_NAME] if len(counts) <= 5 * MAX_CLASSES else []
    letters = {name: _letters(name) for name in names}
    for rare in names:
        for common in names:
            is_respelt = letters[rare] == letters[common] != "" and rare != common
            if (is_respelt and counts[rare] * 2 < counts[common]) or (
                counts[rare] <= 2
                and counts[rare] * _RARITY <= counts[common]
                and _is_typo(rare.casefold(), common.casefold())
            ):
                yield f"{quoted(rare)} ({counted(counts[rare], 'row')}) may be a slip for {quoted(common)}"
                break


def _letters(name: str) -> str:
    """A name without accents, spaces and punctuation. Signs that grade, as in A+, A- and A*, stay."""
    if len(name) < 3 or any(map(str.isdigit, name)):
        return ""
    plain = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFD", name.casefold()))
    return re.sub(r"""[ _.,;:'’"`´!?]|-(?=\w)|(?<=\w{4})\*""", "", plain)


def _is_typo(one: str, other: str) -> bool:
    """Whether a single word, of four letters or more, has a letter added, lost, changed or swapped."""
    words = set(one.split()) ^ set(other.split())
    if len(words) != 2 or not all(word.isalpha() for word in words):
        return False
    short, long = sorted(words, key=len)
    if len(long) < 4 or len(long) - len(short) > 1:
        return False
    if len(short) < len(long):
        return any(long[:place] + long[place + 1 :] == short for place in range(len(long)))
    places = [place for place in range(len(long)) if long[place] != short[place]]
    if len(places) == 1:
        # A first or last letter often tells real names apart: Gambia and Zambia, groupA and groupB.
        return len(long) > 4 and 0 < places[0] < len(long) - 1
    return len(places) == 2 and places[1] == places[0] + 1 and sorted(long) == sorted(short)
