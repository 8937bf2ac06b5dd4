"""One data set to resample, and the fitting of many splits of it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import groupby
from typing import Any

import numpy as np

from engine.data.base import Data, Table
from engine.data.dataset import Dataset
from engine.data.simulated.base import FIT_CELLS, Simulated, SimulatedCurve, SimulatedPlane
from engine.data.simulated.grids import EvaluationGrid, Plane
from engine.models.base import Model
from engine.models.batch import Batch, Cost
from engine.models.batched.fitting import batch_cost, predict_batch
from engine.models.fitting import predict
from engine.stats.metrics import Metric
from engine.stats.resampling import Split, SplitScore
from engine.stats.rounding import resolution, snapped
from engine.studies.errors import require_finite
from engine.studies.preselection import Preselection, SelectOn
from engine.task import Floats, Integers

Points = tuple[tuple[float, ...], ...]
_BATCH_VALUES = 1_000_000
_CURVE_POINTS = 200
_SHUFFLES = 10


@dataclass(frozen=True)
class Edited:
    """Points placed by hand, whose fits are judged against the truth of `data`."""

    data: Simulated
    points: Points


Source = Simulated | Dataset | Edited


@dataclass(frozen=True, eq=False)
class ResampledData:
    """Fits also predict on `evaluation_grid`, where `true_error` judges them if the truth is known.

    `grid` or `plane` is that truth, if it can be drawn.
    """

    table: Dataset
    evaluation_grid: Floats
    true_error: Callable[[Floats], Floats] | None = None
    grid: EvaluationGrid | None = None
    plane: Plane | None = None
    # None for the squared error, or the error rate.
    metric: Metric | None = None
    # With it, a selection step sees the test rows too.
    preselection: Preselection | None = None

    def selecting_on(self, rows: SelectOn) -> "ResampledData":
        if rows == "training-rows":
            return self
        return replace(self, preselection=Preselection.of(self.table, self.evaluation_grid))

    @property
    def has_curve(self) -> bool:
        """Whether a fit can be drawn as a curve over one input."""
        return self.evaluation_grid.shape[1] == 1 and len(self.evaluation_grid) > 0

    def losses(self, predictions: Floats, rows: Integers) -> Floats:
        """Each model's loss at each row, as in Metric.losses."""
        if self.metric is None:
            return self.misses(predictions, rows)
        y = self.table.y[rows]
        if not self.table.labels:
            predictions = snapped(predictions, y[:, None], self._resolution)
        return np.array([self.metric.losses(fitted, y) for fitted in predictions])

    def misses(self, predictions: Floats, rows: Integers) -> Floats:
        """Squared errors, or 1 for each wrong class."""
        y = self.table.y[rows]
        return (
            (predictions.argmax(axis=2) != y).astype(float)
            if self.table.labels
            else (snapped(predictions[..., 0], y, self._resolution) - y) ** 2
        )

    @cached_property
    def _resolution(self) -> float:
        return resolution(self.table.y)


def source_of(data: Data) -> Simulated | Dataset:
    """Raises SetupError if the data cannot be used."""
    if isinstance(data, Table):
        return data.load()
    assert isinstance(data, Simulated)
    data.evaluation_points()
    return data


def resampled_data(source: Source, seed: int, run: int, metric: Metric | None = None) -> ResampledData:
    if metric:
        truth = source.data if isinstance(source, Edited) else source
        true_error = partial(truth.true_loss, metric) if isinstance(truth, Simulated) else None
        return replace(resampled_data(source, seed, run), metric=metric, true_error=true_error)
    if isinstance(source, Edited):
        values = np.array(source.points)
        return _with_truth(source.data, values[:, :-1], values[:, -1])
    if isinstance(source, Simulated):
        return _with_truth(source, *source.training_set(seed, run, source.n))
    is_curve = (source.task.numeric, source.task.categorical) == (1, 0) and not np.isnan(source.x).all()
    ends = (np.nanmin(source.x), np.nanmax(source.x)) if is_curve else None
    return ResampledData(source, np.linspace(*ends, _CURVE_POINTS)[:, None] if ends else source.x[:0])


def _with_truth(source: Simulated, x: Floats, y: Floats) -> ResampledData:
    return ResampledData(
        source.dataset(x, y),
        source.evaluation_points(),
        source.true_error,
        source.grid() if isinstance(source, SimulatedCurve) else None,
        source.plane(FIT_CELLS) if isinstance(source, SimulatedPlane) else None,
    )


