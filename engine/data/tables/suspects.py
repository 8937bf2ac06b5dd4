"""Numbers such as -999 that stand for "not known", and would be fitted as measurements."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.data.readers.rows import Cell, Dialect
from engine.data.tables.columns import Column
from engine.data.tables.dates import date_texts, read_dates
from engine.data.tables.missing import cells_by_place, values_of, with_cells
from engine.messages import Fix, Notice, counted, listed, quoted
from engine.task import Floats, Integers

# Nines, and the ends of the integer types, are suspect even once. The survey codes must be repeated.
_USUAL = re.compile(
    r"-?99+(\.9+)?(e\+\d+)?|-999\.25|-32768|-?32767|65535|-2147483648|2147483647|-?1e\+[23]\d"
)
_SURVEY = re.compile(r"-?(9+[5-8]|66+|77+|88+)|-?9")
_DEFAULT_DATES = read_dates("1753-01-01\n1899-12-30\n1899-12-31\n1900-01-01\n1904-01-01\n1970-01-01", "")
# Only this many of the lowest and of the highest values are looked at.
_ENDS = 5
_REPEATED = 3
# A few values that are not counted in ones, such as the prices of plans, can lie this many ranges apart.
_FEW_TIERS, _TIER_REACH = 10, 20
# These may lie among a signed column's values, and are then known by being so many times as common.
_WITHIN, _SPIKE = (-999.0, -9999.0, -99999.0), 5


def with_codes_settled(columns: list[Column], given: Dialect) -> list[Column]:
    """A plain code becomes a gap, and any other a question.

    Columns that share their codes share their buttons, so that a survey needs a single click.
    """
    kept = cells_by_place(given.not_missing, [column.name for column in columns], "data.not_missing")
    found, sharing = [], defaultdict(list)
    for column, cells in zip(columns, kept, strict=True):
        codes = [code for code in suspect_codes(column) if code not in values_of(cells, column)]
        found.append(codes)
        sharing[_as_cells(codes, column)].append(column.name)
    return [
        _settled(column, codes, sharing[_as_cells(codes, column)], given) if codes else column
        for column, codes in zip(columns, found, strict=True)
    ]


def suspect_codes(column: Column) -> list[float]:
    present = column.present
    if column.categories is not None or not len(present):
        return []
    if not column.is_date and (spikes := [code for code in _WITHIN if _is_spike(code, present)]):
        return spikes + suspect_codes(replace(column, values=present[~np.isin(present, spikes)]))
    # Any other code lies beyond all the other values, so most columns need no sorting.
    if not any(_may_be_code(end, column.is_date, True) for end in (present.min(), present.max())):
        return []
    values, counts = np.unique(present, return_counts=True)
    is_candidate = np.zeros(len(values), dtype=bool)
    few_negatives = bool(np.count_nonzero(values < 0) <= _REPEATED)
    for place in {*range(len(values))[:_ENDS], *range(len(values))[-_ENDS:]}:
        is_candidate[place] = _may_be_code(values[place], column.is_date, few_negatives)
    others, their_counts = values[~is_candidate], counts[~is_candidate]
    if len(others) < 2:
        return []
    return [
        float(value)
        for value, count in zip(values[is_candidate], counts[is_candidate], strict=True)
        if (
            max(others[0] - value, value - others[-1]) > max(np.ptp(others), 10)
            if column.is_date
            else _stands_apart(value, count, others, their_counts)
        )
    ]


def _is_spike(code: float, present: Floats) -> bool:
    """Whether it is far more common than the values next to it, in a column that reaches so low."""
    if (count := np.count_nonzero(present == code)) < _SPIKE:
        return False
    values, counts = np.unique(present[present != code], return_counts=True)
    is_within = len(values) > 2 * _ENDS and values[0] < code / 2
    return bool(is_within and count >= _SPIKE * counts[np.abs(values - code).argsort()[: 2 * _ENDS]].mean())


def _are_tiers(others: Floats) -> bool:
    values = np.unique(others)
    return len(values) <= _FEW_TIERS and bool(np.diff(values).min() > 1)


def _may_be_code(value: float, is_date: bool, few_negatives: bool) -> bool:
    if is_date:
        return value in _DEFAULT_DATES or value >= 9999
    text, is_lone_negative = f"{value:.15g}", few_negatives and value < 0 and value.is_integer()
    return bool(_USUAL.fullmatch(text) or _SURVEY.fullmatch(text) or is_lone_negative)


def _stands_apart(value: float, count: int, others: Floats, counts: Integers) -> bool:
    """`others` are the column's other values, sorted, and `counts` how often each occurs."""
    gap, spread = max(others[0] - value, value - others[-1]), np.ptp(others)
    is_repeated, is_only_negative = count >= _REPEATED, value < 0 <= others[0]
    if gap <= 0:
        return False
    if value == 9:
        return is_repeated and gap >= max(spread, 4) and bool((np.diff(others) == 1).all())
    if _USUAL.fullmatch(f"{value:.15g}"):
        # Among prices such as 199 and 349, 999 is one more.
        if value > 0 and np.mean(np.floor(others) % 10 == 9) > 0.5:
            return gap > (_TIER_REACH if _are_tiers(others) else 5) * spread
        # A measurement ends at 99 by chance far more often than at 999.
        once, repeatedly = (3, 0.5) if abs(value) < 100 else (0.5, 0.2)
        return is_only_negative or gap > spread * (repeatedly if is_repeated else once)
    if not is_repeated:
        return False
    if is_only_negative and len(others) > _ENDS:
        # A scale that happens to reach -1 gets there in its usual steps, and seldom.
        return gap > 5 * np.median(np.diff(others)) or count > 5 * counts[:_ENDS].max()
    return gap > (1 if value == -9 else 3) * spread


