"""A range that holds still, so that a change in the picture can be seen."""

import math
from collections.abc import Hashable

import numpy as np

from engine.evaluation.metrics import Metric
from engine.task import Floats

# How far beyond the view a curve is drawn, in heights of the view.
REACH = 30


class SteadyRange:
    """Moves for a new subject, or when the data no longer fits or has become small; never mid-drag."""

    def __init__(self) -> None:
        self._subject: Hashable = None
        self._range: tuple[float, float] | None = None

    def follow(self, subject: Hashable, low: float, high: float, is_held: bool) -> tuple[float, float]:
        if not (math.isfinite(high - low) and high - low > 1e-12 * max(abs(low), abs(high), 1)):
            low, high = (low, low + 1) if math.isfinite(low) else (0, 1)
        if self._range and subject == self._subject:
            bottom, top = self._range
            slack = (top - bottom) * 0.06
            if is_held or (
                bottom - slack <= low and high <= top + slack and high - low > 0.45 * (top - bottom)
            ):
                return self._range
        self._subject, self._range = subject, (float(low), float(high))
        return self._range


def drawable(values: Floats, view: tuple[float, float]) -> Floats:
    """Far outside the view, values are pulled in: Qt takes seconds over a line a billion pixels long."""
    reach = REACH * (view[1] - view[0])
    return np.clip(values, view[0] - reach, view[1] + reach)


def in_metric(metric: Metric, view: tuple[float, float]) -> tuple[float, float]:
    """A range of losses as a range of the metric's values. A perfect score gets room above it."""
    if not metric.is_score:
        return view
    return metric.shown(view[1]), metric.shown(view[0]) + 0.1 * (view[1] - view[0])
