"""Errors on a table, split by pairs of fits on disjoint rows."""

import warnings
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self

import numpy as np

from engine.data.base import Table
from engine.data.dataset import Dataset
from engine.data.tables.profile import profile
from engine.messages import Notice, NoticeWarning, SetupError
from engine.models.base import Model
from engine.models.fitting import as_probabilities, model_seed, predict
from engine.models.user.failure import UserCodeError
from engine.stats.clusters import ClusterSums
from engine.stats.decomposition import pair_decomposition
from engine.stats.draws import Stream, generator
from engine.stats.splits import TrainTest
from engine.studies.errors import (
    ErrorAccumulator,
    Errors,
    ErrorStudy,
    FirstRuns,
    Problem,
    require_finite,
    training_losses,
    with_roots,
)
from engine.studies.pictures import CurvePicture, fits_to_keep
from engine.task import Floats, Integers, Task

# Each run scores a fresh random sample of rows, so a cap costs no accuracy in the long run.
_MAX_SCORED = 2000
_MIN_ROWS = 10
_ORIGINS = 10


@dataclass(frozen=True)
class _Fit:
    """The models of one size, fitted to one part. Arrays have the models on their first axis."""

    on_test: Floats
    on_drawn: Floats
    figures: dict[str, Floats]


@dataclass(frozen=True)
class _Pair:
    first: _Fit
    figures: dict[str, Floats]
    by_row: dict[str, Floats]

    def blanked(self) -> "_Pair":
        """For a size at which there is no fit."""
        blank = {name: values * np.nan for name, values in self.figures.items()}
        first = replace(self.first, figures={name: blank[name] for name in self.first.figures})
        return _Pair(first, blank, {})


