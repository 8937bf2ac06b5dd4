"""The study behind Validation: one method of estimating the error, on one data set, for a sweep of models."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.messages import SimulationError
from engine.models import Model
from engine.models.fitting import leave_one_out, model_seed
from engine.stats.resampling import Assessment, Scheme, Scores, Split, SplitScore
from engine.stats.splits import Rows
from engine.studies.pacing import is_quick
from engine.studies.resampled import Cohort, FullFit, Source, cohort_of, is_batched, score_splits, split_cost
from engine.task import Floats

# The first splits keep their fits, to be stepped through.
MOST_PICTURED = 50
_PICTURED_VALUES = 10_000_000


@dataclass(frozen=True, eq=False)
class PicturedSplit:
    """`fitted` holds the plotted output for the test rows and then the canvas, for each model."""

    split: Split
    fitted: Floats
    losses: Floats


@dataclass(frozen=True, eq=False)
class Validated:
    cohort: Cohort
    full: FullFit
    assessment: Assessment
    pictured: tuple[PicturedSplit, ...]


@dataclass(frozen=True)
class ValidationStudy:
    """Run 0 fits all the rows. Each later run is one split, or all those left if a shortcut covers them."""

    source: Source
    models: tuple[Model, ...]
    scheme: Scheme
    is_stratified: bool
    seed: int
    shuffle: int
    splits: int
    has_shortcut: bool
    batch: int

    @classmethod
    def of(
        cls,
        source: Source,
        models: tuple[Model, ...],
        scheme: Scheme,
        is_stratified: bool,
        seed: int,
        shuffle: int,
    ) -> "ValidationStudy":
        cohort = cohort_of(source, seed, 0)
        table = cohort.table
        is_plain = (
            scheme.method == "loo" and not (table.labels or table.task.has_gaps) and table.groups is None
        )
        has_shortcut = is_plain and cohort.grid is None and all(model.is_least_squares for model in models)
        count = scheme.count(table.dealt(is_stratified))
        return cls(
            source,
            models,
            scheme,
            is_stratified,
            seed,
            shuffle,
            count,
            has_shortcut,
            _batch(models, cohort, scheme),
        )

    @property
    def runs(self) -> int:
        return 1 + (min(self.splits, MOST_PICTURED + 1) if self.has_shortcut else self.splits)

    def trial(self, runs: range) -> list[FullFit | tuple[SplitScore, PicturedSplit | None]]:
        cohort, seed = cohort_of(self.source, self.seed, 0), model_seed(self.seed, 0)
        table = cohort.table
        rows = table.dealt(self.is_stratified)
        found: list[FullFit | tuple[SplitScore, PicturedSplit | None]] = []
        for index in (run - 1 for run in runs):
            if index < 0:
                found.append(FullFit.of(self.models, cohort, seed))
            elif self.has_shortcut and index == MOST_PICTURED:
                found += ((score, None) for score in self._by_shortcut(cohort, rows, seed))
            else:
                is_pictured = index < min(
                    MOST_PICTURED, max(1, _PICTURED_VALUES // (len(self.models) * table.rows))
                )
                (split,) = self._splits(rows, range(index, index + 1))
                ((score, fitted),) = score_splits(self.models, cohort, [split], seed, is_pictured)
                found.append(
                    (
                        score,
                        PicturedSplit(split, fitted[..., table.positive], score.losses)
                        if is_pictured
                        else None,
                    )
                )
        return found

    def tally(self) -> "_Tally":
        return _Tally(cohort_of(self.source, self.seed, 0), self.scheme)

    def _splits(self, rows: Rows, wanted: range) -> list[Split]:
        return list(self.scheme.splits(rows, (self.seed, self.shuffle), wanted))

    def _by_shortcut(self, cohort: Cohort, rows: Rows, seed: int) -> Iterator[SplitScore]:
        table = cohort.table
        losses = np.square([leave_one_out(model, table.task, table.x, table.y) for model in self.models])
        for row in range(MOST_PICTURED, table.rows):
            unsettled = np.flatnonzero(np.isnan(losses[:, row]))
            if len(unsettled):
                models = [self.models[place] for place in unsettled]
                ((score, _),) = score_splits(models, cohort, self._splits(rows, range(row, row + 1)), seed)
                losses[unsettled, row] = score.losses[:, 0]
            yield SplitScore(np.array([row]), table.rows - 1, losses[:, row, None])


def _batch(models: tuple[Model, ...], cohort: Cohort, scheme: Scheme) -> int:
    """One split at a time in this thread if that is quick, and otherwise none."""
    if not is_batched(models, cohort):
        return 0
    fits = 1 + scheme.inner_count
    return int(is_quick(models, split_cost(models, cohort).repeated(min(fits, 3), fits).seconds(1)))


class _Tally:
    def __init__(self, cohort: Cohort, scheme: Scheme) -> None:
        self._cohort = cohort
        self._scores = Scores(scheme, cohort.table.rows)
        self._full: FullFit | None = None
        self._pictured: list[PicturedSplit] = []

    def add(self, runs: range, trial: list[FullFit | tuple[SplitScore, PicturedSplit | None]]) -> None:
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
        return Validated(self._cohort, self._full, assessment, tuple(self._pictured))
