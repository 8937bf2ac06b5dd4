"""The folds on which a diagnosis scores every model."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from math import ceil

import numpy as np

from engine.data.dataset import Dataset
from engine.stats.draws import Stream, generator
from engine.stats.splits import Rows
from engine.task import Floats, Integers

# Ten folds leave the fewest rows out of training; past this many rows five cost half and lose little.
_TENFOLD_ROWS = 2_000
_REPEATED_ROWS = 600
# Once this many rows have been tested, further folds add little.
_ENOUGH_TESTED = 10_000
_FORWARD_FOLDS = 5


@dataclass(frozen=True, eq=False)
class Fold:
    """`train` is in random order, with the rows of a unit adjacent. With a time, it runs from the newest."""

    train: Integers
    test: Integers


@dataclass(frozen=True)
class Folds:
    """`table` has some or all of `table_rows`. Rows with one code in `units` are never split apart.

    `rows` leaves out a test file's. `overlap` is Nadeau and Bengio's ratio of test to training rows.
    Equal if they were made from equal rows with the same seed.
    """

    table: Dataset
    table_rows: int
    seed: int
    units: Integers = field(compare=False)
    parts: int = field(compare=False)
    each: tuple[Fold, ...] = field(compare=False)
    rows: int
    overlap: float

    @property
    def x(self) -> Floats:
        return self.table.x

    @property
    def y(self) -> Floats:
        return self.table.y

    @property
    def unit_count(self) -> int:
        return len(np.unique(self.units))

    def pair(self, fold: Fold, halvings: int) -> tuple[Integers, Integers]:
        """Two training sets with no unit in common, each the fold's halved that many times."""
        train, size = fold.train, len(fold.train) >> halvings
        if self.table.times is not None:
            # Two sets from different periods would count drift as variance, so these two are interleaved.
            recent = Rows(2 * size, groups=self.units[train[: 2 * size]])
            train = train[recent.shuffled(generator(self.seed, Stream.SUBSAMPLE, halvings))]
        first, second = train[:size], train[len(train) - size :]
        shared = self.units[first[-1:]]
        if not np.isin(self.units[second], shared).any():
            return first, second
        # The unit that straddles the cut goes to the side that has less without it.
        kept = [part[self.units[part] != shared] for part in (first, second)]
        return (first, kept[1]) if len(kept[0]) < len(kept[1]) else (kept[0], second)


def units_of(table: Dataset) -> Integers | None:
    """A code that the rows of one group share, as do the copies of one row."""
    if table.groups is None or table.duplicates is None:
        return table.duplicates if table.groups is None else table.groups
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = (np.ones(table.rows), (table.groups, table.rows + table.duplicates))
    return connected_components(coo_array(links, shape=(2 * table.rows,) * 2), directed=False)[1][
        table.groups
    ]


@lru_cache(maxsize=4)
def make_folds(table: Dataset, max_rows: int, seed: int) -> Folds:
    if table.splits:
        return _given_folds(table, max_rows, seed)
    if table.times is not None:
        return _forward_folds(table, max_rows, seed)
    rows = Rows(table.rows, table.labels.codes if table.labels else None, units_of(table))
    kept = np.sort(rows.shuffled(generator(seed, Stream.SUBSAMPLE, 0))[:max_rows])
    rows = rows.subset(kept)
    parts = min(10 if rows.count <= _TENFOLD_ROWS else 5, rows.units)
    each = []
    for repeat in range(2 if rows.count <= _REPEATED_ROWS else 1):
        rng = generator(seed, Stream.SHUFFLE, repeat)
        fold_of = rows.folds(parts, rng)
        for fold in range(min(parts, max(2, ceil(parts * _ENOUGH_TESTED / rows.count)))):
            order = rows.shuffled(rng)
            each.append(Fold(order[fold_of[order] != fold], np.flatnonzero(fold_of == fold)))
    return Folds(
        table.subset(kept),
        table.rows,
        seed,
        rows.unit_of_row(),
        parts,
        tuple(each),
        rows.count,
        1 / max(parts - 1, 1),
    )


def _forward_folds(table: Dataset, max_rows: int, seed: int) -> Folds:
    """Of the newest rows."""
    newest = table.subset(np.arange(table.rows)[-max_rows:])
    rows = newest.splittable(False)
    parts = max(min(_FORWARD_FOLDS, rows.max_folds), 1)
    splits = map(rows.k_fold(parts, generator(seed, Stream.SHUFFLE, 0)), range(parts))
    each = tuple(Fold(train[::-1], test) for train, test in splits)
    return Folds(newest, table.rows, seed, rows.unit_of_row(), parts, each, newest.rows, _overlap(each))


def _given_folds(table: Dataset, max_rows: int, seed: int) -> Folds:
    """A lone split is taken twice, to halve its training rows in two ways."""
    rows, each = Rows(table.rows, groups=table.groups), []
    for place, (train, test) in enumerate(table.splits * (2 if len(table.splits) == 1 else 1)):
        order = rows.subset(train).shuffled(generator(seed, Stream.SHUFFLE, place))
        each.append(Fold((train[order] if table.times is None else train[::-1])[:max_rows], test))
    # With one test set, the variance of a mean must come out as that of its rows: (1/2 + overlap) times it.
    overlap = 0.5 if len(table.splits) == 1 else _overlap(each)
    whole = table.without_test_file.rows
    return Folds(
        table, whole, seed, rows.unit_of_row(), len(table.splits), tuple(each), min(whole, max_rows), overlap
    )


def _overlap(each: Sequence[Fold]) -> float:
    return sum(len(fold.test) for fold in each) / max(sum(len(fold.train) for fold in each), 1)
