"""A quick linear view of a table, in which its checks look for ties between rows."""

import numpy as np

from engine.data.dataset import Dataset
from engine.data.tables.columns import Column
from engine.task import Floats, Integers

_MAX_TERMS, _MAX_LEVELS = 50, 12


def values_in(table: Dataset, column: Column) -> Floats:
    """A column of the sheet, in the rows that the table kept."""
    return column.values[table.places(np.arange(table.rows))]


def terms_of(table: Dataset, rows: Integers, left_out: set[str]) -> Floats:
    """The features, standardised, with a 0/1 column for each common category and no gaps."""
    terms = [np.zeros((len(rows), 0))]
    is_kept = np.array([name not in left_out for name in table.features])
    x, numeric = table.x[rows], table.task.numeric
    terms.append(x[:, :numeric][:, is_kept[:numeric]])
    for codes in x[:, numeric:][:, is_kept[numeric:]].T:
        levels, counts = np.unique(codes, return_counts=True)
        terms.append(codes[:, None] == levels[np.argsort(-counts)[:_MAX_LEVELS]])
    joined = np.hstack(terms)
    is_known = np.isfinite(joined)
    joined = np.where(is_known, joined, 0) / np.maximum(
        np.abs(joined).max(axis=0, where=is_known, initial=0), 1e-300
    )
    joined = np.where(is_known, joined - joined.sum(axis=0) / np.maximum(is_known.sum(axis=0), 1), 0)
    return np.clip(joined / np.maximum(joined.std(axis=0), 1e-12), -4, 4)


def targets_of(table: Dataset, rows: Integers) -> Floats:
    """Centred: the ranks of a quantity, or a 0/1 column for each of the commonest classes."""
    if table.labels:
        y = table.outputs(rows)[:, np.argsort(-np.bincount(table.labels.codes))[: min(table.task.scores, 3)]]
    else:
        y = ranks(table.y[rows])[:, None]
    return y - y.mean(axis=0)


def linear_misses(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """With the terms that the fit used, the strongest first."""
    x = x[:, np.argsort(-np.abs(x.T @ y).max(axis=1))[: min(_MAX_TERMS, len(x) // 10)]]
    return y - x @ np.linalg.solve(x.T @ x + np.eye(x.shape[1]), x.T @ y), x


def group_means(values: Floats, codes: Integers) -> Floats:
    """Of each column, for the codes 0, 1, 2 and so on."""
    sums = np.array([np.bincount(codes, column) for column in values.T]).reshape(-1, codes.max() + 1)
    return (sums / np.bincount(codes)).T


def ranks(values: Floats) -> Floats:
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (counts.cumsum() - (counts + 1) / 2)[codes]
