"""Splits whose training rows can be taken in growing parts, as a learning curve needs."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from math import ceil, isqrt

import numpy as np

from engine.data.dataset import Dataset
from engine.evaluation.rows import Rows
from engine.evaluation.splitters import Split
from engine.stats.draws import Stream, generator
from engine.task import Integers, TrainTest

# Ten folds leave the fewest rows out of training; past this many rows five cost half and lose little.
_TENFOLD_ROWS = 2_000
_REPEATED_ROWS = 600
# Once this many rows have been tested, further folds add little.
_ENOUGH_TESTED = 10_000
_FORWARD_FOLDS = 5
_ORIGINS = 10
# Each shuffle tests a fresh random sample of rows, so a cap costs no accuracy in the long run.
_MAX_TESTED = 2_000


@dataclass(frozen=True, eq=False)
class Fold:
    """`queue` has the training rows in the order in which they are taken: at random with the rows of a unit
    adjacent or, with a time, from the newest. A model gets them in the order that `train` has.

    `units` has a code for each row of the table, and `seed` is for the fold's own draws.
    """

    train: Integers
    test: Integers
    queue: Integers
    units: Integers
    is_forward: bool
    seed: tuple[int, int]

    @classmethod
    def of(cls, rows: Rows, train: Integers, test: Integers, seed: int, place: int) -> "Fold":
        if rows.times is None:
            queue = train[rows.subset(train).shuffled(generator(seed, Stream.SHUFFLE, place))]
        else:
            queue = np.sort(train)[::-1]
        return cls(train, test, queue, rows.unit_of_row(), rows.times is not None, (seed, place))

    def split(self, taken: Integers) -> Split:
        """Trains on some of the training rows."""
        return Split(self.train[np.isin(self.train, taken)], self.test)

    def first(self, n: int) -> Split:
        return self.split(self.queue[:n])

    def capped(self, n: int) -> "Fold":
        return replace(self, train=self.first(n).train, queue=self.queue[:n])

    def pair(self, n: int, slack: int = 0) -> tuple[Split, Split]:
        """Two training sets of n rows, with no unit in common.

        A unit that would be in both goes to one. With a `slack` of rows between them, none is.
        """
        queue = self._interleaved(self.queue[: 2 * n + slack]) if self.is_forward else self.queue
        first, second = queue[:n], queue[len(queue) - n :]
        shared = self.units[first[-1:]]
        if np.isin(self.units[second], shared).any():
            kept = [part[self.units[part] != shared] for part in (first, second)]
            first, second = (first, kept[1]) if len(kept[0]) < len(kept[1]) else (kept[0], second)
        return self.split(first), self.split(second)

    def _interleaved(self, recent: Integers) -> Integers:
        """These rows in two halves, which take turns in short stretches of time.

        Halves from different periods would count drift as variance. Single rows in turn would break up the
        series for a pipeline that takes lags.
        """
        _, starts, unit = np.unique(self.units[recent], return_index=True, return_inverse=True)
        stretch = starts[unit] // max(isqrt(len(recent)), 1)
        leads = generator(self.seed[0], Stream.SUBSAMPLE, self.seed[1]).integers(2, size=len(recent) + 1)
        side = (stretch + leads[stretch // 2]) % 2
        # The oldest rows lie at the cut, where any that are left over come from.
        return recent[np.lexsort((starts[unit] * (1 - 2 * side), side))]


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
    # One more repeat, for a close contest.
    spare: tuple[Fold, ...] = field(default=(), compare=False)

    @property
    def unit_count(self) -> int:
        return len(np.unique(self.units))


@lru_cache(maxsize=4)
def make_folds(table: Dataset, max_rows: int, seed: int) -> Folds:
    if table.splits:
        return _given_folds(table, max_rows, seed)
    if table.times is not None:
        return _forward_folds(table, max_rows, seed)
    rows = Rows.of(table, is_stratified=True)
    kept = np.sort(rows.shuffled(generator(seed, Stream.SUBSAMPLE, 0))[:max_rows])
    rows = rows.subset(kept)
    parts = min(10 if rows.count <= _TENFOLD_ROWS else 5, rows.units)
    each: list[Fold] = []
    units = rows.unit_of_row()
    count = min(parts, max(2, ceil(parts * _ENOUGH_TESTED / rows.count)))
    for repeat in range(3 if rows.count <= _REPEATED_ROWS else 2):
        rng = generator(seed, Stream.SHUFFLE, repeat)
        fold_of = rows.folds(parts, rng)
        for fold in range(count):
            order = rows.shuffled(rng)
            train, test = np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)
            each.append(Fold(train, test, order[fold_of[order] != fold], units, False, (seed, len(each))))
    return Folds(
        table.subset(kept),
        table.rows,
        seed,
        rows.unit_of_row(),
        parts,
        tuple(each[:-count]),
        rows.count,
        1 / max(parts - 1, 1),
        tuple(each[-count:]),
    )


def _forward_folds(table: Dataset, max_rows: int, seed: int) -> Folds:
    """Of the newest rows."""
    newest = table.subset(np.arange(table.rows)[-max_rows:])
    rows = Rows.of(newest)
    parts = max(min(_FORWARD_FOLDS, rows.max_folds), 1)
    splits = map(rows.k_fold(parts, generator(seed, Stream.SHUFFLE, 0)), range(parts))
    each = tuple(Fold.of(rows, *split, seed, place) for place, split in enumerate(splits))
    return Folds(newest, table.rows, seed, rows.unit_of_row(), parts, each, newest.rows, _overlap(each))


def _given_folds(table: Dataset, max_rows: int, seed: int) -> Folds:
    """A lone split is taken twice, to halve its training rows in two ways."""
    rows, splits = Rows.of(table), table.splits * (2 if len(table.splits) == 1 else 1)
    each = [Fold.of(rows, *split, seed, place).capped(max_rows) for place, split in enumerate(splits)]
    # With one test set, the variance of a mean must come out as that of its rows: (1/2 + overlap) times it.
    overlap = 0.5 if len(table.splits) == 1 else _overlap(each)
    whole = table.without_test_file.rows
    return Folds(
        table, whole, seed, rows.unit_of_row(), len(table.splits), tuple(each), min(whole, max_rows), overlap
    )


def _overlap(each: Sequence[Fold]) -> float:
    return sum(len(fold.test) for fold in each) / max(sum(len(fold.train) for fold in each), 1)


def shuffled_fold(table: Dataset, held: int, seed: int, run: int) -> Fold:
    """One run's fold. It sets `held` random rows aside, or takes the set splits in turn."""
    rows = Rows.of(table)
    if not table.has_set_splits:
        order = rows.shuffled(generator(seed, Stream.SHUFFLE, run))
        queue, test = order[held + slack(table) :], np.sort(order[: min(held, _MAX_TESTED)])
        return Fold(np.sort(queue), test, queue, rows.unit_of_row(), False, (seed, run))
    train, test = set_splits(table)[run % len(set_splits(table))]
    if len(test) > _MAX_TESTED and (table.has_test_file or not table.splits):
        rng = generator(seed, Stream.TEST, run)
        # Rows in time stay adjacent, for a pipeline that takes lags.
        places = rng.permutation(len(test))
        places = (
            places[:_MAX_TESTED] if table.times is None else (places[0] + np.arange(_MAX_TESTED)) % len(test)
        )
        test = test[np.sort(places)]
    return Fold.of(rows, train, test, seed, run)


@lru_cache(maxsize=2)
def set_splits(table: Dataset) -> tuple[TrainTest, ...]:
    """The user's, or else a few that each test on a tenth of the rows, starting within the newest fifth."""
    if table.splits:
        return table.splits
    rows = Rows.of(table)
    edges = np.r_[rows.instants, table.rows]
    wanted = np.linspace(0.8, 0.9, _ORIGINS) * table.rows
    starts = np.unique(np.minimum(edges.searchsorted(wanted), len(edges) - 2))
    ends = np.minimum(edges.searchsorted(edges[starts] + max(table.rows // 10, 1)), len(edges) - 1)
    return tuple(rows.forward(edges[start], edges[end]) for start, end in zip(starts, ends, strict=True))


def slack(table: Dataset) -> int:
    """Rows to skip between two parts of a shuffle, so that no unit has rows in both."""
    return 0 if table.units is None else int(np.bincount(table.units).max()) - 1
