"""A column of numbers, dates or categories."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine.data.labels import Labels
from engine.data.readers.cells import Typed
from engine.data.readers.parquet import parquet_bytes
from engine.data.readers.rows import tidy
from engine.messages import Notice, SetupError, quoted, suggestion
from engine.task import Flags, Floats

MAX_CLASSES = 50
NAMED_AS_CODES = "is named like a column of codes"


@dataclass(frozen=True, eq=False)
class Column:
    """Numbers, years, or codes into `categories`; NaN where missing. One with a `fault` cannot be used."""

    name: str
    values: Floats
    categories: tuple[str, ...] | None = None
    fault: SetupError | None = None
    has_heading: bool = True
    # Whether its file says that it only labels the rows.
    is_index: bool = False
    notices: tuple[Notice, ...] = ()
    is_date: bool = False
    # Why it holds categories although it looks like numbers or dates. These words follow its name.
    cause: str = ""
    # Among categories, the words such as NA that were taken for missing.
    gap_words: tuple[str, ...] = ()
    # If it came from Python: its name there, and its values as a series or an array.
    original: tuple[Any, Any] | None = None
    # If codes such as −999 were taken for missing: the column that still has them.
    coded: "Column | None" = None

    @property
    def present(self) -> Floats:
        is_missing = np.isnan(self.values)
        return self.values[~is_missing] if is_missing.any() else self.values

    def usable(self) -> "Column":
        if self.fault:
            raise SetupError(self.fault.key, self.fault.reason)
        return self

    def numbers_of(self, codes: Floats) -> Floats:
        """For categories that were whole numbers."""
        numbers: Floats = np.array([*map(float, self.categories or ()), np.nan])
        return numbers[np.nan_to_num(codes, nan=-1).astype(np.intp)]

    @property
    def as_stored(self) -> Typed:
        """Before its codes for missing were blanked, or its name made it categories."""
        if self.cause == NAMED_AS_CODES:
            return Typed(self.numbers_of(self.values))
        return Typed((self.coded or self).values, self.categories, self.is_date)

    def as_categories(self) -> "Column":
        levels = np.unique(self.present)
        codes = np.where(np.isnan(self.values), np.nan, levels.searchsorted(self.values))
        names = tuple(self.categories[int(v)] if self.categories else f"{v:.15g}" for v in levels)
        return replace(self, values=codes, categories=names, is_date=False, coded=None)

    def labels(self, rows: Flags) -> Labels:
        """The values in these rows, as classes."""
        distinct, codes = np.unique(self.values[rows], return_inverse=True)
        if len(distinct) > MAX_CLASSES and self.categories:
            cause = self.cause or f"holds text, such as {quoted(self.categories[int(distinct[0])])}"
            raise SetupError(
                "data.target",
                f"{quoted(self.name)} {cause}. So it is no quantity, and its {len(distinct):,} different "
                f"values are past the limit of {MAX_CLASSES} classes.",
            )
        if not 2 <= len(distinct) <= MAX_CLASSES:
            raise SetupError(
                "data.target",
                f"classes need 2 to {MAX_CLASSES} different values, and {quoted(self.name)} has "
                f"{len(distinct):,}.",
            )
        names = self.categories
        return Labels(codes, tuple(names[int(v)] if names else f"{v:.15g}" for v in distinct))


def find_name(wanted: str, names: Sequence[str], key: str) -> int:
    """The place of a column's name, in any letter case. `key` is the setting that asked for it."""
    spelling = tidy(wanted)
    if spelling in names:
        return names.index(spelling)
    found = [place for place, name in enumerate(names) if name.casefold() == spelling.casefold()]
    if len(found) != 1:
        raise SetupError(key, f"there is no column {quoted(wanted)}. {suggestion(spelling, names)}")
    return found[0]


def as_file(columns: Sequence[Column]) -> bytes:
    """A file that is read as exactly these columns."""
    return parquet_bytes({column.name: column.as_stored for column in columns})
