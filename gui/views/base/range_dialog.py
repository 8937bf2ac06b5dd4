"""Typing a plot's axis ranges. The window stays in use while it is open."""

import math
from collections.abc import Mapping

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QGridLayout, QLabel, QLineEdit, QWidget

from engine.document.zoom import Axis
from engine.messages import quoted
from gui.plots.names import plot_label
from gui.plots.plot import Plot
from gui.plots.zoom import AXES, Span
from gui.theme import named, px, rich

_ENDS = "from", "to"


class _Row:
    """An axis's two ends: numbers or, where its ticks are names, a choice among those."""

    def __init__(self, axis: Axis, grid: QGridLayout, row: int) -> None:
        self._axis = axis
        self.name = QLabel(textFormat=Qt.TextFormat.PlainText)
        self.fields, self.choices = (QLineEdit(), QLineEdit()), (QComboBox(), QComboBox())
        grid.addWidget(self.name, row, 0)
        grid.addWidget(QLabel("to"), row, 2)
        for end, column, *editors in zip(_ENDS, (1, 3), self.fields, self.choices, strict=True):
            for editor in editors:
                editor.setAccessibleName(f"{axis} {end}")
                editor.setToolTip(rich(f"Where the {axis} axis runs {end}"))
                editor.setFixedWidth(px(120))
                grid.addWidget(editor, row, column)

    def show(self, plot: Plot) -> None:
        zoom, scale = plot.zoom, plot.zoom.axes[self._axis]
        self._plot, self._places, self._is_log = plot, sorted(scale.names), scale.is_log
        name = plot.quantity(self._axis) or f"{self._axis} axis"
        self.name.setText(self.name.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, px(220)))
        is_chosen, shown = self._axis in zoom.chosen, zoom.shown(self._axis)
        inside = [i for i, place in enumerate(self._places, 1) if shown[0] <= place <= shown[1]] or [0]
        for end, (field, choice) in enumerate(zip(self.fields, self.choices, strict=True)):
            field.setVisible(not self._places)
            field.setText(self._text(shown[end]) if is_chosen else "")
            field.setPlaceholderText(self._text(zoom.automatic[self._axis][end]))
            choice.setVisible(bool(self._places))
            choice.clear()
            choice.addItems(["automatic", *(scale.names[place] for place in self._places)])
            choice.setCurrentIndex(inside[-end] * is_chosen)
        self._as_shown = self._entries()

    @property
    def is_edited(self) -> bool:
        return self._entries() != self._as_shown

    def span(self) -> Span | None:
        """None if both ends are automatic. Raises ValueError, with the reason."""
        zoom, ends = self._plot.zoom, [self._end(0), self._end(1)]
        if ends == [None, None]:
            return None
        low, high = (
            usual if end is None else end for end, usual in zip(ends, zoom.automatic[self._axis], strict=True)
        )
        if low >= high:
            raise ValueError("The first end must be below the second.")
        allowed = zoom.allowed(self._axis, (low, high))
        if not np.allclose(allowed, (low, high), rtol=0, atol=1e-6 * (allowed[1] - allowed[0])):
            raise ValueError(f"The nearest that can be drawn is {' to '.join(map(self._text, allowed))}.")
        return low, high

    def _entries(self) -> list[str | int]:
        return [*(field.text() for field in self.fields), *(choice.currentIndex() for choice in self.choices)]

    def _end(self, end: int) -> float | None:
        if self._places:
            chosen = self.choices[end].currentIndex()
            room = 0.5 * min([1, *np.diff(self._places)])
            return self._places[chosen - 1] + (room if end else -room) if chosen else None
        text = self.fields[end].text().strip()
        if not text:
            return None
        try:
            value = float(text.replace("−", "-"))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise ValueError(f"{quoted(text)} is not a number, such as 2.5 or 1e-3.")
        if self._is_log and value <= 0:
            raise ValueError("A log scale starts above 0.")
        return math.log10(value) if self._is_log else value

    def _text(self, place: float) -> str:
        return f"{10**place if self._is_log else place:.6g}"


class RangeDialog(QDialog):
    # Carries the plot, and for each edited axis a span, or None for the automatic one.
    typed = Signal(object, object)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Axis ranges")
        self._plots: list[Plot] = []
        grid = QGridLayout(self)
        grid.setSizeConstraint(QGridLayout.SizeConstraint.SetFixedSize)
        self.chooser = QComboBox()
        self.chooser.setAccessibleName("Plot")
        self.chooser.setToolTip(rich("The plot whose axes these are"))
        self.chooser.activated.connect(self._show_plot)
        grid.addWidget(QLabel("Plot"), 0, 0)
        grid.addWidget(self.chooser, 0, 1, 1, 3)
        self.rows = {axis: _Row(axis, grid, row) for row, axis in enumerate(AXES, 1)}
        grid.addWidget(named(QLabel("An empty end is automatic."), "muted"), 3, 0, 1, 4)
        self.fault = named(QLabel(wordWrap=True, textFormat=Qt.TextFormat.PlainText), "fault")
        grid.addWidget(self.fault, 4, 0, 1, 4)
        buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel
        )
        buttons.accepted.connect(self._apply)
        buttons.rejected.connect(self.reject)
        grid.addWidget(buttons, 5, 0, 1, 4)

    def ask(self, plots: Mapping[str, Plot], first: str) -> None:
        self._plots = list(plots.values())
        self.chooser.clear()
        self.chooser.addItems(list(map(plot_label, plots)))
        self.chooser.setCurrentIndex(list(plots).index(first))
        self._show_plot()
        self.show()
        self.activateWindow()
        row = self.rows["y"]
        (row.fields[0] if row.fields[0].isVisible() else self.rows["x"].fields[0]).setFocus()

    def _show_plot(self) -> None:
        self.fault.hide()
        for row in self.rows.values():
            row.show(self._plots[self.chooser.currentIndex()])

    def _apply(self) -> None:
        spans = {}
        for axis, row in self.rows.items():
            try:
                if row.is_edited:
                    spans[axis] = row.span()
            except ValueError as error:
                self.fault.setText(f"{row.name.text()}: {error}")
                self.fault.show()
                return
        self.accept()
        self.typed.emit(self._plots[self.chooser.currentIndex()], spans)
