"""Errors against a swept model setting, with a marker that sets it."""

from collections.abc import Hashable, Mapping

import numpy as np
from PySide6.QtWidgets import QCheckBox

from engine.evaluation.metrics import METRICS, Metric
from engine.labs.base.reading import FIGURES
from engine.labs.base.sweep import SweepAxis
from engine.messages import number
from engine.task import Flags, Floats
from gui.document import Document
from gui.plots.curves import LABEL_MARGIN, FigureCurves
from gui.plots.handles import Handle
from gui.plots.plot import Plot
from gui.plots.scales import including, linear_range, log_range
from gui.plots.steady import SteadyRange, in_metric
from gui.theme import rich

_ERROR = METRICS["mse"]


def simplest(axis: SweepAxis) -> int:
    return len(axis.values) - 1 if axis.is_reversed else 0


def tick_names(axis: SweepAxis, x: Floats) -> dict[float, str]:
    """Round values first, so that they are the ones kept when room is short."""

    def roundness(index: int) -> int:
        value = axis.values[index]
        if value is None or value == 0:
            return 0
        if axis.key.log:
            return {"1": 1, "5": 2, "2": 2, "3": 3}.get(f"{value:f}".replace(".", "").strip("0"), 4)
        return 1 if value % 2 == 0 else 4

    ranked = sorted({*axis.listed, *(i for i, value in enumerate(axis.values) if not value)}, key=roundness)
    plain = [index for index in ranked if roundness(index) < 4]
    return {x[i]: axis.text(i) for i in (plain if len(ranked) > 12 and len(plain) > 3 else ranked)}


class SweepPlot(Plot):
    def __init__(self, document: Document) -> None:
        help = "Drag the marker, click, or press Left or Right to change the model."
        super().__init__("Error against complexity", help, LABEL_MARGIN)
        self._document = document
        self._axis: SweepAxis | None = None
        self._figures: Mapping[str, Floats] = {}
        self._unmeasured: Mapping[str, Flags] = {}
        self._is_log = False
        self._metric = _ERROR
        self._range = SteadyRange()
        self.log = QCheckBox("Log scale")
        self.log.setToolTip(rich("Show the error on a logarithmic scale"))
        self.header.addWidget(self.log)
        self.curves = FigureCurves(self)
        self.star = self.points("test", "star", 20)
        self.star.setZValue(12)
        self._star_label = self.text("test", (0.5, 0), backed=True)
        self.marker = Handle(self)
        self.marker.label_height = 0.955
        self.marker.dragged.connect(lambda x: document.drag(self._change_to(self._nearest(x))))
        self.marker.released.connect(document.end_drag)
        self.clicked.connect(lambda x, _: document.edit(self._change_to(self._nearest(x))))
        self.nudged.connect(self._nudge)
        self.describe = self._describe

    @property
    def meaning(self) -> Hashable:
        return super().meaning, self._is_log

    def show_sweep(
        self,
        axis: SweepAxis,
        figures: Mapping[str, Floats],
        loss: str,
        is_log: bool,
        headroom: float = 1,
        metric: Metric = _ERROR,
        unmeasured: Mapping[str, Flags] | None = None,
        top: float | None = None,
    ) -> None:
        """The figures are losses in the `metric`. The first of them sets the scale, unless `top` does."""
        self._metric, is_log = metric, is_log and not metric.is_score
        self.log.setEnabled(not metric.is_score)
        self._axis, self._figures, self._is_log = axis, figures, is_log
        self._unmeasured = unmeasured or {}
        x, losses = axis.positions, np.array(list(figures.values()))
        low, high = log_range(losses) if is_log else linear_range(losses, simplest(axis), headroom)
        if top and not is_log:
            low, high = min(low, 0), top
        low, high = including(low, high, losses[:, axis.current], is_log)
        subject = self._document.setup.data.subject, axis.key.name, is_log, metric
        room = np.ptp(x) * 0.025 or 1
        self.box.invertX(axis.is_reversed)
        view = self._range.follow(subject, low, high, self._document.is_dragging)
        self.axes["left"].set_scale(log=is_log)
        self.set_ranges((x[0] - room, x[-1] + room), in_metric(metric, view))
        self.axes["bottom"].set_scale(log=axis.key.log, names=tick_names(axis, x))
        self.name_axes(axis.title, loss)
        self.title.setText(
            f"{'Score' if metric.is_score else 'Error'} against "
            f"{'complexity' if axis.key.flexibility else axis.name}"
        )
        scaled = {name: self.scaled(values) for name, values in figures.items()}
        self.curves.show(x, scaled, metric.is_score, unmeasured)
        self.marker.place(x[axis.current], axis.label(axis.current))

    def scaled(self, errors: Floats) -> Floats:
        """Where errors lie on the plot."""
        if not self._is_log:
            return self._metric.shown(errors)
        return np.log10(np.maximum(errors, 10 ** (self.box.targetRange()[1][0] - 1)))

    def mark_lowest(self, errors: Floats | None, text: str) -> None:
        assert self._axis is not None
        if errors is None or self._document.workspace.conceals:
            self.star.hide()
            self._star_label.hide()
            return
        x, at = self._axis.positions, int(errors.argmin())
        y, (bottom, top) = self.scaled(errors)[at], self.box.targetRange()[1]
        flip = -1 if self.box.xInverted() else 1
        from_centre, from_marker = (
            flip * (x[at] - other) / (np.ptp(x) or 1) for other in (x[[0, -1]].mean(), self.marker.value)
        )
        # The label steps aside from the edges of the plot and from the marker.
        side = (
            -np.sign(from_centre)
            if abs(from_centre) > 0.42
            else np.sign(from_marker + 1e-9) * (abs(from_marker) < 0.07)
        )
        self.star.setData([x[at]], [y])
        self._star_label.setText(text)
        self._star_label.setAnchor((0.5 - 0.55 * side, -0.3 if y > bottom + 0.2 * (top - bottom) else 1.35))
        self._star_label.setPos(x[at], y)
        self.star.setVisible(len(x) > 1)
        self._star_label.setVisible(len(x) > 1 and bool(text))

    def _nearest(self, x: float) -> int:
        return int(np.abs(self._axis.positions - x).argmin()) if self._axis else 0

    def _change_to(self, index: int) -> dict[str, float | None]:
        return self._axis.change_to(index, self._document.setup) if self._axis else {}

    def _nudge(self, right: int, _: int) -> None:
        axis = self._axis
        if axis is None or not right:
            return
        # While a key repeats, the document may hold a newer model than the result that is drawn.
        current = axis.place_of(self._document.setup)
        index = current + (-right if axis.is_reversed else right)
        if 0 <= index < len(axis.values):
            self._document.edit(self._change_to(index))

    def _describe(self, x: float, _: float) -> str:
        assert self._axis is not None
        index, noun = self._nearest(x), self._metric.short if self._metric.is_score else "error"
        lines = (
            f"{FIGURES[name][0].replace('error', noun)}: {number(self._metric.shown(values[index]))}"
            + " (lost in Monte-Carlo noise)"
            * bool(name in self._unmeasured and self._unmeasured[name][index])
            for name, values in self._figures.items()
        )
        return "\n".join([self._axis.label(index), *lines])
