"""The lasso's exact path, for every set of a stack at once (Osborne, Presnell and Turlach, 2000).

As the penalty falls, the weights follow straight lines, which bend only where an input enters or leaves.
"""

import numpy as np

from engine.models.batch import Cost
from engine.models.batched.paths import lasso_path
from engine.task import Flags, Floats, Integers

# An input with less than this share of its variance outside the active ones cannot join them.
_DEPENDENT = 1e-9
# How far a solution may miss its conditions, as a share of the largest pull.
_SLACK = 1e-8
_BENDS_FOR_AN_INPUT = 8


def lasso_paths(z: Floats, y: Floats, alphas: Floats) -> Floats:
    """Shaped (sets, alphas, inputs), from standardised inputs (sets, n, inputs) and centred targets."""
    gram, pulls = z.mT @ z / z.shape[1], np.vecmat(y, z) / z.shape[1]
    weights = _follow(gram, pulls, alphas, _BENDS_FOR_AN_INPUT * min(z.shape[1:]))
    falling = np.argsort(-alphas)
    for place in np.flatnonzero(~_is_optimal(weights, gram, pulls, alphas)):
        weights[place, falling] = lasso_path(z[place], y[place], alphas[falling].tolist(), 1)
    return weights


def paths_cost(n: int, inputs: int) -> Cost:
    bends = 1.5 * min(n, inputs) + 2
    return Cost(4e-5, 1e-6 + 1.5e-9 * inputs**2).repeated(bends, bends) + Cost(2e-4, 1e-10 * n * inputs**2)


def _follow(gram: Floats, pulls: Floats, alphas: Floats, most_bends: int) -> Floats:
    """Each row of the tableau gives an active input's weight, or another's pull on the residuals.

    Its last column is that value at a penalty of 0. The others, times the signs, are its rate of change.
    """
    tableau = np.concatenate([-gram, pulls[:, :, None]], axis=2)
    signs, sets = np.zeros_like(pulls), np.arange(len(pulls))
    weights, is_open = (
        np.zeros((len(pulls), len(alphas), gram.shape[1])),
        np.ones((len(pulls), len(alphas)), bool),
    )
    for _ in range(most_bends):
        ends, rates = tableau[:, :, -1], np.matvec(tableau[:, :, :-1], signs)
        is_active, heading = signs != 0, np.sign(ends)
        can_bend = np.where(is_active, heading == -signs, tableau.diagonal(0, 1, 2) < -_DEPENDENT)
        speeds = ~is_active - heading * rates
        bends = np.divide(np.abs(ends), speeds, out=np.zeros_like(ends), where=can_bend & (speeds > 0))
        inputs = bends.argmax(axis=1)
        reached, penalty = (is_open & (alphas >= bends[sets, inputs, None])).nonzero()
        weights[reached, penalty] = (ends[reached] + alphas[penalty, None] * rates[reached]) * is_active[
            reached
        ]
        is_open[reached, penalty] = False
        if not is_open.any():
            break
        signs[sets, inputs] = np.where(is_active, 0, heading)[sets, inputs]
        _exchange(tableau, inputs, np.asarray(is_open.any(axis=1)))
    return weights


def _exchange(tableau: Floats, inputs: Integers, is_going: Flags) -> None:
    """Swaps the roles of one input's weight and pull in each set. A finished set is no longer read."""
    sets = np.arange(len(tableau))
    row, column = tableau[sets, inputs], tableau[sets, :, inputs]
    inverse = np.divide(1, row[sets, inputs], out=np.zeros(len(sets)), where=is_going)[:, None]
    row *= -inverse
    tableau += np.einsum("si,sj->sij", column, row)
    tableau[sets, inputs], tableau[sets, :, inputs] = row, column * inverse
    tableau[sets, inputs, inputs] = inverse[:, 0]


def _is_optimal(weights: Floats, gram: Floats, pulls: Floats, alphas: Floats) -> Flags:
    """For each set. Inputs that are all but dependent can lead the path astray."""
    left, limits = pulls[:, None] - weights @ gram, alphas[:, None]
    misses = np.where(weights == 0, np.abs(left) - limits, np.abs(left - limits * np.sign(weights)))
    return misses.max(axis=(1, 2)) <= _SLACK * np.abs(pulls).max(axis=1)
