"""Fits to a training set that was edited by hand. They stand beside the simulation, and do not enter it."""

import warnings
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from engine.messages import SetupError
from engine.models import Model
from engine.models.fitting import model_seed
from engine.stats.resampling import Split
from engine.studies.resampled import Edited, fit_splits, is_batched, resampled_data, split_cost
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


@lru_cache(maxsize=2)
def fit_edited(source: Edited, models: tuple[Model, ...], needed: tuple[Model, ...], seed: int) -> EditedFit:
    """Fits the `needed` models, and any others that cost next to nothing."""
    resampled = resampled_data(source, seed, 0)
    table, rows = resampled.table, np.arange(len(source.points))
    for model in needed:
        if not model.fits(table.task, table.rows):
            raise SetupError("points", f"{table.rows} points are too few for {model.name}.")
    possible = [model for model in models if model.fits(table.task, table.rows)]
    is_cheap = (
        is_batched(possible, resampled) and split_cost(possible, resampled).seconds(1) <= _SPARE_SECONDS
    )
    is_fitted = np.array([model in needed or (is_cheap and model in possible) for model in models])
    chosen = [model for model, is_chosen in zip(models, is_fitted, strict=True) if is_chosen]
    with warnings.catch_warnings(action="ignore"):
        (fitted,) = fit_splits(chosen, resampled, [Split(rows, rows)], model_seed(seed, 0), on_grid=True)
    on_rows, on_grid = fitted[:, : table.rows], fitted[:, table.rows :]
    assert resampled.true_error is not None

    def spread(values: Floats) -> Floats:
        everyone = np.full((len(models), *values.shape[1:]), np.nan)
        everyone[is_fitted] = values
        return everyone

    return EditedFit(
        table.x[:, 0] if resampled.grid else table.x,
        table.y,
        spread(on_grid[..., table.positive]),
        spread(resampled.losses(on_rows, rows).mean(axis=1)),
        spread(resampled.true_error(on_grid)),
    )
