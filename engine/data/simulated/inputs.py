"""Drawing many inputs. A larger draw keeps the rows and the columns of a smaller one."""

from dataclasses import dataclass
from threading import Lock

import numpy as np
from cachetools import LRUCache, cached

from engine.data.simulated.grids import midpoints
from engine.stats.draws import Stream
from engine.task import Floats

_COLUMNS_PER_GENERATOR = 32
# The test inputs have as many rows as fit in `_TEST_VALUES`, within these limits.
_MIN_TEST_POINTS, _MAX_TEST_POINTS = 256, 2_048
_TEST_VALUES = 2_560_000
_DRAWN_POINTS = 64
_NORMAL_REACH = 2.5
_CACHED_VALUES = 6_500_000


@dataclass(frozen=True)
class Inputs:
    """Standard normal or, with `ends`, uniform. Each is the one before times `correlation`, plus noise."""

    count: int
    correlation: float
    ends: tuple[float, float] | None

    @property
    def test_count(self) -> int:
        return min(max(_TEST_VALUES // self.count, _MIN_TEST_POINTS), _MAX_TEST_POINTS)

    def draw(self, seed: int, stream: Stream, runs: range, n: int, is_even: bool = False) -> Floats:
        """Shaped (runs, n, count). With `is_even`, the first columns are spread evenly."""
        # Making normals uniform weakens their correlation, so they start with a little more.
        link = 2 * np.sin(np.pi * self.correlation / 6) if self.ends else self.correlation
        width, x = _COLUMNS_PER_GENERATOR, np.empty((len(runs), n, self.count))
        steps = np.arange(width)
        mixing = np.triu(link ** np.abs(steps - steps[:, None])) * np.sqrt(1 - link**2)
        for start in range(0, self.count, width):
            generators = (np.random.default_rng([seed, stream, run, start + 1]) for run in runs)
            block = np.stack([generator.standard_normal((n, width)) for generator in generators])
            if is_even and not start:
                block = _even_normals(n)[None]
            if link and start:
                block = block @ mixing + x[..., start - 1, None] * link ** (steps + 1)
            elif link:
                block = block @ np.vstack([link**steps, mixing[1:]])
            x[..., start : start + width] = block[..., : self.count - start]
        return _uniform(x, *self.ends) if self.ends else x

    def evaluation_points(self, along: int) -> Floats:
        """The fixed test inputs, then a line along one input with the others at their medians."""
        return _evaluation_points(self, along)


@cached(LRUCache(_CACHED_VALUES, getsizeof=np.size), lock=Lock())
def _evaluation_points(inputs: Inputs, along: int) -> Floats:
    low, high = inputs.ends or (-_NORMAL_REACH, _NORMAL_REACH)
    line = np.full((_DRAWN_POINTS, inputs.count), (low + high) / 2)
    line[:, along] = midpoints(low, high, _DRAWN_POINTS)
    return np.vstack([inputs.draw(0, Stream.TEST, range(1), inputs.test_count, True)[0], line])


def _even_normals(n: int) -> Floats:
    """Scrambled Sobol points, on which a mean is far nearer the truth than on as many random ones."""
    from scipy.special import ndtri
    from scipy.stats.qmc import Sobol

    return ndtri(Sobol(_COLUMNS_PER_GENERATOR, rng=0).random(_MAX_TEST_POINTS)[:n])


def _uniform(normal: Floats, low: float, high: float) -> Floats:
    from scipy.special import ndtr

    return low + (high - low) * ndtr(normal)
