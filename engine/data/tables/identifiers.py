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
# Unless its name says so, a column holds subjects only if it has more values than this, each with fewer rows.
_MANY = 20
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
        words = np.mean([name.count(" ") + 1 for name in column.categories[:1000]])
        return bool(distinct > len(present) / 2 or words >= _WORDS_OF_FREE_TEXT or _NAME.search(column.name))
    if column.is_date or np.any(present != np.round(present)):
        return False
    distinct = len(np.unique(present))
    return distinct == len(present) > 2 or (column.has_heading and distinct > _FEW_VALUES)


def is_subject(column: Column) -> bool:
    """Whether a column seems to name the people or things that were each measured several times."""
    if column.categories is None and not is_identifier(column):
        return False
    counts = np.unique(column.present, return_counts=True)[1]
    if len(counts) <= _FEW_VALUES or counts[counts > 1].sum() <= counts.sum() / 2:
        return False
    is_many = len(counts) > max(_MANY, counts.sum() / _MANY) and counts.max() <= 3 * np.median(counts)
    return bool(_NAME.search(column.name) or is_many)
