"""Errors of simulated regression, where the truth is known."""

from dataclasses import dataclass, replace
from itertools import groupby
from operator import methodcaller
from typing import Self

import numpy as np

from engine.data.simulated.base import SimulatedCurve, SimulatedRegression
from engine.models.base import Model
from engine.models.batch import Batch, Cost, joined
from engine.models.batched.fitting import batch_cost, fit_curves, predict_batch
from engine.models.fitting import model_seed, model_seeds, predict
from engine.stats.decomposition import SquaredDecomposition
from engine.stats.metrics import Metric
from engine.studies.along import AlongInput
from engine.studies.errors import (
    CURVE_END,
    ErrorAccumulator,
    Errors,
    ErrorStudy,
    FirstRuns,
    Problem,
    require_finite,
    training_losses,
    with_roots,
)
from engine.studies.pacing import Pace
from engine.studies.pictures import CurvePicture, fits_to_keep
from engine.task import Floats, Task

# Training sizes, each with its models.
Groups = list[tuple[int, list[Model]]]
# Predictions shaped (cases, runs, points), and the training errors.
Fits = tuple[Floats, Floats]
# The same, and the figures in the study's metric.
_Trial = tuple[Floats, Floats, dict[str, Floats]]


@dataclass(frozen=True)
class CurveProblem(AlongInput, Problem[_Trial]):
    data: SimulatedRegression
    along: int = 0

    parts = ("bias2", "variance", "noise")
    reported = parts

    @property
    def task(self) -> Task:
        return self.data.learning_task

    @property
    def n(self) -> int:
        return self.data.n

    def for_learning_curve(self, sizes: tuple[int, ...] | None) -> Self:
        return replace(self, data=self.data.of_size(CURVE_END))

    def pace(self, study: ErrorStudy) -> Pace:
        if not isinstance(self.data, SimulatedCurve):
            return Pace()
        return curve_pace(list(study.by_size()), len(self.data.grid().x))

    def noise_loss(self, metric: Metric) -> float:
        return self.data.noise_loss(metric)

    def trial(self, study: ErrorStudy, runs: range) -> _Trial:
        data, groups, seed = self.data, list(study.by_size()), study.seed
        if study.metric:
            return self._with_metric(study, study.metric, runs)
        if isinstance(data, SimulatedCurve):
            return *fit_runs(data, groups, seed, runs, data.grid().x), {}
        points, fit_seed = data.grid_along(self.along).points, model_seed(seed, runs[0])
        fits = [_loop(models, *data.training_set(seed, runs[0], n), points, fit_seed) for n, models in groups]
        return *_all_cases(fits), {}

    def _with_metric(self, study: ErrorStudy, metric: Metric, runs: range) -> _Trial:
        """Slower than the usual paths, which never form the predictions at the training points."""
        data, points = self.data, self.data.evaluation_points()
        curves, squared, losses = [], [], []
        for n, models in study.by_size():
            if isinstance(data, SimulatedCurve) and study.pace.batch:
                x, y = data.sample(study.seed, runs, n)
                batch = Batch.of(x, y, points[:, 0], x, model_seeds(models, study.seed, runs), np.array(runs))
                fitted = predict_batch(models, batch)
            else:
                x, targets = data.training_set(study.seed, runs[0], n)
                y, seed = targets[None], model_seed(study.seed, runs[0])
                fitted = predict(models, self.task, x, targets, np.vstack([points, x]), seed).transpose(
                    0, 2, 1
                )
            on_grid, on_rows = np.split(require_finite(fitted), [len(points)], axis=2)
            curves.append(on_grid)
            squared.append(np.square(on_rows - y).mean(axis=2))
            by_run = [training_losses(metric, on_rows[:, run, :, None], y[run]) for run in range(len(y))]
            losses.append(np.column_stack(by_run))
        on_grid = np.concatenate(curves)
        figures = {
            "test_metric": data.true_loss(metric, on_grid[..., None]),
            "train_metric": np.concatenate(losses),
        }
        return on_grid, np.concatenate(squared), figures

    def accumulator(self, study: ErrorStudy) -> ErrorAccumulator[_Trial]:
        return _CurveAccumulator(study, self)


def curve_pace(groups: Groups, points: int) -> Pace:
    cases = [(n, model) for n, models in groups for model in models]
    if not all(model.is_batched(n) for n, model in cases):
        return Pace()
    drawing_and_summing = Cost(4e-4, sum(3e-8 * n for n, _ in groups) + 2e-9 * points * len(cases))
    cost = sum((batch_cost(models, n, points + n) for n, models in groups), drawing_and_summing)
    return Pace.of((model for _, model in cases), cost, points * len(cases) + max(n for n, _ in groups))


