"""Errors on a table, split by pairs of fits on disjoint rows."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from engine.data.base import Table
from engine.data.dataset import Dataset
from engine.data.tables.profile import profile
from engine.evaluation.curves import curve_point
from engine.evaluation.folds import Fold, set_splits, shuffled_fold, slack
from engine.evaluation.metrics import BRIER, ERROR_RATE, Metric
from engine.evaluation.rows import Rows
from engine.evaluation.scoring import Scored
from engine.messages import Notice, NoticeWarning, SetupError
from engine.models.base import Model
from engine.models.fitting import model_seed
from engine.models.user.failure import UserCodeError
from engine.stats.clusters import ClusterSums
from engine.studies.errors import METRIC_FIGURES, ErrorAccumulator, Errors, ErrorStudy, Problem
from engine.studies.first_runs import FirstRuns
from engine.studies.pictures import CurvePicture, fits_to_keep
from engine.task import Floats, Integers, Task

_MIN_ROWS = 10


@dataclass(frozen=True)
class _Pair:
    """The models of one size, on their first axis. `singles` and `on_drawn` are of the first fit alone."""

    figures: dict[str, Floats]
    singles: dict[str, Floats]
    on_drawn: Floats
    by_row: dict[str, Floats]

    def blanked(self) -> "_Pair":
        """For a size at which there is no fit."""
        blank = {name: values * np.nan for name, values in self.figures.items()}
        return _Pair(blank, {name: blank[name] for name in self.singles}, self.on_drawn, {})


@dataclass(frozen=True)
class PairProblem(Problem[list[_Pair]]):
    """Each run shuffles the rows, sets `held` of them aside for testing, and trains on the others.

    Where time or the user sets the splits, the runs take those in turn.
    On a learning curve with a time, a training set is the newest rows of the past.
    """

    table: Dataset
    along: str | None
    held: int
    size: int
    is_curve: bool = False
    parts = ("bias2_plus_noise", "variance")
    reported = (*parts, "bias2", "noise")

    @classmethod
    def of(cls, data: Table, along: str | None) -> "PairProblem":
        table = data.load()
        profile(table, along)
        held = max(table.rows // 10, 2)
        size = (_fewest_to_train_on(table) if table.has_set_splits else table.rows - held) // 2 - slack(table)
        if table.rows < _MIN_ROWS:
            raise SetupError(
                "data.path", f"this lab needs {_MIN_ROWS} usable rows, and the table has {table.rows}."
            )
        if size < 2 and table.has_set_splits:
            raise SetupError(
                "data.path" if table.times is None else "data.time", "too few rows are left to train on."
            )
        if size < 2:
            key, unit = ("data.path", "repeated row") if table.groups is None else ("data.group", "group")
            raise SetupError(key, f"one {unit} holds too many of the rows to keep three parts apart.")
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
    def own_figures(self) -> dict[Metric, tuple[str, str]]:
        rates = "test_misclassification", "train_misclassification"
        return (
            {BRIER: ("test_error", "train_error"), ERROR_RATE: rates}
            if self.task.classes
            else super().own_figures
        )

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
            return replace(self, size=max(sizes or [most]), is_curve=True)
        rows = self.table.rows - slack(self.table)
        largest = max(sizes) if sizes else rows - rows // 5
        if largest >= rows:
            raise SetupError("sizes", f"{largest:,} leaves none of the table's {rows:,} rows to test on.")
        return replace(self, held=min(rows // 5, rows - largest), size=largest, is_curve=True)

    def fold(self, seed: int, run: int) -> Fold:
        return shuffled_fold(self.table, self.held, seed, run)

    def trial(self, study: ErrorStudy, runs: range) -> list[_Pair]:
        fold = self.fold(study.seed, runs[0])
        if study.metric and not study.metric.is_defined_on(self.table.y[fold.test]):
            raise ValueError(f"the {study.metric.title} is undefined, as the test rows all have one target.")
        groups, pairs = list(study.by_size()), list[_Pair]()
        for n, models in reversed(groups):
            try:
                pairs.insert(0, self._pair(study, runs[0], models, n, fold))
            except UserCodeError as error:
                # We cannot know how few rows their model can take, so a curve starts where it works.
                if not pairs or len(study.cases) > len(groups):
                    raise
                text = f"The smallest sizes are left out where the model fails on them: {error}"
                warnings.warn(NoticeWarning(Notice("failed-sizes", text)), stacklevel=1)
                pairs.insert(0, pairs[0].blanked())
        if study.metric and np.isnan(pairs[-1].figures["test_metric"]).any():
            raise ValueError(f"the {study.metric.title} is undefined on the test rows.")
        return pairs

    def _pair(self, study: ErrorStudy, run: int, models: list[Model], n: int, fold: Fold) -> _Pair:
        table, gap = self.table, slack(self.table)
        named = [*self.own_figures.items(), *([(study.metric, METRIC_FIGURES)] if study.metric else [])]
        # Splits differ by a row or so. The curve's end is their whole training sets, as in cross-validation.
        is_whole = self.is_curve and bool(table.splits) and n == _fewest_to_train_on(table)
        n = len(fold.queue) if is_whole and len(fold.queue) <= 1.05 * n + 1 else n
        point = curve_point(
            models,
            table,
            fold,
            n,
            list(dict(named)),
            model_seed(study.seed, run),
            slack=gap if 2 * n + gap <= len(fold.queue) else None,
            takes_newest=self.is_curve,
            grid=profile(table, self.along).rows if study.is_pictured else None,
        )

        def figures_of(fits: Sequence[Scored]) -> dict[str, Floats]:
            tests = {test: [fit.losses[m].mean(axis=1) for fit in fits] for m, (test, _) in named}
            trains = {train: [fit.training[m] for fit in fits] for m, (_, train) in named}
            return {name: np.mean(values, axis=0) for name, values in (tests | trains).items()}

        by_row = point.parts or dict.fromkeys(self.parts, np.full((len(models), len(fold.test)), np.nan))
        figures = figures_of(point.fits) | {name: values.mean(axis=1) for name, values in by_row.items()}
        if point.parts and len(point.fits) == 1:
            # The error is that of the newest rows. The pair, which reaches further back, gives the variance.
            figures["variance"] = np.minimum(figures["variance"], figures["test_error"])
            figures["bias2_plus_noise"] = figures["test_error"] - figures["variance"]
        on_drawn = point.fits[0].on_grid.values[:, :, table.positive]
        return _Pair(figures, figures_of(point.fits[:1]), on_drawn, by_row)

    def accumulator(self, study: ErrorStudy) -> ErrorAccumulator:
        return _PairAccumulator(study, self)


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
        singles = _joined([pair.singles for pair in trial])
        self.record(runs, *({name: v[:, None] for name, v in group.items()} for group in (figures, singles)))
        self.watch_tail(figures["test_error"][:, None])
        if self._losses is None:
            return
        curves = np.concatenate([pair.on_drawn for pair in trial]) @ self._profile.smoother
        self._fits.add(runs, curves[:, None])
        self._fit_sum += curves
        self._count += 1
        test = self._problem.fold(self.study.seed, runs[0]).test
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
            rows = problem.fold(seed, runs[fit]).pair(problem.n, slack(table))[0].train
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


def _clusters(table: Dataset) -> Integers:
    """Each row's cluster, for standard errors. It means nothing for a row that is never tested."""
    clusters = np.zeros(table.rows, np.intp)
    tests = [test for _, test in set_splits(table)] if table.has_set_splits else [np.arange(table.rows)]
    tested = np.unique(np.concatenate(tests))
    found = Rows.of(table).clusters(tested)
    clusters[tested] = np.arange(len(tested)) if found is None else found
    return clusters


def _fewest_to_train_on(table: Dataset) -> int:
    return min(len(train) for train, _ in set_splits(table))


def _joined(groups: list[dict[str, Floats]]) -> dict[str, Floats]:
    return {name: np.concatenate([group[name] for group in groups]) for name in groups[0]}
