"""Families whose fit is a weight for each input, so that one product makes every prediction of a sweep."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.models.base import Model, Sample
from engine.models.stack import Stack, StackFits
from engine.task import Floats, Task

# A column whose mean is further than this many SDs from 0 would lose digits if it were not centred first.
_FAR = 100


@dataclass(frozen=True)
class Weights:
    """`slopes` is shaped (models, outputs, inputs), and `levels` (models, outputs).

    Two classes have one output, the log-odds of the second. More have one each.
    """

    slopes: Floats
    levels: Floats

    @classmethod
    def zeros(cls, models: int, inputs: int, y: Floats, task: Task) -> Self:
        classes = len(np.unique(y)) if task.classes else 1
        outputs = classes if classes > 2 else 1
        return cls(np.zeros((models, outputs, inputs)), np.zeros((models, outputs)))

    def scores(self, x: Floats, query: Floats) -> Floats:
        """Shaped (models, outputs, query), for levels at the mean of the training inputs x."""
        slopes, centre = self.slopes.reshape(-1, x.shape[1]), x.mean(axis=0)
        levels = self.levels.reshape(-1, 1)
        if (np.abs(centre) > _FAR * x.std(axis=0)).any():
            sums = slopes @ (query - centre).T
        else:
            sums, levels = slopes @ query.T, levels - (slopes @ centre)[:, None]
        sums += levels
        return sums.reshape(*self.levels.shape, -1)


class WeightedModel(Model):
    @property
    def is_weighted(self) -> bool:
        """Whether `solve` stands in for the estimator."""
        return True

    def shared_setting(self, task: Task) -> str | None:
        return self.complexity if self.is_weighted and not task.classes else None

    @classmethod
    def solve(cls, models: Sequence[Self], z: Floats, y: Floats, task: Task) -> Weights:
        """Fits every model to the standardised inputs. Classes number two or more."""
        raise NotImplementedError

    @classmethod
    def fit_weights(cls, models: Sequence[Self], sample: Sample) -> Weights:
        """Slopes in the inputs' own units, and levels at the inputs' mean."""
        x, y, task = sample.x, sample.y, sample.task
        if (y == y[0]).all():
            flat = Weights.zeros(len(models), x.shape[1], y, task)
            return Weights(flat.slopes, flat.levels + (0 if task.classes else y[0]))
        centre, spread = x.mean(axis=0), x.std(axis=0)
        # As in StandardScaler, a column that varies only by rounding is constant.
        spread[spread <= len(x) * np.finfo(float).eps * np.abs(centre)] = np.inf
        fitted = cls.solve(models, (x - centre) / spread, y, task)
        return Weights(fitted.slopes / spread, fitted.levels)

    @classmethod
    def _fit_apart(cls, models: Sequence[Self], sample: Sample) -> list[Floats]:
        if not all(model.is_weighted for model in models):
            return super()._fit_apart(models, sample)
        scores = cls.fit_weights(models, sample).scores(sample.x, sample.query).mT
        return list(class_probabilities(scores) if sample.task.classes else scores)

    def is_stacked(self, task: Task, n: int) -> bool:
        return self.is_weighted

    @classmethod
    def fit_stack(cls, models: Sequence[Self], stack: Stack) -> StackFits:
        """One set at a time, as the time goes on factorising, which sets cannot share."""
        sets, n, width = stack.x.shape
        fitted, slopes = np.empty((len(models), sets, stack.asked)), np.empty((len(models), sets, width))
        for place, (x, y) in enumerate(zip(stack.x, stack.y, strict=True)):
            weights = cls.fit_weights(models, Sample(x, y, stack.query, stack.task, 0))
            slopes[:, place], own = weights.slopes[:, 0], fitted[:, place]
            own[:, :-n], own[:, -n:] = (weights.scores(x, asked)[:, 0] for asked in (stack.query, x))
            if stack.task.classes:
                own[:] = y[0] if (y == y[0]).all() else class_probabilities(own[..., None])[..., 1]
        return StackFits(fitted, slopes)


def class_probabilities(scores: Floats) -> Floats:
    """From a score for each class along the last axis, or from the log-odds of the second of two."""
    if scores.shape[-1] == 1:
        scores = np.concatenate([np.zeros_like(scores), scores], axis=-1)
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)
