"""Splitting an error into its parts. Predictions are shaped (cases, runs, points)."""

import numpy as np

from engine.stats.moments import RunGroups, jackknife_error
from engine.task import Flags, Floats

# A figure's value and its Monte-Carlo standard error, for each case.
Estimates = dict[str, tuple[Floats, Floats]]

# This many values stay in the processor's cache.
_VALUES_AT_ONCE, _FEWEST_RUNS = 100_000, 4


class SquaredDecomposition:
    """Bias² and variance against a known truth, averaged over x with quadrature `weights`."""

    def __init__(self, truth: Floats, weights: Floats, cases: int, runs: int) -> None:
        self._truth = truth
        self._weights = weights
        self._misses = RunGroups(runs, (cases, len(truth)))
        self._errors = RunGroups(runs, (cases,))
        self._squares = np.zeros((cases, len(truth)))

    def add(self, predictions: Floats) -> Floats:
        """Returns each fit's own E(h − f)²."""
        step = max(_FEWEST_RUNS, _VALUES_AT_ONCE // self._squares.size)
        starts = range(0, predictions.shape[1], step)
        errors = np.hstack([self._add_misses(predictions[:, at : at + step] - self._truth) for at in starts])
        self._errors.add(errors)
        return errors

    def _add_misses(self, misses: Floats) -> Floats:
        self._misses.add(misses)
        np.square(misses, out=misses)
        self._squares += np.ones(misses.shape[1]) @ misses
        return misses @ self._weights

    @property
    def average_fit(self) -> Floats:
        return self._truth + self._misses.mean

    def along_x(self) -> tuple[Floats, Floats]:
        """Bias² and variance at each point. Bias² may dip below zero: only its average is floored."""
        runs = self._misses.count
        return _bias2_and_variance(self._misses.mean**2, self._squares / runs, np.asarray(runs))

    def estimates(self) -> Estimates:
        bias2, variance = (part @ self._weights for part in self.along_x())
        bias2_error = variance_error = np.full_like(bias2, np.nan)
        misses, errors = self._misses.leave_one_out(), self._errors.leave_one_out()
        if misses and errors:
            replicates = _bias2_and_variance(misses[1] ** 2 @ self._weights, errors[1], misses[0][:, None])
            bias2_error, variance_error = map(jackknife_error, replicates)
            # The squared wobble of the average fit, which a jackknife often misses for a rigid model.
            bias2_error = np.hypot(bias2_error, 2**0.5 * variance / self._misses.count)
        return {"bias2": (np.maximum(bias2, 0), bias2_error), "variance": (variance, variance_error)}


def _bias2_and_variance(squared_mean: Floats, mean_square: Floats, runs: Floats) -> tuple[Floats, Floats]:
    variance = np.maximum(mean_square - squared_mean, 0) * runs / np.maximum(runs - 1, 1)
    return squared_mean - variance / runs, variance


class VoteDecomposition:
    """The effects of bias and variance on 0-1 loss, where the probability of the positive class is known."""

    def __init__(self, probability: Floats, weights: Floats, cases: int, runs: int) -> None:
        self._weights = weights
        self._best = probability > 0.5
        # What it costs, beyond the Bayes error, to choose the less likely class at each point.
        self._gap = np.abs(2 * probability - 1)
        self._regret = weights * self._gap
        self._votes = RunGroups(runs, (cases, len(weights)))

    def add(self, says_positive: Flags) -> Floats:
        """Returns each fit's error beyond the Bayes error."""
        self._votes.add(says_positive)
        return (says_positive != self._best) @ self._regret

    @property
    def positive_share(self) -> Floats:
        return self._votes.mean

    def along_x(self) -> dict[str, Floats]:
        """Each figure at each point."""
        share, gap = self._votes.mean, self._gap
        wrong_share = np.where(self._best, 1 - share, share)
        bias_effect = (0.5 + 0.5 * np.sign(wrong_share - 0.5)) * gap
        noise = np.broadcast_to((1 - gap) / 2, share.shape)
        return {
            "test_error": noise + wrong_share * gap,
            "excess": wrong_share * gap,
            "noise": noise,
            "bias_effect": bias_effect,
            "variance_effect": wrong_share * gap - bias_effect,
            "variance": np.minimum(share, 1 - share),
        }

    def estimates(self) -> Estimates:
        effects = self._effects(self._votes.mean)
        left_out = self._votes.leave_one_out()
        if left_out is None:
            return {name: (value, np.full_like(value, np.nan)) for name, value in effects.items()}
        replicates = self._effects(left_out[1])
        return {name: (value, jackknife_error(replicates[name])) for name, value in effects.items()}

    def _effects(self, share: Floats) -> dict[str, Floats]:
        wrong_share = np.where(self._best, 1 - share, share)
        # A tied vote is a coin toss.
        bias_effect = (0.5 + 0.5 * np.sign(wrong_share - 0.5)) @ self._regret
        return {
            "bias_effect": bias_effect,
            "variance_effect": wrong_share @ self._regret - bias_effect,
            "variance": np.minimum(share, 1 - share) @ self._weights,
        }


def pair_decomposition(first: Floats, second: Floats, target: Floats) -> tuple[Floats, Floats]:
    """Variance and bias² + noise at each row, from two fits on disjoint rows.

    The last axis holds the one output of a regression, or the classes of a Brier score.
    """
    return np.square(first - second).sum(axis=-1) / 2, ((first - target) * (second - target)).sum(axis=-1)
