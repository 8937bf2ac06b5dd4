"""What fitted models make of each input: its weight, and whether it is used at all.

The fits are those of `predict` with the same arguments. On a table, the inputs are the encoded columns.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from engine.models.base import Model
from engine.models.fitting import encoded, fit_groups
from engine.models.sample import Sample
from engine.models.weighted import WeightedModel
from engine.task import Flags, Floats, Task


def has_weights(model: Model, task: Task) -> bool:
    """Whether the fit is one weight for each input. An average of probabilities, as bags make, is not."""
    is_linear = isinstance(model, WeightedModel) and model.has_weights
    return (
        is_linear and task.classes <= 2 and not (task.classes and model.bags) and not model.is_adjusted(task)
    )


def selects(model: Model) -> bool:
    """Whether a fit may leave some inputs out."""
    return bool(model.select) or model.drops_inputs


def weights(models: Sequence[Model], task: Task, x: Floats, y: Floats, seed: int) -> Floats:
    """Shaped (models, inputs), in the inputs' own units, for models that `has_weights`.

    A dropped input has 0. For two classes they are the log-odds of class 1.
    """
    totals = sum(slopes[:, 0] for slopes in _slopes(models, task, x, y, seed, of_all=True))
    return totals / np.array([max(model.bags, 1) for model in models])[:, None]


def selected(models: Sequence[Model], task: Task, x: Floats, y: Floats, seed: int) -> Flags:
    """Shaped (models, inputs): whether each fit, or any of its bags, uses the input."""
    totals = sum(np.abs(slopes).sum(axis=1) for slopes in _slopes(models, task, x, y, seed, of_all=False))
    return np.asarray(totals) > 0


def _slopes(
    models: Sequence[Model], task: Task, x: Floats, y: Floats, seed: int, of_all: bool
) -> Iterator[Floats]:
    """For each group of fits, an array (models, outputs, inputs) that is 0 for the other models.

    Unless `of_all`, a model that drops no inputs itself is not fitted, and has 1 for each that it is given.
    """
    sample = encoded(Sample(x, y, x[:0], task, seed))
    for group in fit_groups(models, sample, sample):
        first, slopes = group.models[0], np.zeros((len(models), task.scores, sample.x.shape[1]))
        fitted = np.ones((len(group.models), 1, group.sample.x.shape[1]))
        if isinstance(first, WeightedModel) and (of_all or any(each.drops_inputs for each in group.models)):
            fitted = first.fit_weights(group.models, group.sample).slopes  # type: ignore[arg-type]
        for place, member in group.members.items():
            slopes[place][: fitted.shape[1], group.columns] = fitted[member]
        yield slopes
