"""Nearest neighbours by sorting every distance, which on few rows is quicker than a search tree."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.task import Floats, Integers

# This many distances stay in the processor's cache.
_DISTANCES_AT_ONCE = 40_000


def neighbour_means(z: Floats, y: Floats, query: Floats, ks: Integers, seed: int, classes: int) -> Floats:
    """For each k, the mean target or the share of each class, shaped (outputs, ks, query).

    `z` and `query` are standardised, with a column for each point. Of two classes, only the second is given.
    """
    width, n = z.shape
    # The estimator's TieBreaker moves each training row this far from every query.
    offsets = (1e-6 * width) ** 2 * np.random.default_rng(seed).permutation(n) / n
    # A query's own length is the same in all its distances, so it is left out.
    terms = np.vstack([-2 * z, np.square(z).sum(axis=0) + offsets])
    asked = np.vstack([query, np.ones(query.shape[1])]).T
    most, step = ks.max(), max(1, _DISTANCES_AT_ONCE // n)
    # Counts are exact in single precision.
    is_within = (np.arange(most) < ks[:, None]).astype(np.float32 if classes else float)
    sums = np.empty((classes if classes > 2 else 1, len(ks), len(asked)), is_within.dtype)
    # A row for each query, as broadcasting over such short rows is slow.
    labels = np.tile(y.astype(np.uint32), (min(step, len(asked)), 1)) if classes == 2 else None
    for start in range(0, len(asked), step):
        distances = asked[start : start + step] @ terms
        if labels is None:
            nearest = y.take(_nearest_rows(distances, most))
            outputs = [nearest == label for label in range(classes)] or [nearest]
        else:
            outputs = [_nearest_labels(distances, labels[: len(distances)], most)]
        for total, values in zip(sums, outputs, strict=True):
            total[:, start : start + step] = is_within @ values.astype(sums.dtype, copy=False).T
    return sums / ks[:, None].astype(float)


def _nearest_rows(distances: Floats, count: int) -> Integers:
    if 8 * count > distances.shape[1]:
        return distances.argsort(axis=1)[:, :count]
    near = distances.argpartition(count - 1)[:, :count]
    return np.take_along_axis(near, np.take_along_axis(distances, near, axis=1).argsort(axis=1), axis=1)


def _nearest_labels(distances: Floats, labels: NDArray[np.uint32], count: int) -> NDArray[np.float32]:
    """Single precision sorts twice as fast. A query whose nearest it cannot tell apart is redone."""
    keys = _sorted_with_labels(distances.astype(np.float32), labels)[:, : count + 1].copy()
    # Taken as one long row, which is quicker. A match across two queries only redoes one needlessly.
    flat = keys.ravel()
    ties = np.flatnonzero((flat[1:] ^ flat[:-1]) <= 1)
    keys &= 1
    if len(ties):
        rows = np.unique(ties // keys.shape[1])
        keys[rows] = _sorted_with_labels(distances[rows], labels[0].astype(np.uint64))[:, : count + 1] & 1
    return keys.view(np.int32).astype(np.float32)[:, :count]


def _sorted_with_labels(distances: NDArray[np.floating], labels: NDArray[np.unsignedinteger]) -> NDArray[Any]:
    """Each label rides in the last bit of its distance, as sorting values is far quicker than argsort."""
    bits = distances.view(labels.dtype)
    bits &= ~labels.dtype.type(1)
    bits |= labels
    distances.sort(axis=1)
    return bits
