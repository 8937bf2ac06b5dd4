"""Errors on a formula, where the truth is known."""

from dataclasses import dataclass
from itertools import groupby
from operator import methodcaller

import numpy as np

from engine.data.simulated.formula import FormulaData
from engine.models import Model
from engine.models.batched.batch import Batch, Cost, joined
from engine.models.batched.fitting import batch_cost, fit_curves
from engine.models.fitting import model_seed, model_seeds, predict
from engine.stats.decomposition import SquaredDecomposition
from engine.studies.errors import (
    ErrorAccumulator,
    Errors,
    ErrorStudy,
    FirstRuns,
    Problem,
    require_finite,
    with_roots,
)
from engine.studies.pacing import Pace
from engine.studies.pictures import CurvePicture, fits_to_keep
from engine.task import Floats, Task

# Training sizes, each with its models.
Groups = list[tuple[int, list[Model]]]


@dataclass(frozen=True)
class CurveProblem(Problem):
    data: FormulaData
    parts = ("bias2", "variance", "noise")
    reported = parts

    @classmethod
    def of(cls, data: FormulaData, along: str | None) -> "CurveProblem":
        data.grid()
        return cls(data)

    @property
    def task(self) -> Task:
        return Task()

    @property
    def n(self) -> int:
        return self.data.n

    def for_learning_curve(self, sizes: tuple[int, ...] | None) -> tuple[Problem, int]:
        # The cases carry the sizes, so moving n along the curve leaves the study as it is.
        return CurveProblem(self.data.changed(n=1)), 1000

    def pace(self, study: ErrorStudy) -> Pace:
        return curve_pace(list(study.by_size()), len(self.data.grid().x))

    def trial(self, study: ErrorStudy, runs: range) -> tuple[Floats, Floats]:
        return fit_runs(self.data, list(study.by_size()), study.seed, runs, self.data.grid().x)

    def accumulator(self, study: ErrorStudy) -> ErrorAccumulator:
        return _CurveAccumulator(study, self.data)


def curve_pace(groups: Groups, points: int) -> Pace:
    cases = [(n, model) for n, models in groups for model in models]
    if not all(model.is_batched(n) for n, model in cases):
        return Pace()
    drawing_and_summing = Cost(4e-4, sum(3e-8 * n for n, _ in groups) + 2e-9 * points * len(cases))
    cost = sum((batch_cost(models, n, points + n) for n, models in groups), drawing_and_summing)
    return Pace.of((model for _, model in cases), cost, points * len(cases) + max(n for n, _ in groups))


def fit_runs(
    data: FormulaData, groups: Groups, seed: int, runs: range, grid: Floats
) -> tuple[Floats, Floats]:
    """Predictions on the ascending grid, and training errors. Unless all models are batched, one run only."""
    seeds = model_seeds([model for _, models in groups for model in models], seed, runs)
    largest = data.sample(seed, runs, max(n for n, _ in groups))
    fits = []
    for n, models in groups:
        # A smaller random sample is the start of a larger one.
        x, y = data.sample(seed, runs, n) if data.design == "even" else (part[:, :n] for part in largest)
        batch = Batch.of(x, y, grid, seeds=seeds, runs=np.array(runs))
        for is_batched, alike in groupby(models, methodcaller("is_batched", n)):
            same_path = list(alike)
            fits.append(
                fit_curves(same_path, batch)
                if is_batched
                else _loop(same_path, x[0], y[0], grid, model_seed(seed, runs[0]))
            )
    curves, train_errors = (joined(parts, axis=0) for parts in zip(*fits, strict=True))
    return require_finite(curves), train_errors


def _loop(models: list[Model], x: Floats, y: Floats, grid: Floats, seed: int) -> tuple[Floats, Floats]:
    fitted = predict(models, Task(), x[:, None], y, np.r_[grid, x][:, None], seed).transpose(0, 2, 1)
    return fitted[..., : len(grid)], np.square(fitted[..., len(grid) :] - y).mean(axis=-1)


class _CurveAccumulator(ErrorAccumulator):
    def __init__(self, study: ErrorStudy, data: FormulaData) -> None:
        super().__init__(study)
        self._data = data
        self._grid = data.grid()
        self._decomposition = SquaredDecomposition(
            self._grid.truth, self._grid.weights, len(study.cases), study.runs
        )
        self._fits = FirstRuns(fits_to_keep(study.runs, len(study.cases), len(self._grid.x)))

    def add(self, runs: range, trial: tuple[Floats, Floats]) -> None:
        curves, train_errors = trial
        if self.study.is_pictured:
            self._fits.add(runs, curves)
        misses = self._decomposition.add(curves)
        self.watch_tail(misses)
        self.record(runs, with_roots(misses + self._data.sigma**2, train_errors) | {"miss": misses})

    def summary(self) -> Errors:
        estimates = self._decomposition.estimates() | {"noise": self.known(self._data.sigma**2)}
        rounding = 1e-12 * float(np.square(self._grid.truth).mean())
        return self.errors(estimates, self._picture() if self.study.is_pictured else None, rounding)

    def _picture(self) -> CurvePicture:
        grid, data, runs = self._grid, self._data, tuple(self._fits.runs)
        seed = self.study.seed
        bias2, variance = self._decomposition.along_x()

        def training_set(fit: int) -> tuple[Floats, Floats]:
            x, y = data.sample(seed, range(runs[fit], runs[fit] + 1), data.n)
            return x[0], y[0]

        return CurvePicture(
            grid.x,
            grid.truth,
            self._fits.values,
            self._decomposition.average_fit,
            grid.x,
            {
                "noise": np.full_like(bias2, data.sigma**2),
                "bias2": np.maximum(bias2, 0),
                "variance": variance,
            },
            training_set,
            (grid.truth.min() - 2.5 * data.sigma, grid.truth.max() + 2.5 * data.sigma),
        )
