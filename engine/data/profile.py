"""A path through a table along one feature, so that fits on many features can be drawn as curves."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from engine.data.table import Dataset
from engine.messages import SetupError, quoted, suggestion
from engine.task import Floats, Integers

_PATH_POINTS = 120
_MOST_BINS = 12


@dataclass(frozen=True, eq=False)
class Profile:
    """`path` holds a made-up row for each of `x`. `bins` places real rows between `edges`, or is -1."""

    feature: int
    x: Floats
    path: Floats
    edges: Floats
    bins: Integers


@lru_cache(maxsize=2)
def profile(table: Dataset, along: str | None) -> Profile:
    feature = _strongest_feature(table) if along is None else _find(table, along)
    values = table.x[:, feature]
    known = ~np.isnan(values)
    distinct = np.unique(values[known]) if known.any() else np.zeros(1)
    if len(distinct) <= _MOST_BINS or table.categories[feature]:
        margin = np.diff(distinct).min() / 2 if len(distinct) > 1 else 0.5
        edges = np.r_[distinct[0] - margin, (distinct[1:] + distinct[:-1]) / 2, distinct[-1] + margin]
    else:
        edges = np.unique(
            np.r_[np.quantile(values[known], np.linspace(0, 1, _MOST_BINS + 1)), distinct[[0, -1]]]
        )
    x = np.linspace(edges[0], edges[-1], _PATH_POINTS)
    own = distinct[edges[1:-1].searchsorted(x)] if table.categories[feature] else x
    path = np.column_stack([_companion(table, feature, other, own) for other in range(table.x.shape[1])])
    return Profile(feature, x, path, edges, np.where(known, edges[1:-1].searchsorted(values), -1))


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


def _companion(table: Dataset, feature: int, other: int, x: Floats) -> Floats:
    """Another number follows its straight-line trend with x; a category stays at its commonest value."""
    if other == feature:
        return x
    along, values = table.x[:, feature], table.x[:, other]
    known = ~np.isnan(along + values)
    if not known.any():
        return np.full_like(x, np.nan)
    if table.categories[other]:
        return np.full_like(x, np.bincount(values[known].astype(int)).argmax())
    slope = 0 if table.categories[feature] else _slope(along, values)
    trend = values[known].mean() + slope * (x - along[known].mean())
    return np.clip(trend, values[known].min(), values[known].max())
