"""A sparse matrix from Python. Built-in models and checks get dense columns, so of a wide one only some."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.data.readers.rows import MAX_CELLS
from engine.messages import Notice, SetupError
from engine.task import Floats, Integers

_MAX_DENSE_COLUMNS = 500
_REST = "other columns"


@dataclass(frozen=True, eq=False)
class SparseRows:
    """`kept` are the places of the columns that are made dense."""

    matrix: Any
    kept: Integers

    @classmethod
    def of(cls, given: Any, kept: Integers | None = None) -> "SparseRows":
        """By default the fullest columns are kept. Raises SetupError."""
        if len(given.shape) != 2:
            raise SetupError("X", f"needs rows and columns, and has the shape {given.shape}.")
        matrix = given.tocsr(copy=True)
        if kept is None:
            most = min(_MAX_DENSE_COLUMNS, max(MAX_CELLS // max(matrix.shape[0], 1) - 1, 1))
            counts = np.bincount(matrix.indices, minlength=matrix.shape[1])
            kept = np.sort(np.argsort(-counts, kind="stable")[:most])
        return cls(matrix, kept)

    @property
    def is_wide(self) -> bool:
        return len(self.kept) < self.matrix.shape[1]

    @property
    def notices(self) -> tuple[Notice, ...]:
        text = (
            f"Your own model gets all {self.matrix.shape[1]:,} columns. Built-in models and the checks get "
            f"the {len(self.kept):,} fullest, and a sum of the rest."
        )
        return (Notice("wide-sparse", text),) * self.is_wide

    def named_columns(self) -> list[tuple[str, Floats]]:
        named = list(zip(self._names, self.matrix[:, self.kept].toarray().T.astype(float), strict=True))
        # With uneven weights, so that rows which differ only there are not taken for copies.
        weights = np.random.default_rng(0).uniform(1, 2, self.matrix.shape[1])
        weights[self.kept] = 0
        return named + [(_REST, self.matrix @ weights)] * self.is_wide

    def inputs(self, columns: dict[str, Floats], rows: Integers | None) -> Any:
        """Of the features in `columns`. Points that are no rows of the table have only the dense ones."""
        used = self._used(columns)
        if rows is not None:
            return self.matrix[rows] if used.all() else self.matrix[rows][:, np.flatnonzero(used)]
        dense = np.zeros((len(next(iter(columns.values()))), len(used)), self.matrix.dtype)
        for name, place in zip(self._names, self.kept, strict=True):
            dense[:, place] = columns.get(name, 0)
        return type(self.matrix)(dense[:, used])

    @property
    def _names(self) -> list[str]:
        return [f"x{place + 1}" for place in self.kept]

    def _used(self, names: Collection[str]) -> Any:
        used = np.full(self.matrix.shape[1], _REST in names)
        used[self.kept] = [name in names for name in self._names]
        return used
