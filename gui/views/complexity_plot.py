"""Error, and its parts, against the swept setting."""

import numpy as np
from PySide6.QtWidgets import QCheckBox

from engine.labs.reading import FIGURES
from engine.labs.sweep import SweepAxis
from engine.labs.tradeoff import TradeoffResult
from engine.messages import number
from engine.task import Floats
from gui.document import Document
from gui.plots.curves import LABEL_MARGIN, FigureCurves
from gui.plots.handles import Handle
from gui.plots.plot import DOTTED, Plot
from gui.plots.steady import SteadyRange
from gui.theme import rich
from gui.views.base import subject_of


def simplest(result: TradeoffResult) -> int:
    return len(result.axis.values) - 1 if result.axis.is_reversed else 0


def error_ceiling(result: TradeoffResult) -> float:
    """A top for the scale that shows the U, and does not depend on where the marker stands."""
    test = result.errors.value["test_error"]
    usual = max(min(test[simplest(result)], 100 * np.median(test)), 1.6 * test.min())
    return 1.14 * float(max(usual, test.max() if test.max() < 1.4 * usual else 0))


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


class ComplexityPlot(Plot):
    def __init__(self, document: Document) -> None:
        help = "Drag the marker, click, or press Left or Right to change the model."
        super().__init__("Error against complexity", help, LABEL_MARGIN)
        self._document = document
        self._result: TradeoffResult | None = None
        self._range = SteadyRange()
        self.log = QCheckBox("Log scale")
        self.log.setToolTip(rich("Show the error on a logarithmic scale"))
        self.header.addWidget(self.log)
        self.curves = FigureCurves(self)
        self.star = self.points("test", "star", 20)
        self.star.setZValue(12)
        self._best_label = self.text("test", (0.5, 0), backed=True)
        self.landmark = self.line("positive", 2, DOTTED)
        self._landmark_label = self.text("positive", (-0.02, 0), backed=True)
        self.marker = Handle(self)
        self.marker.label_height = 0.955
        self.marker.dragged.connect(lambda x: document.drag(self._change_to(self._nearest(x))))
        self.marker.released.connect(document.end_drag)
        self.clicked.connect(lambda x, _: document.edit(self._change_to(self._nearest(x))))
        self.nudged.connect(self._nudge)
        self.describe = self._describe

    def draw(self, result: TradeoffResult) -> None:
        self._result, axis, is_log = result, result.axis, self.log.isChecked()
        x = axis.positions
        figures = {name: result.errors.value[name] for name in self._names(result)}
        if is_log:
            test = figures["test_error"]
            low, high = np.log10(max(test.min(), 1e-15) / 300), np.log10(max(test.max(), 1e-15) * 2.5)
            figures = {
                name: np.log10(np.maximum(values, 10 ** (low - 1))) for name, values in figures.items()
            }
        else:
            lowest = min(values.min() for values in figures.values())
            high = error_ceiling(result)
            low = max(1.3 * lowest, -high) if lowest < -0.01 * high else 0
        subject = subject_of(result.setup.data), axis.key.name, is_log
        room = np.ptp(x) * 0.025 or 1
        self.box.invertX(axis.is_reversed)
        self.set_ranges(
            (x[0] - room, x[-1] + room), self._range.follow(subject, low, high, self._document.is_dragging)
        )
        self.axes["left"].set_scale(log=is_log)
        self.axes["bottom"].set_scale(names=tick_names(axis, x))
        self.name_axes(axis.title, result.problem.loss)
        self.title.setText(f"Error against {'complexity' if axis.key.flexibility else axis.name}")
        self.curves.show(x, figures)
        self._mark_landmark(result)
        self.marker.place(x[axis.current], axis.label(axis.current))
        self._mark_best(x, figures["test_error"], result.best)

    def _mark_landmark(self, result: TradeoffResult) -> None:
        value, name = result.landmark or (0, "")
        x, (bottom, top) = np.log10(value or 1) if result.axis.key.log else value, self.box.targetRange()[1]
        self.landmark.setData([x, x], [bottom, top])
        self._landmark_label.setText(name.replace(" ", "\n"))
        self._landmark_label.setPos(x, top - (top - bottom) * 0.11)
        for item in (self.landmark, self._landmark_label):
            item.setVisible(bool(name))

    def _mark_best(self, x: Floats, test: Floats, best: int) -> None:
        self.star.setData([x[best]], [test[best]])
        flip = -1 if self.box.xInverted() else 1
        from_centre, from_marker = (
            flip * (x[best] - at) / (np.ptp(x) or 1) for at in (x[[0, -1]].mean(), self.marker.value)
        )
        # The label steps aside from the edges of the plot and from the marker.
        side = (
            -np.sign(from_centre)
            if abs(from_centre) > 0.42
            else np.sign(from_marker + 1e-9) * (abs(from_marker) < 0.07)
        )
        bottom, top = self.box.targetRange()[1]
        is_clear_below = test[best] > bottom + 0.2 * (top - bottom)
        self._best_label.setText("best")
        self._best_label.setAnchor((0.5 - 0.55 * side, -0.3 if is_clear_below else 1.35))
        self._best_label.setPos(x[best], test[best])
        for item in (self.star, self._best_label):
            item.setVisible(len(x) > 1)

    @staticmethod
    def _names(result: TradeoffResult) -> tuple[str, ...]:
        return ("test_error", *result.errors.parts, "train_error")

    def _nearest(self, x: float) -> int:
        assert self._result is not None
        return int(np.abs(self._result.axis.positions - x).argmin())

    def _change_to(self, index: int) -> dict[str, float | None]:
        if self._result is None or self._result.setup.model.kind != self._document.setup.value("model.kind"):
            return {}
        return {f"model.{self._result.axis.key.name}": self._result.axis.values[index]}

    def _nudge(self, right: int, _: int) -> None:
        if self._result is None or not right:
            return
        axis = self._result.axis
        # The document may be ahead of the result while a key repeats.
        model = self._document.setup.value("model")
        current = axis.models.index(model) if model in axis.models else axis.current
        index = current + (-right if axis.is_reversed else right)
        if 0 <= index < len(axis.values):
            self._document.edit(self._change_to(index))

    def _describe(self, x: float, _: float) -> str:
        assert self._result is not None
        index, errors = self._nearest(x), self._result.errors
        lines = (
            f"{FIGURES[name][0]}: {number(errors.value[name][index])}" for name in self._names(self._result)
        )
        return "\n".join([self._result.axis.label(index), *lines])
