"""A regression forest that sorts each feature once, where scikit-learn sorts it again at every node.

It draws the same bootstrap samples and finds the same best splits. Only the choice among equally good
splits differs, which is random in both.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import Self

import numpy as np
from numpy.typing import NDArray

from engine.models.base import Sample
from engine.models.families.forest import Forest
from engine.studies.shortcuts.scaling import standardised_rows
from engine.task import Flags, Floats, Integers

# Trees grow together until their rows × features would leave the processor's cache.
_CELLS_AT_ONCE = 200_000
_MAX_CELLS = 1_000_000
# scikit-learn sorts a column of a few values quickly, so the typical column must have this many.
_MIN_VALUES = 24
# As in scikit-learn: closer values cannot be split, and a node with less variance is a leaf.
_LEAST_STEP, _LEAST_VARIANCE = np.float32(1e-7), np.finfo(float).eps
_TIE = 1 - 1e-10
# scikit-learn's trees see their inputs in single precision.
_Singles = NDArray[np.float32]


class PresortedForest(Forest):
    @classmethod
    def fit_each(cls, models: Sequence[Self], sample: Sample) -> Floats:
        tries_all = not sample.task.classes and all(model.features is None for model in models)
        if not (tries_all and is_worth_presorting(sample.x)):
            return super().fit_each(models, sample)
        z, query = standardised_rows(sample)
        each = [forest_predictions(z, sample.y, query, m.trees, m.depth, sample.seed) for m in models]
        return np.array(each)[:, :, None]


def is_worth_presorting(x: Floats) -> bool:
    if x.size > _MAX_CELLS:
        return False
    values = 1 + np.count_nonzero(np.diff(np.sort(x, axis=0), axis=0), axis=0)
    return bool(np.log(values).mean() >= np.log(_MIN_VALUES))


def forest_predictions(
    z: Floats, y: Floats, query: Floats, trees: int, depth: int | None, seed: int
) -> Floats:
    """Those of RandomForestRegressor with every feature tried at each split, shaped (query,)."""
    n, draws = len(y), np.random.RandomState(seed)
    seeds = [draws.randint(np.iinfo(np.int32).max) for _ in range(trees)]
    table, rng = _Table.of(z, y, query), np.random.default_rng(seed)
    total, step = np.zeros(len(query)), max(_CELLS_AT_ONCE // z.size, 1)
    for start in range(0, trees, step):
        counts = []
        for tree_seed in seeds[start : start + step]:
            draws.seed(tree_seed)
            counts.append(np.bincount(draws.randint(0, n, n), minlength=n))
        total += _Trees(table, np.array(counts)).predictions(depth, rng).sum(axis=0)
    return total / trees


@dataclass(frozen=True)
class _Table:
    """`columns`, `query` and `order` have a row for each feature. `tied` are the features that repeat."""

    columns: _Singles
    y: Floats
    query: _Singles
    order: Integers
    tied: Integers

    @classmethod
    def of(cls, z: Floats, y: Floats, query: Floats) -> "_Table":
        columns, asked = (np.ascontiguousarray(rows.T, np.float32) for rows in (z, query))
        order = columns.argsort(axis=1)
        tied = _is_level(np.take_along_axis(columns, order, axis=1)).any(axis=1)
        return cls(columns, y, asked, order, np.flatnonzero(tied))


class _Trees:
    """A tree for each row of `counts`, all grown a level at a time.

    An entry is one row in one tree. Each feature's line of `_order` has the level's entries node by node, and
    within a node by that feature. `_sizes` counts each node's entries.
    """

    def __init__(self, table: _Table, counts: Integers) -> None:
        trees, self._n = counts.shape
        self._table, self._trees = table, trees
        self._weights, self._y = counts.ravel().astype(float), np.tile(table.y, trees)
        self._tied_values = np.tile(table.columns[table.tied], trees)
        order = (table.order[:, None] + self._n * np.arange(trees)[:, None]).reshape(len(table.order), -1)
        self._order = _kept(order, (self._weights > 0).take(order))
        self._sizes = np.count_nonzero(counts, axis=1)

    def predictions(self, depth: int | None, rng: np.random.Generator) -> Floats:
        """Shaped (trees, query). The queries go down the trees as they grow."""
        query, asked = self._table.query, self._table.query.shape[1]
        found, waiting = np.empty(self._trees * asked), np.arange(self._trees * asked)
        nodes = waiting // asked
        for level in count():
            totals = self._sums(1)
            means = self._sums(self._y[self._order[0]]) / totals
            found[waiting] = means[nodes]
            if level == depth:
                break
            split, features, places = self._best_splits(totals, means, rng)
            if not len(split):
                break
            ranks = np.full(len(self._sizes), -1)
            ranks[split] = np.arange(len(split))
            thresholds = self._split(ranks, features, places)
            waiting, splits = waiting[ranks[nodes] >= 0], ranks[nodes][ranks[nodes] >= 0]
            nodes = splits + len(split) * (query[features[splits], waiting % asked] > thresholds[splits])
        return found.reshape(self._trees, asked)

    def _sums(self, values: Floats | int) -> Floats:
        """Weighted, for each node, of values in the order of the first feature."""
        return np.add.reduceat(self._weights[self._order[0]] * values, self._sizes.cumsum() - self._sizes)

    def _best_splits(
        self, totals: Floats, means: Floats, rng: np.random.Generator
    ) -> tuple[Integers, Integers, Integers]:
        order, sizes = self._order, self._sizes
        residuals = self._y[order[0]] - means.repeat(sizes)
        variances = self._sums(residuals**2) / totals
        # In units of each node's spread, so that one node's rounding cannot swamp the next one's sums.
        residuals /= np.sqrt(np.maximum(variances, _LEAST_VARIANCE)).repeat(sizes)
        gains = _gains(order, self._weights, residuals, totals, sizes)
        for feature, values in zip(self._table.tied, self._tied_values, strict=True):
            np.copyto(gains[feature, :-1], 0, where=_is_level(values.take(order[feature], mode="clip")))
        return _best(gains, sizes, variances > _LEAST_VARIANCE, rng)

    def _split(self, ranks: Integers, features: Integers, places: Integers) -> Floats:
        """Moves to the next level, which has all the left children and then all the right ones.

        `ranks` numbers the nodes that split, and is -1 for a leaf. Returns their thresholds.
        """
        order, sizes, columns = self._order, self._sizes, self._table.columns
        low, high = (columns[features, order[features, places + side] % self._n] for side in (0, 1))
        thresholds = (low.astype(float) + high) / 2
        sides, splits = np.zeros(len(self._y), np.int8), ranks.repeat(sizes)
        entries, splits = order[0][splits >= 0], splits[splits >= 0]
        sides[entries] = 1 + (columns[features[splits], entries % self._n] > thresholds[splits])
        moved, rights = sides.take(order), sizes.cumsum()[ranks >= 0] - places - 1
        self._order = np.hstack([_kept(order, moved == side) for side in (1, 2)])
        self._sizes = np.r_[sizes[ranks >= 0] - rights, rights]
        return thresholds


def _gains(order: Integers, weights: Floats, residuals: Floats, totals: Floats, sizes: Integers) -> Floats:
    """Positive and rising with what a split after each entry gains, but 0 at the end of a node."""
    # As complex numbers, the residuals and the weights take one pass.
    both = weights * 1j
    both.real[order[0]] = weights[order[0]] * residuals
    sums = both.take(order, mode="clip")
    sums.cumsum(axis=1, out=sums)
    ends = totals.cumsum()
    products = sums.imag - (ends - totals).repeat(sizes)
    products *= ends.repeat(sizes) - sums.imag
    products[:, sizes.cumsum() - 1] = np.inf
    # The residuals of a node sum to 0, so the running sum starts afresh in each.
    gains = np.square(sums.real)
    gains += 1e-200
    gains /= products
    return gains


def _best(
    gains: Floats, sizes: Integers, is_mixed: Flags, rng: np.random.Generator
) -> tuple[Integers, Integers, Integers]:
    """The nodes that split, and for each a feature and a place, drawn from among its best."""
    by_place = gains.max(axis=0)
    best = np.maximum.reduceat(by_place, sizes.cumsum() - sizes)
    enough = np.where(is_mixed & (best > 0), best * _TIE, np.inf).repeat(sizes)
    places = np.flatnonzero(by_place >= enough)
    which, features = np.nonzero(gains.T[places] >= enough[places, None])
    ties = np.bincount(np.arange(len(sizes)).repeat(sizes)[places[which]], minlength=len(sizes))
    split = np.flatnonzero(ties)
    drawn = ties.cumsum()[split] - 1 - rng.integers(ties[split])
    return split, features[drawn], places[which[drawn]]


def _kept(order: Integers, is_kept: Flags) -> Integers:
    return order.take(np.flatnonzero(is_kept), mode="clip").reshape(len(order), -1)


def _is_level(ascending: _Singles) -> Flags:
    return ascending[..., 1:] <= ascending[..., :-1] + _LEAST_STEP
