"""Families whose fit is a weight for each input, so that one product makes every prediction of a sweep."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.models.base import Model, Sample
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
        fitted, centre = cls.fit_weights(models, sample), sample.x.mean(axis=0)
        slopes = fitted.slopes.reshape(-1, len(centre))
        if (np.abs(centre) > _FAR * sample.x.std(axis=0)).any():
            sums = slopes @ (sample.query - centre).T
        else:
            sums = slopes @ sample.query.T - (slopes @ centre)[:, None]
        scores = (sums.reshape(*fitted.levels.shape, -1) + fitted.levels[:, :, None]).mT
        return list(class_probabilities(scores) if sample.task.classes else scores)


def class_probabilities(scores: Floats) -> Floats:
    """From a score for each class along the last axis, or from the log-odds of the second of two."""
    if scores.shape[-1] == 1:
        scores = np.concatenate([np.zeros_like(scores), scores], axis=-1)
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)
