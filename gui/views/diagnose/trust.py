"""How far one prediction can be trusted: its spread, the least stable rows, and calibration."""

import numpy as np

from engine.labs.diagnose.result import Diagnosis
from engine.labs.diagnose.trust import Trust
from engine.messages import number
from engine.task import Floats
from gui.plots.masking import masked
from gui.plots.pens import DASHED, DOTTED
from gui.plots.plot import Plot
from gui.views.diagnose.hotspots import BarList

_MAX_DOTS = 3000


def _span(trust: Trust, values: Floats) -> tuple[float, float]:
    """Without the few wild values that would squeeze the rest into a corner."""
    if trust.flips is not None:
        return -0.02, 1.02
    low, high = np.quantile(values, [0.01, 0.99])
    reach = high - low or 1
    return max(values.min(), low - reach) - reach / 30, min(values.max(), high + reach) + reach / 30


class SpreadPlot(Plot):
    def __init__(self) -> None:
        help = "Each dot is a row. Its spread is an SD over training sets, and leaves out bias and noise."
        super().__init__("How far each prediction would move with other rows", help)
        self.dots, self.least_stable = self.points("variance", "o", 6, 0.5), self.points("warning", "d", 11)
        self._now, self._doubled = self.line("test", 2, DOTTED), self.line("estimate", 2, DASHED)
        self._trust: Trust | None = None
        self.describe = self._describe

    def draw(self, result: Diagnosis) -> None:
        self._trust = trust = result.trust
        x, spreads, worst = trust.predicted, trust.stability.spreads, trust.least_stable
        across, top = _span(trust, x), 1.08 * min(spreads.max(), 3 * np.quantile(spreads, 0.99)) or 1
        self.set_ranges(across, (0, top))
        self.name_axes(trust.noun if trust.flips is not None else f"predicted {trust.noun}", "spread (SD)")
        step = -(-len(x) // _MAX_DOTS)
        self.dots.setData(x[::step], spreads[::step])
        self.least_stable.setData(np.clip(x[worst], *across), np.minimum(spreads[worst], 0.98 * top))
        doubled = trust.spread * trust.doubling
        self._now.setData(across, [trust.spread] * 2)
        self._doubled.setData(across, [doubled] * 2)
        self.set_legend(
            [
                ("test", f"┈ median {masked(self, trust.text(trust.spread))}"),
                ("estimate", f"- - with twice the rows {masked(self, trust.text(doubled))}"),
                ("warning", "◆ least stable"),
            ]
        )

    def _describe(self, x: float, y: float) -> str:
        assert self._trust is not None
        trust, (width, height) = self._trust, np.ptp(self.shown_ranges, axis=1)
        at = int(np.hypot((trust.predicted - x) / width, (trust.stability.spreads - y) / height).argmin())
        return trust.about_row(at)


class LeastStablePlot(BarList):
    def __init__(self) -> None:
        super().__init__(
            "The least stable rows",
            "Rows count from 1, below the header. One row's figure is rough.",
            "variance",
        )

    def draw(self, result: Diagnosis) -> None:
        trust = result.trust
        spreads = trust.stability.spreads[trust.least_stable]
        names = [
            f"row {trust.row_number(at):,}: {trust.text(trust.predicted[at])}" for at in trust.least_stable
        ]
        figures = [f"± {trust.text(spread)}" for spread in spreads]
        self.show_bars(names, spreads, figures, list(map(trust.about_row, trust.least_stable)), trust.spread)
        self.name_axes("spread (SD)", "")
        self.set_legend([("test", "┈ the median row"), ("muted", "each figure is rough")])


class CalibrationPlot(Plot):
    def __init__(self) -> None:
        help = "Rows in tenths by their out-of-fold prediction. Dots on the diagonal mean what they say."
        super().__init__("Calibration", help)
        self._diagonal, self._joins = self.line("noise", 1.5, DOTTED), self.line("test", 1.5)
        self.dots = self.points("test", size=9)

    def draw(self, result: Diagnosis) -> None:
        trust = result.trust
        said, seen = trust.tenths
        both = np.r_[said, seen]
        low, high = (0, 1) if trust.flips is not None and both.max() > 0.5 else (both.min(), both.max())
        view = low - ((high - low) / 15 or 1), high + ((high - low) / 15 or 1)
        self.set_ranges(view, view)
        self.name_axes("mean predicted", "mean actual")
        self._diagonal.setData(view, view)
        self._joins.setData(said, seen)
        self.dots.setData(said, seen)
        slope = trust.calibration.slope
        measured = [] if slope is None else [("test", f"● slope {masked(self, number(slope, 10))}")]
        self.set_legend([*measured, ("noise", "┈ perfect: slope 1")])
