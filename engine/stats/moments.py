"""Running summaries of per-run figures, in memory that does not grow with the runs."""

import math

import numpy as np

from engine.task import Flags, Floats


class Moments:
    """The mean over runs, and its standard error. Runs lie along the last axis."""

    def __init__(self) -> None:
        self.count = 0
        self.mean: Floats = np.zeros(())
        self._squares: Floats = np.zeros(())

    def add(self, values: Floats) -> None:
        added = values.shape[-1]
        total = self.count + added
        mean = values.mean(axis=-1)
        shift = mean - self.mean
        within = np.square(values - mean[..., None]).sum(axis=-1)
        self._squares = self._squares + within + shift**2 * self.count * added / total
        self.mean = self.mean + shift * (added / total)
        self.count = total

    @property
    def standard_error(self) -> Floats:
        if self.count < 2:
            return np.full_like(self.mean, np.nan)
        return np.sqrt(self._squares / (self.count - 1) / self.count)


class HeavyTail:
    """Tells whether the largest hundredth of the runs carries most of a sum."""

    MIN_RUNS = 20

    def __init__(self, cases: int, runs: int) -> None:
        self._kept = math.ceil(runs / 100)
        self._largest = np.zeros((cases, 0))
        self._sum = np.zeros(cases)
        self._count = 0

    def add(self, values: Floats) -> None:
        self._largest = np.sort(np.hstack([self._largest, values]))[:, -self._kept :]
        self._sum += values.sum(axis=1)
        self._count += values.shape[1]

    def flags(self, negligible: float, share: float = 0.5) -> Flags:
        """`negligible` is the mean below which the values are rounding error."""
        few = self._largest[:, -math.ceil(self._count / 100) :].sum(axis=1)
        matters = self._sum > negligible * self._count
        return (few > share * self._sum) & matters & (self._count >= self.MIN_RUNS)


class RunGroups:
    """Sums over consecutive groups of runs, for a jackknife that leaves out one group at a time."""

    def __init__(self, runs: int, shape: tuple[int, ...]) -> None:
        self._runs = runs
        # Twenty groups, or as few as five where the sums would fill too much memory.
        groups = min(max(2_000_000 // math.prod(shape), 5), 20)
        self._counts = np.zeros(min(runs, groups), dtype=int)
        self._sums = np.zeros((len(self._counts), *shape))
        self.count = 0

    def add(self, values: Floats | Flags) -> None:
        """`values` has cases on its first axis and runs on its second."""
        groups = (self.count + np.arange(values.shape[1])) * len(self._counts) // self._runs
        for group, start, size in zip(*np.unique(groups, return_index=True, return_counts=True), strict=True):
            self._sums[group] += values[:, start : start + size].sum(axis=1)
            self._counts[group] += size
        self.count += values.shape[1]

    @property
    def mean(self) -> Floats:
        return self._sums.sum(axis=0) / self.count

    def leave_one_out(self) -> tuple[Floats, Floats] | None:
        """The runs left and their mean, for each group left out. None while there are too few runs."""
        used = self._counts > 0
        left = (self.count - self._counts[used]).astype(float)
        if left.min() < 2:
            return None
        sums = self._sums[used]
        return left, (sums.sum(axis=0) - sums) / left.reshape(-1, *[1] * (sums.ndim - 1))


def jackknife_error(replicates: Floats) -> Floats:
    return np.sqrt((len(replicates) - 1) * replicates.var(axis=0))


def is_clearly_positive(differences: Floats) -> bool:
    """Whether the mean of paired differences stands two standard errors above zero."""
    if len(differences) < 2:
        return False
    return bool(differences.mean() > 2 * differences.std(ddof=1) / np.sqrt(len(differences)))
