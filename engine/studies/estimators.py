"""The study behind Estimators: methods of estimating the error, each tried on many simulated data sets."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.data.simulated.base import Simulated, SimulatedCurve, SimulatedRegression
from engine.evaluation.estimates import Scores
from engine.evaluation.rows import Rows
from engine.evaluation.scoring import Scored
from engine.evaluation.splitters import TUNED, ResamplingPlan
from engine.models.base import Model
from engine.models.batched.fitting import are_batched, batch_cost
from engine.models.fitting import model_seed
from engine.stats.rounding import without_dust
from engine.studies.base import Study
from engine.studies.data_sets import DataSets, assessing_cost, fit_count
from engine.studies.errors import FirstRuns
from engine.studies.pacing import MAX_VALUES, Pace
from engine.studies.preselection import SelectOn
from engine.studies.resampled import FullFit, ResampledData, resampled_data
from engine.task import Floats


@dataclass(frozen=True)
class Estimator:
    """With no `resampling`, the training error. `reports_best` reports the lowest score of a sweep."""

    method: str
    name: str
    resampling: ResamplingPlan | None
    reports_best: bool = False
    # Whether the true error of the fits that it tested is wanted too.
    judges_splits: bool = False
    select_on: SelectOn = "training-rows"

    @property
    def is_tuned(self) -> bool:
        return self.reports_best or self.method in TUNED


@dataclass(frozen=True)
class EstimatorsStudy(Study[Floats, Floats]):
    """Its summary is shaped (estimators, runs, 3): each estimate, the true error of the fit to all rows,
    and the mean true error of the fits that were tested, or NaN unless the estimator `judges_splits`.

    An estimator that tunes chooses among `candidates`, and is compared with the fit that it would choose.
    """

    source: Simulated
    model: Model
    candidates: tuple[Model, ...]
    estimators: tuple[Estimator, ...]
    seed: int
    runs: int
    smallest_training_set: int

    def trial(self, runs: range) -> Floats:
        found, data = self.together(runs) if self.pace.batch else self.alone(runs[0]), self.source
        return without_dust(found, data.grid().truth) if isinstance(data, SimulatedRegression) else found

    def together(self, runs: range) -> Floats:
        """As `alone` for each of the runs, with batched models on one input."""
        assert isinstance(self.source, SimulatedCurve)
        sets, everyone = self._model_sets, np.arange(len(runs))
        data_sets = DataSets.of(self.source, (self.model, *self.candidates), self.seed, runs)
        fits = {is_tuned: data_sets.full_fit(models) for is_tuned, models in sets.items()}
        found = []
        for estimator in self.estimators:
            models, full = sets[estimator.is_tuned], fits[estimator.is_tuned]
            assert full.true_error is not None
            estimate, chosen, of_tested = (
                data_sets.assess(estimator.resampling, models, full, estimator.judges_splits)
                if estimator.resampling
                else (full.train_error[0], 0, np.full(len(runs), np.nan))
            )
            found.append(np.column_stack([estimate, full.true_error[chosen, everyone], of_tested]))
        return np.array(found)

    def alone(self, run: int) -> Floats:
        drawn, seed = resampled_data(self.source, self.seed, run), model_seed(self.seed, run)
        ways = {rows: drawn.selecting_on(rows) for rows in {e.select_on for e in self.estimators}}
        fits: dict[tuple[bool, bool], FullFit] = {}
        found = []
        for estimator in self.estimators:
            models, resampled = self._model_sets[estimator.is_tuned], ways[estimator.select_on]
            # On all the rows both ways select alike, unless each bag would select for itself.
            key = estimator.is_tuned, bool(resampled.preselection) and any(model.bags for model in models)
            if key not in fits:
                fits[key] = FullFit.of(models, resampled, seed)
            found.append(self._assess(estimator, resampled, fits[key], run))
        return np.array(found)[:, None]

    def accumulator(self) -> "_Accumulator":
        return _Accumulator(self.runs)

    @property
    def _model_sets(self) -> dict[bool, tuple[Model, ...]]:
        """The models that are fitted, by whether an estimator tunes."""
        return {e.is_tuned: self.candidates if e.is_tuned else (self.model,) for e in self.estimators}

    @cached_property
    def pace(self) -> Pace:
        data, sets = self.source, self._model_sets
        models = [model for group in sets.values() for model in group]
        if not (isinstance(data, SimulatedCurve) and are_batched(models, data.learning_task, data.n)):
            return Pace()
        n, asked = data.n, data.n + len(data.grid().x)
        plans = [(e.resampling, sets[e.is_tuned]) for e in self.estimators if e.resampling]
        values = max([len(models) * asked, *(fit_count(s, n) * len(group) * n for s, group in plans)])
        # A data set whose splits do not fit in memory together takes them a few at a time.
        if values > MAX_VALUES:
            return Pace()
        costs = [assessing_cost(resampling, group, n) for resampling, group in plans]
        # Judging the splits fits the outer ones again.
        costs += [
            assessing_cost(replace(e.resampling, method="kfold"), sets[e.is_tuned], n)
            for e in self.estimators
            if e.judges_splits and e.resampling
        ]
        return Pace.of(models, sum(costs, batch_cost(models, n, asked)), values)

    def _assess(
        self, estimator: Estimator, resampled: ResampledData, full: FullFit, run: int
    ) -> tuple[float, float, float]:
        assert full.true_error is not None
        if (resampling := estimator.resampling) is None:
            return full.train_error[0], full.true_error[0], np.nan
        models, seed = self._model_sets[estimator.is_tuned], model_seed(self.seed, run)
        rows = Rows.of(resampled.table, is_stratified=True)
        scores, truths = Scores(resampling, rows), []
        count, on_grid = resampling.count(rows), estimator.judges_splits and bool(resampled.table.labels)
        step = max(1, 1_000_000 // rows.count)
        for start in range(0, count, step):
            splits = list(resampling.splits(rows, (self.seed, run), range(start, min(start + step, count))))
            for score, fit in resampled.scores(models, splits, seed, on_grid):
                scores.add(score)
                if estimator.judges_splits:
                    truths.append(self._true_error(resampled, fit))
        found = scores.assess(full.train_error, full.no_information)
        of_tested = (
            np.array(truths)[np.arange(count), found.choices or found.minimum].mean() if truths else np.nan
        )
        return (found.tuned or found.each).loss.min(), full.true_error[found.minimum], of_tested

    def _true_error(self, resampled: ResampledData, fit: Scored) -> Floats:
        """Of one split's fits. A quantity is judged at the tested inputs.

        Evenly spaced inputs leave a gap at each tested row, where a fit does worse than it does overall.
        """
        if resampled.table.labels:
            return resampled.true_losses(fit.on_grid)
        assert isinstance(self.source, SimulatedRegression)
        misses = fit.on_test.values[..., 0] - self.source.mean(resampled.table.x[fit.split.test])
        return np.square(misses).mean(axis=1) + self.source.sigma**2


class _Accumulator:
    def __init__(self, runs: int) -> None:
        self._pairs = FirstRuns(runs)

    def add(self, runs: range, trial: Floats) -> None:
        self._pairs.add(runs, trial)

    def summary(self) -> Floats:
        return self._pairs.values
