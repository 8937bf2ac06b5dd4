"""The studies behind Dartboard. Each run throws one dart: a point with two coordinates."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.data.simulated.base import SimulatedCurve
from engine.models.base import Model
from engine.stats import draws
from engine.stats.draws import Stream
from engine.studies.base import Study
from engine.studies.curve_fits import fit_batch
from engine.studies.curves import curve_pace
from engine.studies.first_runs import FirstRuns
from engine.studies.pacing import Pace
from engine.task import Floats

_KEPT_FITS = 200


@dataclass(frozen=True, eq=False)
class Throws:
    """`darts` is shaped (runs, 2). `fits` holds the first runs' curves, if they have any."""

    darts: Floats
    fits: Floats


class _ThrowAccumulator:
    def __init__(self, runs: int) -> None:
        self._darts, self._fits = FirstRuns(runs), FirstRuns(min(runs, _KEPT_FITS))

    def add(self, runs: range, trial: Throws) -> None:
        self._darts.add(runs, trial.darts[None])
        self._fits.add(runs, trial.fits[None])

    def summary(self) -> Throws:
        return Throws(self._darts.values[0], self._fits.values[0])


@dataclass(frozen=True)
class StandardThrows(Study[Throws, Throws]):
    """Standard normal darts. Offset, spread and shrinkage only move them, so none needs a new run."""

    seed: int
    runs: int
    pace = Pace(8192, is_quick=True)

    def trial(self, runs: range) -> Throws:
        return Throws(draws.normal(self.seed, Stream.NOISE, runs, 2), np.zeros((len(runs), 0)))

    def accumulator(self) -> _ThrowAccumulator:
        return _ThrowAccumulator(self.runs)


@dataclass(frozen=True)
class ModelThrows(Study[Throws, Throws]):
    """A dart is one fit's predictions at the two inputs."""

    data: SimulatedCurve
    model: Model
    inputs: tuple[float, float]
    seed: int
    runs: int

    @cached_property
    def pace(self) -> Pace:
        return curve_pace([(self.data.n, [self.model])], len(self.data.grid().x))

    def trial(self, runs: range) -> Throws:
        points, places = np.unique(np.r_[self.inputs, self.data.grid().x], return_inverse=True)
        (curves,) = fit_batch(self.data, [(self.data.n, [self.model])], self.seed, runs, points).curves
        return Throws(curves[:, places[:2]], curves[:, places[2:]])

    def accumulator(self) -> _ThrowAccumulator:
        return _ThrowAccumulator(self.runs)
