"""A data set's rows as splitters see them, and the basic ways to divide them. Groups always stay whole."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engine.data.dataset import Dataset
from engine.stats.draws import bootstrap_copies, subkeys
from engine.task import Integers, TrainTest

# Few and long, so that most of what lingers from one row to the next stays within a stretch.
_STRETCHES = 10


@dataclass(frozen=True, eq=False)
class Rows:
    """`strata` are class codes to keep in proportion. Groups stay whole even so, and time overrides both.

    `times` ascend, and rows with equal ones stay together. `given` splits replace any that would be made.
    """

    count: int
    strata: Integers | None = None
    groups: Integers | None = None
    times: Integers | None = None
    given: tuple[TrainTest, ...] = ()
    # Whether the rows of a split keep their order. A table's do, as a pipeline may read it.
    keeps_order: bool = False

    @classmethod
    def of(cls, table: Dataset, is_stratified: bool = False) -> "Rows":
        """Copies of a row count as a group."""
        strata = table.labels.codes if table.labels and is_stratified else None
        return cls(table.rows, strata, table.units, table.times, table.splits, table.task.origin == "table")

    @property
    def units(self) -> int:
        """How many things can be dealt out separately."""
        if self.times is not None:
            return len(self.instants)
        return self.count if self.groups is None else len(np.unique(self.groups))

    @property
    def instants(self) -> Integers:
        """The first row of each time."""
        assert self.times is not None
        return np.flatnonzero(np.diff(self.times, prepend=-1))

    def subset(self, rows: Integers) -> "Rows":
        strata, groups, times = (
            None if codes is None else codes[rows] for codes in (self.strata, self.groups, self.times)
        )
        return Rows(len(rows), strata, groups, times, keeps_order=self.keeps_order)

    def unit_of_row(self) -> Integers:
        return (
            np.arange(self.count) if self.groups is None else np.unique(self.groups, return_inverse=True)[1]
        )

    def clusters(self, tested: Integers) -> Integers | None:
        """For standard errors: each tested row's group or, with a time, its stretch of time, from 0."""
        if self.times is None:
            return None if self.groups is None else np.unique(self.groups[tested], return_inverse=True)[1]
        times = self.times[tested]
        if self.groups is not None:
            # A group lies whole in the stretch where it starts.
            group = np.unique(self.groups[tested], return_inverse=True)[1]
            starts = np.full(len(tested), times.max())
            np.minimum.at(starts, group, times)
            times = starts[group]
        if not np.ptp(times):
            return Rows(self.count, groups=self.groups).clusters(tested)
        earlier = np.sort(times).searchsorted(times)
        return np.unique(earlier * _STRETCHES // len(tested), return_inverse=True)[1]

    def shuffled(self, rng: np.random.Generator) -> Integers:
        """A random order in which each group's rows are adjacent."""
        order = rng.permutation(self.count)
        if self.groups is None:
            return order
        return order[
            rng.permutation(len(np.unique(self.groups)))[self.unit_of_row()[order]].argsort(kind="stable")
        ]

    def holdout(self, share: float, rng: np.random.Generator) -> tuple[Integers, Integers]:
        """Training and held-out rows. A stratum with two rows or more appears on both sides."""
        if self.given:
            return self.given[0]
        if self.times is not None:
            cuts = self.instants[1:]
            return self.forward(cuts[np.abs(cuts - (1 - share) * self.count).argmin()] if len(cuts) else 0)
        order = self.shuffled(rng)
        is_held = np.zeros(self.count, dtype=bool)
        if self.groups is not None:
            strata = self._group_strata()[order]
            for stratum in np.unique(strata):
                places = np.flatnonzero(strata == stratum)
                cuts = np.flatnonzero(np.diff(self.groups[order[places]])) + 1
                is_held[places[: cuts[np.abs(cuts - share * len(places)).argmin()] if len(cuts) else 0]] = (
                    True
                )
        else:
            strata = np.zeros(self.count, np.intp) if self.strata is None else self.strata[order]
            for stratum in np.unique(strata):
                places = np.flatnonzero(strata == stratum)
                is_held[places[: min(max(round(share * len(places)), 1), len(places) - 1)]] = True
        return self._arranged(order[~is_held]), self._arranged(order[is_held])

    def _arranged(self, rows: Integers) -> Integers:
        return np.sort(rows) if self.keeps_order else rows

    def _group_strata(self) -> Integers:
        """For each row, its group's stratum: of the classes in that, the one that the fewest groups have."""
        if self.strata is None:
            return np.zeros(self.count, np.intp)
        has = self._class_counts() > 0
        groups_with = has.sum(axis=0)
        # A class that one group holds cannot be on both sides.
        can_split = has & (groups_with > 1)
        stratum = np.where(can_split, groups_with, len(has) + 1).argmin(axis=1)
        stratum[~can_split.any(axis=1)] = has.shape[1]
        return (stratum if np.bincount(stratum).max() > 1 else 0 * stratum)[self.unit_of_row()]

    def _class_counts(self) -> Integers:
        """Shaped (groups, classes). Without strata, all rows are of one class."""
        unit = self.unit_of_row()
        codes = 0 * unit if self.strata is None else np.unique(self.strata, return_inverse=True)[1]
        counts = np.zeros((unit.max() + 1, codes.max() + 1), np.intp)
        np.add.at(counts, (unit, codes), 1)
        return counts

    def forward(self, start: int, end: int | None = None) -> TrainTest:
        """Tests on these rows, and trains on the earlier ones that are in none of their groups."""
        train, test = np.arange(start), np.arange(start, self.count if end is None else end)
        if self.groups is not None:
            train = train[~np.isin(self.groups[train], self.groups[test])]
        return train, test

    def k_fold(self, count: int, rng: np.random.Generator) -> Callable[[int], TrainTest]:
        """Makes each of `count` splits on demand. Over time they are scikit-learn's TimeSeriesSplit."""
        if self.given:
            return self.given.__getitem__
        if self.times is not None:
            edges = np.r_[self.instants, self.count]
            size = self.units // (count + 1)
            cuts = edges[self.units - size * np.arange(count, -1, -1)]
            return lambda fold: self.forward(cuts[fold], cuts[fold + 1])
        fold_of = self.folds(count, rng)
        return lambda fold: (np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold))

    @property
    def max_folds(self) -> int:
        return self.units - (self.times is not None)

    def folds(self, count: int, rng: np.random.Generator) -> Integers:
        """Each row's fold. `count` must not exceed the units."""
        if self.groups is not None:
            counts = self._class_counts()
            weights = counts / np.square(counts.sum(axis=0))
            fold_of_unit = np.zeros(len(counts), np.intp)
            filled, sizes = np.zeros((count, counts.shape[1])), np.zeros(count)
            for chosen in rng.permutation(len(counts)):
                # To the fold with the smallest share of this group's classes, or else with the fewest rows.
                fold = fold_of_unit[chosen] = np.lexsort((sizes, (filled * weights[chosen]).sum(axis=1)))[0]
                filled[fold] += counts[chosen]
                sizes[fold] += counts[chosen].sum()
            return fold_of_unit[self.unit_of_row()]
        order = rng.permutation(self.count)
        if self.strata is not None:
            order = order[self.strata[order].argsort(kind="stable")]
        return order.argsort() % count

    def bootstrap(self, key: NDArray, rng: np.random.Generator) -> tuple[Integers, Integers]:
        """The key's resample, and the rows that it leaves out."""
        copies = copies_leaving_some_out(key.reshape(1), self.units)[0, self.unit_of_row()]
        drawn = rng.permutation(np.repeat(np.arange(self.count), copies))
        return self._arranged(drawn), np.flatnonzero(copies == 0)


def copies_leaving_some_out(keys: NDArray, n: int) -> Integers:
    """As `bootstrap_copies`, but a resample that leaves nothing out to test on is drawn again."""
    copies = bootstrap_copies(keys, n)
    while (is_full := copies.all(axis=-1)).any():
        keys = subkeys(keys, range(n, n + 1))[..., 0]
        copies[is_full] = bootstrap_copies(keys[is_full], n)
    return copies
