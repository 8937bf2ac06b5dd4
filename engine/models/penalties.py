"""Fitting one design matrix under several ridge penalties."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from engine.task import Floats

# Directions weaker than this, relative to the strongest, are rounding error. scikit-learn's default of 1e-6
# also discards real ones, and training error then rises with the degree.
RANK_TOLERANCE = 1e-13
# An eigenvalue that is this share of the largest keeps nine digits.
_FIRM_SQUARE = 1e-7


def fit_penalties(
    pipelines: Sequence[Any], x: Floats, y: Floats, query: Floats, is_classes: bool
) -> list[Floats]:
    """The pipelines differ only in the penalty of their last step, so the others are fitted once."""
    steps = pipelines[0][:-1]
    terms, asked = steps.fit_transform(x), steps.transform(query)
    if is_classes:
        return [pipeline[-1].fit(terms, y).predict_proba(asked) for pipeline in pipelines]
    centre = terms.mean(axis=0)
    alphas = np.array([getattr(pipeline[-1], "alpha", 0) for pipeline in pipelines])
    return list(y.mean() + penalised_weights(terms - centre, y - y.mean(), alphas) @ (asked - centre).T)


def penalised_weights(z: Floats, y: Floats, alphas: Floats) -> Floats:
    """Shaped (alphas, columns), for centred columns and target. With no penalty, the smallest that fit."""
    is_tall = len(z) > z.shape[1]
    if found := _firm_directions(z if is_tall else z.T):
        squares, directions = found
        gains = 1 / (squares + alphas[:, None])
        if is_tall:
            return (y @ z @ directions * gains) @ directions.T
        return (y @ directions * gains) @ directions.T @ z
    left, strengths, right = np.linalg.svd(z, full_matrices=False)
    rank = (strengths > RANK_TOLERANCE * strengths[0]).sum()
    strengths = strengths[:rank]
    return (y @ left[:, :rank] * strengths / (strengths**2 + alphas[:, None])) @ right[:rank]


def _firm_directions(z: Floats) -> tuple[Floats, Floats] | None:
    """The eigenvalues and vectors of zᵀz, far cheaper than an SVD. None if they would lose digits."""
    squares, directions = np.linalg.eigh(z.T @ z)
    is_firm = squares > _FIRM_SQUARE * squares[-1]
    if is_firm[0]:
        return squares, directions
    # The 0/1 columns of a category sum to a constant. That direction is absent, not faint, and does no harm.
    if (np.linalg.norm(z @ directions[:, ~is_firm], axis=0) > RANK_TOLERANCE * squares[-1] ** 0.5).any():
        return None
    return squares[is_firm], directions[:, is_firm]


def ridge_traces(z: Floats, alphas: list[float]) -> Floats:
    """1 + Σ d²/(d² + α), over the singular values of centred `z`, which is shaped (sets, n, terms)."""
    squares = np.linalg.eigvalsh(z.mT @ z if z.shape[1] > z.shape[2] else z @ z.mT)
    # Smaller ones are rounding error, and must not count where α is 0.
    squares = np.where(squares > 1e-12 * squares[:, -1:], squares, 0)
    return 1 + (squares / np.maximum(squares + np.reshape(alphas, (-1, 1, 1)), 1e-300)).sum(axis=-1)


def smoother_trace(directions: Floats, gains: Floats) -> float:
    """The degrees of freedom of a fit that takes the mean, and then that share of the rest in each direction.

    `directions` are orthonormal columns, with a row for each point.
    """
    return float(1 + gains @ (1 - np.square(directions.sum(axis=0)) / len(directions)))


def ridge_trace(terms: Floats, alpha: float, is_centred: bool = True) -> float:
    """As `ridge_traces` for one set. It is slower, and holds where the terms are nearly dependent."""
    left, strengths, _ = np.linalg.svd(terms - is_centred * terms.mean(axis=0), full_matrices=False)
    is_real = strengths > RANK_TOLERANCE * strengths.max(initial=0)
    return smoother_trace(left[:, is_real], 1 / (1 + alpha / strengths[is_real] ** 2))
