"""One data set to resample, and the fitting of many splits of it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np

from engine.data import ClassesData, Data, FormulaData, TableData
from engine.data.simulated.classes import CLASS_NAMES, PLANE_TASK, Plane
from engine.data.simulated.formula import EvaluationGrid
from engine.data.tables.labels import Labels
from engine.data.tables.table import Dataset
from engine.models import Model
from engine.models.batched.batch import Batch, Cost
from engine.models.batched.fitting import batch_cost, predict_batch
from engine.models.fitting import predict
from engine.stats.resampling import Split, SplitScore
from engine.studies.errors import require_finite
from engine.studies.planes import CELLS
from engine.task import Floats, Integers, Task

Points = tuple[tuple[float, ...], ...]
_BATCH_VALUES = 1_000_000
_CURVE_POINTS = 200


@dataclass(frozen=True)
class Edited:
    """Points placed by hand, whose fits are judged against the truth of `data`."""

    data: FormulaData | ClassesData
    points: Points


Source = FormulaData | ClassesData | Dataset | Edited


@dataclass(frozen=True, eq=False)
class ResampledData:
    """Fits are drawn on `evaluation_grid`. Where the truth is known, `true_error` judges them there."""

    table: Dataset
    evaluation_grid: Floats
    true_error: Callable[[Floats], Floats] | None = None
    grid: EvaluationGrid | None = None
    plane: Plane | None = None

    def losses(self, predictions: Floats, rows: Integers) -> Floats:
        """Squared errors, or 1 for each wrong class."""
        y = self.table.y[rows]
        return (
            (predictions.argmax(axis=2) != y).astype(float)
            if self.table.labels
            else (predictions[..., 0] - y) ** 2
        )


def source_of(data: Data) -> Source:
    """Raises SetupError if the data cannot be used."""
    if isinstance(data, TableData):
        return data.load()
    if isinstance(data, FormulaData):
        data.grid()
    assert isinstance(data, FormulaData | ClassesData)
    return data


def resampled_data(source: Source, seed: int, run: int) -> ResampledData:
    if isinstance(source, Edited):
        drawn, values = resampled_data(source.data, seed, run), np.array(source.points)
        classes = drawn.table.labels and Labels(values[:, -1].astype(np.intp), CLASS_NAMES)
        return replace(drawn, table=replace(drawn.table, x=values[:, :-1], y=values[:, -1], labels=classes))
    if isinstance(source, FormulaData):
        (x,), (y,) = source.sample(seed, range(run, run + 1), source.n)
        table, grid = Dataset(x[:, None], y, ("x",), (None,), "y", Task(), None, 0, ()), source.grid()
        return ResampledData(table, grid.x[:, None], partial(_squared_error, grid, source.sigma), grid=grid)
    if isinstance(source, ClassesData):
        x, labels = source.sample(seed, run, source.n)
        names, plane = ("x₁", "x₂"), source.plane(CELLS)
        table = Dataset(
            x,
            labels.astype(float),
            names,
            (None, None),
            "class",
            PLANE_TASK,
            Labels(labels, CLASS_NAMES),
            1,
            (),
        )
        return ResampledData(
            table, plane.points, partial(_error_rate, plane, source.bayes_error()), plane=plane
        )
    is_curve = (source.task.numeric, source.task.categorical) == (1, 0) and not np.isnan(source.x).all()
    ends = (np.nanmin(source.x), np.nanmax(source.x)) if is_curve else None
    return ResampledData(source, np.linspace(*ends, _CURVE_POINTS)[:, None] if ends else source.x[:0])


def _squared_error(grid: EvaluationGrid, sigma: float, predictions: Floats) -> Floats:
    return np.square(predictions[..., 0] - grid.truth) @ grid.weights + sigma**2


def _error_rate(plane: Plane, bayes_error: float, predictions: Floats) -> Floats:
    return bayes_error + ((predictions[..., 1] > 0.5) != (plane.probability > 0.5)) @ np.abs(
        plane.positive - plane.negative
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
    if not is_batched(models, resampled):
        for split in splits:
            query = np.vstack([x[split.test], evaluation_grid])
            yield require_finite(
                predict(models, resampled.table.task, x[split.train], y[split.train], query, seed)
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
            SplitScore(split.test, len(split.train), losses, tuple(score.losses for score, _ in inner)),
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
        table, everyone = resampled.table, np.arange(resampled.table.rows)
        (fitted,) = fit_splits(
            models, resampled, [Split(everyone, everyone)], seed, resampled.true_error is not None
        )
        on_rows, y = fitted[:, : table.rows], table.y
        chance: Any
        if table.labels:
            shares = np.bincount(table.labels.codes, minlength=table.task.classes) / table.rows
            chance = 1 - shares[on_rows.argmax(axis=2)].mean(axis=1)
        else:
            chance = y.var() + np.square(on_rows[..., 0] - y.mean()).mean(axis=1)
        true_error = resampled.true_error(fitted[:, table.rows :]) if resampled.true_error else None
        return cls(resampled.losses(on_rows, everyone).mean(axis=1), chance, true_error)
