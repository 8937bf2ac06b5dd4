"""Errors of simulated regression, where the truth is known."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from engine.data.simulated.base import SimulatedCurve, SimulatedRegression
from engine.evaluation.metrics import Metric
from engine.evaluation.truth import losses_by_point, noise_loss
from engine.models.batch import Batch, Cost
from engine.models.batched.fitting import batch_cost, predict_batch
from engine.models.fitting import model_seed, model_seeds, predict, require_finite
from engine.models.sample import Responses
from engine.stats.decomposition import SquaredDecomposition
from engine.studies.along import AlongInput
from engine.studies.curve_fits import Groups, fit_batch, fit_stacks
from engine.studies.errors import (
    CURVE_END,
    ErrorAccumulator,
    Errors,
    ErrorStudy,
    Problem,
    training_losses,
    with_roots,
)
from engine.studies.extras import Extras, weight_figures, with_companions, without_companions
from engine.studies.first_runs import FirstRuns
from engine.studies.pacing import Pace
from engine.studies.pictures import CurvePicture
from engine.studies.stacks import stack_pace
from engine.task import CURVE, Floats, Task

# Predictions shaped (cases, runs, points), the training errors, and any further figures.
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

    @property
    def has_random_inputs(self) -> bool:
        return not (isinstance(self.data, SimulatedCurve) and self.data.has_fixed_inputs)

    def for_learning_curve(self, sizes: tuple[int, ...] | None) -> Self:
        return replace(self, data=self.data.of_size(CURVE_END))

    def pace(self, study: ErrorStudy) -> Pace:
        if not isinstance(self.data, SimulatedCurve):
            return stack_pace(study, len(self.data.grid_along(self.along).points))
        return curve_pace(list(study.by_size()), len(self.data.grid().x))

    def noise_loss(self, metric: Metric) -> float:
        return noise_loss(metric, self.data)

    def trial(self, study: ErrorStudy, runs: range) -> _Trial:
        data, seed, with_freedom = self.data, study.seed, "freedom" in study.extras
        if study.metric:
            return self._with_metric(study, study.metric, runs)
        grid, cases = data.grid_along(self.along), len(study.cases)
        groups = [(n, with_companions(study, models)) for n, models in study.by_size()]
        if isinstance(data, SimulatedCurve):
            fits = fit_batch(data, groups, seed, runs, grid.x, with_freedom)
        else:
            fits = fit_stacks(data, groups, seed, runs, grid.points, with_freedom)
        curves, figures = without_companions(study, fits.curves, grid.weights)
        if with_freedom:
            figures |= {"freedom": fits.freedom[:cases], "freedom_controls": fits.controls}
        return curves, fits.train_errors[:cases], figures | weight_figures(study, data, runs, fits.slopes)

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
        by_point, weights = losses_by_point(metric, data, Responses(on_grid.reshape(-1, len(points), 1)))
        by_point = by_point.reshape(on_grid.shape)
        figures = {"test_metric": by_point @ weights, "train_metric": np.concatenate(losses)}
        if data.grid().sampled:
            figures["metric_by_point"] = by_point
        return on_grid, np.concatenate(squared), figures

    def accumulator(self, study: ErrorStudy) -> ErrorAccumulator[_Trial]:
        return _CurveAccumulator(study, self)


def curve_pace(groups: Groups, points: int) -> Pace:
    cases = [(n, model) for n, models in groups for model in models]
    if not all(model.solver(CURVE, n) == "batch" for n, model in cases):
        return Pace()
    drawing_and_summing = Cost(4e-4, sum(3e-8 * n for n, _ in groups) + 2e-9 * points * len(cases))
    cost = sum((batch_cost(models, n, points + n) for n, models in groups), drawing_and_summing)
    return Pace.of((model for _, model in cases), cost, points * len(cases) + max(n for n, _ in groups))


class _CurveAccumulator(ErrorAccumulator[_Trial]):
    def __init__(self, study: ErrorStudy, problem: CurveProblem) -> None:
        super().__init__(study)
        self._problem, self._noise = problem, problem.data.noise_variance
        # The grid's points are not kept: with many inputs they are large.
        grid = problem.data.grid_along(problem.along)
        self._x, self._truth = grid.line(problem.along), grid.truth
        self._drawn, self._sampled, self._used = grid.drawn, grid.sampled, grid.used
        self._noise_sd = np.broadcast_to(problem.data.noise_sd(grid.points[grid.drawn]), self._x.shape)
        self._decomposition = SquaredDecomposition(grid.truth, grid.weights, len(study.cases), study.runs)
        self._fits = FirstRuns(study.fits_to_keep(len(self._x)))
        self._extras = Extras(study, grid.truth, self._fits.capacity)

    def add(self, runs: range, trial: _Trial) -> None:
        curves, train_errors, figures = trial
        figures = self._extras.take(runs, curves, figures)
        if self.study.is_pictured:
            self._fits.add(runs, curves[..., self._drawn])
        misses = self._decomposition.add(curves)
        self.watch_tail(misses)
        self.record(runs, with_roots(misses + self._noise, train_errors) | {"miss": misses} | figures)

    def summary(self) -> Errors:
        estimates = self._decomposition.estimates() | {"noise": self.known(self._noise)}
        rounding = 1e-12 * float(np.square(self._truth[self._used]).mean())
        errors = self.errors(estimates, self._picture() if self.study.is_pictured else None, rounding)
        errors = self._on_sample(errors) if self._sampled else errors
        more = self._extras.freedom()
        if "trees" in self.study.extras:
            more |= self._extras.forest_parts((errors.value["variance"], errors.standard_error["variance"]))
        return replace(errors.with_figures(more), by_input=self._extras.by_input())

    def _on_sample(self, errors: Errors) -> Errors:
        bias2, variance = self._decomposition.along_x()
        miss = bias2 + variance
        by_point = {"bias2": bias2, "variance": variance, "miss": miss, "test_error": miss + self._noise}
        return errors.on_sample(by_point | self._extras.by_point(), self._sampled)

    def _picture(self) -> CurvePicture:
        problem, data, runs, seed = self._problem, self._problem.data, tuple(self._fits.runs), self.study.seed
        bias2, variance = (part[:, self._drawn] for part in self._decomposition.along_x())
        # Among many inputs, the most extreme test point would leave the rest little room.
        low, high = np.quantile(self._truth, [0.01, 0.99]) if self._sampled else (np.inf, -np.inf)
        truth, sd = self._truth[self._drawn], self._noise_sd
        lowest, highest = ((truth + reach * sd)[self._used] for reach in (-2.5, 2.5))

        def training_set(fit: int) -> tuple[Floats, Floats]:
            x, y = data.training_set(seed, runs[fit], data.n)
            return x[:, problem.along], y

        return CurvePicture(
            self._x,
            truth,
            self._fits.values,
            self._decomposition.average_fit[:, self._drawn],
            self._x,
            {
                "noise": np.broadcast_to(sd**2, bias2.shape),
                "bias2": np.maximum(bias2, 0),
                "variance": variance,
            },
            training_set,
            (min(low - 2.5 * data.sigma, lowest.min()), max(high + 2.5 * data.sigma, highest.max())),
            problem.x_label,
            is_slice=data.input_count > 1,
            predictions=self._extras.predictions(),
        )
