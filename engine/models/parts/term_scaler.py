"""Imported only when a polynomial is fitted, because it needs scikit-learn."""

from typing import Any, Self

import numpy as np
from sklearn.preprocessing import StandardScaler

from engine.models.batched.ridge import CONSTANT_TERM


class TermScaler(StandardScaler):
    """Silences a term that varies only by rounding, as the square of two standardised points does."""

    def fit(self, x: Any, y: Any = None, sample_weight: Any = None) -> Self:
        super().fit(x, y, sample_weight)
        self.scale_[np.sqrt(self.var_) <= CONSTANT_TERM * np.abs(self.mean_)] = np.inf
        return self
