"""A table seen along one feature, so that fits on many features can be drawn as curves."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from engine.data.dataset import Dataset
from engine.messages import SetupError, quoted, suggestion
from engine.task import Floats, Integers

_PATH_POINTS = 120
_MAX_BINS = 12
_MAX_ROWS = 300
_NEIGHBOURS = 8


@dataclass(frozen=True, eq=False)
class Profile:
    """A fit's curve over `x` is its predictions for `rows`, times `smoother`.

    `bins` places the table's rows between `edges`, or is -1 where the feature is missing.
    """

    feature: int
    x: Floats
    rows: Floats
    smoother: Floats
    edges: Floats
    bins: Integers


@lru_cache(maxsize=2)
def profile(table: Dataset, along: str | None) -> Profile:
    feature = _strongest_feature(table) if along is None else _find(table, along)
    values = table.x[:, feature]
    known = ~np.isnan(values)
    distinct = np.unique(values[known]) if known.any() else np.zeros(1)
    if len(distinct) <= _MAX_BINS or table.categories[feature]:
        margin = np.diff(distinct).min() / 2 if len(distinct) > 1 else 0.5
        edges = np.r_[distinct[0] - margin, (distinct[1:] + distinct[:-1]) / 2, distinct[-1] + margin]
    else:
        edges = np.unique(
            np.r_[np.quantile(values[known], np.linspace(0, 1, _MAX_BINS + 1)), distinct[[0, -1]]]
        )
    x = np.linspace(edges[0], edges[-1], _PATH_POINTS)
    bins = np.where(known, edges[1:-1].searchsorted(values), -1)
    own_bin = edges[1:-1].searchsorted(x)
    if len(table.features) == 1 or not known.any():
        points = distinct[own_bin] if table.categories[feature] else x
        return Profile(feature, x, np.tile(points[:, None], len(table.features)), np.eye(len(x)), edges, bins)
    ordered = np.argsort(values, kind="stable")[: known.sum()]
    rows = ordered[np.unique(np.linspace(0, len(ordered) - 1, _MAX_ROWS).astype(int))]
    if table.categories[feature]:
        rows = np.union1d(rows, ordered[np.unique(values[ordered], return_index=True)[1]])
    weights = own_bin[:, None] == bins[rows] if table.categories[feature] else _nearby(values[rows], x)
    return Profile(feature, x, table.x[rows], (weights / weights.sum(axis=1, keepdims=True)).T, edges, bins)


def _find(table: Dataset, name: str) -> int:
    for spelling in (str, str.casefold):
        names = list(map(spelling, table.features))
        if spelling(name) in names:
            return names.index(spelling(name))
    raise SetupError("along", f"{quoted(name)} is not a feature. {suggestion(name, table.features)}")


def _strongest_feature(table: Dataset) -> int:
    def explained(values: Floats) -> float:
        known = ~np.isnan(values)
        return abs(_slope(values, table.plotted_target)) * float(values[known].std()) if known.any() else 0

    return int(np.argmax([explained(values) for values in table.x.T[: max(table.task.numeric, 1)]]))


def _slope(x: Floats, y: Floats) -> float:
    known = ~np.isnan(x + y)
    if not known.any() or np.ptp(x[known]) == 0:
        return 0.0
    centred = x[known] - x[known].mean()
    return float(centred @ y[known] / (centred @ centred))


def _nearby(values: Floats, x: Floats) -> Floats:
    """For each x, weights over `values` that fall off with distance, more slowly where rows are sparse."""
    distance = np.abs(x[:, None] - values)
    sparse = np.sort(distance, axis=1)[:, min(_NEIGHBOURS, len(values)) - 1, None] / 2
    return np.exp(-np.square(distance / np.maximum(sparse, np.ptp(x) / 40)) / 2)
