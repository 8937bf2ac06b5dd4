"""Whether predictions mean what they say, and Platt's correction for probabilities that do not."""

from dataclasses import dataclass

import numpy as np

from engine.task import Floats

# A probability of exactly 0 or 1 would have infinite log-odds.
_SUREST = 1e-6
_NEWTON_STEPS = 50


@dataclass(frozen=True)
class Calibration:
    """A `slope` of 1 is right, and one under 1 says that the predictions are too extreme (Cox, 1958).

    It is None if the predictions do not vary.
    """

    slope: float | None
    mean_predicted: float
    mean_actual: float

    @classmethod
    def of(cls, predicted: Floats, actual: Floats, weights: Floats | None, is_chance: bool) -> "Calibration":
        """The slope is that of a logistic regression on the log-odds or, for a quantity, of least squares."""
        means = (float(np.average(values, weights=weights)) for values in (predicted, actual))
        if not np.ptp(predicted) > 1e-9 * np.abs(predicted).max():
            return cls(None, *means)
        if is_chance:
            # The 0 and 1 of a vote among few would otherwise lie so far out that they alone set the slope.
            doubts = np.minimum(predicted, 1 - predicted)
            odds = log_odds(predicted, np.clip(doubts[doubts > 0].min(initial=1) / 2, 1e-9, 0.05))
            return cls(float(_logistic_line(odds, actual, weights)[1]), *means)
        covariance = np.cov(predicted, actual, aweights=weights)
        return cls(float(covariance[0, 1] / covariance[0, 0]), *means)


def log_odds(chances: Floats, surest: float = _SUREST) -> Floats:
    kept = np.clip(chances, surest, 1 - surest)
    return np.log(kept / (1 - kept))


def platt_scaled(scores: Floats, truth: Floats, weights: Floats | None, asked: Floats) -> Floats:
    """The chances at the `asked` scores, by a logistic curve fitted to `scores` (Platt, 1999)."""
    intercept, slope = _logistic_line(scores, truth, weights)
    return _expit(intercept + slope * asked)


def _logistic_line(scores: Floats, truth: Floats, weights: Floats | None) -> Floats:
    """Its intercept and slope. Platt's softened targets keep both finite where the classes are separated."""
    weights = np.ones(len(truth)) if weights is None else weights
    positives, negatives = weights @ truth, weights @ (1 - truth)
    targets = np.where(truth > 0, (positives + 1) / (positives + 2), 1 / (negatives + 2))
    centre, scale = scores.mean(), scores.std() or 1
    terms = np.column_stack([np.ones(len(scores)), (scores - centre) / scale])

    def loss(line: Floats) -> float:
        return float(weights @ (np.logaddexp(0, terms @ line) - targets * (terms @ line)))

    line = np.array([np.log((positives + 1) / (negatives + 1)), 0])
    for _ in range(_NEWTON_STEPS):
        chances = _expit(terms @ line)
        curvature = terms.T * (weights * chances * (1 - chances)) @ terms + 1e-12 * np.eye(2)
        step = np.linalg.solve(curvature, terms.T @ (weights * (targets - chances)))
        while np.abs(step).max() > 1e-9 and loss(line + step) > loss(line):
            step /= 2
        line = line + step
        if np.abs(step).max() < 1e-8:
            break
    return np.array([line[0] - line[1] * centre / scale, line[1] / scale])


def _expit(values: Floats) -> Floats:
    return np.exp(-np.logaddexp(0, -values))
