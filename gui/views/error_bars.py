"""One bar for each model, made of the parts of its test error."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFontMetrics

from engine.labs.compare import MOST_MODELS, CompareResult
from engine.labs.reading import FIGURES, part_text
from engine.messages import number
from engine.task import Floats
from gui.plots.curves import EndLabels
from gui.plots.plot import Plot
from gui.plots.steady import SteadyRange, drawable
from gui.theme import font, theme
from gui.views.base import subject_of

_ROLES = ("noise", "bias", "variance")


class ErrorBars(Plot):
    chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__(
            "Test error",
            "Click a bar to open its model in Trade-off. Up and Down choose the model to edit.",
            72,
        )
        self._result: CompareResult | None = None
        self._range = SteadyRange()
        self.canvas.setCursor(Qt.CursorShape.PointingHandCursor)
        self.axes["left"].setGrid(False)
        self.axes["left"].longest_name = 170
        self.axes["bottom"].setGrid(28)
        self._editing = self.add(pg.BarGraphItem(x0=0, width=0, y=0, height=1))
        self.bars = {role: self.add(pg.BarGraphItem(x0=0, width=0, y=0, height=0)) for role in _ROLES}
        self.whiskers = self.line("test", 1.5)
        self._overflow = self.points("test", "t2", 13)
        self._totals = EndLabels(self)
        self.styled(self._style)
        self.clicked.connect(lambda _, y: self.chosen.emit(self._row_at(y)))
        self.describe = self._describe

    def draw(self, result: CompareResult, is_held: bool) -> None:
        self._result, errors, names = result, result.errors, result.setup.names
        total, rows = errors.value["test_error"], -np.arange(len(names))
        wanted = 1.06 * min(total.max(), (3 if errors.is_unstable.any() else 8) * np.median(total))
        view = self._range.follow(subject_of(result.setup.data), 0, wanted, is_held)
        self.set_ranges(view, (rows[-1] - 0.55, 0.55))
        self.axes["left"].set_scale(names=dict(zip(rows.tolist(), names, strict=True)))
        widest = max(map(QFontMetrics(font(0.93)).horizontalAdvance, names))
        self.axes["left"].setWidth(min(widest, self.axes["left"].longest_name) + 26)
        self._editing.setOpts(x0=0, width=view[1], y=-result.setup.place)
        parts = {FIGURES[part][1]: part for part in errors.parts}
        start, whiskers = np.zeros(len(rows)), []
        for role, bars in self.bars.items():
            bars.setVisible(role in parts)
            if role not in parts:
                continue
            value, error = errors.value[parts[role]], np.nan_to_num(errors.standard_error[parts[role]])
            left, right = drawable(start, view), drawable(start + value, view)
            # A negative effect runs back over the bar, as a thinner one.
            bars.setOpts(x0=left, width=right - left, y=rows, height=np.where(value < 0, 0.3, 0.68))
            start = start + value
            whiskers += [
                _whisker(drawable(np.array([end - e, end + e]), view), float(row))
                for end, e, row in zip(start, error, rows, strict=True)
                if e and end < view[1]
            ]
        self.whiskers.setData(*np.hstack([np.zeros((2, 0)), *whiskers]))
        beyond = rows[total > view[1]]
        self._overflow.setData(np.full(len(beyond), view[1] * 0.985), beyond)
        self._totals.show(
            [("test", number(value), float(row)) for value, row in zip(total, rows, strict=True)]
        )
        self.title.setText(f"{result.problem.loss[0].upper()}{result.problem.loss[1:]} on test data")
        legend = [(role, f"■ {FIGURES[parts[role]][0]}") for role in _ROLES if role in parts]
        self.set_legend([*legend, ("test", "⊢⊣ ± 1 standard error")])

    def _row_at(self, y: float) -> int:
        return int(np.clip(round(-y), 0, len(self._result.setup.models) - 1 if self._result else MOST_MODELS))

    def _style(self) -> None:
        self._editing.setOpts(brush=theme.colour("header", 0.7), pen=pg.mkPen(None))
        for role, bars in self.bars.items():
            bars.setOpts(brush=theme.colour(role, 0.35 if role == "noise" else 0.85), pen=pg.mkPen(None))

    def _describe(self, _: float, y: float) -> str:
        assert self._result is not None
        row, errors = self._row_at(y), self._result.errors
        total, lines = errors.value["test_error"][row], [self._result.setup.names[row]]
        for name in ("test_error", *errors.parts):
            value, error = (
                part_text(figures[name][row], total) for figures in (errors.value, errors.standard_error)
            )
            lines.append(f"{FIGURES[name][0]}: {value} ± {error}")
        return "\n".join(lines)


def _whisker(ends: Floats, row: float) -> Floats:
    left, right = ends
    x = [left, left, np.nan, left, right, np.nan, right, right, np.nan]
    return np.array([x, row + 0.16 * np.array([-1, 1, 0, 0, 0, 0, -1, 1, 0])])
