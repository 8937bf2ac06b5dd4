"""Errors on a formula, where the truth is known."""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from engine.data.formula import FormulaData
from engine.models import Model
from engine.models.fitting import model_seed, predict, predict_curves
from engine.stats.decomposition import SquaredSplit
from engine.studies.errors import (
    Errors,
    ErrorStudy,
    ErrorTally,
    FirstRuns,
    Problem,
    require_finite,
    with_roots,
)
from engine.studies.pictures import CurvePicture, fits_to_keep
from engine.task import Floats, Task

# Values in one batch: a few hundredths of a second, so that a newer edit never waits long.
_BATCH_VALUES = 1_500_000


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

    def batch(self, study: ErrorStudy) -> int:
        return batch_size(list(study.by_size()), len(self.data.grid().x))

    def trial(self, study: ErrorStudy, runs: range) -> tuple[Floats, Floats]:
        grid = self.data.grid().x
        fits = [fit_runs(self.data, models, n, study.seed, runs, grid) for n, models in study.by_size()]
        if len(fits) == 1:
            return fits[0]
        curves, train_errors = map(np.concatenate, zip(*fits, strict=True))
        return curves, train_errors

    def tally(self, study: ErrorStudy) -> ErrorTally:
        return _CurveTally(study, self.data)


def batch_size(groups: list[tuple[int, list[Model]]], points: int) -> int:
    """Study.batch for these training sizes, each with its models."""
    if not all(model.is_batched for _, models in groups for model in models):
        return 0
    return max(1, _BATCH_VALUES // sum(len(models) * (points + n) + 4 * n for n, models in groups))


def fit_runs(
    data: FormulaData, models: list[Model], n: int, seed: int, runs: range, grid: Floats
) -> tuple[Floats, Floats]:
    """Predictions on the ascending grid, and training errors. Unless all models are batched, one run only."""
    x, y = data.sample(seed, runs, n)
    is_batched = np.array([model.is_batched for model in models])
    if is_batched.all():
        curves, train_errors = predict_curves(models, x, y, grid)
        return require_finite(curves), train_errors
    curves, train_errors = np.empty((len(models), 1, len(grid))), np.empty((len(models), 1))
    if is_batched.any():
        curves[is_batched], train_errors[is_batched] = predict_curves(
            list(compress(models, is_batched)), x, y, grid
        )
    looped, query = list(compress(models, ~is_batched)), np.r_[grid, x[0]][:, None]
    fitted = predict(looped, Task(), x.T, y[0], query, model_seed(seed, runs[0])).transpose(0, 2, 1)
    curves[~is_batched] = fitted[..., : len(grid)]
    train_errors[~is_batched] = np.square(fitted[..., len(grid) :] - y).mean(axis=-1)
    return require_finite(curves), train_errors


class _CurveTally(ErrorTally):
    def __init__(self, study: ErrorStudy, data: FormulaData) -> None:
        super().__init__(study)
        self._data = data
        self._grid = data.grid()
        self._split = SquaredSplit(self._grid.truth, self._grid.weights, len(study.cases), study.runs)
        self._fits = FirstRuns(fits_to_keep(study.runs, len(study.cases), len(self._grid.x)))

    def add(self, runs: range, trial: tuple[Floats, Floats]) -> None:
        curves, train_errors = trial
        if self.study.is_pictured:
            self._fits.add(runs, curves)
        misses = self._split.add(curves)
        self.watch_tail(misses)
        self.record(runs, with_roots(misses + self._data.sigma**2, train_errors) | {"miss": misses})

    def summary(self) -> Errors:
        estimates = self._split.estimates() | {"noise": self.known(self._data.sigma**2)}
        rounding = 1e-12 * float(np.square(self._grid.truth).mean())
        return self.errors(estimates, self._picture() if self.study.is_pictured else None, rounding)

    def _picture(self) -> CurvePicture:
        grid, data, runs = self._grid, self._data, tuple(self._fits.runs)
        seed = self.study.seed
        bias2, variance = self._split.along_x()

        def training_set(fit: int) -> tuple[Floats, Floats]:
            x, y = data.sample(seed, range(runs[fit], runs[fit] + 1), data.n)
            return x[0], y[0]

        return CurvePicture(
            grid.x,
            grid.truth,
            self._fits.values,
            self._split.average_fit,
            grid.x,
            {
                "noise": np.full_like(bias2, data.sigma**2),
                "bias2": np.maximum(bias2, 0),
                "variance": variance,
            },
            training_set,
            (grid.truth.min() - 2.5 * data.sigma, grid.truth.max() + 2.5 * data.sigma),
        )
