"""Choosing among a remedy's candidates, on a fold's training rows alone."""

from collections.abc import Sequence

import numpy as np

from engine.models.base import Model
from engine.models.fitting import predict
from engine.studies.folds import Folds
from engine.task import Integers, Task

_SLOW_SECONDS = 0.005


def inner_count(model: Model, task: Task, n: int) -> int:
    """Few rows need several inner splits to choose by. With many, or with slow fits, one must do."""
    if model.cumulative or model.seconds(task, n) > _SLOW_SECONDS:
        return 1
    return 5 if n <= 100 else 3 if n <= (200 if task.classes else 1500) else 1


def tuned(candidates: Sequence[Model], task: Task, folds: Folds, train: Integers, seed: int) -> Model:
    """The one with the lowest squared error or Brier score. With a time, it is judged on the newest rows."""
    count = inner_count(candidates[0], task, len(train)) if folds.table.times is None else 1
    # The rows are in random order already, with those of a unit adjacent.
    parts = np.array_split(np.arange(len(train)), max(count, 3 if count > 1 else 4))[:count]
    usable = [model for model in candidates if model.fits(task, len(train) - len(parts[0]))]
    if len(usable) < 2 or not len(parts[-1]):
        return candidates[0]
    losses = np.zeros(len(usable))
    for part in parts:
        kept, y = np.delete(train, part), folds.y[train[part]]
        fitted = predict(usable, task, folds.x[kept], folds.y[kept], folds.x[train[part]], seed)
        targets = np.eye(task.classes)[y.astype(np.intp)] if task.classes else y[:, None]
        losses += np.square(fitted - targets).sum(axis=(1, 2))
    return usable[int(np.nan_to_num(losses, nan=np.inf).argmin())]
