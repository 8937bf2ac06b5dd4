"""Growing a regression tree on every row of a batch at once. On one input, a leaf is a stretch of a row."""

from collections.abc import Iterator
from itertools import islice
from math import log2

import numpy as np

from engine.models.batch import Cost
from engine.models.scaling import standard_units
from engine.task import Floats, Integers

# scikit-learn never splits between inputs that are closer than this, in single precision.
SMALLEST_GAP = np.float32(1e-7)


class Grower:
    """Leaves are given by their edges: the flat index at which each begins, and then the end of the last."""

    def __init__(self, x: Floats) -> None:
        rows, self._n = x.shape
        centre, spread = standard_units(x, axis=1)
        z = ((x - centre) / spread).astype(np.float32)
        may_begin = np.ones(x.shape, bool)
        may_begin[:, 1:] = z[:, 1:] > z[:, :-1] + SMALLEST_GAP
        self._finest = np.append(np.flatnonzero(may_begin), x.size)
        self._barred = np.flatnonzero(~may_begin)
        self._place = np.arange(x.size, dtype=float)
        self._column = np.tile(np.arange(self._n), rows)
        self._low_bits = 2 ** self._n.bit_length() - 1

    def leaves(self, y: Floats, depths: list[int | None]) -> list[Integers]:
        """The leaves of trees of each depth."""
        levels = list(islice(self._levels(y), 1 + max(depth or 0 for depth in depths)))
        return [levels[min(depth, len(levels) - 1)] if depth else self._finest for depth in depths]

    def _levels(self, y: Floats) -> Iterator[Integers]:
        # A centred row sums to zero, so the zero that opens one row also closes the last.
        sums = np.zeros(y.size + 1)
        centred = y[:, :-1] - y.sum(axis=1, keepdims=True) / self._n
        centred.cumsum(axis=1, out=sums[:-1].reshape(y.shape)[:, 1:])
        is_edge = np.zeros(y.size + 1, bool)
        is_edge[:: self._n] = True
        count = 0
        while len(edges := is_edge.nonzero()[0]) > count:
            yield edges
            count = len(edges)
            is_edge[self._best_splits(sums, edges)] = True

    def _best_splits(self, sums: Floats, edges: Integers) -> Integers:
        """Where each leaf's right child begins; where the leaf itself does, if no split gains anything."""
        first, sizes, at_edges = edges[:-1], edges[1:] - edges[:-1], sums[edges]
        leaf = np.arange(len(first)).repeat(sizes)
        left = self._place - first.astype(float).take(leaf)
        pairs = sizes.astype(float).take(leaf)
        pairs -= left
        pairs *= left
        pairs[first] = 1
        gain = sums[:-1] - at_edges.take(leaf)
        left *= ((at_edges[1:] - at_edges[:-1]) / sizes).take(leaf)
        gain -= left
        gain *= gain
        gain /= pairs
        gain[self._barred] = 0
        # Positive floats sort as their bits do. With the column in the last bits, a maximum has its place.
        keys = gain.view(np.int64)
        keys |= self._low_bits
        keys -= self._column
        return first - self._column[first] + (~np.maximum.reduceat(keys, first) & self._low_bits)


def leaf_means(y: Floats, edges: Integers) -> Floats:
    sizes = edges[1:] - edges[:-1]
    return (np.add.reduceat(y.ravel(), edges[:-1]) / sizes).repeat(sizes).reshape(y.shape)


def growing_cost(n: int, depth: int | None) -> Cost:
    levels = 1 + min(depth or 0, 5 * log2(n))
    return Cost(2e-5 * levels, 8e-9 * n * levels)
