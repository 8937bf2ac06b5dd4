"""Rows that are ready to be fitted, whether they were read or drawn."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.data.content import ByContent
from engine.data.labels import Labels
from engine.messages import Notice
from engine.stats.splits import Rows, TrainTest
from engine.task import Floats, Integers, Task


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
    # If rows were entered more than once, a code that the duplicates of each share.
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

    def splittable(self, is_stratified: bool) -> Rows:
        strata = self.labels.codes if self.labels and is_stratified else None
        return Rows(self.rows, strata, self.groups, self.times, self.splits)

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