def _as_cells(codes: list[float], column: Column) -> tuple[Cell, ...]:
    if column.is_date:
        return tuple(date_texts(codes))
    return tuple(int(code) if code.is_integer() and abs(code) < 1e15 else code for code in codes)


def _is_plain(code: float, count: int, others: Floats, is_date: bool) -> bool:
    """Whether no measurement would end up there. A lone 99, or a −1, might."""
    if is_date:
        return count >= _REPEATED or code >= 9999
    gap, spread = max(others.min() - code, code - others.max()), np.ptp(others)
    if not _USUAL.fullmatch(f"{code:.15g}"):
        return False
    if code < 0 <= others.min():
        return code <= -999 or count >= _REPEATED
    if code in _WITHIN and count >= _SPIKE:
        return True
    reach = _TIER_REACH if code > 0 and _are_tiers(others) else 2
    return bool(gap > reach * spread and (abs(code) >= 999 or count >= _REPEATED))


def _settled(column: Column, codes: list[float], names: Sequence[str], given: Dialect) -> Column:
    cells, is_code = _as_cells(codes, column), np.isin(column.values, codes)
    others = column.present[~np.isin(column.present, codes)]
    ends = [others.min(), others.max()]
    low, high = date_texts(ends) if column.is_date else (f"{end:.6g}".replace("-", "−") for end in ends)
    shown = listed(str(cell) if column.is_date else f"{cell:.15g}".replace("-", "−") for cell in cells)
    rows = counted(int(is_code.sum()), "row")
    has = f"{quoted(column.name)} has {shown} in {rows}, and otherwise {low} to {high}."
    where = f" in {len(names):,} columns" * (len(names) > 1)
    blank = Fix(
        f"Treat as missing{where}", {"data.missing_values": with_cells(given.missing_values, names, cells)}
    )
    keep = Fix(f"Keep as a value{where}", {"data.not_missing": with_cells(given.not_missing, names, cells)})
    # Beside one plain code, such as −999, its neighbours −998 and −997 are codes too.
    is_plain = any(_is_plain(c, int((column.values == c).sum()), others, column.is_date) for c in codes)
    if given.keeps_codes:
        notice = Notice("ignored-check", f"{has} It is fitted as it is.", column.name, blank)
    elif is_plain:
        notice = Notice("suspect-code", f"{has} That is taken as a code for missing.", column.name, keep)
        column = replace(column, values=np.where(is_code, np.nan, column.values), original=None, coded=column)
    else:
        text = f"{has} It may be a code for missing (data.missing_values)."
        notice = Notice(
            "suspect-code",
            text,
            column.name,
            blank,
            f"Does {shown} in {quoted(column.name)} mean missing?",
            keep,
        )
    return replace(column, notices=(*column.notices, notice))
