"""A model's predictions for rows that it was not trained on, and where they are worst."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import isqrt

import numpy as np

from engine.evaluation.folds import Folds
from engine.evaluation.metrics import squared_metric
from engine.models.sample import Responses
from engine.stats.slices import Slice, worse_slices
from engine.task import Floats, Integers


@dataclass(frozen=True, eq=False)
class OutOfFold:
    """For each tested row, in the table's order: its first fold, and its prediction and loss there."""

    rows: Integers
    folds: Integers
    fitted: Responses
    losses: Floats
    slices: list[Slice]
    searched: int
    # As in Point, but by the places of the rows in `rows`.
    guesses: list[tuple[Integers, Floats]]
    # With a test file: the squared losses of fits to half of the training rows, on the rest and on that file.
    at_home: tuple[Floats, Floats] | None

    @classmethod
    def of(
        cls, folds: Folds, tested: Mapping[int, Responses], guesses: Sequence[tuple[Integers, Floats]]
    ) -> "OutOfFold":
        """`tested` has the model's responses for each fold's test rows, by the fold's place."""
        tests, table = [folds.each[place].test for place in tested], folds.table
        everyone = np.concatenate(tests)
        first = np.unique(table.row_numbers[everyone], return_index=True)[1]
        rows, fitted = everyone[first], Responses.joined(list(tested.values()), axis=-2).at(first)
        squared, unweighted = squared_metric(table.labels), replace(table, weights=None)
        row_losses, units = (
            squared.losses(unweighted, rows, Responses(fitted.values[None]))[0],
            folds.units[rows],
        )
        if table.times is not None:
            # Errors that are close in time are alike, so stretches of time are the independent units.
            units = np.sort(table.times[rows]).searchsorted(table.times[rows]) // isqrt(len(rows))
        places = np.full(table.rows, -1)
        places[rows] = np.arange(len(rows))
        at_home = None
        if table.has_test_file:
            seen, values = guesses[0]
            losses = squared.losses(unweighted, seen, Responses(values))[0]
            at_home = losses[places[seen] < 0], losses[places[seen] >= 0]
        return cls(
            rows,
            np.repeat(list(tested), list(map(len, tests)))[first],
            fitted,
            row_losses,
            *worse_slices(
                table.x[rows],
                table.task.numeric,
                row_losses,
                units,
                table.outputs(rows) if table.labels else None,
            ),
            [(places[seen][places[seen] >= 0], values[0, places[seen] >= 0]) for seen, values in guesses],
            at_home,
        )
