"""Many training sets on one input, fitted together in numpy, and what fitting them costs."""

import warnings
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

import numpy as np

from engine.models.scaling import standard_units
from engine.task import Floats, Integers

# Work of this length keeps its arrays in the processor's cache.
_SLICE_SECONDS = 0.005
_LONGEST_SLICE_SECONDS = 0.5


@dataclass(frozen=True, eq=False)
class Batch:
    """One training set a row, sorted by x.

    Each fit is asked on the ascending `grid`, and then at its row of `held`, or else at its own inputs.
    `seeds` drive a row's randomness, and `runs` say which run it belongs to.
    """

    x: Floats
    y: Floats
    grid: Floats
    held: Floats | None
    seeds: Integers
    runs: Integers

    @classmethod
    def of(
        cls,
        x: Floats,
        y: Floats,
        grid: Floats,
        held: Floats | None = None,
        seeds: Integers | int = 0,
        runs: Integers | int = 0,
    ) -> "Batch":
        order = x.argsort(axis=1) + np.arange(0, x.size, x.shape[1])[:, None]
        return cls(x.take(order), y.take(order), grid, held, np.full(len(x), seeds), np.full(len(x), runs))

    @property
    def n(self) -> int:
        return self.x.shape[1]

    @property
    def points(self) -> Floats:
        return self.x if self.held is None else self.held

    @property
    def asked(self) -> int:
        """How many predictions each fit makes."""
        return len(self.grid) + self.points.shape[1]

    def query(self) -> Floats:
        """Everywhere that each row is asked."""
        return np.hstack([np.broadcast_to(self.grid, (len(self.x), len(self.grid))), self.points])

    def standardised(self) -> tuple[Floats, Floats]:
        """The inputs and the query, in each row's own standard units."""
        centre, spread = standard_units(self.x, axis=1)
        return (self.x - centre) / spread, (self.query() - centre) / spread

    def curves_and_errors(self, predictions: Floats) -> tuple[Floats, Floats]:
        """From fits that were asked at their own inputs, the part on the grid and each training error."""
        residuals = predictions[..., len(self.grid) :] - self.y
        return predictions[..., : len(self.grid)], np.vecdot(residuals, residuals) / self.n

    def slices(self, size: int) -> Iterator["Batch"]:
        for start in range(0, len(self.x), size):
            rows = slice(start, start + size)
            held = None if self.held is None else self.held[rows]
            yield Batch(self.x[rows], self.y[rows], self.grid, held, self.seeds[rows], self.runs[rows])


def joined(parts: Iterable[Floats], axis: int) -> Floats:
    """np.concatenate, without the copy if there is one part."""
    listed = list(parts)
    return listed[0] if len(listed) == 1 else np.concatenate(listed, axis=axis)


@dataclass(frozen=True)
class Cost:
    """Rough seconds for one call, and for each row in it. Formulas, so no result depends on the machine."""

    call: float = 0
    row: float = 0

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(self.call + other.call, self.row + other.row)

    def repeated(self, calls: float, rows: float) -> "Cost":
        return Cost(self.call * calls, self.row * rows)

    def seconds(self, rows: int) -> float:
        return self.call + rows * self.row

    @property
    def rows_at_once(self) -> int:
        """Enough to make the call worth its while."""
        work = max(_SLICE_SECONDS, self.call, min(4 * self.call, _LONGEST_SLICE_SECONDS))
        return max(1, int(work / self.row))


class UnconvergedWarning(UserWarning):
    """An iterative fit stopped early in each of `runs`."""

    def __init__(self, runs: Iterable[int]) -> None:
        super().__init__("An iterative fit stopped early.")
        self.runs = frozenset(runs)


_unconverged: ContextVar[set[int] | None] = ContextVar("unconverged", default=None)


@contextmanager
def unconverged_log() -> Iterator[set[int]]:
    """Collects the runs reported in this block and this thread, where warnings cannot safely be caught."""
    runs: set[int] = set()
    token = _unconverged.set(runs)
    try:
        yield runs
    finally:
        _unconverged.reset(token)


def report_unconverged(runs: Collection[int]) -> None:
    if (log := _unconverged.get()) is not None:
        log.update(runs)
    elif runs:
        warnings.warn(UnconvergedWarning(runs), stacklevel=1)
