"""Steps and settings that several families share."""

from math import ceil, log2
from typing import Any

import numpy as np

from engine.models.grids import PENALTIES, SweepValues
from engine.settings import setting
from engine.task import Task


def standardised(*steps: Any) -> Any:
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    return make_pipeline(StandardScaler(), *steps)


def for_trees(task: Task, trees: Any) -> Any:
    """Trees work in single precision, where unscaled timestamps or tiny values would merge.

    So would a table's standardised values, beside one wild cell. Its median and quartiles are not moved.
    """
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import RobustScaler

    return make_pipeline(RobustScaler(), trees) if task.origin == "table" else standardised(trees)


def penalty_setting(default: float, grid: SweepValues = PENALTIES) -> Any:
    return setting(
        default,
        "Ridge α",
        "Penalty on the squared weights; larger is simpler",
        low=0,
        high=1e9,
        slider=(1e-4, 1e4),
        log=True,
        flexibility=-1,
        grid=grid,
        is_penalty=True,
    )


def gamma_setting() -> Any:
    return setting(
        1.0,
        "Kernel γ",
        "Larger makes each point's reach narrower",
        low=1e-6,
        high=1e6,
        slider=(0.01, 300),
        grid=(0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300),
        log=True,
    )


def integer_grid(low: int, high: int, steps: int) -> list[int]:
    """About `steps` whole numbers from low to high, evenly spaced on a log scale."""
    return np.unique(np.geomspace(low, high, steps).round().astype(int)).tolist()


def depth_setting(default: int | None, grid: SweepValues | None = None) -> Any:
    return setting(
        default,
        "Depth",
        "Most splits from root to leaf",
        low=1,
        high=100,
        slider=(1, 14),
        unset="unlimited",
        grid=grid,
    )


def depth_grid(n: int, deepest: int = 14) -> list[int | None]:
    return [*range(1, min(ceil(log2(n)) + 4, deepest) + 1), None]


def tree_seconds(n: int, width: float, depth: int | None) -> float:
    """See Model.seconds."""
    return 1.2e-7 * n * width * min(depth or n, log2(n))


def on_numbers(transformer: Any, task: Task) -> Any:
    """Expands the numeric columns only: powers or splines of a 0/1 column just repeat it."""
    from sklearn.compose import make_column_transformer

    if not task.categorical:
        return transformer
    return make_column_transformer((transformer, list(range(task.numeric))), remainder="passthrough")


def on_standard_target(regressor: Any) -> Any:
    """For regressors that have no free intercept, or whose penalty depends on the target's scale."""
    from sklearn.compose import TransformedTargetRegressor
    from sklearn.preprocessing import StandardScaler

    return TransformedTargetRegressor(regressor, transformer=StandardScaler(), check_inverse=False)
