"""Penalised least squares and logistic regression, shared by the linear and polynomial families."""

from typing import Any

import numpy as np

from engine.models.batch import Cost
from engine.models.penalties import RANK_TOLERANCE
from engine.task import Floats, Integers, Task

# A term whose spread is this small a part of its mean is constant but for rounding.
CONSTANT_TERM = 1e-7
# With less penalty than this for each point, the normal equations lose too many digits.
_FIRM_PENALTY = 1e-7
LOGISTIC_STEPS = 500


def linear_head(task: Task, alpha: float) -> Any:
    from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge

    if task.classes:
        head = LogisticRegression(solver="lbfgs", max_iter=LOGISTIC_STEPS)
        # From scikit-learn 1.10, alpha takes the place of C.
        penalty = {"alpha": alpha} if hasattr(head, "alpha") else {"C": 1 / alpha if alpha else np.inf}
        return head.set_params(**penalty)
    return Ridge(alpha, solver="svd") if alpha else LinearRegression(tol=RANK_TOLERANCE)


def head_seconds(task: Task, n: int, terms: int) -> float:
    """See Model.seconds."""
    return n * terms * (1.5e-7 * task.scores if task.classes else 5e-10 * (min(n, terms) + 150))


def ridge_weights(design: Floats, y: Floats, alpha: float) -> Floats:
    """For each row of a batch, with no intercept. The columns' values are at most about one."""
    if alpha < _FIRM_PENALTY * y.shape[1]:
        return smallest_weights(design, y, alpha)
    system = design.mT @ design + alpha * np.eye(design.shape[2])
    return np.linalg.solve(system, np.vecmat(y, design)[:, :, None])[:, :, 0]


def ridge_cost(n: int, terms: int, alpha: float) -> Cost:
    return Cost(4e-5, 1e-6 + n * terms * (8e-8 if alpha < _FIRM_PENALTY * n else 4e-9))


def smallest_weights(design: Floats, y: Floats, alpha: float = 0) -> Floats:
    """As `ridge_weights`, by the singular values, which is slow but holds at any rank."""
    left, strengths, right = np.linalg.svd(design, full_matrices=False)
    is_real = strengths > RANK_TOLERANCE * strengths[:, :1]
    gains = np.divide(strengths, strengths**2 + alpha, out=np.zeros_like(strengths), where=is_real)
    return np.vecmat(np.vecmat(y, left) * gains, right)


def nested_fits(design: Floats, y: Floats, alpha: float, dependent: float) -> tuple[Floats, Floats, Integers]:
    """Weights and residual sums of squares using the first 0, 1, 2, ... columns, from one QR a row.

    They hold up to a row's count of independent columns, which comes last. A column is dependent if no more
    than the share `dependent` of its length lies outside the earlier ones.
    """
    rows, n, width = design.shape
    stacked = np.zeros((rows, width + 1, max(n + width * bool(alpha), width + 1)))
    stacked[:, :width, :n] = design.mT
    stacked[:, width, :n] = y
    if alpha:
        stacked[:, :width, n : n + width] = np.sqrt(alpha) * np.eye(width)
    factor = np.asarray(np.linalg.qr(stacked.mT, mode="r"))
    triangle, projections = factor[:, :width, :width], factor[:, :, width]
    lengths = np.sqrt(np.vecdot(stacked[:, :width], stacked[:, :width]))
    is_sound = np.logical_and.accumulate(np.abs(triangle.diagonal(0, 1, 2)) > dependent * lengths, axis=1)
    inverse = np.linalg.inv(np.where(is_sound[:, None], triangle, np.eye(width)))
    weights = np.tri(width + 1, width, -1) @ (inverse * projections[:, None, :width]).mT
    objective = np.square(projections[:, ::-1]).cumsum(axis=1)[:, ::-1]
    return weights, np.maximum(objective - alpha * np.vecdot(weights, weights), 0), is_sound.sum(axis=1)
