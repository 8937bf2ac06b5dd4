"""Ties between neighbours. Exported scripts quote this file, so it imports nothing of the project."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin


class TieBreaker(TransformerMixin, BaseEstimator):
    """Puts equally near training rows in a random order, which is the same for every k.

    It adds a column that moves each training row a tiny random distance away from every query. Without it,
    the order of the rows decides, and a table that is sorted by class gives one class all the votes.
    """

    def __init__(self, random_state: int = 0) -> None:
        self.random_state = random_state

    def fit(self, x: np.ndarray, y: Any = None) -> Self:
        self.n_features_in_ = x.shape[1]
        return self

    def fit_transform(self, x: np.ndarray, y: Any = None) -> np.ndarray:
        shares = np.random.default_rng(self.random_state).permutation(len(x)) / len(x)
        # Well above the rounding error of a distance between standardised rows, which grows with their width.
        return np.column_stack([x, 1e-6 * self.fit(x).n_features_in_ * np.sqrt(shares)])

    def transform(self, x: np.ndarray) -> np.ndarray:
        return np.column_stack([x, np.zeros(len(x))])