def fit_runs(data: SimulatedCurve, groups: Groups, seed: int, runs: range, grid: Floats) -> Fits:
    """Predictions on the ascending grid, and training errors. Unless all models are batched, one run only."""
    seeds = model_seeds([model for _, models in groups for model in models], seed, runs)
    largest = data.sample(seed, runs, max(n for n, _ in groups))
    fits = []
    for n, models in groups:
        # A smaller random sample is the start of a larger one.
        x, y = data.sample(seed, runs, n) if data.has_fixed_inputs else (part[:, :n] for part in largest)
        batch = Batch.of(x, y, grid, seeds=seeds, runs=np.array(runs))
        for is_batched, alike in groupby(models, methodcaller("is_batched", n)):
            same_path = list(alike)
            fits.append(
                fit_curves(same_path, batch)
                if is_batched
                else _loop(same_path, x.T, y[0], grid[:, None], model_seed(seed, runs[0]))
            )
    return _all_cases(fits)


def _all_cases(fits: list[Fits]) -> Fits:
    curves, train_errors = (joined(parts, axis=0) for parts in zip(*fits, strict=True))
    return require_finite(curves), train_errors


def _loop(models: list[Model], x: Floats, y: Floats, points: Floats, seed: int) -> Fits:
    fitted = predict(models, Task(x.shape[1]), x, y, np.vstack([points, x]), seed).transpose(0, 2, 1)
    return fitted[..., : len(points)], np.square(fitted[..., len(points) :] - y).mean(axis=-1)


class _CurveAccumulator(ErrorAccumulator[_Trial]):
    def __init__(self, study: ErrorStudy, problem: CurveProblem) -> None:
        super().__init__(study)
        self._problem, self._noise = problem, problem.data.sigma**2
        # The grid's points are not kept: with many inputs they are large.
        grid = problem.data.grid_along(problem.along)
        self._x, self._truth = grid.line(problem.along), grid.truth
        self._drawn, self._sampled = grid.drawn, grid.sampled
        self._decomposition = SquaredDecomposition(grid.truth, grid.weights, len(study.cases), study.runs)
        self._fits = FirstRuns(fits_to_keep(study.runs, len(study.cases), len(self._x)))

    def add(self, runs: range, trial: _Trial) -> None:
        curves, train_errors, figures = trial
        if self.study.is_pictured:
            self._fits.add(runs, curves[..., self._drawn])
        misses = self._decomposition.add(curves)
        self.watch_tail(misses)
        self.record(runs, with_roots(misses + self._noise, train_errors) | {"miss": misses} | figures)

    def summary(self) -> Errors:
        estimates = self._decomposition.estimates() | {"noise": self.known(self._noise)}
        rounding = 1e-12 * float(np.square(self._truth).mean())
        errors = self.errors(estimates, self._picture() if self.study.is_pictured else None, rounding)
        if not self._sampled:
            return errors
        bias2, variance = self._decomposition.along_x()
        miss = bias2 + variance
        by_point = {"bias2": bias2, "variance": variance, "miss": miss, "test_error": miss + self._noise}
        return errors.on_sample(by_point, self._sampled)

    def _picture(self) -> CurvePicture:
        problem, data, runs, seed = self._problem, self._problem.data, tuple(self._fits.runs), self.study.seed
        bias2, variance = (part[:, self._drawn] for part in self._decomposition.along_x())
        # Among many inputs, the most extreme test point would leave the rest little room.
        low, high = np.quantile(self._truth, [0.01, 0.99]) if self._sampled else (np.inf, -np.inf)
        truth = self._truth[self._drawn]

        def training_set(fit: int) -> tuple[Floats, Floats]:
            x, y = data.training_set(seed, runs[fit], data.n)
            return x[:, problem.along], y

        return CurvePicture(
            self._x,
            truth,
            self._fits.values,
            self._decomposition.average_fit[:, self._drawn],
            self._x,
            {"noise": np.full_like(bias2, self._noise), "bias2": np.maximum(bias2, 0), "variance": variance},
            training_set,
            (min(low, truth.min()) - 2.5 * data.sigma, max(high, truth.max()) + 2.5 * data.sigma),
            problem.x_label,
            is_slice=data.input_count > 1,
        )
