"""Finding the ranges and categories of a table in which the loss is clearly higher than elsewhere."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from engine.task import Flags, Floats, Integers

_EDGES = (0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95)
_MAX_CATEGORIES = 30
_MIN_ROWS = 10
# A slice that is most of the table points nowhere.
_MAX_SHARE = 0.6
_MIN_RATIO, _MIN_RATIO_FOR_MIX = 1.5, 1.25
_DRAWS = 400
LEVEL = 0.95


@dataclass(frozen=True)
class Slice:
    """The rows with `low` ≤ feature < `high`, or one category's code in both, or NaN in both for gaps."""

    feature: int
    low: float
    high: float
    rows: int
    loss: float
    elsewhere: float


def worse_slices(
    x: Floats, numeric: int, losses: Floats, units: Integers, classes: Floats | None = None
) -> tuple[list[Slice], int]:
    """The clearest slice of each feature that has one, clearest first, and how many were searched.

    Each is tested on the ranks of the losses, so that no outlier makes a slice. The threshold is the largest
    statistic over all slices when each unit's sign is flipped at random (Westfall and Young's max-T, by a
    wild bootstrap). So if no slice is worse, the chance of showing any is about 1 − LEVEL at most.

    `classes` has a 0/1 column for each. Where they are mixed, any model has a high loss. So a slice counts
    only if it is also worse beside the Brier score of its own class shares.
    """
    _, tie, counts = np.unique(losses, return_inverse=True, return_counts=True)
    ranks = (counts.cumsum() - counts / 2)[tie] - len(losses) / 2
    codes = np.unique(units, return_inverse=True)[1]
    signs = np.random.default_rng(0).choice(np.array([-1, 1], np.float32), (codes.max() + 1, _DRAWS))
    largest, candidates, searched = np.zeros(_DRAWS), [], 0
    order = codes.argsort(kind="stable")
    starts = np.flatnonzero(np.diff(codes[order], prepend=-1))
    most = min(len(x) - _MIN_ROWS, _MAX_SHARE * len(x))
    for feature, values in enumerate(x.T):
        ends, masks = zip(*(_ranges(values) if feature < numeric else _categories(values)), strict=True)
        sizes = np.array(list(map(np.count_nonzero, masks)))
        kept = np.flatnonzero((sizes >= _MIN_ROWS) & (sizes <= most))
        if not len(kept):
            continue
        searched += len(kept)
        inside, sizes = np.array(masks)[kept], sizes[kept]
        sums = np.add.reduceat((inside[:, order] - sizes[:, None] / len(x)) * ranks[order], starts, axis=1)
        sums = sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-300)
        largest = np.maximum(largest, (sums.astype(np.float32) @ signs).max(axis=0))
        here, elsewhere = inside @ losses / sizes, ~inside @ losses / (len(x) - sizes)
        is_worse = here >= _MIN_RATIO * elsewhere
        if classes is not None:
            mixed, mixed_elsewhere = (
                1 - np.square(rows @ classes / rows.sum(axis=1)[:, None]).sum(axis=1)
                for rows in (inside, ~inside)
            )
            is_worse &= here * mixed_elsewhere > _MIN_RATIO_FOR_MIX * elsewhere * mixed
        statistics = np.where(is_worse, sums.sum(axis=1), -np.inf)
        at = statistics.argmax()
        low, high = ends[kept[at]]
        found = Slice(feature, low, high, int(sizes[at]), float(here[at]), float(elsewhere[at]))
        candidates.append((statistics[at], found))
    threshold, clearest = np.quantile(largest, LEVEL), sorted(candidates, key=lambda pair: -pair[0])
    return [candidate for statistic, candidate in clearest if statistic > threshold], searched


def _ranges(values: Floats) -> Iterator[tuple[tuple[float, float], Flags]]:
    known = values[~np.isnan(values)]
    yield (np.nan, np.nan), np.isnan(values)
    if len(known):
        cuts = np.unique(np.quantile(known, _EDGES, method="higher"))
        # The value after the lowest too, or a column of mostly zeros would have no cut.
        inner = np.unique(np.r_[cuts, known[known > known.min()].min(initial=np.inf)])
        edges = [-np.inf, *inner[(inner > known.min()) & np.isfinite(inner)].tolist(), np.inf]
        below = {edge: values < edge for edge in edges}
        for low, high in combinations(edges, 2):
            yield (low, high), below[high] ^ below[low]


def _categories(values: Floats) -> Iterator[tuple[tuple[float, float], Flags]]:
    yield (np.nan, np.nan), np.isnan(values)
    codes, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    for code in codes[np.argsort(-counts, kind="stable")[:_MAX_CATEGORIES]].tolist():
        yield (code, code), values == code