@dataclass(frozen=True)
class PairProblem(Problem[list[_Pair]]):
    """Each run shuffles the rows, sets `held` of them aside for testing, and trains on the others.

    Where time or the user sets the splits, the runs take those in turn.
    With `grows_backwards`, a training set is the newest rows of the past.
    """

    table: Dataset
    along: str | None
    held: int
    size: int
    grows_backwards: bool = False
    parts = ("bias2_plus_noise", "variance")
    reported = (*parts, "bias2", "noise")

    @classmethod
    def of(cls, data: Table, along: str | None) -> "PairProblem":
        table = data.load()
        profile(table, along)
        held = max(table.rows // 10, 2)
        size = (_fewest_to_train_on(table) if table.has_set_splits else table.rows - held) // 2 - _slack(
            table
        )
        if table.rows < _MIN_ROWS:
            raise SetupError(
                "data.path", f"this lab needs {_MIN_ROWS} usable rows, and the table has {table.rows}."
            )
        if size < 2 and table.has_set_splits:
            raise SetupError(
                "data.path" if table.times is None else "data.time", "too few rows are left to train on."
            )
        if size < 2:
            raise SetupError("data.group", "one group holds too many of the rows to keep three parts apart.")
        return cls(table, along, held, size)

    @property
    def task(self) -> Task:
        return self.table.task

    @property
    def n(self) -> int:
        return self.size

    @property
    def loss(self) -> str:
        return "Brier score" if self.task.classes else "mean squared error"

    @property
    def error_rate_figures(self) -> tuple[str, str] | None:
        return ("test_misclassification", "train_misclassification") if self.task.classes else None

    @property
    def notices(self) -> tuple[Notice, ...]:
        return self.table.notices

    @property
    def drawn_features(self) -> tuple[str, ...]:
        return self.table.features if len(self.table.features) > 1 else ()

    @property
    def drawn_feature(self) -> str:
        return self.table.features[profile(self.table, self.along).feature]

    @property
    def dataset(self) -> Dataset:
        return self.table

    def for_learning_curve(self, sizes: tuple[int, ...] | None) -> Self:
        if self.table.has_set_splits:
            most = _fewest_to_train_on(self.table)
            if sizes and max(sizes) > most:
                raise SetupError(
                    "sizes", f"{max(sizes):,} is more than the {most:,} rows that can be trained on."
                )
            return replace(self, size=max(sizes or [most]), grows_backwards=self.table.times is not None)
        rows = self.table.rows - _slack(self.table)
        largest = max(sizes) if sizes else rows - rows // 5
        if largest >= rows:
            raise SetupError("sizes", f"{largest:,} leaves none of the table's {rows:,} rows to test on.")
        return replace(self, held=min(rows // 5, rows - largest), size=largest)

    def rows(self, seed: int, run: int) -> tuple[Integers, Integers]:
        """One run's test rows, and the rows that it may train on, in the order in which they are taken."""
        rng, rows = generator(seed, Stream.SHUFFLE, run), self.table.splittable(False)
        if not self.table.has_set_splits:
            order = rows.shuffled(rng)
            return order[: min(self.held, _MAX_SCORED)], order[self.held + _slack(self.table) :]
        splits = _set_splits(self.table)
        train, test = splits[run % len(splits)]
        free = train[::-1] if self.grows_backwards else train[rows.subset(train).shuffled(rng)]
        return rng.permutation(test)[:_MAX_SCORED], free

    def trial(self, study: ErrorStudy, runs: range) -> list[_Pair]:
        test, free = self.rows(study.seed, runs[0])
        if study.metric and not study.metric.is_defined_on(self.table.y[test]):
            raise ValueError(f"the {study.metric.title} is undefined, as the test rows all have one target.")
        groups, pairs = list(study.by_size()), list[_Pair]()
        for n, models in reversed(groups):
            try:
                pairs.insert(0, self._pair(study, runs[0], models, n, test, free))
            except UserCodeError as error:
                # We cannot know how few rows their model can take, so a curve starts where it works.
                if not pairs or len(study.cases) > len(groups):
                    raise
                text = f"The smallest sizes are left out where the model fails on them: {error}"
                warnings.warn(NoticeWarning(Notice("failed-sizes", text)), stacklevel=1)
                pairs.insert(0, pairs[0].blanked())
        return pairs

    def _pair(
        self, study: ErrorStudy, run: int, models: list[Model], n: int, test: Integers, free: Integers
    ) -> _Pair:
        drawn = profile(self.table, self.along).rows if study.is_pictured else self.table.x[:0]
        seed, needed = model_seed(study.seed, run), 2 * n + _slack(self.table)
        first = second = self._fit(study, models, free[:n], test, drawn, seed)
        variance = rest = np.full((len(models), len(test)), np.nan)
        if needed <= len(free):
            twin = first
            if self.grows_backwards:
                # Two sets from different periods would count drift as variance, so these two are interleaved.
                recent = self.table.splittable(False).subset(free[:needed])
                free = free[recent.shuffled(generator(study.seed, Stream.SUBSAMPLE, run))]
                twin = self._fit(study, models, free[:n], test, drawn[:0], seed)
            other = self._fit(study, models, free[::-1][:n], test, drawn[:0], seed + 1)
            variance, rest = pair_decomposition(twin.on_test, other.on_test, self._targets(test))
            second = first if self.grows_backwards else other
        by_row = {"bias2_plus_noise": rest, "variance": variance}
        figures = {name: (figure + second.figures[name]) / 2 for name, figure in first.figures.items()}
        return _Pair(first, figures | {name: v.mean(axis=1) for name, v in by_row.items()}, by_row)

    def accumulator(self, study: ErrorStudy) -> ErrorAccumulator:
        return _PairAccumulator(study, self)

    def _targets(self, rows: Integers) -> Floats:
        y = self.table.y[rows]
        return np.eye(self.task.classes)[y.astype(np.intp)] if self.task.classes else y[:, None]

    def _fit(
        self,
        study: ErrorStudy,
        models: list[Model],
        train: Integers,
        test: Integers,
        drawn: Floats,
        seed: int,
    ) -> _Fit:
        x, y, metric = self.table.x, self.table.y, study.metric
        scored = train[:_MAX_SCORED]
        query, cuts = np.vstack([x[test], x[scored], drawn]), [len(test), len(test) + len(scored)]
        is_for_ranking = metric is not None and metric.needs == "ranking"
        scores = require_finite(predict(models, self.task, x[train], y[train], query, seed, is_for_ranking))
        fitted = as_probabilities(models, self.task, scores) if is_for_ranking else scores
        on_test, on_train, on_drawn = np.split(fitted, cuts, axis=1)
        sides = ((on_test, test), (on_train, scored))
        figures = with_roots(
            *(np.square(p - self._targets(rows)).sum(axis=2).mean(axis=1) for p, rows in sides)
        )
        for name, (p, rows) in zip(self.error_rate_figures or (), sides, strict=False):
            figures[name] = (p.argmax(axis=2) != y[rows]).mean(axis=1)
        if metric:
            tested, trained, _ = np.split(scores, cuts, axis=1)
            figures["test_metric"] = np.array([metric.loss(fit, y[test]) for fit in tested])
            figures["train_metric"] = training_losses(metric, trained, y[scored])
        return _Fit(on_test, on_drawn[:, :, self.table.positive], figures)


class _PairAccumulator(ErrorAccumulator[list[_Pair]]):
    def __init__(self, study: ErrorStudy, problem: PairProblem) -> None:
        super().__init__(study)
        self._problem = problem
        self._profile = profile(problem.table, problem.along)
        cases, points, bins = len(study.cases), len(self._profile.x), len(self._profile.edges) - 1
        self._fits = FirstRuns(fits_to_keep(study.runs, cases, points))
        self._fit_sum = np.zeros((cases, points))
        self._count = 0
        self._bin_sums = {part: np.zeros((cases, bins)) for part in problem.parts}
        self._bin_rows = np.zeros(bins)
        self._losses = ClusterSums(_clusters(problem.table), cases) if study.is_pictured else None

    def add(self, runs: range, trial: list[_Pair]) -> None:
        figures = _joined([pair.figures for pair in trial])
        singles = _joined([pair.first.figures for pair in trial])
        self.record(runs, *({name: v[:, None] for name, v in group.items()} for group in (figures, singles)))
        self.watch_tail(figures["test_error"][:, None])
        if self._losses is None:
            return
        curves = np.concatenate([pair.first.on_drawn for pair in trial]) @ self._profile.smoother
        self._fits.add(runs, curves[:, None])
        self._fit_sum += curves
        self._count += 1
        test, _ = self._problem.rows(self.study.seed, runs[0])
        in_bin = self._profile.bins[test][:, None] == np.arange(len(self._bin_rows))
        self._bin_rows += in_bin.sum(axis=0)
        parts = _joined([pair.by_row for pair in trial])
        for part, by_row in parts.items():
            self._bin_sums[part] += by_row @ in_bin
        self._losses.add(test, parts["bias2_plus_noise"] + parts["variance"])

    def summary(self) -> Errors:
        # One misjudged row can be most of a near-zero error without anything being unstable.
        slight = 1e-2 * float(self._problem.table.plotted_target.var())
        if self._losses is None:
            return self.errors({}, None, slight)
        # Each row is also trained on. Doubling the variance allows for that; scripts/coverage.py checks it.
        return replace(self.errors({}, self._picture(), slight), influence=2**0.5 * self._losses.influence())

    def _picture(self) -> CurvePicture:
        problem, table, along = self._problem, self._problem.table, self._profile
        seed, runs, target = self.study.seed, tuple(self._fits.runs), table.plotted_target
        categories = table.categories[along.feature]

        def training_set(fit: int) -> tuple[Floats, Floats]:
            rows = problem.rows(seed, runs[fit])[1][: problem.n]
            rows = rows[along.bins[rows] >= 0]
            return table.x[rows, along.feature], target[rows]

        per_row = {part: sums / np.maximum(self._bin_rows, 1) for part, sums in self._bin_sums.items()}
        return CurvePicture(
            along.x,
            None,
            self._fits.values,
            self._fit_sum / self._count,
            np.repeat(along.edges, 2)[1:-1],
            {part: np.repeat(np.maximum(values, 0), 2, axis=1) for part, values in per_row.items()},
            training_set,
            (target.min(), target.max()),
            table.features[along.feature],
            table.plotted_name,
            dict(enumerate(categories)) if categories else None,
            len(table.features) > 1,
        )


@lru_cache(maxsize=2)
def _set_splits(table: Dataset) -> tuple[TrainTest, ...]:
    """The user's, or else a few that each test on a tenth of the rows, starting within the newest fifth."""
    if table.splits:
        return table.splits
    rows = table.splittable(False)
    edges = np.r_[rows.instants, table.rows]
    wanted = np.linspace(0.8, 0.9, _ORIGINS) * table.rows
    starts = np.unique(np.minimum(edges.searchsorted(wanted), len(edges) - 2))
    ends = np.minimum(edges.searchsorted(edges[starts] + max(table.rows // 10, 1)), len(edges) - 1)
    return tuple(rows.forward(edges[start], edges[end]) for start, end in zip(starts, ends, strict=True))


def _clusters(table: Dataset) -> Integers:
    """Each row's cluster, for standard errors. It means nothing for a row that is never tested."""
    clusters = np.zeros(table.rows, np.intp)
    tests = [test for _, test in _set_splits(table)] if table.has_set_splits else [np.arange(table.rows)]
    tested = np.unique(np.concatenate(tests))
    found = table.splittable(False).clusters(tested)
    clusters[tested] = np.arange(len(tested)) if found is None else found
    return clusters


def _fewest_to_train_on(table: Dataset) -> int:
    return min(len(train) for train, _ in _set_splits(table))


def _slack(table: Dataset) -> int:
    """Rows to skip between two parts of a shuffle, so that no group has rows in both."""
    return 0 if table.groups is None else int(np.bincount(table.groups).max()) - 1


def _joined(groups: list[dict[str, Floats]]) -> dict[str, Floats]:
    return {name: np.concatenate([group[name] for group in groups]) for name in groups[0]}
