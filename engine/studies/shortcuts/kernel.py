"""Kernel ridge by one Cholesky factorisation in place, without the estimator's checks and copies."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from engine.models.base import Sample
from engine.models.families.kernel import Kernel
from engine.studies.shortcuts.scaling import standardised_rows
from engine.task import Floats

# With less, the factorisation could fail or lose digits.
_FIRM_PENALTY = 1e-3


class CholeskyKernel(Kernel):
    @classmethod
    def _fit_apart(cls, models: Sequence[Self], sample: Sample) -> list[Floats]:
        z, query = standardised_rows(sample)
        return [m._solved(z, query, sample) if m.alpha >= _FIRM_PENALTY else m._fit(sample) for m in models]

    def _solved(self, z: Floats, query: Floats, sample: Sample) -> Floats:
        from scipy.linalg import cho_factor, cho_solve

        task, y = sample.task, sample.y[:, None]
        targets = (y == np.unique(y)).astype(float) if task.classes else y
        gamma, level = self.gamma / (task.numeric + task.categorical), targets.mean(axis=0)
        system = _gaussian_kernel(z, z, gamma)
        np.fill_diagonal(system, 1 + self.alpha)
        # The transpose is the same matrix, in the order that LAPACK can overwrite.
        factor = cho_factor(system.T, lower=True, overwrite_a=True, check_finite=False)
        weights = cho_solve(factor, targets - level, check_finite=False)
        fitted = level + _gaussian_kernel(query, z, gamma) @ weights
        if not task.classes:
            return fitted
        shares = np.maximum(fitted, 1e-300)
        return shares / shares.sum(axis=1, keepdims=True)


def _gaussian_kernel(rows: Floats, z: Floats, gamma: float) -> Floats:
    exponents = 2 * gamma * rows @ z.T
    exponents -= gamma * np.square(rows).sum(axis=1, keepdims=True)
    exponents -= gamma * np.square(z).sum(axis=1)
    return np.exp(np.minimum(exponents, 0, out=exponents), out=exponents)
