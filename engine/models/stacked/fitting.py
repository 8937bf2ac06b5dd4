"""Fitting several models, of any families, to the same stack."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from engine.models.base import Model
from engine.models.batch import Cost, joined
from engine.models.fitting import predict
from engine.models.stack import Stack, StackFits
from engine.task import Task


def fit_stack(models: Sequence[Model], stack: Stack) -> StackFits:
    """A model takes the same path whatever is fitted beside it."""
    fits = [
        family.fit_stack(alike, stack) if family else _one_at_a_time(alike, stack)
        for family, alike in _by_path(models, stack.task, stack.n)
    ]
    slopes = [each.slopes for each in fits if each.slopes is not None]
    predictions = joined((each.predictions for each in fits), axis=0)
    return StackFits(predictions, joined(slopes, axis=0) if len(slopes) == len(fits) else None)


def stack_cost(models: Sequence[Model], task: Task, n: int, asked: int) -> Cost | None:
    """None if any of the models needs scikit-learn."""
    paths = _by_path(models, task, n)
    each = [family.stack_cost(alike, task, n, asked) if family else None for family, alike in paths]
    return sum(filter(None, each), Cost()) if all(each) else None


def _by_path(models: Sequence[Model], task: Task, n: int) -> Iterator[tuple[type[Model] | None, list[Model]]]:
    """Neighbours in the list that can share their work, after their family if it fits them in a stack."""

    def path(model: Model) -> type[Model] | None:
        is_plain = not (model.bags or model.is_selecting(task))
        return type(model) if is_plain and model.is_stacked(task, n) else None

    return ((family, list(alike)) for family, alike in groupby(models, path))


def _one_at_a_time(models: Sequence[Model], stack: Stack) -> StackFits:
    each = (
        predict(models, stack.task, x, y, np.vstack([stack.query, x]), seed, stack.is_for_ranking)
        for x, y, seed in zip(stack.x, stack.y, stack.seeds.tolist(), strict=True)
    )
    return StackFits(joined((fitted[:, None, :, -1] for fitted in each), axis=1))
