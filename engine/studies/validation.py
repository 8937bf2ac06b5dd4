"""The study behind Validation: one method of estimating the error, on one data set, for a sweep of models."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.messages import SimulationError
from engine.models.base import Model
from engine.models.fitting import leave_one_out, model_seed
from engine.stats.resampling import Assessment, ResamplingPlan, Scores, Split, SplitScore
from engine.stats.splits import Rows
from engine.studies.base import Study
from engine.studies.pacing import ONE_QUICK_RUN, Pace, is_quick
from engine.studies.resampled import (
    FullFit,
    ResampledData,
    Source,
    is_batched,
    resampled_data,
    score_splits,
    split_cost,
)
from engine.task import Floats

# The first splits keep their fits, to be stepped through.
MAX_PICTURED = 50
_PICTURED_VALUES = 10_000_000


@dataclass(frozen=True, eq=False)
class PicturedSplit:
    """`fitted` holds the plotted output for the test rows and then the evaluation grid, for each model."""

    split: Split
    fitted: Floats
    losses: Floats


@dataclass(frozen=True, eq=False)
class Validated:
    resampled: ResampledData
    full: FullFit
    assessment: Assessment
    pictured: tuple[PicturedSplit, ...]


Trial = list[FullFit | tuple[SplitScore, PicturedSplit | None]]


@dataclass(frozen=True)
class ValidationStudy(Study[Trial, Validated]):
    """Run 0 fits all the rows. Each later run is one split, or all those left if a shortcut covers them."""

    source: Source
    models: tuple[Model, ...]
    resampling: ResamplingPlan
    is_stratified: bool
    seed: int
    shuffle: int
    splits: int
    has_shortcut: bool
    smallest_training_set: int

    @classmethod
    def of(
        cls,
        source: Source,
        models: tuple[Model, ...],
        resampling: ResamplingPlan,
        is_stratified: bool,
        seed: int,
        shuffle: int,
        smallest_training_set: int,
    ) -> "ValidationStudy":
        resampled = resampled_data(source, seed, 0)
        table = resampled.table
        is_plain = (
            resampling.method == "loo"
            and not (table.labels or table.task.has_missing)
            and table.groups is None
        )
        has_shortcut = is_plain and resampled.grid is None and all(model.is_least_squares for model in models)
        count = resampling.count(table.splittable(is_stratified))
        return cls(
            source,
            models,
            resampling,
            is_stratified,
            seed,
            shuffle,
            count,
            has_shortcut,
            smallest_training_set,
        )

    @property
    def runs(self) -> int:
        return 1 + (min(self.splits, MAX_PICTURED + 1) if self.has_shortcut else self.splits)

    @cached_property
    def pace(self) -> Pace:
        resampled = resampled_data(self.source, self.seed, 0)
        if not is_batched(self.models, resampled):
            return Pace()
        fits = 1 + self.resampling.inner_count
        seconds = split_cost(self.models, resampled).repeated(min(fits, 3), fits).seconds(1)
        return ONE_QUICK_RUN if is_quick(self.models, seconds) else Pace()

    def trial(self, runs: range) -> Trial:
        resampled, seed = resampled_data(self.source, self.seed, 0), model_seed(self.seed, 0)
        table = resampled.table
        rows = table.splittable(self.is_stratified)
        found: Trial = []
        for index in (run - 1 for run in runs):
            if index < 0:
                found.append(FullFit.of(self.models, resampled, seed))
            elif self.has_shortcut and index == MAX_PICTURED:
                found += ((score, None) for score in self._by_shortcut(resampled, rows, seed))
            else:
                is_pictured = index < min(
                    MAX_PICTURED, max(1, _PICTURED_VALUES // (len(self.models) * table.rows))
                )
                (split,) = self._splits(rows, range(index, index + 1))
                ((score, fitted),) = score_splits(self.models, resampled, [split], seed, is_pictured)
                found.append(
                    (
                        score,
                        PicturedSplit(split, fitted[..., table.positive], score.losses)
                        if is_pictured
                        else None,
                    )
                )
        return found

    def accumulator(self) -> "_Accumulator":
        return _Accumulator(resampled_data(self.source, self.seed, 0), self.resampling)

    def _splits(self, rows: Rows, wanted: range) -> list[Split]:
        return list(self.resampling.splits(rows, (self.seed, self.shuffle), wanted))

    def _by_shortcut(self, resampled: ResampledData, rows: Rows, seed: int) -> Iterator[SplitScore]:
        table = resampled.table
        losses = np.square([leave_one_out(model, table.task, table.x, table.y) for model in self.models])
        for row in range(MAX_PICTURED, table.rows):
            unsettled = np.flatnonzero(np.isnan(losses[:, row]))
            if len(unsettled):
                models = [self.models[place] for place in unsettled]
                ((score, _),) = score_splits(models, resampled, self._splits(rows, range(row, row + 1)), seed)
                losses[unsettled, row] = score.losses[:, 0]
            yield SplitScore(np.array([row]), table.rows - 1, losses[:, row, None])


class _Accumulator:
    def __init__(self, resampled: ResampledData, resampling: ResamplingPlan) -> None:
        self._resampled = resampled
        self._scores = Scores(resampling, resampled.table.rows)
        self._full: FullFit | None = None
        self._pictured: list[PicturedSplit] = []

    def add(self, runs: range, trial: Trial) -> None:
        for found in trial:
            if isinstance(found, FullFit):
                self._full = found
            else:
                self._scores.add(found[0])
                self._pictured += [found[1]] if found[1] else []

    def summary(self) -> Validated:
        if self._full is None or not self._pictured:
            raise SimulationError("The model could not be fitted to this data.")
        assessment = self._scores.assess(self._full.train_error, self._full.no_information)
        return Validated(self._resampled, self._full, assessment, tuple(self._pictured))
