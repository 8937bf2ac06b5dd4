"""From what was measured on a table to a verdict. docs/diagnosis.md gives the rules in words."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engine.stats.means import REACH, Means
from engine.task import Floats

# Shares of the error: a part that matters, and a gain that is worth having.
MARGIN, WORTH = 0.1, 0.05
# A part dominates when it is this many times the other.
DOMINANCE = 2
_SURE_ENOUGH = 0.6
_SHAKY_BASELINE = 0.3
MIN_UNITS = 30


@dataclass(frozen=True)
class Verdict:
    """`rivals` are the verdicts that the uncertainty allows, likeliest first. `best` has the lowest error.

    `bias2_floor` holds where the split was measured. `carried_variance` is for all the training rows.
    """

    name: str
    rivals: tuple[str, ...]
    best: Hashable
    noise_ceiling: float
    bias2_floor: float
    carried_variance: float


def judge(means: Means, models: Sequence[Hashable], fall: float, negligible: float, units: int) -> Verdict:
    """`means` has "baseline", "variance", "bias2_plus_noise" and the errors of `models`, the user's first.

    `fall` is what twice the rows should take off the error. An error below `negligible` is as good as none.
    """
    tried = means.of([*models, "baseline"])
    ceiling = min(tried.lowest(), means[models[0]], means["baseline"])
    earlier = "earlier_variance" if "earlier_variance" in means.names else "variance"
    draws = means.of([earlier, "variance", *tried.names]).draws()
    variances, errors, lowest = carried(draws[0], draws[1], draws[2]), draws[2], draws[2:].min(axis=0)
    ceilings = lowest - lowest.mean() + ceiling
    is_floor = np.maximum(np.maximum(errors - ceilings, fall), variances) < MARGIN * max(
        means[models[0]], negligible
    )
    names = np.where(
        is_floor, "near-floor", by_parts(variances, np.maximum(errors - variances - ceilings, 0))
    )
    votes = Counter(names.tolist())
    (name, count), *others = votes.most_common(2)
    rivals = (name, *(other for other, _ in others))

    leads = means.of(models, less="baseline")
    if not np.any(leads.values + leads.joint_margins() < 0):
        # "No signal" needs more than a lack of evidence: a lead that matters must be ruled out.
        trivial = means["baseline"]
        could_lead = (leads.values < 0) & (leads.values - REACH * leads.errors < -MARGIN * trivial)
        is_hinted = could_lead.any() or means.error("baseline") > _SHAKY_BASELINE * trivial
        name, rivals = ("unclear", (name, "no-signal")) if is_hinted else ("no-signal", ("no-signal",))
    elif count < _SURE_ENOUGH * votes.total():
        name = "unclear"
    return Verdict(
        name if units >= MIN_UNITS else "unclear",
        rivals,
        tried.names[int(tried.values.argmin())],
        ceiling,
        max(means["bias2_plus_noise"] - ceiling, 0),
        float(carried(means[earlier], means["variance"], means[models[0]])),
    )


def by_parts(variance: Floats | float, bias2: Floats | float) -> NDArray[np.str_]:
    return np.select(
        [variance >= DOMINANCE * bias2, bias2 >= DOMINANCE * variance], ["high-variance", "high-bias"], "both"
    )


def carried(quarter: Floats | float, half: Floats | float, error: Floats | float) -> Floats:
    """The variance on all the rows, if it falls again as it fell from a quarter of them to a half."""
    return np.minimum(half * np.clip(half / np.maximum(quarter, 1e-150), 0.5, 1), error)
