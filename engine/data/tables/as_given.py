"""Giving the user's own model its columns back: their names, order, types, categories and gaps."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

import numpy as np

from engine.data.tables.columns import NAMED_AS_CODES, Column
from engine.data.tables.sheet import Sheet
from engine.data.years import moments_of
from engine.task import Flags, Floats, Integers


@dataclass(frozen=True, eq=False)
class _Lookup:
    """One column's distinct numbers, NaN last, and the value that each stands for."""

    name: Any
    keys: Floats
    values: Any

    @classmethod
    def of(cls, column: Column) -> "_Lookup":
        keys, first = np.unique(column.values, return_index=True)
        if column.original is None:
            return cls(column.name, keys, as_read(column, keys))
        name, values = column.original
        return cls(name, keys, _taken(values, first))

    def take(self, numbers: Floats) -> Any:
        """A point on a drawn curve, which is no row of the table, gets the nearest value that is."""
        known = self.keys[~np.isnan(self.keys)]
        after = np.minimum(known.searchsorted(numbers), max(len(known) - 1, 0))
        before = np.maximum(after - 1, 0)
        nearest = np.where(
            np.abs(self.keys[before] - numbers) < np.abs(self.keys[after] - numbers), before, after
        )
        return _taken(self.values, np.where(np.isnan(numbers), len(self.keys) - 1, nearest))


class GivenColumns:
    """See engine.task.AsGiven. Equal only to its own copies."""

    def __init__(
        self, sheet: Sheet, lookups: dict[str, tuple[int, _Lookup]], target: Column, labels: Any
    ) -> None:
        self.names, self._lookups = tuple(lookups), list(lookups.values())
        self._form, self._index, self._labels, self._token = sheet.form, sheet.index, labels, uuid4().hex
        self.sparse = sheet.sparse
        # A target that came as a pandas series goes back as one.
        given = target.original[1] if target.original else None
        self._series = given if hasattr(given, "iloc") else None

    @classmethod
    def of(
        cls, sheet: Sheet, features: Sequence[Column], target: Column, class_rows: Flags | None
    ) -> "GivenColumns":
        """`features` are in the order of the numbers that a fit gets. `class_rows` is None for regression."""
        order = {name: place for place, name in enumerate(sheet.names)}
        places = sorted(range(len(features)), key=lambda place: order[features[place].name])
        labels = None
        if class_rows is not None:
            # Through a list, so that labels with gaps elsewhere in the column get their plain type.
            labels = np.array(list(_Lookup.of(target).take(np.unique(target.values[class_rows]))))
        lookups = {features[place].name: (place, _Lookup.of(features[place])) for place in places}
        return cls(sheet, lookups, target, labels)

    def inputs(self, x: Floats, rows: Integers | None = None) -> Any:
        if self.sparse:
            return self.sparse.inputs({lookup.name: x[:, place] for place, lookup in self._lookups}, rows)
        given = self._unindexed(x)
        return given if rows is None or self._index is None else given.set_axis(self._index[rows])

    def _unindexed(self, x: Floats) -> Any:
        columns = {lookup.name: lookup.take(x[:, place]) for place, lookup in self._lookups}
        if self._form == "series":
            return next(iter(columns.values()))
        if self._form == "polars":
            import polars

            return polars.DataFrame(columns, nan_to_null=False)
        if self._form == "array":
            arrays = list(columns.values())
            is_mixed = len({array.dtype.kind in "biuf" for array in arrays}) > 1
            return np.column_stack([array.astype(object) for array in arrays] if is_mixed else arrays)
        import pandas

        return pandas.DataFrame(columns)

    def targets(self, y: Floats, rows: Integers | None = None) -> Any:
        values = y.copy() if self._labels is None else self._labels[y.astype(np.intp)]
        if rows is None or self._series is None:
            return values
        import pandas

        return pandas.Series(values, self._series.index[rows], name=self._series.name)

    def __repr__(self) -> str:
        return self._token

    def __eq__(self, other: object) -> bool:
        return isinstance(other, GivenColumns) and self._token == other._token

    def __hash__(self) -> int:
        return hash(self._token)


def _taken(values: Any, rows: Integers) -> Any:
    return values.iloc[rows].reset_index(drop=True) if hasattr(values, "iloc") else values[rows]


def as_read(column: Column, keys: Floats) -> Any:
    """A file's values, in the types that pandas would give them, with dates as dates."""
    has_gaps = bool(np.isnan(keys).any())
    if column.cause == NAMED_AS_CODES:
        keys = column.numbers_of(keys)
    elif column.categories is not None:
        words = [np.nan if np.isnan(key) else column.categories[int(key)] for key in keys]
        if not has_gaps and {str(word).casefold() for word in words} <= {"true", "false"}:
            return np.array([str(word).casefold() == "true" for word in words])
        return np.array(words, dtype=object)
    if column.is_date:
        return moments_of(keys)
    is_whole = not has_gaps and bool(((keys == keys.round()) & (np.abs(keys) < 2**53)).all())
    return keys.astype(np.int64) if is_whole else keys
