"""Columns that say which row or subject this is, and nothing about it."""

import re

import numpy as np

from engine.data.tables.columns import Column

_NAME = re.compile(
    r"(?i:^(index|row|rownames|no\.?|#|unnamed: 0)$|(^|[ _.-])id$)|[a-z](Id|ID)$"
    r"|(?i:^(subj(ect)?|patient|participant|person|user|customer|client|student|animal|household|employee"
    r"|record|order|case|serial)[ _.-]?(id|no\.?|nr\.?|num(ber)?|#|code)?$)"
)
_FEW_VALUES = 10
_WORDS_OF_FREE_TEXT = 6


def is_identifier(column: Column) -> bool:
    """Whether a column names or numbers its rows, or is free text: nothing that a model should learn from."""
    if column.categories is None and column.has_heading and not _NAME.search(column.name):
        return False
    present = column.present
    if column.categories is not None:
        distinct = len(column.categories)
        if distinct <= _FEW_VALUES:
            return False
        return bool(distinct > len(present) / 2 or is_free_text(column) or _NAME.search(column.name))
    if column.is_date or np.any(present != np.round(present)):
        return False
    distinct = len(np.unique(present))
    return distinct == len(present) > 2 or (column.has_heading and distinct > _FEW_VALUES)


def is_free_text(column: Column) -> bool:
    names = column.categories or ()
    return len(names) > _FEW_VALUES and bool(
        np.mean([name.count(" ") + 1 for name in names[:1000]]) >= _WORDS_OF_FREE_TEXT
    )


def has_identifier_name(column: Column) -> bool:
    return bool(_NAME.search(column.name)) and not np.any(column.present % 1)
