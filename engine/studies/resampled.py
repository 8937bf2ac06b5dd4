"""One data set to resample, and the fitting of many splits of it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np

from engine.data import ClassesData, Data, FormulaData, TableData
from engine.data.simulated.classes import CLASS_NAMES, PLANE_TASK, Plane
from engine.data.simulated.formula import Grid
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
class Cohort:
    """Fits are drawn at the `canvas` points. Where the truth is known, `true_error` judges them there."""

    table: Dataset
    canvas: Floats
    true_error: Callable[[Floats], Floats] | None = None
    grid: Grid | None = None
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


def cohort_of(source: Source, seed: int, run: int) -> Cohort:
    if isinstance(source, Edited):
        drawn, values = cohort_of(source.data, seed, run), np.array(source.points)
        classes = drawn.table.labels and Labels(values[:, -1].astype(np.intp), CLASS_NAMES)
        return replace(drawn, table=replace(drawn.table, x=values[:, :-1], y=values[:, -1], labels=classes))
    if isinstance(source, FormulaData):
        (x,), (y,) = source.sample(seed, range(run, run + 1), source.n)
        table, grid = Dataset(x[:, None], y, ("x",), (None,), "y", Task(), None, 0, ()), source.grid()
        return Cohort(table, grid.x[:, None], partial(_squared_error, grid, source.sigma), grid=grid)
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
        return Cohort(table, plane.points, partial(_error_rate, plane, source.bayes_error()), plane=plane)
    is_curve = (source.task.numeric, source.task.categorical) == (1, 0) and not np.isnan(source.x).all()
    ends = (np.nanmin(source.x), np.nanmax(source.x)) if is_curve else None
    return Cohort(source, np.linspace(*ends, _CURVE_POINTS)[:, None] if ends else source.x[:0])


def _squared_error(grid: Grid, sigma: float, predictions: Floats) -> Floats:
    return np.square(predictions[..., 0] - grid.truth) @ grid.weights + sigma**2


def _error_rate(plane: Plane, bayes_error: float, predictions: Floats) -> Floats:
    return bayes_error + ((predictions[..., 1] > 0.5) != (plane.probability > 0.5)) @ np.abs(
        plane.positive - plane.negative
    )


def is_batched(models: Sequence[Model], cohort: Cohort) -> bool:
    return cohort.grid is not None and all(model.is_batched(cohort.table.rows) for model in models)


def split_cost(models: Sequence[Model], cohort: Cohort) -> Cost:
    """Of fitting batched models to one split, and asking them everywhere."""
    return batch_cost(models, cohort.table.rows, cohort.table.rows + len(cohort.canvas))


def fit_splits(
    models: Sequence[Model], cohort: Cohort, splits: Sequence[Split], seed: int, on_canvas: bool = False
) -> Iterator[Floats]:
    """For each split, predictions for its test rows and then the canvas, shaped (models, points, outputs)."""
    x, y = cohort.table.x, cohort.table.y
    canvas = cohort.canvas if on_canvas else x[:0]
    if not is_batched(models, cohort):
        for split in splits:
            query = np.vstack([x[split.test], canvas])
            yield require_finite(
                predict(models, cohort.table.task, x[split.train], y[split.train], query, seed)
            )
        return
    step = max(1, _BATCH_VALUES // (len(models) * (len(x) + len(canvas))))
    for _, same_size in groupby(splits, lambda split: len(split.train)):
        alike = list(same_size)
        for start in range(0, len(alike), step):
            chosen = alike[start : start + step]
            trains, most = np.array([s.train for s in chosen]), max(len(s.test) for s in chosen)
            # Shorter test sets are filled up with repeats, which are dropped again below.
            tests = np.array([np.resize(split.test, most) for split in chosen])
            batch = Batch.of(x[trains, 0], y[trains], canvas[:, 0], x[tests, 0], seed)
            fitted = require_finite(predict_batch(models, batch))
            for own, split in zip(fitted.transpose(1, 0, 2), chosen, strict=True):
                drawn, on_test = own[:, : len(canvas)], own[:, len(canvas) :]
                yield np.hstack([on_test[:, : len(split.test)], drawn])[..., None]


def score_splits(
    models: Sequence[Model], cohort: Cohort, splits: Sequence[Split], seed: int, on_canvas: bool = False
) -> Iterator[tuple[SplitScore, Floats]]:
    """Each split's score, with the predictions behind it."""
    for split, fitted in zip(splits, fit_splits(models, cohort, splits, seed, on_canvas), strict=True):
        inner = score_splits(models, cohort, split.inner, seed) if split.inner else ()
        losses = cohort.losses(fitted[:, : len(split.test)], split.test)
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
    def of(cls, models: Sequence[Model], cohort: Cohort, seed: int) -> "FullFit":
        table, everyone = cohort.table, np.arange(cohort.table.rows)
        (fitted,) = fit_splits(
            models, cohort, [Split(everyone, everyone)], seed, cohort.true_error is not None
        )
        own, y = fitted[:, : table.rows], table.y
        chance: Any
        if table.labels:
            shares = np.bincount(table.labels.codes, minlength=table.task.classes) / table.rows
            chance = 1 - shares[own.argmax(axis=2)].mean(axis=1)
        else:
            chance = y.var() + np.square(own[..., 0] - y.mean()).mean(axis=1)
        true_error = cohort.true_error(fitted[:, table.rows :]) if cohort.true_error else None
        return cls(cohort.losses(own, everyone).mean(axis=1), chance, true_error)
