"""Fitting several models, of any families, to the same stack."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from engine.models.base import Model
from engine.models.batch import Cost, joined
from engine.models.fitting import respond
from engine.models.sample import Responses, Sample
from engine.models.stack import Stack, StackFits
from engine.task import Task


def fit_stack(models: Sequence[Model], stack: Stack) -> StackFits:
    """A model takes the same path whatever is fitted beside it."""
    fits = [
        family.fit_stack(alike, _weighed(stack, alike[0])) if family else _one_at_a_time(alike, stack)
        for family, alike in _by_path(models, stack.task, stack.n)
    ]
    slopes = [each.slopes for each in fits if each.slopes is not None]
    predictions = joined((each.predictions for each in fits), axis=0)
    has_responses = any(each.responses for each in fits)
    traces = [np.full(f.predictions.shape[:2], np.nan) if f.traces is None else f.traces for f in fits]
    return StackFits(
        predictions,
        joined(slopes, axis=0) if len(slopes) == len(fits) else None,
        Responses.joined([each.of_two_classes() for each in fits], axis=0) if has_responses else None,
        np.vstack(traces),
    )


def stack_cost(models: Sequence[Model], task: Task, n: int, asked: int) -> Cost | None:
    """None if any of the models needs scikit-learn."""
    paths = _by_path(models, task, n)
    each = [family.stack_cost(alike, task, n, asked) if family else None for family, alike in paths]
    return sum(filter(None, each), Cost()) if all(each) else None


def _by_path(models: Sequence[Model], task: Task, n: int) -> Iterator[tuple[type[Model] | None, list[Model]]]:
    """Neighbours in the list that can share their work, after their family if it fits them in a stack."""

    def path(model: Model) -> tuple[type[Model] | None, str]:
        is_adjusted = model.is_adjusted(task) and not (model.stacks_balanced and model.calibrate == "none")
        is_plain = not (model.bags or model.is_selecting(task) or is_adjusted)
        return type(model) if is_plain and model.solver(task, n) == "stack" else None, model.class_weight

    return ((family, list(alike)) for (family, _), alike in groupby(models, path))


def _weighed(stack: Stack, model: Model) -> Stack:
    return replace(stack, is_balanced=True) if model.is_adjusted(stack.task) else stack


def _one_at_a_time(models: Sequence[Model], stack: Stack) -> StackFits:
    parts = (len(stack.query), None), (stack.n, None)
    samples = (
        Sample(x, y, np.vstack([stack.query, x]), stack.task, seed, stack.is_for_ranking, parts=parts)
        for x, y, seed in zip(stack.x, stack.y, stack.seeds.tolist(), strict=True)
    )
    found = Responses.joined([respond(models, each).map(lambda v: v[:, None]) for each in samples], axis=1)
    fitted = found.values[..., -1]
    if "classes" in found.others:
        # The 0-1 loss and its pictures read the class off one half, which a model's own threshold may not be.
        fitted = np.where(found.classes, np.maximum(fitted, np.nextafter(0.5, 1)), np.minimum(fitted, 0.5))
    return StackFits(fitted, responses=found if found.others else None)
