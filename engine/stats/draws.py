"""Random draws that depend on the seed and the run's number alone."""

from enum import IntEnum

import numpy as np

from engine.task import Floats

_RUNS_PER_GENERATOR = 32


class Stream(IntEnum):
    """Independent sources of randomness within one run. The numbers are part of every seeded result."""

    INPUT = 0
    NOISE = 1
    LABEL = 2
    SECOND_NOISE = 3
    SHUFFLE = 4
    MODEL = 5
    BAG = 6
    SUBSAMPLE = 7
    TEST = 8


def generator(seed: int, stream: Stream, index: int) -> np.random.Generator:
    return np.random.default_rng([seed, stream, index])


def uniform(seed: int, stream: Stream, runs: range, n: int) -> Floats:
    return _draw("random", seed, stream, runs, n)


def normal(seed: int, stream: Stream, runs: range, n: int) -> Floats:
    return _draw("standard_normal", seed, stream, runs, n)


def _draw(method: str, seed: int, stream: Stream, runs: range, n: int) -> Floats:
    # Each generator fills point by point, so a larger n keeps the points of a smaller one.
    width = _RUNS_PER_GENERATOR
    first, last = runs.start // width, (runs.stop - 1) // width
    blocks = [getattr(generator(seed, stream, b), method)((n, width)).T for b in range(first, last + 1)]
    return np.ascontiguousarray(np.vstack(blocks)[runs.start - first * width :][: len(runs)])
