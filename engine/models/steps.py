"""Tools for models whose fit on one input is a step function."""

import numpy as np
from numpy.typing import NDArray

from engine.models.batch import Batch
from engine.task import Floats, Integers

# Settles ties between evenly spaced points the same way in every row.
_NUDGE = 1e-10


def steps_on_grid(levels: NDArray, breaks: Floats, grid: Floats) -> NDArray:
    """Each row's step function on the ascending grid. A point on a break takes the level to its left."""
    edges = np.empty((len(breaks), breaks.shape[1] + 2), np.intp)
    edges[:, 0], edges[:, -1] = 0, len(grid)
    edges[:, 1:-1] = grid.searchsorted(breaks, "right")
    return np.repeat(levels.ravel(), (edges[:, 1:] - edges[:, :-1]).ravel()).reshape(len(levels), len(grid))


class Windows:
    """In sorted order the k nearest inputs are a window, which slides on when x passes its midpoint."""

    def __init__(self, batch: Batch) -> None:
        # Rows laid end to end on one axis, so that one search serves them all.
        self._row = np.arange(len(batch.x))[:, None]
        low, span = batch.x[:, :1], np.maximum(batch.x[:, -1:] - batch.x[:, :1], 1e-100)
        self._halves = (batch.x - low) / (2 * span) + (2 * self._row + _NUDGE / 2)
        self._points = np.clip((batch.points - low) / span, -0.5, 1.5) + 4 * self._row

    def at_points(self, k: int) -> Integers:
        """The window of each of the batch's points, as a flat index into n − k + 1 windows a row."""
        slides = self._halves[:, k:] + self._halves[:, :-k]
        return slides.ravel().searchsorted(self._points) + self._row


def nearest_inputs(batch: Batch) -> Integers:
    """Wherever the batch is asked, the nearest of the row's inputs, as a flat index."""
    places = np.arange(batch.x.size).reshape(batch.x.shape)
    on_grid = steps_on_grid(places, (batch.x[:, 1:] + batch.x[:, :-1]) / 2, batch.grid)
    return np.hstack([on_grid, places if batch.held is None else Windows(batch).at_points(1)])
