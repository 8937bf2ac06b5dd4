"""Tools for models whose fit on one input is a step function."""

import numpy as np
from numpy.typing import NDArray

from engine.task import Floats


def sorted_by_x(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    order = x.argsort(axis=1)
    return np.take_along_axis(x, order, axis=1), np.take_along_axis(y, order, axis=1)


def steps_on_grid(levels: NDArray, breaks: Floats, grid: Floats) -> NDArray:
    """Each row's step function on the ascending grid. A point on a break takes the level to its left."""
    widths = np.diff(grid.searchsorted(breaks, "right"), axis=1, prepend=0, append=len(grid))
    return np.repeat(levels.ravel(), widths.ravel()).reshape(len(levels), len(grid))
