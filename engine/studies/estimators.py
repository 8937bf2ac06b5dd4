"""The study behind Estimators: methods of estimating the error, each tried on many simulated data sets."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.data.simulated.base import Simulated, SimulatedCurve
from engine.models.base import Model
from engine.models.batched.fitting import batch_cost
from engine.models.fitting import model_seed
from engine.stats.resampling import TUNED, Assessment, ResamplingPlan, Scores
from engine.studies.base import Study
from engine.studies.data_sets import DataSets, assessing_cost, fit_count
from engine.studies.errors import FirstRuns
from engine.studies.pacing import MAX_VALUES, Pace
from engine.studies.resampled import FullFit, ResampledData, resampled_data, score_splits
from engine.task import Floats


@dataclass(frozen=True)
class Estimator:
    """With no `resampling`, the training error. `reports_best` reports the lowest score of a sweep."""

    method: str
    name: str
    resampling: ResamplingPlan | None
    reports_best: bool = False

    @property
    def is_tuned(self) -> bool:
        return self.reports_best or self.method in TUNED


@dataclass(frozen=True)
class EstimatorsStudy(Study[Floats, Floats]):
    """Its summary is shaped (estimators, runs, 2): each estimate, and the true error of the fit to all rows.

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
        return self.together(runs) if self.pace.batch else self.alone(runs[0])

    def together(self, runs: range) -> Floats:
        """As `alone` for each of the runs, with batched models on one input."""
        assert isinstance(self.source, SimulatedCurve)
        sets, everyone = self._model_sets, np.arange(len(runs))
        data_sets = DataSets.of(self.source, (self.model, *self.candidates), self.seed, runs)
        fits = {is_tuned: data_sets.full_fit(models) for is_tuned, models in sets.items()}
        found = []
        for estimator in self.estimators:
            models, full, resampling = (
                sets[estimator.is_tuned],
                fits[estimator.is_tuned],
                estimator.resampling,
            )
            assert full.true_error is not None
            estimate, chosen = (
                data_sets.assess(resampling, models, full) if resampling else (full.train_error[0], 0)
            )
            found.append(np.column_stack([estimate, full.true_error[chosen, everyone]]))
        return np.array(found)

    def alone(self, run: int) -> Floats:
        resampled, seed = resampled_data(self.source, self.seed, run), model_seed(self.seed, run)
        sets = self._model_sets
        fits = {is_tuned: FullFit.of(models, resampled, seed) for is_tuned, models in sets.items()}
        found = []
        for estimator in self.estimators:
            models, full, resampling = (
                sets[estimator.is_tuned],
                fits[estimator.is_tuned],
                estimator.resampling,
            )
            assert full.true_error is not None
            if resampling is None:
                found.append((full.train_error[0], full.true_error[0]))
                continue
            assessment = self._assess(resampling, models, resampled, full, run)
            estimate = assessment.tuned[0] if assessment.tuned else assessment.curve.min()
            found.append((estimate, full.true_error[assessment.minimum]))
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
        if not (isinstance(data, SimulatedCurve) and all(model.is_batched(data.n) for model in models)):
            return Pace()
        n, asked = data.n, data.n + len(data.grid().x)
        plans = [(e.resampling, sets[e.is_tuned]) for e in self.estimators if e.resampling]
        values = max([len(models) * asked, *(fit_count(s, n) * len(group) * n for s, group in plans)])
        # A data set whose splits do not fit in memory together takes them a few at a time.
        if values > MAX_VALUES:
            return Pace()
        costs = (assessing_cost(resampling, group, n) for resampling, group in plans)
        return Pace.of(models, sum(costs, batch_cost(models, n, asked)), values)

    def _assess(
        self,
        resampling: ResamplingPlan,
        models: tuple[Model, ...],
        resampled: ResampledData,
        full: FullFit,
        run: int,
    ) -> Assessment:
        rows = resampled.table.splittable(True)
        scores = Scores(resampling, rows)
        count = resampling.count(rows)
        step = max(1, 1_000_000 // rows.count)
        for start in range(0, count, step):
            splits = list(resampling.splits(rows, (self.seed, run), range(start, min(start + step, count))))
            for score, _ in score_splits(models, resampled, splits, model_seed(self.seed, run)):
                scores.add(score)
        return scores.assess(full.train_error, full.no_information)


class _Accumulator:
    def __init__(self, runs: int) -> None:
        self._pairs = FirstRuns(runs)

    def add(self, runs: range, trial: Floats) -> None:
        self._pairs.add(runs, trial)

    def summary(self) -> Floats:
        return self._pairs.values
