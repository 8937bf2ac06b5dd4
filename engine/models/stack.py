"""Many training sets with several inputs, fitted together in numpy."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.models.sample import Responses
from engine.models.scaling import standard_units
from engine.task import Flags, Floats, Integers, Task

# exp overflows a little above this.
LARGEST_EXPONENT = 700


@dataclass(frozen=True, eq=False)
class Stack:
    """`x` is shaped (sets, n, inputs), and `y` is a quantity or two classes.

    Each fit is asked at the shared `query`, and then at its own inputs.
    """

    x: Floats
    y: Floats
    query: Floats
    task: Task
    seeds: Integers
    runs: range
    is_for_ranking: bool = False
    is_balanced: bool = False

    @property
    def n(self) -> int:
        return self.x.shape[1]

    @property
    def asked(self) -> int:
        return len(self.query) + self.n

    @property
    def has_both_classes(self) -> Flags:
        return (self.y != self.y[:, :1]).any(axis=1)

    @property
    def class_weights(self) -> Floats:
        """Shaped (sets, 2). Over a set's rows they average 1."""
        share = self.y.mean(axis=1, keepdims=True)
        is_weighed = self.is_balanced & self.has_both_classes[:, None]
        return 0.5 / np.where(is_weighed, np.hstack([1 - share, share]), 0.5)

    @property
    def row_weights(self) -> Floats | None:
        return np.take_along_axis(self.class_weights, self.y.astype(np.intp), 1) if self.is_balanced else None

    def weighed(self, shares: Floats) -> Floats:
        """Shares of class 1 among some rows, once the classes have their weights. (..., sets, asked)."""
        if not self.is_balanced:
            return shares
        negative, positive = self.class_weights.T[:, :, None]
        return shares * positive / (shares * positive + (1 - shares) * negative)

    def standardised(self) -> Floats:
        """Everywhere that each fit is asked, in its set's standard units. Shaped (sets, inputs, asked)."""
        centre, spread = standard_units(self.x)
        z = np.empty((len(self.x), self.x.shape[2], self.asked))
        np.subtract(self.query.T, centre.mT, out=z[:, :, : -self.n])
        np.subtract(self.x.mT, centre.mT, out=z[:, :, -self.n :])
        z /= spread.mT
        return z

    def certain_of_lone_classes(self, fitted: Floats) -> Floats:
        """In place, gives every fit to a set of one class that class. Shaped (models, sets, asked)."""
        has_one_class = ~self.has_both_classes
        fitted[:, has_one_class] = self.y[has_one_class, :1]
        return fitted


class StackFits(NamedTuple):
    """Values, or probabilities of class 1, shaped (models, sets, asked).

    `slopes` are shaped (models, sets, inputs), if the fits are one weight for each input.
    `responses` are shaped (models, sets, asked, outputs), if the predictions do not give them all.
    `traces` are the exact degrees of freedom, shaped (models, sets), where fitting gave them, else NaN.
    """

    predictions: Floats
    slopes: Floats | None = None
    responses: Responses | None = None
    traces: Floats | None = None

    def of_two_classes(self) -> Responses:
        return self.responses or Responses(np.stack([1 - self.predictions, self.predictions], axis=-1))


def chances(log_odds: Floats) -> Floats:
    """The logistic curve, in place."""
    np.negative(log_odds, out=log_odds)
    np.exp(np.minimum(log_odds, LARGEST_EXPONENT, out=log_odds), out=log_odds)
    log_odds += 1
    return np.reciprocal(log_odds, out=log_odds)
