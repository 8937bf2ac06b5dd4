"""The study behind Bootstrap: resamples of one sample and, for a known population, how well they do."""

from dataclasses import dataclass, field
from math import ceil

import numpy as np

from engine.data.content import ByContent
from engine.data.simulated.base import Population
from engine.messages import Notice
from engine.stats.bootstrap import INTERVAL_NAMES, STATISTICS, acceleration, intervals
from engine.stats.draws import Stream, generator
from engine.studies.base import Study
from engine.studies.pacing import ONE_QUICK_RUN
from engine.task import Floats, Integers

_BLOCK_VALUES = 400_000
MAX_COVERAGE_RESAMPLES = 1000
_TRUE_DRAWS = 20_000


@dataclass(frozen=True, eq=False)
class Observed(ByContent):
    """`values` is shaped (columns, rows)."""

    values: Floats
    names: tuple[str, ...]
    notices: tuple[Notice, ...] = ()


@dataclass(frozen=True, eq=False)
class Resampled:
    """`sampling` holds the statistic of fresh samples. `covered` counts hits for each kind of interval."""

    replicates: Floats
    skew: float = 0.0
    sampling: Floats = field(default_factory=lambda: np.zeros(0))
    covered: Floats = field(default_factory=lambda: np.zeros(len(INTERVAL_NAMES)))
    checked: int = 0


@dataclass(frozen=True)
class BootstrapStudy(Study[Resampled, Resampled]):
    """Its runs are blocks of work: the sample's own figures, then its resamples, then the coverage checks."""

    source: Population | Observed
    statistic: str
    resamples: int
    seed: int
    level: float = 0.0
    checks: int = 0
    pace = ONE_QUICK_RUN

    @property
    def sample(self) -> Observed:
        if isinstance(self.source, Observed):
            return self.source
        (values,) = self.source.samples(generator(self.seed, Stream.INPUT, 0), 1)
        return (
            Observed(values, ("x", "y")) if self.statistic == "correlation" else Observed(values[:1], ("x",))
        )

    @property
    def runs(self) -> int:
        return 1 + self._resample_blocks + ceil(self.checks / self._checks_per_block)

    def rows_of(self, resample: int) -> Integers:
        block, place = divmod(resample, self._resamples_per_block)
        return self._draw_rows(block, place + 1)[place]

    def trial(self, runs: range) -> Resampled:
        block, values = runs[0] - 1, self.sample.values
        if block < 0:
            return Resampled(np.zeros(0), acceleration(self.statistic, values), self._sampling())
        if block < self._resample_blocks:
            size = self._resamples_per_block
            rows = self._draw_rows(block, min(size, self.resamples - block * size))
            return Resampled(STATISTICS[self.statistic](values[:, rows].swapaxes(0, 1)))
        first = (block - self._resample_blocks) * self._checks_per_block
        hits = [
            self._covers(check) for check in range(first, min(first + self._checks_per_block, self.checks))
        ]
        return Resampled(np.zeros(0), covered=np.sum(hits, axis=0), checked=len(hits))

    def accumulator(self) -> "_Accumulator":
        return _Accumulator()

    @property
    def _rows(self) -> int:
        return self.source.values.shape[1] if isinstance(self.source, Observed) else self.source.n

    @property
    def _resamples_per_block(self) -> int:
        return max(2, _BLOCK_VALUES // self._rows)

    @property
    def _resample_blocks(self) -> int:
        return ceil(self.resamples / self._resamples_per_block)

    @property
    def _checks_per_block(self) -> int:
        return max(1, _BLOCK_VALUES // (self._rows * MAX_COVERAGE_RESAMPLES))

    def _draw_rows(self, block: int, count: int) -> Integers:
        return generator(self.seed, Stream.BAG, block).integers(self._rows, size=(count, self._rows))

    def _sampling(self) -> Floats:
        if isinstance(self.source, Observed):
            return np.zeros(0)
        count = min(_TRUE_DRAWS, 10 * _BLOCK_VALUES // self._rows)
        return STATISTICS[self.statistic](self.source.samples(generator(self.seed, Stream.NOISE, 0), count))

    def _covers(self, check: int) -> list[bool]:
        """Whether each interval from a fresh sample holds the population's value. A missing one does not."""
        assert isinstance(self.source, Population)
        rng, statistic = generator(self.seed, Stream.INPUT, check + 1), STATISTICS[self.statistic]
        (values,) = self.source.samples(rng, 1)
        rows = rng.integers(self._rows, size=(min(self.resamples, MAX_COVERAGE_RESAMPLES), self._rows))
        replicates, truth = statistic(values[:, rows].swapaxes(0, 1)), self.source.parameter(self.statistic)
        replicates = replicates[~np.isnan(replicates)]
        if truth is None or len(replicates) == 0:
            return [False] * len(INTERVAL_NAMES)
        found = intervals(
            float(statistic(values)), replicates, acceleration(self.statistic, values), self.level
        )
        return [ends is not None and ends[0] <= truth <= ends[1] for ends in found.values()]


class _Accumulator:
    def __init__(self) -> None:
        self._blocks: list[Resampled] = []

    def add(self, runs: range, trial: Resampled) -> None:
        self._blocks.append(trial)

    def summary(self) -> Resampled:
        first, blocks = self._blocks[0], self._blocks
        replicates = np.concatenate([block.replicates for block in blocks])
        covered, checked = np.sum([block.covered for block in blocks], axis=0), sum(b.checked for b in blocks)
        self._blocks = [Resampled(replicates, first.skew, first.sampling, covered, checked)]
        return self._blocks[0]
