"""Fits to a training set that was edited by hand. They stand beside the simulation, and do not enter it."""

from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Self

import numpy as np

from engine.evaluation.splitters import Split
from engine.messages import SetupError
from engine.models.base import Model
from engine.models.fitting import model_seed
from engine.studies.base import SingleRun
from engine.studies.pacing import ONE_QUICK_RUN, Pace, is_quick
from engine.studies.resampled import Edited, ResampledData, resampled_data
from engine.task import Floats

_SPARE_SECONDS = 0.03


@dataclass(frozen=True, eq=False)
class EditedFit:
    """Arrays have the models on their first axis, and are NaN for a model that was not fitted."""

    x: Floats
    y: Floats
    fits: Floats
    train_error: Floats
    test_error: Floats


@dataclass(frozen=True)
class EditedFitStudy(SingleRun[EditedFit]):
    """Of a lab's `models`, only the `fitted` ones get figures."""

    source: Edited
    models: tuple[Model, ...]
    fitted: tuple[Model, ...]
    seed: int

    @classmethod
    def of(cls, source: Edited, models: tuple[Model, ...], needed: tuple[Model, ...], seed: int) -> Self:
        """Fits the `needed` models, and the others too if that costs next to nothing."""
        task, rows = source.data.learning_task, len(source.points)
        for model in needed:
            if not model.fits(task, rows):
                raise SetupError("points", f"{rows} points are too few for {model.name}.")
        possible = tuple(model for model in models if model.fits(task, rows))
        is_cheap = _seconds(possible, resampled_data(source, seed, 0)) <= _SPARE_SECONDS
        return cls(source, models, possible if is_cheap else needed, seed)

    @cached_property
    def pace(self) -> Pace:
        seconds = _seconds(self.fitted, resampled_data(self.source, self.seed, 0))
        return ONE_QUICK_RUN if is_quick(self.fitted, seconds) else Pace()

    def trial(self, runs: range) -> EditedFit:
        resampled = resampled_data(self.source, self.seed, 0)
        table, rows = resampled.table, np.arange(resampled.table.rows)
        is_fitted = [model in self.fitted for model in self.models]
        chosen, seed = list(compress(self.models, is_fitted)), model_seed(self.seed, 0)
        (fit,) = resampled.fits(chosen, [Split(rows, rows)], seed, on_grid=True)

        def for_all_models(values: Floats) -> Floats:
            everyone = np.full((len(self.models), *values.shape[1:]), np.nan)
            everyone[is_fitted] = values
            return everyone

        return EditedFit(
            table.x[:, 0] if resampled.has_curve else table.x,
            table.y,
            for_all_models(fit.on_grid.values[..., table.positive]),
            for_all_models(fit.losses[resampled.metric].mean(axis=1)),
            for_all_models(resampled.true_losses(fit.on_grid)),
        )


def _seconds(models: tuple[Model, ...], resampled: ResampledData) -> float:
    cost = resampled.batch_cost(models)
    return cost.seconds(1) if cost else np.inf
