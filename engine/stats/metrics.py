"""The metrics that a user can choose. docs/metrics.md defines them.

Each is computed as a loss, for which lower is better and 0 is perfect, and is shown in its usual form.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Literal, TypeVar

import numpy as np

from engine.task import Flags, Floats

MetricName = Literal[
    "mse", "rmse", "mae", "r2", "error", "balanced-error", "brier", "log-loss", "auc", "average-precision"
]
ValueT = TypeVar("ValueT", float, Floats)
# Predictions shaped (rows, outputs), targets, weights that sum to 1, and the positive class.
RowLosses = Callable[[Floats, Floats, Floats, int], Floats]


@dataclass(frozen=True)
class Metric:
    """`perfect` is the best value of a metric for which higher is better, and None for the others."""

    name: str
    title: str
    short: str
    is_for_classes: bool
    by_row: RowLosses = field(compare=False)
    perfect: float | None = None
    needs: Literal["probabilities", "ranking"] | None = None
    # Whether it is the mean of something that each row has on its own.
    is_row_mean: bool = True
    positive: int = 1

    def losses(self, fitted: Floats, y: Floats) -> Floats:
        """A value for each row, or NaNs if the metric is undefined on these rows.

        Their mean is the loss. Unless `is_row_mean`, they differ from it by each row's influence on it, so
        that their spread still gives its standard error (the infinitesimal jackknife).
        """
        return self.by_row(fitted, y, np.full(len(y), 1 / len(y)), self.positive)

    def loss(self, fitted: Floats, y: Floats) -> float:
        return float(self.losses(fitted, y).mean())

    def weighted_loss(self, fitted: Floats, y: Floats, weights: Floats) -> float:
        shares = weights / weights.sum()
        return float(shares @ self.by_row(fitted, y, shares, self.positive))

    @property
    def is_score(self) -> bool:
        """Whether higher is better."""
        return self.perfect is not None

    def shown(self, loss: ValueT) -> ValueT:
        """The metric's value for a loss. Also the loss for a value."""
        return loss if self.perfect is None else self.perfect - loss

    def is_defined_on(self, y: Floats) -> bool:
        return self.is_row_mean or self.name == "rmse" or bool(np.ptp(y) > 0)


def _squared(fitted: Floats, y: Floats, *_: object) -> Floats:
    return np.square(fitted[:, 0] - y)


def _absolute(fitted: Floats, y: Floats, *_: object) -> Floats:
    return np.abs(fitted[:, 0] - y)


def _root(fitted: Floats, y: Floats, weights: Floats, _: int) -> Floats:
    squares = _squared(fitted, y)
    root = np.sqrt(weights @ squares)
    return (root + squares / root) / 2 if root else squares


def _unexplained(fitted: Floats, y: Floats, weights: Floats, _: int) -> Floats:
    if not np.ptp(y):
        return np.full(len(y), np.nan)
    squares, spreads = _squared(fitted, y), np.square(y - weights @ y)
    share = (weights @ squares) / (weights @ spreads)
    return share + (squares - share * spreads) / (weights @ spreads)


def _wrong(fitted: Floats, y: Floats, *_: object) -> Floats:
    return (fitted.argmax(axis=1) != y).astype(float)


def _balanced(fitted: Floats, y: Floats, weights: Floats, _: int) -> Floats:
    if not np.ptp(y):
        return np.full(len(y), np.nan)
    codes, wrong = np.unique(y, return_inverse=True)[1], _wrong(fitted, y)
    shares = np.bincount(codes, weights)
    rates = np.bincount(codes, weights * wrong) / shares
    return rates.mean() + (wrong - rates[codes]) / (shares[codes] * len(shares))


def _brier(fitted: Floats, y: Floats, *_: object) -> Floats:
    return np.square(fitted - (y[:, None] == np.arange(fitted.shape[1]))).sum(axis=1)


def _surprise(fitted: Floats, y: Floats, *_: object) -> Floats:
    return -np.log(np.clip(fitted[np.arange(len(y)), y.astype(np.intp)], np.finfo(float).eps, 1))


def _against_the_rest(
    of_one_class: Callable[[Floats, Flags, Floats], Floats],
    fitted: Floats,
    y: Floats,
    weights: Floats,
    positive: int,
) -> Floats:
    if not np.ptp(y):
        return np.full(len(y), np.nan)
    classes = [positive] if fitted.shape[1] == 2 else np.unique(y).astype(int).tolist()
    return np.mean([of_one_class(fitted[:, code], y == code, weights) for code in classes], axis=0)


def _misranked(scores: Floats, is_positive: Flags, weights: Floats) -> Floats:
    """1 − AUC, from DeLong's placement values."""
    rank = np.unique(-scores, return_inverse=True)[1]
    positives, negatives = (np.bincount(rank, weights * side) for side in (is_positive, ~is_positive))
    above = (negatives.cumsum() - negatives / 2) / negatives.sum()
    below = 1 - (positives.cumsum() - positives / 2) / positives.sum()
    loss = positives @ above / positives.sum()
    return loss + np.where(
        is_positive, (above[rank] - loss) / positives.sum(), (below[rank] - loss) / negatives.sum()
    )


def _imprecision(scores: Floats, is_positive: Flags, weights: Floats) -> Floats:
    """1 − average precision. A row counts in the precision at every positive that scores no higher."""
    rank = np.unique(-scores, return_inverse=True)[1]
    positives, called = np.bincount(rank, weights * is_positive), np.bincount(rank, weights).cumsum()
    called = np.maximum(called, 1e-300)
    precision = positives.cumsum() / called
    average = positives @ precision / positives.sum()
    gain, dilution = (np.cumsum((positives * part / called)[::-1])[::-1] for part in (1, precision))
    influence = is_positive * (precision - average + gain)[rank] - dilution[rank]
    return 1 - average - influence / positives.sum()


def _ranking(name: str, title: str, short: str, of_one_class: Callable[..., Floats]) -> Metric:
    return Metric(
        name, title, short, True, partial(_against_the_rest, of_one_class), 1, "ranking", is_row_mean=False
    )


METRICS = {
    metric.name: metric
    for metric in (
        Metric("mse", "mean squared error", "MSE", False, _squared),
        Metric("rmse", "root mean squared error", "RMSE", False, _root, is_row_mean=False),
        Metric("mae", "mean absolute error", "MAE", False, _absolute),
        Metric("r2", "R²", "R²", False, _unexplained, 1, is_row_mean=False),
        Metric("error", "error rate", "error rate", True, _wrong),
        Metric("balanced-error", "balanced error", "balanced error", True, _balanced, is_row_mean=False),
        Metric("brier", "Brier score", "Brier score", True, _brier),
        Metric("log-loss", "log loss", "log loss", True, _surprise, needs="probabilities"),
        _ranking("auc", "AUC", "AUC", _misranked),
        _ranking("average-precision", "average precision", "average precision", _imprecision),
    )
}
