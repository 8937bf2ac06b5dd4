"""0-1 loss on two classes whose true probabilities are known, and its picture in the plane."""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from engine.data.simulated.grids import ClassGrid, Plane
from engine.data.simulated.two_classes import FIT_CELLS, SimulatedClasses, SimulatedPlane
from engine.evaluation.metrics import ERROR_RATE, Metric
from engine.evaluation.truth import losses_by_point, noise_loss
from engine.models.batch import joined
from engine.models.fitting import require_finite
from engine.models.sample import Responses
from engine.models.stacked.fitting import fit_stack
from engine.stats.decomposition import SquaredDecomposition, VoteDecomposition
from engine.studies.errors import (
    CURVE_END,
    ErrorAccumulator,
    Errors,
    ErrorStudy,
    Problem,
    training_losses,
)
from engine.studies.extras import Extras, weight_figures, with_companions, without_companions
from engine.studies.first_runs import FirstRuns
from engine.studies.pacing import Pace
from engine.studies.pictures import Picture, PlanePicture
from engine.studies.stacks import draw_stack, stack_pace
from engine.task import Floats, Task

# Each fit's probability over the grid, or whether that is over a half, and its own figures.
ClassTrial = tuple[Any, dict[str, Floats]]


@dataclass(frozen=True)
class ClassProblem(Problem[ClassTrial]):
    data: SimulatedClasses
    parts = ("bias_effect", "variance_effect", "noise")
    reported = (*parts, "variance")

    @property
    def task(self) -> Task:
        return self.data.learning_task

    @property
    def n(self) -> int:
        return self.data.n

    @property
    def loss(self) -> str:
        return "error rate"

    @property
    def own_figures(self) -> dict[Metric, tuple[str, str]]:
        return {ERROR_RATE: ("test_error", "train_error")}

    def for_learning_curve(self, sizes: tuple[int, ...] | None) -> Self:
        return replace(self, data=self.data.of_size(CURVE_END))

    def noise_loss(self, metric: Metric) -> float:
        return noise_loss(metric, self.data)

    def grid(self) -> ClassGrid | Plane:
        return self.data.class_grid()

    def pace(self, study: ErrorStudy) -> Pace:
        return stack_pace(study, len(self.grid().weights))

    def trial(self, study: ErrorStudy, runs: range) -> ClassTrial:
        grid, metric = self.grid(), study.metric
        points, is_for_ranking = grid.points, metric is not None and metric.wants_ranking
        positive, figures = [], defaultdict(list)
        for n, models in study.by_size():
            stack = draw_stack(self.data, study.seed, runs, n, points, is_for_ranking)
            fitted = fit_stack(with_companions(study, models), stack)
            on_grid, on_rows = np.split(require_finite(fitted.predictions), [len(points)], axis=2)
            positive.append(on_grid)
            figures["train_error"].append(((on_rows[: len(models)] > 0.5) != stack.y).mean(axis=2))
            if metric:
                for name, values in self._losses(metric, fitted.of_two_classes(), stack.y[0]).items():
                    figures[name].append(values[:, None])
        fits, extras = without_companions(study, joined(positive, axis=0), grid.weights)
        own = {name: np.concatenate(values) for name, values in figures.items()}
        return fits, own | extras | weight_figures(study, self.data, runs, fitted.slopes)

    def _losses(self, metric: Metric, responses: Responses, y: Floats) -> dict[str, Floats]:
        """Of one run's fits, which were asked on the grid and then at their own inputs."""
        of_run = responses.map(lambda values: values[:, 0])
        by_point, weights = losses_by_point(metric, self.data, of_run.at(slice(-len(y))))
        training = training_losses(metric, of_run[metric.reads][:, -len(y) :], y)
        losses = {"test_metric": by_point @ weights, "train_metric": training}
        return losses | ({"metric_by_point": by_point} if isinstance(self.grid(), ClassGrid) else {})


@dataclass(frozen=True)
class PlaneProblem(ClassProblem):
    data: SimulatedPlane

    def trial(self, study: ErrorStudy, runs: range) -> ClassTrial:
        """A fit that is neither drawn nor averaged is sent as its classes, in an eighth of the bytes."""
        fits, figures = super().trial(study, runs)
        is_drawn = study.is_pictured and runs[0] < study.fits_to_keep(fits.shape[2])
        return (fits if is_drawn or study.extras & {"trees", "predicted"} else fits > 0.5), figures

    def accumulator(self, study: ErrorStudy) -> ErrorAccumulator:
        return _PlaneAccumulator(study, self)


class ClassAccumulator(ErrorAccumulator[ClassTrial]):
    """`drawn` and `sampled` are as in EvaluationGrid. A subclass adds the picture."""

    def __init__(self, study: ErrorStudy, problem: ClassProblem, drawn: slice, sampled: int) -> None:
        super().__init__(study)
        grid, cases = problem.grid(), len(study.cases)
        self._drawn, self._sampled = drawn, sampled
        self._noise = problem.data.bayes_error()
        self._decomposition = VoteDecomposition(grid.probability, grid.weights, cases, study.runs)
        self._fits = FirstRuns(study.fits_to_keep(len(grid.weights[drawn])))
        self._extras = Extras(study, grid.probability, self._fits.capacity)
        # A forest averages probabilities, so it is their variance that tells how its trees correlate.
        self._probabilities = (
            SquaredDecomposition(grid.probability, grid.weights, cases, study.runs)
            if "trees" in study.extras
            else None
        )

    def add(self, runs: range, trial: ClassTrial) -> None:
        positive, figures = trial
        figures = self._extras.take(runs, positive, figures)
        if self._probabilities:
            self._probabilities.add(positive)
        # A fit that came as its classes alone fills the place of a failed one only if there is no other.
        if self.study.is_pictured and (positive.dtype != bool or not self._fits.runs):
            self._fits.add(runs, positive[..., self._drawn])
        excess = self._decomposition.add(positive > 0.5)
        self.record(runs, {"test_error": self._noise + excess, "excess": excess, **figures})

    def summary(self) -> Errors:
        estimates = self._decomposition.estimates() | {"noise": self.known(self._noise)}
        errors = self.errors(estimates, self._picture() if self.study.is_pictured else None)
        if self._sampled:
            errors = errors.on_sample(self._decomposition.along_x() | self._extras.by_point(), self._sampled)
        if self._probabilities:
            errors = errors.with_figures(
                self._extras.forest_parts(self._probabilities.estimates()["variance"])
            )
        return replace(errors, by_input=self._extras.by_input())

    def _picture(self) -> Picture:
        raise NotImplementedError


class _PlaneAccumulator(ClassAccumulator):
    def __init__(self, study: ErrorStudy, problem: PlaneProblem) -> None:
        super().__init__(study, problem, slice(None), 0)
        self._data = problem.data
        # They are only drawn, and are most of what a result holds.
        self._fits.dtype = np.float32
        self._plane = problem.data.plane(FIT_CELLS)

    def _picture(self) -> PlanePicture:
        data, seed, runs = self._data, self.study.seed, tuple(self._fits.runs)
        return PlanePicture(
            self._plane,
            self._fits.values,
            self._decomposition.positive_share,
            lambda fit: data.training_set(seed, runs[fit], data.n),
            lambda fit: data.flipped(seed, range(runs[fit], runs[fit] + 1), data.n)[0],
        )