def is_batched(models: Sequence[Model], resampled: ResampledData) -> bool:
    return resampled.grid is not None and all(model.is_batched(resampled.table.rows) for model in models)


def split_cost(models: Sequence[Model], resampled: ResampledData) -> Cost:
    """Of fitting batched models to one split, and asking them everywhere."""
    return batch_cost(models, resampled.table.rows, resampled.table.rows + len(resampled.evaluation_grid))


def fit_splits(
    models: Sequence[Model],
    resampled: ResampledData,
    splits: Sequence[Split],
    seed: int,
    on_grid: bool = False,
) -> Iterator[Floats]:
    """For each split, predictions for its test rows and then the grid, shaped (models, points, outputs)."""
    x, y = resampled.table.x, resampled.table.y
    evaluation_grid = resampled.evaluation_grid if on_grid else x[:0]
    is_for_ranking = resampled.metric is not None and resampled.metric.needs == "ranking"
    if chosen_first := resampled.preselection:
        for split in splits:
            yield require_finite(chosen_first.predict(models, split, on_grid, seed, is_for_ranking))
        return
    if not is_batched(models, resampled):
        for split in splits:
            query = np.vstack([x[split.test], evaluation_grid])
            yield require_finite(
                predict(
                    models, resampled.table.task, x[split.train], y[split.train], query, seed, is_for_ranking
                )
            )
        return
    step = max(1, _BATCH_VALUES // (len(models) * (len(x) + len(evaluation_grid))))
    for _, same_size in groupby(splits, lambda split: len(split.train)):
        alike = list(same_size)
        for start in range(0, len(alike), step):
            chosen = alike[start : start + step]
            trains, most = np.array([s.train for s in chosen]), max(len(s.test) for s in chosen)
            # Shorter test sets are filled up with repeats, which are dropped again below.
            tests = np.array([np.resize(split.test, most) for split in chosen])
            batch = Batch.of(x[trains, 0], y[trains], evaluation_grid[:, 0], x[tests, 0], seed)
            fitted = require_finite(predict_batch(models, batch))
            for predictions, split in zip(fitted.transpose(1, 0, 2), chosen, strict=True):
                drawn, on_test = (
                    predictions[:, : len(evaluation_grid)],
                    predictions[:, len(evaluation_grid) :],
                )
                yield np.hstack([on_test[:, : len(split.test)], drawn])[..., None]


def score_splits(
    models: Sequence[Model],
    resampled: ResampledData,
    splits: Sequence[Split],
    seed: int,
    on_grid: bool = False,
) -> Iterator[tuple[SplitScore, Floats]]:
    """Each split's score, with the predictions behind it."""
    for split, fitted in zip(splits, fit_splits(models, resampled, splits, seed, on_grid), strict=True):
        inner = score_splits(models, resampled, split.inner, seed) if split.inner else ()
        losses = resampled.losses(fitted[:, : len(split.test)], split.test)
        yield (
            SplitScore(
                split.test,
                len(split.train),
                losses,
                tuple(score for score, _ in inner if score.is_defined),
            ),
            fitted,
        )


@dataclass(frozen=True, eq=False)
class FullFit:
    """Each model fitted to all the rows. `no_information` is its error on shuffled targets."""

    train_error: Floats
    no_information: Floats
    true_error: Floats | None

    @classmethod
    def of(cls, models: Sequence[Model], resampled: ResampledData, seed: int) -> "FullFit":
        table = resampled.table.without_test_file
        everyone = np.arange(table.rows)
        (fitted,) = fit_splits(
            models, resampled, [Split(everyone, everyone)], seed, resampled.true_error is not None
        )
        on_rows, y = fitted[:, : table.rows], table.y
        chance: Any
        if metric := resampled.metric:
            shuffles = np.random.default_rng(0).permuted(np.tile(y, (_SHUFFLES, 1)), axis=1)
            chance = np.array([np.mean([metric.loss(fit, other) for other in shuffles]) for fit in on_rows])
        elif table.labels:
            shares = np.bincount(table.labels.codes, minlength=table.task.classes) / table.rows
            chance = 1 - shares[on_rows.argmax(axis=2)].mean(axis=1)
        else:
            chance = y.var() + np.square(on_rows[..., 0] - y.mean()).mean(axis=1)
        true_error = resampled.true_error(fitted[:, table.rows :]) if resampled.true_error else None
        return cls(resampled.losses(on_rows, everyone).mean(axis=1), chance, true_error)
