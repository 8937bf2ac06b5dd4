"""Columns that say which row or subject this is, and nothing about it."""

import re

import numpy as np

from engine.data.tables.columns import Column

_NAME = re.compile(
    r"(?i:^(index|row|rownames|no\.?|#|unnamed: 0)$|(^|[ _.-])id$)|[a-z](Id|ID)$"
    r"|(?i:^(subj(ect)?|patient|participant|person|user|customer|client|student|animal|household|employee"
    r"|record|order|case|serial)[ _.-]?(id|no\.?|nr\.?|num(ber)?|#|code)?$)"
)
# These may also name a measurement, so the column must count its rows.
_COUNTER = re.compile(
    r"X|(?i:idx|ix|level_0|_c0|v1|var1|\.\.\.1|unnamed.*|obs(ervation)?|nr\.?|num(ber)?|seq\w*|line|n°"
    r"|(s|sl|sr|row|index|line|obs)[ _.-]*(no\.?|nr|num(ber)?|id|idx|index|names?))"
)
FEW_VALUES = 10
_WORDS_OF_FREE_TEXT = 6


def is_identifier(column: Column) -> bool:
    """Whether a column names or numbers its rows, or is free text: nothing that a model should learn from."""
    if column.is_index or (
        (not column.has_heading or _COUNTER.fullmatch(column.name)) and _counts_rows(column)
    ):
        return True
    if column.categories is None and column.has_heading and not _NAME.search(column.name):
        return False
    present = column.present
    if column.categories is not None:
        distinct = len(column.categories)
        if distinct <= FEW_VALUES:
            return False
        return bool(distinct > len(present) / 2 or is_free_text(column) or _NAME.search(column.name))
    if column.is_date or np.any(present != np.round(present)):
        return False
    distinct = len(np.unique(present))
    return distinct == len(present) > 2 or (column.has_heading and distinct > FEW_VALUES)


def _counts_rows(column: Column) -> bool:
    """It may start again, as in frames that were joined, or have been shuffled."""
    values = column.values
    if column.categories is not None or len(values) <= FEW_VALUES or values.min() not in (0, 1):
        return False
    return any(np.mean(np.diff(order) == 1) > 0.9 for order in (values, np.sort(values)))


def is_free_text(column: Column) -> bool:
    names = column.categories or ()
    return len(names) > FEW_VALUES and bool(
        np.mean([name.count(" ") + 1 for name in names[:1000]]) >= _WORDS_OF_FREE_TEXT
    )


def has_identifier_name(column: Column) -> bool:
    return bool(_NAME.search(column.name)) and not np.any(column.present % 1)
