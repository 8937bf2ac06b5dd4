"""From what was measured on a table to a verdict. docs/diagnosis.md gives the rules in words."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engine.stats.means import Means
from engine.task import Floats

# A fall in the error of this share matters.
MARGIN = 0.1
# Variance is measured on about half the rows, where it is up to twice what it is on all of them.
_SMALL_VARIANCE = 0.15
# A part dominates when it is this many times the other.
DOMINANCE = 2
_SURE_ENOUGH = 0.6
FEWEST_UNITS = 30


@dataclass(frozen=True)
class Verdict:
    """`rivals` are the verdicts that the uncertainty allows, likeliest first. `best` has the lowest error."""

    name: str
    rivals: tuple[str, ...]
    best: Hashable
    noise_ceiling: float
    bias2_floor: float


def judge(means: Means, models: Sequence[Hashable], fall: float, negligible: float, units: int) -> Verdict:
    """`means` has "baseline", "variance", "bias2_plus_noise" and the errors of `models`, the user's first.

    `fall` is what twice the rows should take off the error. An error below `negligible` is as good as none.
    """
    tried = means.of([*models, "baseline"])
    ceiling = min(tried.lowest(), means[models[0]], means["baseline"])
    draws = means.of(["variance", "bias2_plus_noise", *tried.names]).draws()
    lowest = draws[2:].min(axis=0)
    ceilings = lowest - lowest.mean() + ceiling
    gains = np.maximum(draws[2] - ceilings, fall)
    votes = Counter(_name(draws[0], draws[1], ceilings, gains, max(means[models[0]], negligible)).tolist())
    (name, count), *others = votes.most_common(2)
    rivals = (name, *(other for other, _ in others))

    leads = means.of(models, less="baseline")
    if not np.any(leads.values + leads.joint_margins() < 0):
        is_hinted = ceiling < (1 - MARGIN) * means["baseline"]
        name, rivals = ("unclear", (name, "no-signal")) if is_hinted else ("no-signal", ("no-signal",))
    elif count < _SURE_ENOUGH * votes.total():
        name = "unclear"
    return Verdict(
        name if units >= FEWEST_UNITS else "unclear",
        rivals,
        tried.names[int(tried.values.argmin())],
        ceiling,
        max(means["bias2_plus_noise"] - ceiling, 0),
    )


def by_parts(variance: Floats | float, bias2: Floats | float) -> NDArray[np.str_]:
    return np.select(
        [variance >= DOMINANCE * bias2, bias2 >= DOMINANCE * variance], ["high-variance", "high-bias"], "both"
    )


def _name(variance: Floats, rest: Floats, ceiling: Floats, gain: Floats, error: float) -> NDArray[np.str_]:
    is_steady = variance < _SMALL_VARIANCE * np.maximum(variance + rest, error)
    parts = by_parts(variance, np.maximum(rest - ceiling, 0))
    return np.where(is_steady & (gain < MARGIN * error), "near-floor", parts)
