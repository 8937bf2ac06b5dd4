"""A plot below a sweep, with the same x axis and the same marker."""

from collections.abc import Hashable

from engine.labs.base.sweep import SweepAxis
from gui.document import Document
from gui.plots.curves import LABEL_MARGIN
from gui.plots.handles import Handle
from gui.plots.plot import Plot
from gui.plots.steady import SteadyRange
from gui.views.base.sweep_plot import SweepPlot, tick_names


class LinkedPlot(Plot):
    def __init__(self, document: Document, above: SweepPlot, name: str, help: str) -> None:
        super().__init__(
            name, f"{help} Drag the marker, click, or press Left or Right to move.", LABEL_MARGIN
        )
        self._document, self._above = document, above
        self._range = SteadyRange()
        self.marker = Handle(self)
        self.marker.dragged.connect(above.marker.dragged)
        self.marker.released.connect(above.marker.released)
        self.clicked.connect(above.clicked)
        self.nudged.connect(above.nudged)

    def frame(self, axis: SweepAxis, y_name: str, low: float, high: float, is_blind: bool = False) -> None:
        """To be called once the plot above is drawn."""
        subject: Hashable = self._document.setup.data.subject, axis.path, is_blind
        view = self._range.follow(subject, low, high, self._document.is_dragging)
        self.box.invertX(self._above.box.xInverted())
        self.set_ranges(self._above.zoom.automatic["x"], view)
        self.name_ticks(axis)
        self.name_axes(axis.title, y_name)
        self.align_with(self._above)
        self.marker.place(self._above.marker.value, "")

    def name_ticks(self, axis: SweepAxis) -> None:
        self.axes["bottom"].set_scale(log=axis.key.log, names=tick_names(axis, axis.positions))
