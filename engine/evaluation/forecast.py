"""Carrying a learning curve beyond its last point. docs/diagnosis.md has the method and its record.

The constants were chosen on the development tables of scripts/real_tables.py, and on the curves of LCDB.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import exp

import numpy as np

from engine.stats.means import REACH, Means
from engine.task import Floats

TIMES = (2, 5, 10)
# Beyond this many times the rows in hand, a forecast says "perhaps never".
HORIZON = 100
# A flexible model's slope on log-log axes is this much, plus that share of the measured one,
_USUAL_SLOPE, _TRUSTED = 0.012, 0.95
# and flattens as this power of n, give or take the second.
_FLATTENING, _FLATTENING_DOUBT = 0.08, 0.22
# A rising training loss shows a model that is running out of capacity. That cuts the slope, and flattens it.
_CUT_BY_RISE, _FLATTENED_BY_RISE = 0.65, 1.4
# Its standard deviation has a constant part, a share of the slope, and a share of the measured one's error.
_DOUBTS = 0.045, 0.18, 0.4
# For a model of fixed form, the odds of the removable share of the error are uncertain by these factors.
_FIXED_FACTORS = 0.4, 1.9
_FIXED_SLACK = 0.008
_MAX_FIXED_SHARE = 0.9
_STEEPEST_RISE = -0.15
_DRIFT_SLACK = 0.2


@dataclass(frozen=True)
class Forecast:
    """The loss at n rows, and its change as a share of the loss at some smaller size. Intervals are 90%."""

    n: int
    error: float
    interval: tuple[float, float]
    change: float
    change_interval: tuple[float, float]


@dataclass(frozen=True)
class Trend:
    """A curve from its last measured point, `error` at `n` rows, on. `level_error` is that point's standard
    error.

    `rates` are the likeliest, the slowest and the fastest. With a fixed form, a rate is the share of the
    error that rows can remove. Otherwise it is the slope on log-log axes, which falls as n to the
    power of its `flattenings`.
    """

    n: int
    error: float
    level_error: float
    has_fixed_form: bool
    rates: tuple[float, float, float]
    flattenings: tuple[float, float, float] = (1, 1, 1)
    # The rates are those of the loss to this power.
    power: int = 1

    @classmethod
    def of(
        cls,
        sizes: Sequence[int],
        test: Means,
        train: Floats,
        variance_share: float | None,
        power: int,
        may_rise: bool = False,
    ) -> "Trend":
        """From the test and training losses at up to three sizes, each about twice the one before.

        `variance_share` is of the last loss, for a model of fixed form, and None for any other.
        """
        error, level_error = float(test.values[-1]), float(test.errors[-1])
        if not error > 0:
            return cls(sizes[-1], error, level_error, True, (0, 0, 0))
        # The delta method, for the slope between the ends on log-log axes.
        weights = np.zeros(len(sizes))
        weights[[0, -1]] = np.array([1, -1]) / np.maximum(test.values[[0, -1]], 1e-9 * error)
        slope_error = np.sqrt(max(float(weights @ test.covariance @ weights), 0)) / np.log(
            sizes[-1] / sizes[0]
        )
        raised = test.values**power, train**power
        trend = cls._of_losses(
            sizes, *raised, level_error, power * float(slope_error), variance_share, may_rise
        )
        return replace(trend, error=error, power=power)

    @classmethod
    def _of_losses(
        cls,
        sizes: Sequence[int],
        test: Floats,
        train: Floats,
        level_error: float,
        slope_error: float,
        variance_share: float | None,
        may_rise: bool,
    ) -> "Trend":
        error = float(test[-1])
        if variance_share is not None:
            # Drift and shift widen the gap to the training error too, but only variance falls with rows.
            by_gap = 1 - np.sqrt(np.clip(train[-1] / error, 0, 1))
            share = float(np.clip(min(by_gap, variance_share), 0, _MAX_FIXED_SHARE))
            slow, fast = (share * factor / (1 - share + share * factor) for factor in _FIXED_FACTORS)
            return cls(sizes[-1], error, level_error, True, (share, slow - _FIXED_SLACK, fast + _FIXED_SLACK))
        slopes = np.log(np.maximum(test[:-1], 1e-9 * error) / error) / np.log(
            sizes[-1] / np.array(sizes[:-1])
        )
        measured = _TRUSTED * np.clip(slopes, -1, 1).mean()
        slope = float(
            np.clip(measured, _STEEPEST_RISE, 0.8)
            if may_rise
            else np.clip(_USUAL_SLOPE + measured, 0.005, 0.8)
        )
        gap = max(error - train[-1], 0.01 * error)
        rise = float(np.clip((train[-1] - train[0]) / np.log(sizes[-1] / sizes[0]) / gap, 0, 1))
        slope *= exp(-_CUT_BY_RISE * rise)
        reach = REACH * float(np.linalg.norm(np.multiply(_DOUBTS, (1, slope, min(slope_error, 0.5)))))
        rates = slope, max(slope - reach, 2 * _STEEPEST_RISE if may_rise else -0.03), slope + reach
        power = min(_FLATTENING + _FLATTENED_BY_RISE * rise, 1)
        return cls(
            sizes[-1],
            error,
            level_error,
            False,
            rates,
            (power, power + _FLATTENING_DOUBT, power - _FLATTENING_DOUBT),
        )

    def drifting(self, share: float) -> "Trend":
        """Where drift is that share of the error. Older rows then mislead, by an amount that one series
        cannot show, so the interval reaches up to an error whose drifting part grows with their age.
        """
        likely, _, fastest = -np.log2(self.ratios(2 * self.n)) * self.power
        rates = float(likely), -_DRIFT_SLACK - share, float(fastest)
        return replace(self, has_fixed_form=False, rates=rates, flattenings=(1, 0, 1))

    def ratios(self, n: Floats | float) -> Floats:
        """The loss at n over the last measured one, for each rate on the first axis."""
        from scipy.special import boxcox

        shrunk, rates = self.n / np.asarray(n, dtype=float), np.array(self.rates)
        if self.has_fixed_form:
            # Least squares has the error σ²/(1 − p/n). Below the measured size, that may have no finite
            # value.
            left = np.maximum(1 - np.multiply.outer(rates, shrunk), 0.01)
            return ((1 - np.multiply.outer(rates, np.ones_like(shrunk))) / left) ** (1 / self.power)
        spans = [-boxcox(shrunk, power) for power in self.flattenings]
        return np.exp([-rate * span / self.power for rate, span in zip(rates, spans, strict=True)])

    def errors(self, n: Floats | float) -> Floats:
        """The likeliest loss at n, then the low and high ends of its interval, on the first axis."""
        middle, slow, fast = np.log(self.ratios(n))
        level = min(REACH * self.level_error / self.error, 3) if self.error > 0 else 0
        ends = middle - np.hypot(middle - fast, level), middle + np.hypot(slow - middle, level)
        return self.error * np.exp([middle, *ends])

    def forecast(self, n: int, base: int) -> Forecast:
        """At n rows, with its change from `base` rows."""
        error, low, high = self.errors(n).tolist()
        change, slow, fast = (self.ratios(n) / self.ratios(base) - 1).tolist()
        return Forecast(n, error, (low, high), change, (fast, slow))

    def rows_needed(self, goal: float, largest: int) -> list[int | None]:
        """The rows that reach the goal: the likeliest, the fewest and the most. None is "not by `largest`".

        A goal that is met at the last measured point gives that point's rows.
        """
        sizes = np.geomspace(self.n, max(largest, self.n), 400)
        firsts = (sizes[errors <= goal][:1] for errors in self.errors(sizes))
        return [
            None if not len(n) else self.n if n[0] == sizes[0] else int(float(f"{n[0]:.2g}")) for n in firsts
        ]
