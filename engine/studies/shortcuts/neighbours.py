"""Nearest neighbours with no scikit-learn to load, and bags of them from a single search."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

import numpy as np

from engine.models.base import Sample
from engine.models.families.knn import Neighbours
from engine.models.fitting import fit_groups
from engine.studies.shortcuts.scaling import spreads, standardised_rows
from engine.task import Floats, Integers, Task

# Up to this width, the offsets that break ties are too small to survive the rounding of a product.
_NARROW = 8
_DISTANCES_AT_ONCE = 50_000
_MAX_DIFFERENCES = 15_000_000


class PartitionedNeighbours(Neighbours):
    def gives_probabilities(self, task: Task) -> bool:
        return True

    @classmethod
    def fit_each(cls, models: Sequence[Self], sample: Sample) -> Floats:
        (model,), (z, query) = models, standardised_rows(sample)
        n, targets = len(z), _targets(sample)
        offsets = _largest_offset(z) * np.random.default_rng(sample.seed).permutation(n) / n
        fitted = []
        for asked in np.array_split(query, 1 + len(query) * n // _DISTANCES_AT_ONCE):
            distances = _ranking_distances(asked, z)
            distances += offsets
            fitted.append(targets[distances.argpartition(model.k - 1)[:, : model.k]].mean(axis=1))
        return np.concatenate(fitted)[None]


class BaggedNeighbours(Neighbours):
    """`rounds` takes the place of `bags`, so that they all reach `fit_each` together."""

    rounds: int = 1

    @classmethod
    def fit_each(cls, models: Sequence[Self], sample: Sample) -> Floats:
        return np.array([model._averaged(sample) for model in models])

    def _averaged(self, sample: Sample) -> Floats:
        """A bag's neighbours are nearly always on a shortlist from all the rows. If in doubt, it searches."""
        # With row numbers for targets, each bag tells which rows it drew.
        numbered = replace(sample, y=np.arange(len(sample.y), dtype=float))
        length = min(4 * self.k + 40, len(sample.y))
        shortlist = _Shortlist(sample, length) if length * sample.query.size <= _MAX_DIFFERENCES else None
        total = np.zeros((len(sample.query), sample.task.classes or 1))
        for group in fit_groups([Neighbours(k=self.k, bags=self.rounds)], numbered, numbered):
            rows = group.sample.y.astype(np.intp)
            fitted = shortlist.means(rows, self.k) if shortlist else np.full_like(total, np.nan)
            if (is_unsure := np.isnan(fitted[:, 0])).any():
                bag = replace(group.sample, y=sample.y[rows], query=sample.query[is_unsure])
                fitted[is_unsure] = group.models[0].fit_each(group.models, bag)[0]
            total += fitted
        return total / self.rounds


class _Shortlist:
    """Each query's nearest training rows, and how far they are in each feature."""

    def __init__(self, sample: Sample, length: int) -> None:
        from sklearn.neighbors import NearestNeighbors

        z, query = standardised_rows(sample)
        self._x, self._spreads, self._targets = sample.x, spreads(sample.x), _targets(sample)
        self._rows = NearestNeighbors(n_neighbors=length).fit(z).kneighbors(query, return_distance=False)
        self._squares = z[self._rows]
        self._squares -= query[:, None]
        self._squares *= self._squares
        # Every other row is at least this far away.
        self._reach = self._squares[:, -1].sum(axis=1) if length < len(z) else np.inf

    def means(self, drawn: Integers, k: int) -> Floats:
        """Over the k nearest of the `drawn` rows. NaN where there is a tie, or one may be off the list."""
        # A bag standardises its own rows, which stretches each feature a little.
        stretches = np.square(self._spreads / spreads(self._x[drawn]))
        copies = np.bincount(drawn, minlength=len(self._x))
        distances = np.where(copies[self._rows] > 0, self._squares @ stretches, np.inf)
        order = distances.argsort(axis=1)[:, :k]
        rows = np.take_along_axis(self._rows, order, axis=1)
        taken = np.diff(np.minimum(copies[rows].cumsum(axis=1), k), prepend=0)
        edge = np.where(taken > 0, np.take_along_axis(distances, order, axis=1), 0).max(axis=1)
        doubt = 2 * _largest_offset(self._x) + 1e-9 * edge
        is_alone = np.count_nonzero(np.abs(distances - edge[:, None]) <= doubt[:, None], axis=1) == 1
        is_sure = is_alone & (taken.sum(axis=1) == k) & (edge + doubt < stretches.min() * self._reach)
        return np.where(is_sure[:, None], (taken[:, :, None] * self._targets[rows]).sum(axis=1) / k, np.nan)


def _largest_offset(x: Floats) -> float:
    """The estimator's TieBreaker adds up to this to the squared distance of each training row."""
    return (1e-6 * x.shape[1]) ** 2


def _targets(sample: Sample) -> Floats:
    classes = sample.task.classes
    return np.eye(classes)[sample.y.astype(np.intp)] if classes else sample.y[:, None]


def _ranking_distances(query: Floats, z: Floats) -> Floats:
    """Squared distances, but for a term that is the same all along each query's row."""
    if z.shape[1] > _NARROW:
        return np.square(z).sum(axis=1) - 2 * query @ z.T
    distances = np.zeros((len(query), len(z)))
    for asked, column in zip(query.T, z.T.copy(), strict=True):
        distances += np.square(asked[:, None] - column)
    return distances
