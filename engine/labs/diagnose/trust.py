"""How far one prediction can be trusted: its spread over training sets, and the model's calibration."""

from dataclasses import asdict, dataclass
from functools import cached_property
from math import log2, sqrt
from typing import Any

import numpy as np

from engine.labs.diagnose.findings import Findings
from engine.messages import number, plain
from engine.stats.calibration import Calibration
from engine.stats.stability import Stability
from engine.task import Floats, Integers

_LISTED_ROWS = 10
# What is worth a sentence unasked: the SD of a probability, a share of decisions, and the slope's miss of 1.
_SHAKY, _OFTEN, _OFF = 0.05, 0.1, 0.2


@dataclass(frozen=True, eq=False)
class Trust:
    """Arrays have a value for each tested row. On classes, a prediction is the probability of the positive
    class or, of several, of the one that is predicted.
    """

    found: Findings

    @cached_property
    def _outputs(self) -> Integers:
        table, fitted = self.found.study.folds.table, self.found.evidence.out_of_fold.fitted
        return fitted.classes if table.task.classes > 2 else np.full(len(fitted.values), table.positive)

    @cached_property
    def predicted(self) -> Floats:
        return self._picked(self.found.evidence.out_of_fold.fitted.values)

    @cached_property
    def actual(self) -> Floats:
        return self._picked(self.found.study.folds.table.outputs(self.found.evidence.out_of_fold.rows))

    def _picked(self, values: Floats) -> Floats:
        return values[np.arange(len(values)), self._outputs]

    @property
    def noun(self) -> str:
        table = self.found.study.folds.table
        return "P(predicted class)" if table.task.classes > 2 else table.plotted_name

    @property
    def doubling(self) -> float:
        """What twice the rows multiply the spread by, going by its fall from a quarter of them to a half."""
        means = self.found.means
        earlier = means["earlier_variance" if "earlier_variance" in means.names else "variance"]
        return sqrt(np.clip(means["variance"] / max(earlier, 1e-300), 0.5, 1))

    @cached_property
    def stability(self) -> Stability:
        found, tested = self.found, self.found.evidence.out_of_fold
        doublings = log2(found.table_size / found.study.size(0))
        variance, classes = (
            found.verdict.carried_variance * self.doubling ** (2 * doublings),
            found.study.task.classes,
        )
        offsets = np.zeros(classes) if classes else None
        share = tested.fitted.classes.mean()
        if (
            classes == 2
            and 0 < share < 1
            and np.any(tested.fitted.classes != tested.fitted.values.argmax(axis=1))
        ):
            # The model has a threshold of its own.
            cut = np.quantile(tested.fitted.values[:, 1], 1 - share)
            offsets = np.array([1 - cut, cut])
        return Stability.of(tested.guesses, self._outputs, variance, offsets)

    @property
    def _weights(self) -> Floats | None:
        weights = self.found.study.folds.table.weights
        return None if weights is None else weights[self.found.evidence.out_of_fold.rows]

    @cached_property
    def calibration(self) -> Calibration:
        return Calibration.of(self.predicted, self.actual, self._weights, bool(self.found.study.task.classes))

    @property
    def spread(self) -> float:
        return float(np.median(self.stability.spreads))

    @property
    def flips(self) -> float | None:
        return None if self.stability.flips is None else float(self.stability.flips.mean())

    @property
    def least_stable(self) -> list[int]:
        """Places among the tested rows."""
        return np.argsort(-self.stability.spreads, kind="stable")[:_LISTED_ROWS].tolist()

    def row_number(self, place: int) -> int:
        return int(self.found.study.folds.table.row_numbers[self.found.evidence.out_of_fold.rows[place]])

    def about_row(self, place: int) -> str:
        flips = self.stability.flips
        lines = (
            f"row {self.row_number(place):,}",
            f"predicted {self.text(self.predicted[place])}",
            f"spread {self.text(self.stability.spreads[place])}",
            "" if flips is None else f"two fits disagree {flips[place]:.0%} of the time",
        )
        return "\n".join(filter(None, lines))

    @property
    def tenths(self) -> tuple[Floats, Floats]:
        """The mean prediction and the mean target, in up to ten bins. Tied predictions share a bin."""
        edges = np.quantile(self.predicted, np.arange(1, 10) / 10)
        bins = np.unique(edges.searchsorted(self.predicted), return_inverse=True)[1]
        weights = np.ones(len(bins)) if self._weights is None else self._weights + 1e-300
        total, said, seen = (np.bincount(bins, weights * each) for each in (1, self.predicted, self.actual))
        return said / total, seen / total

    def amount(self, spread: float) -> str:
        if not self.found.study.task.classes:
            return plain(spread, 3)
        return f"{plain(100 * spread, 2)} points" if spread >= 0.001 else "under 0.1 points"

    def text(self, value: float) -> str:
        """Of a prediction or a spread."""
        return number(value, 1 if self.found.study.task.classes else None)

    @property
    def about_spread(self) -> str:
        what = "probability" if self.found.study.task.classes else "prediction"
        flips = "" if self.flips is None else f" {self.flips:.0%} of decisions would flip."
        return (
            f"With another sample of this size, a typical row's {what} would move by "
            f"{self.amount(self.spread)} (one SD), and one row in twenty by "
            f"{self.amount(float(np.quantile(self.stability.spreads, 0.95)))} or more.{flips}"
        )

    @property
    def about_rows(self) -> str:
        if self.doubling > 0.97:
            return "More rows would hardly steady it."
        return f"Twice the rows should cut the spread by about {1 - self.doubling:.0%}."

    @property
    def about_calibration(self) -> str:
        slope = self.calibration.slope
        if slope is None:
            return ""
        reading = "too extreme" if slope < 1 - _OFF else "too timid" if slope > 1 + _OFF else ""
        return f"The calibration slope is {number(slope, 10)}" + (
            f": predictions look {reading}." if reading else "."
        )

    @property
    def in_full(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.about_spread, self.about_rows, self.about_calibration)))

    @property
    def sentences(self) -> tuple[str, ...]:
        """Only what stands out in probabilities, which people read as risks."""
        if self.flips is None or self.found.evidence.is_certain:
            return ()
        is_shaky, slope = self.spread >= _SHAKY or self.flips >= _OFTEN, self.calibration.slope
        is_off = slope is not None and abs(slope - 1) > _OFF
        return *[self.about_spread] * is_shaky, *[self.about_calibration] * is_off

    def records(self) -> list[dict[str, float]]:
        spreads, flips = self.stability.spreads.tolist(), self.stability.flips
        return [
            {"spread": spread} | ({} if flips is None else {"flips": float(flips[at])})
            for at, spread in enumerate(spreads)
        ]

    def to_json(self) -> dict[str, Any]:
        rows = [
            {
                "row": self.row_number(at),
                "predicted": self.predicted[at],
                "spread": self.stability.spreads[at],
            }
            for at in self.least_stable
        ]
        stability = {
            "spread": self.spread,
            "flips": self.flips,
            "spread_on_twice_the_rows": self.spread * self.doubling,
            "least_stable": rows,
        }
        return {"stability": stability, "calibration": asdict(self.calibration)}
