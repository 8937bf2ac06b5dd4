"""Choosing among a remedy's candidates, on a fold's training rows alone."""

from collections.abc import Sequence

import numpy as np

from engine.models.base import Model
from engine.models.fitting import predict
from engine.studies.folds import Folds
from engine.studies.shortcuts.stand_ins import stand_in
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
    parts = np.array_split(train, count if count > 1 else 4)[:count]
    splits = [(_apart_from(part, train, folds), part) for part in parts if len(part)]
    fewest = min(len(kept) for kept, _ in splits)
    usable = [model for model in candidates if fewest > 1 and model.fits(task, fewest)]
    if len(usable) < 2:
        return candidates[0]
    losses, quick = np.zeros(len(usable)), [stand_in(model, task) for model in usable]
    for kept, part in splits:
        fitted, y = predict(quick, task, folds.x[kept], folds.y[kept], folds.x[part], seed), folds.y[part]
        targets = np.eye(task.classes)[y.astype(np.intp)] if task.classes else y[:, None]
        losses += np.square(fitted - targets).sum(axis=(1, 2))
    return usable[int(np.nan_to_num(losses, nan=np.inf).argmin())]


def _apart_from(part: Integers, train: Integers, folds: Folds) -> Integers:
    """The training rows that share no unit with `part` and, with a time, come before all of it."""
    kept, times = train[~np.isin(folds.units[train], folds.units[part])], folds.table.times
    return kept if times is None else kept[times[kept] < times[part].min()]
