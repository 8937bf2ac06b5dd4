"""Tools for models whose fit on one input is a step function."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from engine.models.batch import Batch
from engine.task import Floats, Integers

# Settles ties between evenly spaced points the same way in every row.
_NUDGE = 1e-10
# Up to here, comparing a point with each slide near it is quicker than searching.
_MAX_COMPARED = 60
_BUCKETS_PER_POINT = 16


class GridSteps:
    """Draws step functions on an ascending grid. Evenly spaced buckets spare most breaks a search."""

    def __init__(self, grid: Floats) -> None:
        self._grid = grid
        self._buckets = _BUCKETS_PER_POINT * len(grid)
        self._low, high = (float(grid[0]), float(grid[-1])) if len(grid) else (0.0, 0.0)
        self._scale = self._buckets / max(high - self._low, 1e-100)
        crowds = np.bincount(self._bucket(grid), minlength=self._buckets + 3)
        # The points below each bucket, or -1 if it holds any itself.
        self._below = np.where(crowds, -1, crowds.cumsum())

    def draw(self, levels: NDArray, breaks: Floats) -> NDArray:
        """Each row's step function. A point on a break takes the level to its left."""
        rows, size = len(levels), len(self._grid)
        if not size:
            return levels[:, :0]
        edges = np.empty((rows, breaks.shape[1] + 2), np.intp)
        edges[:, 0], edges[:, 1:-1], edges[:, -1] = 0, self._points_up_to(breaks), size
        return levels.ravel().repeat((edges[:, 1:] - edges[:, :-1]).ravel()).reshape(rows, size)

    def _points_up_to(self, values: Floats) -> Integers:
        counts = self._below.take(self._bucket(values))
        unsure = np.flatnonzero(counts < 0)
        counts.put(unsure, self._grid.searchsorted(values.take(unsure), "right"))
        return counts

    def _bucket(self, values: Floats) -> Integers:
        return ((values - self._low) * self._scale + 1).clip(0, self._buckets + 2).astype(np.intp)


class Windows:
    """In sorted order the k nearest inputs are a window, which slides on when x passes its midpoint."""

    def __init__(self, batch: Batch) -> None:
        # Rows laid end to end on one line, so that one search serves them all.
        self._row = np.arange(len(batch.x))[:, None]
        low, span = batch.x[:, :1], np.maximum(batch.x[:, -1:] - batch.x[:, :1], 1e-100)
        line = (batch.x - low) / span + 4 * self._row
        self._halves = (line + _NUDGE) / 2
        self._is_own = batch.held is None
        self._points = line if self._is_own else ((batch.points - low) / span).clip(-1, 2) + 4 * self._row

    def at_points(self, k: int) -> Integers:
        """The window of each of the batch's points, as a flat index into n − k + 1 windows a row."""
        slides = self._halves[:, k:] + self._halves[:, :-k]
        if self._is_own and k <= _MAX_COMPARED:
            return self._at_inputs(slides, k)
        return slides.ravel().searchsorted(self._points) + self._row

    def _at_inputs(self, slides: Floats, k: int) -> Integers:
        """An input's window starts at the input, less one for each of the last k slides not yet passed."""
        rows, n = self._points.shape
        padded = np.full(k + rows * n, -1.0)
        by_row = padded[k:].reshape(rows, n)
        # The slides that a row lacks lie beyond all its own inputs, and before all those of the next.
        by_row[:, : n - k], by_row[:, n - k :] = slides, 4 * self._row + 2
        is_ahead = sliding_window_view(padded[:-1], rows * n) >= self._points.ravel()
        ahead = is_ahead.view(np.uint8).sum(axis=0, dtype=np.uint8).reshape(rows, n)
        return np.arange(n) + (n - k + 1) * self._row - ahead


def nearest_inputs(batch: Batch) -> Integers:
    """Wherever the batch is asked, the nearest of the row's inputs, as a flat index."""
    places = np.arange(batch.x.size).reshape(batch.x.shape)
    on_grid = GridSteps(batch.grid).draw(places, (batch.x[:, 1:] + batch.x[:, :-1]) / 2)
    return np.hstack([on_grid, places if batch.held is None else Windows(batch).at_points(1)])
