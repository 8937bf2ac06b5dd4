"""Rows that are ready to be fitted, whether they were read or drawn."""

from dataclasses import dataclass, replace

from engine.data.content import ByContent
from engine.data.labels import Labels
from engine.messages import Notice
from engine.stats.splits import Rows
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

    def splittable(self, is_stratified: bool) -> Rows:
        return Rows(self.rows, self.labels.codes if self.labels and is_stratified else None, self.groups)

    def subset(self, rows: Integers) -> "Dataset":
        return replace(
            self,
            x=self.x[rows],
            y=self.y[rows],
            labels=self.labels and Labels(self.labels.codes[rows], self.labels.names),
            groups=None if self.groups is None else self.groups[rows],
            duplicates=None if self.duplicates is None else self.duplicates[rows],
        )

    @property
    def rows(self) -> int:
        return len(self.y)

    @property
    def plotted_name(self) -> str:
        return f"P({self.labels.names[self.positive]})" if self.labels else self.target

    @property
    def plotted_target(self) -> Floats:
        """The target as one number a row: itself, or 1 for the positive class and 0 for the rest."""
        return (self.y == self.positive).astype(float) if self.labels else self.y
