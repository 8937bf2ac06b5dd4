"""Rows that add up other rows. Read as data, one of them can swamp the whole error."""

import re

import numpy as np

from engine.data.tables.columns import Column
from engine.task import Flags

_TOTAL = re.compile(
    r"(.+ )?((sub-?)?totals?|sum|average|(zwischen)?summe|ergebnis|mittelwert):?( .+)?", re.IGNORECASE
)


def total_rows(columns: list[Column]) -> Flags:
    """Labelled rows that sum or average the block above them, and a last row of bare sums."""
    is_labelled = np.zeros(len(columns[0].values), dtype=bool)
    for column in columns:
        codes = [code for code, name in enumerate(column.categories or ()) if _TOTAL.fullmatch(name)]
        is_labelled |= np.isin(column.values, codes)
    numbers = [column.values for column in columns if column.categories is None and not column.is_date]
    is_total = np.zeros_like(is_labelled)
    start = 0
    for row in np.flatnonzero(is_labelled).tolist() if numbers and is_labelled.mean() < 0.4 else ():
        block = np.array([values[start : row + 1] for values in numbers])
        is_total[row] = _summarises(block) or (row == start > 0 and is_total[row - 1])
        start = row + 1
    is_total[-1] |= _ends_in_sums(columns)
    return is_total


def _summarises(block: np.ndarray) -> bool:
    summary, above = block[~np.isnan(block[:, -1]), -1], block[~np.isnan(block[:, -1]), :-1]
    sums, counts = np.nansum(above, axis=1), (~np.isnan(above)).sum(axis=1)
    fits = np.isclose(summary, sums, rtol=1e-3) | np.isclose(summary, sums / np.maximum(counts, 1), rtol=1e-3)
    return bool(len(summary) and counts.max() > 0 and fits.all())


def _ends_in_sums(columns: list[Column]) -> bool:
    """Whether each number in the last row is the sum of those above it, as a spreadsheet's AutoSum leaves."""
    filled = [c.present for c in columns if c.categories is None and not np.isnan(c.values[-1])]
    if not all(
        len(values) > 4 and np.isclose(values[-1], values[:-1].sum(), rtol=1e-4, atol=0) for values in filled
    ):
        return False
    return any(abs(values[-1]) > 2 * np.abs(values[:-1]).max() for values in filled)
