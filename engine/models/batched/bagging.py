"""Bagging on a batch: bootstrap samples become further rows, which the family fits like any others."""

from collections.abc import Sequence
from math import ceil

import numpy as np

from engine.models.base import Model
from engine.models.batch import Batch, Cost, joined
from engine.stats.draws import bootstrap_copies, subkeys
from engine.task import Floats

_BAGS_AT_ONCE = 32


def predict_in_slices(models: Sequence[Model], batch: Batch) -> Floats:
    """Model.predict_batch for one family, in bounded memory however many rows there are."""
    family = type(models[0])
    size = family.batch_cost(models, batch.n, batch.asked).rows_at_once
    return joined((family.predict_batch(models, part) for part in batch.slices(size)), axis=1)


def resampled(batch: Batch, bags: range) -> Batch:
    """Each row's bootstrap samples, in adjacent rows. They are asked wherever the row itself is."""
    keys = subkeys(batch.seeds, bags)
    copies = bootstrap_copies(keys, batch.n).ravel()
    x, y, points = (values.repeat(len(bags), axis=0) for values in (batch.x, batch.y, batch.points))
    drawn = np.arange(x.size).repeat(copies).reshape(x.shape)
    seeds = (keys.ravel() >> 33).astype(np.intp)
    return Batch(x.take(drawn), y.take(drawn), batch.grid, points, seeds, batch.runs.repeat(len(bags)))


def predict_bagged(models: Sequence[Model], counts: Sequence[int], batch: Batch) -> Floats:
    """Each model's average over its count of bags. Models of one family, which share the samples."""
    totals = np.zeros((len(models), len(batch.x), batch.asked))
    for start in range(0, max(counts), _BAGS_AT_ONCE):
        bags = range(start, min(start + _BAGS_AT_ONCE, max(counts)))
        places = [place for place, count in enumerate(counts) if count > start]
        distinct = list(dict.fromkeys(models[place] for place in places))
        fitted = dict(zip(distinct, predict_in_slices(distinct, resampled(batch, bags)), strict=True))
        for place in places:
            by_bag = fitted[models[place]].reshape(len(batch.x), len(bags), -1)
            totals[place] += by_bag[:, : counts[place] - start].sum(axis=1)
    totals /= np.array(counts)[:, None, None]
    return totals


def bagged_cost(models: Sequence[Model], counts: Sequence[int], n: int, asked: int) -> Cost:
    one_bag = type(models[0]).batch_cost(list(dict.fromkeys(models)), n, asked) + Cost(1e-4, 3e-8 * n)
    sums = Cost(1e-5 * len(models), 5e-10 * asked * sum(counts))
    return one_bag.repeated(ceil(max(counts) / _BAGS_AT_ONCE), max(counts)) + sums
