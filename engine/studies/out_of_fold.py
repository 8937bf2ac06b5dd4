"""A model's predictions for rows that it was not trained on, and where they are worst."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isqrt

import numpy as np

from engine.stats.slices import Slice, worse_slices
from engine.studies.folds import Folds
from engine.task import Floats, Integers


@dataclass(frozen=True, eq=False)
class OutOfFold:
    """For each tested row, in the table's order: its first fold, and its prediction and loss there."""

    rows: Integers
    folds: Integers
    fitted: Floats
    losses: Floats
    slices: list[Slice]
    searched: int

    @classmethod
    def of(cls, folds: Folds, tested: Sequence[tuple[int, Floats, Floats]]) -> "OutOfFold":
        """`tested` has each fold's place, predictions and losses."""
        places, fitted, losses = zip(*tested, strict=True)
        tests, table = [folds.each[place].test for place in places], folds.table
        everyone = np.concatenate(tests)
        first = np.unique(table.row_numbers[everyone], return_index=True)[1]
        rows, row_losses = everyone[first], np.concatenate(losses)[first]
        units = folds.units[rows]
        if table.times is not None:
            # Errors that are close in time are alike, so stretches of time are the independent units.
            units = np.sort(table.times[rows]).searchsorted(table.times[rows]) // isqrt(len(rows))
        return cls(
            rows,
            np.repeat(places, list(map(len, tests)))[first],
            np.concatenate(fitted)[first],
            row_losses,
            *worse_slices(table.x[rows], table.task.numeric, row_losses, units),
        )
