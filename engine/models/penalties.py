"""Fitting one design matrix under several ridge penalties."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from engine.task import Floats

# Directions weaker than this, relative to the strongest, are rounding error. scikit-learn's default of 1e-6
# also discards real ones, and training error then rises with the degree.
RANK_TOLERANCE = 1e-13
# An eigenvalue that is this share of the largest keeps nine digits.
_FIRM_SQUARE = 1e-7


class RidgePath(NamedTuple):
    """`weights` are shaped (alphas, columns). `squares` are the design's squared singular values above 0."""

    weights: Floats
    squares: Floats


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
    weights = penalised_weights(terms - centre, y - y.mean(), alphas).weights
    return list(y.mean() + weights @ (asked - centre).T)


def penalised_weights(z: Floats, y: Floats, alphas: Floats) -> RidgePath:
    """For centred columns and target. With no penalty, the smallest weights that fit."""
    is_tall = len(z) > z.shape[1]
    if found := _firm_directions(z if is_tall else z.T):
        squares, directions = found
        gains = 1 / (squares + alphas[:, None])
        if is_tall:
            return RidgePath((y @ z @ directions * gains) @ directions.T, squares)
        return RidgePath((y @ directions * gains) @ directions.T @ z, squares)
    left, strengths, right = np.linalg.svd(z, full_matrices=False)
    rank = (strengths > RANK_TOLERANCE * strengths[0]).sum()
    strengths, squares = strengths[:rank], strengths[:rank] ** 2
    return RidgePath((y @ left[:, :rank] * strengths / (squares + alphas[:, None])) @ right[:rank], squares)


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


def smoother_trace(directions: Floats, gains: Floats) -> float:
    """The degrees of freedom of a fit that takes the mean, and then that share of the rest in each direction.

    `directions` are orthonormal columns, with a row for each point.
    """
    return float(1 + gains @ (1 - np.square(directions.sum(axis=0)) / len(directions)))


def ridge_trace(terms: Floats, alpha: float, is_centred: bool = True) -> float:
    """The degrees of freedom of a ridge fit. It holds where the terms are nearly dependent."""
    left, strengths, _ = np.linalg.svd(terms - is_centred * terms.mean(axis=0), full_matrices=False)
    is_real = strengths > RANK_TOLERANCE * strengths.max(initial=0)
    return smoother_trace(left[:, is_real], 1 / (1 + alpha / strengths[is_real] ** 2))
