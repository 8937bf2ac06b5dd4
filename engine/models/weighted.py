"""Families whose fit is a weight for each input, so that one product makes every prediction of a sweep."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.models.base import Model, Solver
from engine.models.batch import Cost
from engine.models.sample import Responses, Sample
from engine.models.scaling import standard_units
from engine.models.stack import Stack, StackFits, chances
from engine.task import Floats, Task

# A column whose mean is further than this many SDs from 0 would lose digits if it were not centred first.
_FAR = 100


@dataclass(frozen=True)
class Weights:
    """`slopes` is shaped (models, outputs, inputs), and `levels` (models, outputs).

    Two classes have one output, the log-odds of the second. More have one each.
    `traces` are the degrees of freedom, shaped like the levels, if solving gave them.
    """

    slopes: Floats
    levels: Floats
    traces: Floats | None = None

    @classmethod
    def zeros(cls, models: int, inputs: int, y: Floats, task: Task) -> Self:
        classes = len(np.unique(y)) if task.classes else 1
        outputs = classes if classes > 2 else 1
        return cls(np.zeros((models, outputs, inputs)), np.zeros((models, outputs)))

    def scores(self, x: Floats, query: Floats, spare: int = 0) -> Floats:
        """Shaped (models, outputs, query + spare), for levels at the mean of the training inputs x.

        The spare places are for the caller to fill, which saves it a copy of the whole.
        """
        slopes, centre = self.slopes.reshape(-1, x.shape[1]), x.mean(axis=0)
        levels = self.levels.reshape(-1, 1)
        sums = np.empty((len(slopes), len(query) + spare))
        if (np.abs(centre) > _FAR * x.std(axis=0)).any():
            query = query - centre
        else:
            levels = levels - (slopes @ centre)[:, None]
        np.matmul(slopes, query.T, out=sums[:, : len(query)])
        sums[:, len(query) :] = 0
        sums += levels
        return sums.reshape(*self.levels.shape, -1)


class WeightedModel(Model):
    @property
    def has_weights(self) -> bool:
        """Whether the fit is one weight for each input, which `solve` finds."""
        return True

    def shared_setting(self, task: Task) -> str | None:
        return self.complexity if self.has_weights and not task.classes else None

    @classmethod
    def solve(cls, models: Sequence[Self], z: Floats, y: Floats, task: Task) -> Weights:
        """Fits every model to the standardised inputs. Classes number two or more."""
        raise NotImplementedError

    @classmethod
    def fit_weights(cls, models: Sequence[Self], sample: Sample) -> Weights:
        """Slopes in the inputs' own units, and levels at the inputs' mean."""
        z, spread = _standardised(sample.x)
        fitted = cls._solve_unless_flat(models, z, sample.y, sample.task)
        return Weights(fitted.slopes / spread, fitted.levels)

    @classmethod
    def _solve_unless_flat(cls, models: Sequence[Self], z: Floats, y: Floats, task: Task) -> Weights:
        if (y != y[0]).any():
            return cls.solve(models, z, y, task)
        flat = Weights.zeros(len(models), z.shape[1], y, task)
        return Weights(flat.slopes, flat.levels + (0 if task.classes else y[0]))

    @classmethod
    def _fit_apart(cls, models: Sequence[Self], sample: Sample) -> Sequence[Floats | Responses]:
        if sample.weights is not None or not all(model.has_weights for model in models):
            return super()._fit_apart(models, sample)
        scores = cls.fit_weights(models, sample).scores(sample.x, sample.query).mT
        return list(class_probabilities(scores) if sample.task.classes else scores)

    def solver(self, task: Task, n: int) -> Solver | None:
        return "stack" if task.origin == "drawn" and self.has_weights else None

    @classmethod
    def solve_stack(cls, models: Sequence[Self], z: Floats, stack: Stack) -> Weights:
        """As `solve`, with an output for each set."""
        each = [cls._solve_unless_flat(models, *pair, stack.task) for pair in zip(z, stack.y, strict=True)]
        return Weights(np.hstack([own.slopes for own in each]), np.hstack([own.levels for own in each]))

    @classmethod
    def fit_stack(cls, models: Sequence[Self], stack: Stack) -> StackFits:
        z, spread = _standardised(stack.x)
        solved, centres = cls.solve_stack(models, z, stack), stack.x.mean(axis=1)
        slopes = solved.slopes / spread[:, 0]
        # With every level moved to the mean of the first set, one product serves them all.
        levels = solved.levels + np.vecdot(slopes, centres[0] - centres)
        fitted = Weights(slopes, levels).scores(stack.x[0], stack.query, spare=z.shape[1])
        fitted[..., len(stack.query) :] = (solved.slopes.swapaxes(0, 1) @ z.mT).swapaxes(0, 1)
        fitted[..., len(stack.query) :] += solved.levels[:, :, None]
        if stack.task.classes:
            fitted = stack.certain_of_lone_classes(chances(fitted))
        return StackFits(fitted, slopes, traces=solved.traces)


def scoring_cost(models: int, task: Task, n: int, asked: int) -> Cost:
    """What `fit_stack` takes beside solving."""
    each = asked * (4e-11 * task.width + (6e-9 if task.classes else 2e-9))
    return Cost(2e-4 + 1e-9 * asked * task.width, 1e-8 * n * task.width + models * each)


def _standardised(x: Floats) -> tuple[Floats, Floats]:
    """With the spreads. A constant column becomes 0, and gets no weight."""
    centre, spread = standard_units(x, if_constant=np.inf)
    return (x - centre) / spread, spread


def class_probabilities(scores: Floats) -> Floats:
    """From a score for each class along the last axis, or from the log-odds of the second of two."""
    if scores.shape[-1] == 1:
        scores = np.concatenate([np.zeros_like(scores), scores], axis=-1)
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)
