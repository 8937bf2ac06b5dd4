"""StandardScaler's arithmetic, for the fast paths."""

import numpy as np

from engine.task import Floats


def standard_units(x: Floats, axis: int = -2, if_constant: float = 1) -> tuple[Floats, Floats]:
    """The mean and SD along `axis`. A column that varies only by rounding counts as constant."""
    centre, spread = x.mean(axis=axis, keepdims=True), x.std(axis=axis, keepdims=True)
    is_varied = spread > x.shape[axis] * np.finfo(float).eps * np.abs(centre)
    return centre, np.where(is_varied, spread, if_constant)
