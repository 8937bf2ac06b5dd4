"""Rows that were entered more than once, as opposed to rows that agree by chance."""

from collections.abc import Iterable, Sequence

import numpy as np

from engine.data.tables.file import FileData
from engine.messages import Notice, counted
from engine.task import Floats, Integers

# Repeats count as copies when they are this many times as common as with the columns shuffled.
_BEYOND_CHANCE = 10
_SHUFFLES = 3
# One repeat proves nothing: Fisher's irises have two flowers that measured alike.
_MIN_REPEATS = 2
# Two or three related columns agree far more often than shuffled ones do, unless their values are many.
_MIN_COLUMNS = 5
_SUMMED_COLUMNS = 4


def find_duplicates(columns: Sequence[Floats]) -> Integers | None:
    """A code that equal rows share, or None if the repeats are no more than coarse values explain."""
    if _all_differ(columns):
        return None
    codes = _row_codes(columns)
    if _repeats(codes) < _MIN_REPEATS:
        return None
    if len(columns) < _MIN_COLUMNS and all(len(np.unique(c)) < 0.9 * (codes.max() + 1) for c in columns):
        return None
    # Rows that lack most of their cells agree easily, so each number of gaps is judged apart.
    gaps, rng = np.sum([np.isnan(column) for column in columns], axis=0), np.random.default_rng(0)
    shuffled = (_row_codes(_shuffled(column, rng) for column in columns) for _ in range(_SHUFFLES))
    chance = np.mean([_repeats_by(gaps, each) for each in shuffled], axis=0)
    is_copied = (_repeats_by(gaps, codes) > _BEYOND_CHANCE * chance)[gaps]
    codes = _row_codes([np.where(is_copied, codes, -1.0 - np.arange(len(codes)))])
    return codes if _repeats(codes) >= _MIN_REPEATS else None


def duplicates_notice(codes: Integers, data: FileData) -> Notice:
    has = f"The table has {counted(_repeats(codes), 'repeated row')}."
    if "duplicate-rows" in data.ignore_checks:
        text = f"{has} They are split at random, and testing on a copy flatters flexible models."
        return Notice("ignored-check", text, fix=data.restoring("duplicate-rows", "Keep them together"))
    text = f"{has} Each stays with its copies on one side of every split."
    return Notice("duplicate-rows", text, fix=data.overruling("duplicate-rows", "Split them at random"))


def _all_differ(columns: Sequence[Floats]) -> bool:
    """A quick proof for most tables: rows whose weighted sums differ cannot be equal."""
    weights = np.random.default_rng(0).uniform(size=len(columns)) / len(columns)
    sums = np.zeros(len(columns[0]))
    for column, weight in zip(columns[:_SUMMED_COLUMNS], weights, strict=False):
        sums += np.where(np.isfinite(column), column, 0) * weight
    return len(np.unique(sums)) == len(sums)


def _repeats(codes: Integers) -> int:
    return len(codes) - 1 - int(codes.max())


def _repeats_by(gaps: Integers, codes: Integers) -> Integers:
    """For each number of gaps in a row."""
    return np.bincount(gaps) - np.bincount(gaps[np.unique(codes, return_index=True)[1]])


def _shuffled(column: Floats, rng: np.random.Generator) -> Floats:
    """The gaps stay where they are."""
    shuffled, is_known = column.copy(), ~np.isnan(column)
    shuffled[is_known] = rng.permutation(column[is_known])
    return shuffled


def _row_codes(columns: Iterable[Floats]) -> Integers:
    codes = np.zeros(1, np.intp)
    for column in columns:
        column_codes = np.unique(column, return_inverse=True)[1]
        codes = np.unique(codes * len(column) + column_codes, return_inverse=True)[1]
        if not _repeats(codes):
            break
    return codes
