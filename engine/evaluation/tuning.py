"""Choosing among a remedy's candidates, on a fold's training rows alone."""

from collections.abc import Sequence

import numpy as np

from engine.data.dataset import Dataset
from engine.evaluation.folds import Fold
from engine.evaluation.metrics import squared_metric
from engine.evaluation.scoring import score_splits
from engine.evaluation.splitters import Split
from engine.models.base import Model
from engine.task import Integers, Task

_SLOW_SECONDS = 0.005


def inner_count(model: Model, task: Task, n: int) -> int:
    """Few rows need several inner splits to choose by. With many, or with slow fits, one must do."""
    if model.cumulative or model.seconds(task, n) > _SLOW_SECONDS:
        return 1
    return 5 if n <= 100 else 3 if n <= (200 if task.classes else 1500) else 1


def tuned(candidates: Sequence[Model], table: Dataset, fold: Fold, seed: int) -> Model:
    """The one with the lowest squared error or Brier score. With a time, it is judged on the newest rows."""
    count = 1 if fold.is_forward else inner_count(candidates[0], table.task, len(fold.train))
    parts = np.array_split(fold.queue, count if count > 1 else 4)[:count]
    splits = [Split(_apart_from(part, fold, table), np.sort(part)) for part in parts if len(part)]
    fewest = min(len(split.train) for split in splits)
    usable = [model for model in candidates if fewest > 1 and model.fits(table.task, fewest)]
    if len(usable) < 2:
        return candidates[0]
    squared = squared_metric(table.labels)
    fits = score_splits(usable, table, splits, [squared], seed)
    losses = np.sum([fit.losses[squared].sum(axis=1) for fit in fits], axis=0)
    return usable[int(np.nan_to_num(losses, nan=np.inf).argmin())]


def _apart_from(part: Integers, fold: Fold, table: Dataset) -> Integers:
    """The training rows that share no unit with `part` and, with a time, come before all of it."""
    kept, times = fold.train[~np.isin(fold.units[fold.train], fold.units[part])], table.times
    return kept if times is None else kept[times[kept] < times[part].min()]
