"""The map of test error over n and complexity, beside its two slices through the chosen cell."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from engine.labs.learning_curve.error_map import ErrorMap
from engine.labs.learning_curve.lab import LearningCurveResult
from engine.messages import number, plain
from engine.task import Floats
from gui.plots.curves import FigureCurves
from gui.plots.plot import Plot
from gui.plots.scales import including
from gui.plots.steady import SteadyRange, in_metric
from gui.views.base.sweep_plot import tick_names

_KEY_STEPS = 5
_TRACE, _OUTLINE = "#FFFFFF", "#14181F"


class MapPage(QWidget):
    """Complexity grows upwards. `chosen` carries a model and a size."""

    chosen = Signal(object, int)

    def __init__(self) -> None:
        super().__init__()
        self._map: ErrorMap | None = None
        self._cell = 0, 0
        self._range = SteadyRange()
        self._colours = pg.colormap.get("viridis")
        self.plot = Plot(
            "Test error over size and complexity", "Click a cell, or use the arrow keys, to choose both."
        )
        self.plot.axes["left"].setGrid(False)
        self.plot.least_axis_width = 70
        self.image = self.plot.add(pg.ImageItem())
        self._outlines = self.plot.line(_OUTLINE, 5.5), self.plot.line(_OUTLINE, 5.5)
        self.best, self.frame = self.plot.line(_TRACE, 2.5), self.plot.line(_TRACE, 2.5)
        self.plot.clicked.connect(lambda x, y: self._choose(round(y), round(x)))
        self.plot.nudged.connect(self._nudge)
        self.plot.describe = self._describe
        self.slices = [Plot(name, "A slice through the chosen cell", 56) for name in ("Row", "Column")]
        self.curves = [FigureCurves(plot) for plot in self.slices]
        self._dots = [plot.points("test", size=13) for plot in self.slices]
        self.slices[0].axes["bottom"].set_scale(log=True)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.addWidget(self.plot, 0, 0, 2, 1)
        for row, plot in enumerate(self.slices):
            grid.addWidget(plot, row, 1)
        grid.setColumnStretch(0, 58)
        grid.setColumnStretch(1, 42)

    def draw(self, result: LearningCurveResult, is_held: bool, marks_best: bool) -> None:
        assert result.map is not None
        self._map = grid = result.map
        axis, n = grid.axis, result.curve.sizes[result.curve.current]
        self._cell = row, column = axis.current, grid.sizes.index(n)
        low = max(float(np.nanmin(grid.test)), 1e-3 * float(np.nanmedian(grid.test)), 1e-300)
        high = max(min(float(np.nanquantile(grid.test, 0.9)), 3 * float(np.nanmedian(grid.test))), 1.2 * low)
        self._draw_map(grid, low, high, marks_best)
        top = 1.25 * max(high, float(np.nanmax(np.nanmin(grid.test, axis=0))))
        top, metric = including(0, top, grid.test[row, [column]])[1], result.metric
        view = in_metric(
            metric, self._range.follow((result.setup.data.subject, metric, axis.name), 0, top, is_held)
        )
        noun = "Score" if metric.is_score else "Error"
        self.plot.title.setText(f"Test {noun.lower()} over size and complexity")
        cuts: tuple[tuple[Floats, Any, int, str, str], ...] = (
            (
                np.log10(grid.sizes),
                np.s_[row],
                column,
                f"Learning curve for {axis.label(row)}",
                "training size n",
            ),
            (axis.positions, np.s_[:, column], row, f"{noun} against complexity at n = {n:,}", axis.title),
        )
        self.slices[1].box.invertX(axis.is_reversed)
        self.slices[1].axes["bottom"].set_scale(log=axis.key.log, names=tick_names(axis, axis.positions))
        for plot, curves, dot, (x, cut, at, title, name) in zip(
            self.slices, self.curves, self._dots, cuts, strict=True
        ):
            room = np.ptp(x) * 0.03 or 1
            plot.set_ranges((x[0] - room, x[-1] + room), view)
            plot.title.setText(title)
            plot.name_axes(name, metric.short)
            curves.show(
                x,
                {"test_error": metric.shown(grid.test[cut]), "train_error": metric.shown(grid.train[cut])},
                metric.is_score,
            )
            dot.setData([x[at]], [metric.shown(grid.test[row, column])])

    def _draw_map(self, grid: ErrorMap, low: float, high: float, marks_best: bool) -> None:
        rows, columns = grid.test.shape
        # Low error is bright. The scale is logarithmic, because errors differ by factors.
        brightness = 1 - np.log(np.clip(np.nan_to_num(grid.test, nan=high), low, high) / low) / np.log(
            high / low
        )
        colours = self._colours.map(brightness.ravel()).reshape(rows, columns, 4)
        colours[np.isnan(grid.test)] = 0
        self.image.setImage(colours, levels=(0, 255))
        self.image.setRect(QRectF(-0.5, -0.5, columns, rows))
        self.plot.box.invertY(grid.axis.is_reversed)
        self.plot.set_ranges((-0.5, columns - 0.5), (-0.5, rows - 0.5))
        self.plot.axes["bottom"].set_scale(names={place: f"{n:,}" for place, n in enumerate(grid.sizes)})
        self.plot.axes["left"].set_scale(names={place: grid.axis.text(place) for place in range(rows)})
        self.plot.name_axes("training size n", grid.axis.title)
        corners = np.array([[-1, 1, 1, -1, -1], [-1, -1, 1, 1, -1]]) / 2 + np.array(self._cell[::-1])[:, None]
        for line, outline, points in zip(
            (self.best, self.frame), self._outlines, ((np.arange(columns), grid.best), corners), strict=True
        ):
            line.setData(*points)
            outline.setData(*points)
        blank = [("muted", "blank: too few points")] if np.isnan(grid.test).any() else []
        steps = np.linspace(0, 1, _KEY_STEPS)
        key = []
        for step in steps:
            beyond = ("≤ " if grid.metric.is_score else "≥ ") * bool(step == 1)
            value = beyond + plain(grid.metric.shown(low * (high / low) ** step), 3)
            key += [(self._colours[float(1 - step)].name(), f"■\t{value}")]
        for line in (self.best, self._outlines[0]):
            line.setVisible(marks_best)
        self.plot.set_legend([*key, *[("test", "white line: best")] * marks_best, *blank])

    def _choose(self, row: int, column: int) -> None:
        grid = self._map
        if (
            grid
            and 0 <= row < len(grid.test)
            and 0 <= column < len(grid.sizes)
            and not np.isnan(grid.test[row, column])
        ):
            self.chosen.emit(grid.axis.models[row], grid.sizes[column])

    def _nudge(self, right: int, up: int) -> None:
        self._choose(self._cell[0] + (-up if self.plot.box.yInverted() else up), self._cell[1] + right)

    def _describe(self, x: float, y: float) -> str:
        assert self._map is not None
        row, column = np.clip([round(y), round(x)], 0, np.array(self._map.test.shape) - 1)
        error = self._map.metric.shown(float(self._map.test[row, column]))
        value = (
            "too few points for this model"
            if np.isnan(error)
            else f"test {self._map.metric.short}: {number(error)}"
        )
        return f"{self._map.axis.label(row)}, n = {self._map.sizes[column]:,}\n{value}"
