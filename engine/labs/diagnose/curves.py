"""A model's measured learning curve in a diagnosis, and the trend that carries it on."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from engine.models.base import Model
from engine.stats.forecast import Forecast, Trend
from engine.stats.means import REACH, Means
from engine.studies.diagnosis import DiagnosisStudy
from engine.studies.evidence import Evidence, figure_of
from engine.task import Floats


@dataclass(frozen=True, eq=False)
class ForecastCurve:
    """`forecast` is for twice the rows that were used. `check` forecasts the last point from the others."""

    sizes: list[int]
    test: Floats
    margins: Floats
    train: Floats
    trend: Trend
    forecast: Forecast
    check: Forecast | None
    fails_check: bool

    @classmethod
    def of(
        cls, study: DiagnosisStudy, evidence: Evidence, loss: str, subject: Hashable, model: Model
    ) -> "ForecastCurve":
        """`subject` is the model as set, or a remedy that has a curve."""
        halvings = [
            count for count in range(study.halvings, -1, -1) if figure_of(subject, count) in evidence.training
        ]
        names, sizes = [figure_of(subject, count) for count in halvings], list(map(study.size, halvings))
        points, train = (
            evidence.means[loss].of(names),
            np.array([evidence.training[name][loss] for name in names]),
        )
        is_fixed = model.has_fixed_form or _acts_fixed(evidence, study.metrics[0].name, subject)
        trend, check, fails = _trend(sizes, points, train, len(sizes), is_fixed), None, False
        if len(sizes) > 2:
            check = _trend(sizes, points, train, len(sizes) - 1, is_fixed).forecast(sizes[-1], sizes[-2])
            fall = points.of(names[-1:], less=names[-2])
            low, high = np.array(check.change_interval) * points.values[-2] + REACH * fall.errors[
                0
            ] * np.array([-1, 1])
            fails = not low <= fall.values[0] <= high
        forecast = trend.forecast(2 * study.full_size, sizes[-1])
        return cls(sizes, points.values, REACH * points.errors, train, trend, forecast, check, fails)


def _trend(sizes: list[int], points: Means, train: Floats, end: int, is_fixed: bool) -> Trend:
    """From the last three of the first `end` points."""
    used = slice(max(end - 3, 0), end)
    kept = points.of(points.names[used])
    weights = np.zeros(len(kept.names))
    weights[[0, -1]] = np.array([1, -1]) / np.maximum(kept.values[[0, -1]], 1e-150)
    slope_error = np.sqrt(max(float(weights @ kept.covariance @ weights), 0)) / np.log(
        sizes[end - 1] / sizes[used][0]
    )
    return Trend.of(
        sizes[used], kept.values, train[used], float(kept.errors[-1]), float(slope_error), is_fixed
    )


def _acts_fixed(evidence: Evidence, squared: str, subject: Hashable) -> bool:
    """Whether its variance halves with the rows while the rest of its error stays, and it overfits little."""
    means, names = (
        evidence.means[squared],
        [figure_of(subject, name) for name in ("earlier_variance", "variance", 2, 1, 0)],
    )
    if not set(names) <= set(means.names):
        return False
    earlier, variance, quarter, half, whole = means.of(names).values
    gap = whole - evidence.training[names[-1]][squared]
    return bool(
        variance < 0.62 * earlier and quarter - earlier < 1.03 * (half - variance) and gap < 0.2 * whole
    )
