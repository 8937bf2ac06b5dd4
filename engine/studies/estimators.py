"""The study behind Estimators: methods of estimating the error, each tried on many simulated data sets."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from engine.data.simulated.base import Simulated, SimulatedCurve, SimulatedRegression
from engine.evaluation.criteria import CRITERIA, FREEDOM_COST
from engine.evaluation.estimates import Scores
from engine.evaluation.rows import Rows
from engine.evaluation.scoring import Scored
from engine.evaluation.splitters import TUNED, ResamplingPlan
from engine.models.base import Model
from engine.models.batch import Cost
from engine.models.batched.fitting import are_batched, batch_cost
from engine.models.fitting import model_seed
from engine.stats.rounding import without_dust
from engine.studies.base import Study
from engine.studies.data_sets import DataSets, assessing_cost, fit_count
from engine.studies.first_runs import FirstRuns
from engine.studies.pacing import MAX_VALUES, Pace
from engine.studies.preselection import SelectOn
from engine.studies.resampled import FullFit, ResampledData, resampled_data
from engine.task import Floats


@dataclass(frozen=True)
class Estimator:
    """With no `resampling`: a criterion, the training error, or "truth".

    `reports_best` reports the lowest score of a sweep.
    """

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

    @property
    def needs_sweep(self) -> bool:
        """Cp and BIC take the noise from its most flexible model."""
        return self.is_tuned or self.method in ("cp", "bic")


_TRUTH = Estimator("truth", "True error", None, reports_best=True)


@dataclass(frozen=True)
class EstimatorsStudy(Study[Floats, Floats]):
    """Its summary is shaped (estimators, runs, 3): each estimate, the true error of the fit to all rows,
    and the mean true error of the fits that were tested, or NaN unless the estimator `judges_splits`.

    An estimator that tunes chooses among `candidates`, and is compared with the fit that it would choose.
    Each of the `sizes` adds a column: the share by which the model that the estimator would choose, on a data
    set of that size, has a higher true error than the best candidate.
    """

    source: Simulated
    model: Model
    candidates: tuple[Model, ...]
    estimators: tuple[Estimator, ...]
    seed: int
    runs: int
    smallest_training_set: int
    sizes: tuple[int, ...] = ()

    def trial(self, runs: range) -> Floats:
        found, data = self.together(runs) if self.pace.batch else self.alone(runs[0]), self.source
        found = without_dust(found, data.grid().truth) if isinstance(data, SimulatedRegression) else found
        truths = (part.trial(runs)[:, :, 1:2] for part in self._choosing)
        return np.dstack([found, *((each[:-1] - each[-1]) / np.maximum(each[-1], 1e-100) for each in truths)])

    @cached_property
    def _choosing(self) -> list["EstimatorsStudy"]:
        tuned = (*(replace(each, reports_best=True) for each in self.estimators), _TRUTH)
        return [replace(self, source=self.source.of_size(n), estimators=tuned, sizes=()) for n in self.sizes]

    def together(self, runs: range) -> Floats:
        """As `alone` for each of the runs, with batched models on one input."""
        assert isinstance(self.source, SimulatedCurve)
        sets, everyone = self._model_sets, np.arange(len(runs))
        data_sets = DataSets.of(self.source, (self.model, *self.candidates), self.seed, runs)
        fits = {is_tuned: data_sets.full_fit(models, self._has_criteria) for is_tuned, models in sets.items()}
        found = []
        for estimator in self.estimators:
            models, full = sets[estimator.is_tuned], fits[estimator.is_tuned]
            assert full.true_error is not None
            estimate, chosen, of_tested = (
                data_sets.assess(estimator.resampling, models, full, estimator.judges_splits)
                if estimator.resampling
                else (*self._without_splits(estimator, full, fits.get(True)), np.full(len(runs), np.nan))
            )
            found.append(np.column_stack([estimate, full.true_error[chosen, everyone], of_tested]))
        return np.array(found)

    def alone(self, run: int) -> Floats:
        drawn, seed = resampled_data(self.source, self.seed, run), model_seed(self.seed, run)
        ways = {rows: drawn.selecting_on(rows) for rows in {e.select_on for e in self.estimators}}
        fits: dict[tuple[bool, bool], FullFit] = {}

        def full_fit(is_tuned: bool, resampled: ResampledData) -> FullFit:
            models = self._model_sets[is_tuned]
            # On all the rows both ways select alike, unless each bag would select for itself.
            key = is_tuned, bool(resampled.preselection) and any(model.bags for model in models)
            if key not in fits:
                fits[key] = FullFit.of(models, resampled, seed, self._has_criteria)
            return fits[key]

        found = []
        for estimator in self.estimators:
            resampled = ways[estimator.select_on]
            full = full_fit(estimator.is_tuned, resampled)
            assert full.true_error is not None
            if estimator.resampling:
                found.append(self._assess(estimator, estimator.resampling, resampled, full, run))
            else:
                swept = full_fit(True, resampled) if estimator.needs_sweep else None
                estimate, chosen = self._without_splits(estimator, full, swept)
                found.append((estimate, full.true_error[chosen], np.nan))
        return np.array(found)[:, None]

    def _without_splits(self, estimator: Estimator, full: FullFit, swept: FullFit | None) -> tuple[Any, Any]:
        """The lowest estimate, and the model that has it."""
        n, name = self.source.n, estimator.method
        if name in CRITERIA:
            curve = full.by_criterion(name, n, (swept or full).noise(n))
        else:
            curve = full.train_error if name == "train" else np.asarray(full.true_error)
        curve = np.nan_to_num(curve, nan=np.inf)
        if not np.isfinite(lowest := curve.min(axis=0)).all():
            raise FloatingPointError(f"it passes through every point, so {estimator.name} is undefined.")
        return lowest, curve.argmin(axis=0)

    @property
    def _has_criteria(self) -> bool:
        return any(estimator.method in CRITERIA for estimator in self.estimators)

    def accumulator(self) -> "_Accumulator":
        return _Accumulator(self.runs)

    @property
    def _model_sets(self) -> dict[bool, tuple[Model, ...]]:
        """The models that are fitted, by whether an estimator tunes."""
        kinds = {kind for e in self.estimators for kind in (e.is_tuned, e.needs_sweep)}
        return {is_tuned: self.candidates if is_tuned else (self.model,) for is_tuned in sorted(kinds)}

    @cached_property
    def pace(self) -> Pace:
        loads = [study._batch_load() for study in (self, *self._choosing)]
        if not all(loads):
            return Pace()
        costs, values = zip(*filter(None, loads), strict=True)
        return Pace.of((self.model, *self.candidates), sum(costs, Cost()), max(values))

    def _batch_load(self) -> tuple[Cost, int] | None:
        """What `together` takes, and the values that a run leaves in memory. None if it cannot be used."""
        data, sets = self.source, self._model_sets
        models = [model for group in sets.values() for model in group]
        if not (isinstance(data, SimulatedCurve) and are_batched(models, data.learning_task, data.n)):
            return None
        n, asked = data.n, data.n + len(data.grid().x)
        plans = [(e.resampling, sets[e.is_tuned]) for e in self.estimators if e.resampling]
        values = max([len(models) * asked, *(fit_count(s, n) * len(group) * n for s, group in plans)])
        # A data set whose splits do not fit in memory together takes them a few at a time.
        if values > MAX_VALUES:
            return None
        costs = [assessing_cost(resampling, group, n) for resampling, group in plans]
        # Judging the splits fits the outer ones again.
        costs += [
            assessing_cost(replace(e.resampling, method="kfold"), sets[e.is_tuned], n)
            for e in self.estimators
            if e.judges_splits and e.resampling
        ]
        counting = Cost(0, 5e-5 * len(models) + FREEDOM_COST * batch_cost(models, n, n).row)
        return sum(costs + [counting] * self._has_criteria, batch_cost(models, n, asked)), values

    def _assess(
        self,
        estimator: Estimator,
        resampling: ResamplingPlan,
        resampled: ResampledData,
        full: FullFit,
        run: int,
    ) -> tuple[float, float, float]:
        assert full.true_error is not None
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
        tested = resampled.table.x[fit.split.test]
        misses = fit.on_test.values[..., 0] - self.source.mean(tested)
        return (np.square(misses) + np.square(self.source.noise_sd(tested))).mean(axis=1)


class _Accumulator:
    def __init__(self, runs: int) -> None:
        self._pairs = FirstRuns(runs)

    def add(self, runs: range, trial: Floats) -> None:
        self._pairs.add(runs, trial)

    def summary(self) -> Floats:
        return self._pairs.values
