"""Rows that are ready to be fitted, whether they were read or drawn."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.data.content import ByContent
from engine.data.labels import Labels
from engine.messages import Notice
from engine.stats.rounding import resolution
from engine.task import Floats, Integers, Task, TrainTest


@dataclass(frozen=True, eq=False)
class Dataset(ByContent):
    """`x` has the numeric features first. With `labels`, `y` holds their codes."""

    x: Floats
    y: Floats
    features: tuple[str, ...]
    categories: tuple[tuple[str, ...] | None, ...]
    target: str
    task: Task
    labels: Labels | None
    positive: int
    notices: tuple[Notice, ...]
    groups: Integers | None = None
    # If rows were entered more than once and are to stay together, a code that the copies of each share.
    duplicates: Integers | None = None
    # The features that are dates, as years.
    dates: tuple[str, ...] = ()
    # Where the rows stand in their table, from 1. Without it, in this order.
    numbers: Integers | None = None
    # With a time, its rank. The rows are then in that order.
    times: Integers | None = None
    # The user's own splits. With `has_test_file` there is one, which tests on the last rows.
    splits: tuple[TrainTest, ...] = ()
    has_test_file: bool = False
    # How much each row counts, in a fit and in a score.
    weights: Floats | None = None
    # The columns that gave `groups` and `times`.
    group_name: str | None = None
    time_name: str | None = None
    # Each row's group in a panel, whose groups go on into the future. `groups` is then None.
    series: Integers | None = None
    # The table's columns of free text, whether or not they are features.
    texts: tuple[str, ...] = ()

    @cached_property
    def units(self) -> Integers | None:
        """A code for the rows that no split may part: those of one group, and the copies of one row."""
        if self.groups is None or self.duplicates is None:
            return self.duplicates if self.groups is None else self.groups
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        first_copy = self.groups.max() + 1
        links = (np.ones(self.rows), (self.groups, first_copy + self.duplicates))
        graph = coo_array(links, shape=(first_copy + self.duplicates.max() + 1,) * 2)
        return connected_components(graph, directed=False)[1][self.groups].astype(np.intp)

    @cached_property
    def resolution(self) -> float:
        """A prediction that misses its target by less than this is exact but for rounding."""
        return resolution(self.y)

    def places(self, rows: Integers) -> Integers:
        """Where these rows stand in their table, from 0."""
        return rows if self.numbers is None else self.numbers[rows] - 1

    def outputs(self, rows: Integers) -> Floats:
        """What a perfect model predicts for these rows: the target, or a 0/1 column for each class."""
        y = self.y[rows]
        return np.eye(self.task.classes)[y.astype(np.intp)] if self.labels else y[:, None]

    @property
    def has_set_splits(self) -> bool:
        """Whether time or the user, and not chance, decides which rows are tested."""
        return self.times is not None or bool(self.splits)

    @cached_property
    def without_test_file(self) -> "Dataset":
        return self.subset(self.splits[0][0]) if self.has_test_file else self

    def subset(self, rows: Integers) -> "Dataset":
        """It has none of the user's splits."""
        return replace(
            self,
            x=self.x[rows],
            y=self.y[rows],
            labels=self.labels and Labels(self.labels.codes[rows], self.labels.names),
            groups=None if self.groups is None else self.groups[rows],
            duplicates=None if self.duplicates is None else self.duplicates[rows],
            numbers=self.row_numbers[rows],
            times=None if self.times is None else self.times[rows],
            weights=None if self.weights is None else self.weights[rows],
            series=None if self.series is None else self.series[rows],
            splits=(),
            has_test_file=False,
        )

    @property
    def rows(self) -> int:
        return len(self.y)

    @property
    def row_numbers(self) -> Integers:
        return np.arange(1, self.rows + 1) if self.numbers is None else self.numbers

    @property
    def plotted_name(self) -> str:
        return f"P({self.labels.names[self.positive]})" if self.labels else self.target

    @property
    def plotted_target(self) -> Floats:
        """The target as one number a row: itself, or 1 for the positive class and 0 for the rest."""
        return (self.y == self.positive).astype(float) if self.labels else self.y
