"""A learning curve's forecast, on a log axis of rows."""

from collections.abc import Callable, Iterable

import numpy as np

from engine.evaluation.forecast import Forecast, Trend
from engine.task import Floats
from gui.plots.curves import Area
from gui.plots.pens import DOTTED
from gui.plots.plot import Plot
from gui.plots.steady import drawable


class ForecastMarks:
    """A dotted line with a diamond at each forecast, in a band of its 90% interval."""

    def __init__(self, plot: Plot, role: str, band_opacity: float = 0.12) -> None:
        self._plot, self._band = plot, Area(plot, role, band_opacity)
        self.line, self.points = plot.line(role, 2.5, DOTTED), plot.points(role, "d", 12)

    def show(self, trend: Trend, forecasts: Iterable[Forecast], shown: Callable[[Floats], Floats]) -> None:
        """`shown` turns losses into what the plot shows."""
        marked = np.array([ahead.n for ahead in forecasts], dtype=float)
        sizes = np.geomspace(trend.n, marked[-1], 30)
        likely, low, high = shown(trend.errors(sizes))
        self.line.setData(np.log10(sizes), drawable(likely, self._plot.box.targetRange()[1]))
        self._band.show(np.log10(sizes), low, high)
        self.points.setData(np.log10(marked), shown(trend.errors(marked)[0]))

    def clear(self) -> None:
        self._band.clear()
        for item in (self.line, self.points):
            item.setData([], [])
