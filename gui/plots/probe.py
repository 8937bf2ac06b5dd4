"""The histogram of predictions at one x."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF

from engine.task import Floats
from gui.plots.marks import Bars, Curve
from gui.plots.pens import DASHED, pen
from gui.plots.plot import Plot
from gui.plots.steady import drawable
from gui.theme import px, theme, typeset

MARGIN = 120


class ProbeHistogram:
    """The predictions at the probe, lying on their side in the margin, on the plot's own y scale."""

    def __init__(self, plot: Plot) -> None:
        self._plot = plot
        self.box = pg.ViewBox(enableMouse=False, enableMenu=False)
        self.box.disableAutoRange()
        plot.canvas.scene().addItem(self.box)
        self.bars = Bars(self.box)
        self.average, self.truth = Curve(self.box), Curve(self.box)
        self._caption = pg.TextItem("predictions\nat this x", anchor=(0, 0.15))
        typeset(self._caption, 0.9)
        self.box.addItem(self._caption, ignoreBounds=True)
        plot.box.sigResized.connect(self._place)
        plot.styled(self._style)

    def show(self, predictions: Floats, average: float, truth: float | None) -> None:
        bottom, top = self._plot.box.targetRange()[1]
        if self.box.targetRange() != [[0, 1], [bottom, top]]:
            self.box.setRange(xRange=(0, 1), yRange=(bottom, top), padding=0)
        counts, edges = np.histogram(predictions, 70, (bottom, top))
        self.bars.setOpts(
            x0=0, width=counts / max(counts.max(), 4), y0=edges[:-1], height=edges[1] - edges[0]
        )
        for line, value in ((self.average, average), (self.truth, truth)):
            line.setVisible(value is not None)
            line.setData([0, 1], drawable(np.full(2, value or 0.0), (bottom, top)))
        is_high = average > bottom + 0.6 * (top - bottom)
        self._caption.setAnchor((0, 1 if is_high else 0))
        self._caption.setPos(0, bottom if is_high else top)

    def _place(self) -> None:
        frame = self._plot.box.geometry()
        self.box.setGeometry(QRectF(frame.right() + px(8), frame.top(), px(MARGIN - 20), frame.height()))

    def _style(self) -> None:
        self.box.setBackgroundColor(theme.colour("panel"))
        self.bars.setOpts(brush=theme.colour("variance", 0.6), pen=pg.mkPen(None))
        self.average.setPen(pen("bias", 2.5))
        self.truth.setPen(pen("test", 2, DASHED))
        self._caption.setColor(theme.colour("muted"))
