"""Fitting several batched models, of any families and with or without bags, to the same batch."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from engine.models.base import Model
from engine.models.batch import Batch, Cost, joined
from engine.models.batched.bagging import bagged_cost, predict_bagged, predict_in_slices
from engine.task import Floats, Task


def are_batched(models: Iterable[Model], task: Task, n: int) -> bool:
    return all(model.solver(task, n) == "batch" for model in models)


def predict_batch(models: Sequence[Model], batch: Batch) -> Floats:
    """Predictions shaped (models, rows, asked)."""
    return joined((_predict_alike(alike, batch) for alike in _alike(models)), axis=0)


def fit_curves(models: Sequence[Model], batch: Batch) -> tuple[Floats, Floats]:
    """Predictions on the grid, shaped (models, rows, grid), and each training error."""
    curves, errors = zip(*(_fit_alike(alike, batch) for alike in _alike(models)), strict=True)
    return joined(curves, axis=0), joined(errors, axis=0)


def batch_cost(models: Sequence[Model], n: int, asked: int) -> Cost:
    each = (
        bagged_cost(*_unbagged(alike), n, asked) if alike[0].bags else alike[0].batch_cost(alike, n, asked)
        for alike in _alike(models)
    )
    return sum(each, Cost())


def _predict_alike(models: list[Model], batch: Batch) -> Floats:
    if not models[0].bags:
        return predict_in_slices(models, batch)
    return joined((predict_bagged(*_unbagged(models), part) for part in _slices(models, batch)), axis=1)


def _fit_alike(models: list[Model], batch: Batch) -> tuple[Floats, Floats]:
    if models[0].bags:
        return batch.curves_and_errors(_predict_alike(models, batch))
    curves, errors = zip(
        *(models[0].fit_curves(models, part) for part in _slices(models, batch)), strict=True
    )
    return joined(curves, axis=1), joined(errors, axis=1)


def _slices(models: list[Model], batch: Batch) -> Iterator[Batch]:
    return batch.slices(batch_cost(models, batch.n, batch.asked).rows_at_once)


def _alike(models: Sequence[Model]) -> Iterator[list[Model]]:
    """Neighbours in the list that can share their work."""
    return (list(alike) for _, alike in groupby(models, lambda model: (type(model), bool(model.bags))))


def _unbagged(models: list[Model]) -> tuple[list[Model], list[int]]:
    return [model.model_copy(update={"bags": 0}) for model in models], [model.bags for model in models]
