"""A curve that is drawn by hand on a plot, with the mouse or the arrow keys."""

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent

from engine.document.exercise import SKETCH_POINTS
from engine.task import Floats
from gui.plots.marks import Curve
from gui.plots.pens import pen
from gui.plots.plot import Plot
from gui.plots.zoom import ARROWS
from gui.theme import theme

Heights = tuple[float | None, ...]
ROLE = "model 1"
_KEY_STEP = 0.05
_COVER_Z = 30
_CLEARING = Qt.Key.Key_Delete, Qt.Key.Key_Backspace
_Type = QEvent.Type
_MOUSE = _Type.MouseButtonPress, _Type.MouseButtonDblClick, _Type.MouseMove, _Type.MouseButtonRelease


class Sketch(QObject):
    """`heights` run from 0 to 1, as shares of `top`. `x` is where each stands on the plot."""

    # Carries the heights, once a stroke or a key has changed them.
    drawn = Signal(object)

    def __init__(self, plot: Plot) -> None:
        super().__init__(plot)
        self.plot, self.is_open = plot, False
        self.heights: list[float | None] = [None] * SKETCH_POINTS
        self.x, self.top = np.zeros(SKETCH_POINTS), 1.0
        self._last: tuple[int, float] | None = None
        self._cursor: int | None = None
        self._cover, self.line, self.truth = (Curve(plot.box) for _ in range(3))
        self._cover.setPen(Qt.PenStyle.NoPen)
        self._dot, self._label = plot.points(ROLE, size=12), plot.text(ROLE, (0.5, 1.25), backed=True)
        self._label.setText("your curve")
        for height, item in enumerate((self._cover, self.line, self.truth, self._dot, self._label)):
            item.setZValue(_COVER_Z + height)
        plot.styled(self._style)
        for watched in (plot, plot.canvas.viewport()):
            watched.installEventFilter(self)

    def show(self, x: Floats, top: float, heights: Heights, is_open: bool) -> None:
        self.x, self.top, self.is_open = x, top, is_open
        if self._last is None:
            self.heights = [*heights, *[None] * (SKETCH_POINTS - len(heights))]
        # Once it is closed, the plot's own curves lie over it.
        self.line.setZValue(_COVER_Z + 1 if is_open or self.plot.is_covered else 0.5)
        viewport = self.plot.canvas.viewport()
        viewport.setCursor(Qt.CursorShape.CrossCursor) if is_open else viewport.unsetCursor()
        self._paint()

    def cover(self, is_covered: bool, truth: Floats | None = None) -> None:
        """Leaves the plot only its axes, and perhaps the true heights."""
        self.plot.cover(is_covered)
        (left, right), (bottom, top) = self.plot.box.targetRange()
        corners = np.array([(left, bottom), (left, top), (right, top), (right, bottom)])
        # Past the edges, or a curve that lies on one would show.
        corners += (corners - corners.mean(axis=0)) / 10
        self._cover.setData(*corners[: 4 * is_covered].T)
        self.truth.setData(*(((), ()) if truth is None else (self.x, self._y(truth))))

    def clear(self) -> None:
        self._last = None
        self.cover(False)
        self.show(self.x, self.top, (), False)

    def pixel_at(self, point: int, height: float) -> QPointF:
        return self.plot.pixel_at(self.x[point], float(self._y(np.array(height))))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not self.is_open:
            return False
        if isinstance(event, QMouseEvent) and event.type() in _MOUSE and watched is not self.plot:
            return self._on_mouse(event)
        if isinstance(event, QKeyEvent) and event.key() in (*ARROWS, *_CLEARING):
            # While presenting, the arrows would otherwise turn the page.
            event.accept()
            if event.type() == _Type.KeyPress:
                self._on_key(Qt.Key(event.key()))
            return True
        return False

    def _on_mouse(self, event: QMouseEvent) -> bool:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self._stroke(self.plot.box.mapSceneToView(event.position()))
        elif self._last is not None:
            self._last = None
            self.drawn.emit(tuple(self.heights))
        else:
            return event.type() == _Type.MouseMove and self.plot.is_covered
        return True

    def _on_key(self, key: Qt.Key) -> None:
        if key in _CLEARING:
            self.heights, self._cursor = [None] * SKETCH_POINTS, None
        else:
            across, up = ARROWS[key]
            is_mirrored = (self.x[-1] < self.x[0]) != self.plot.box.xInverted()
            # The first key starts at the left, and a new point is level with the one before it.
            start = (SKETCH_POINTS - 1) * is_mirrored if self._cursor is None else self._cursor
            step = 0 if self._cursor is None else -across if is_mirrored else across
            self._cursor = at = min(max(start + step, 0), SKETCH_POINTS - 1)
            height = next(each for each in (self.heights[at], self.heights[start], 0.5) if each is not None)
            self.heights[at] = round(min(max(height + up * _KEY_STEP, 0), 1), 3)
        self._paint()
        self.drawn.emit(tuple(self.heights))

    def _stroke(self, point: QPointF) -> None:
        place = int(np.abs(self.x - point.x()).argmin())
        value = 10 ** min(point.y(), 300) if self.plot.axes["left"].is_log else point.y()
        height = min(max(value / self.top, 0), 1)
        start, first = self._last or (place, height)
        # A quick stroke skips points, which are filled in along it.
        for at in range(min(start, place), max(start, place) + 1):
            share = (at - start) / (place - start) if place != start else 1
            self.heights[at] = round(first + share * (height - first), 3)
        self._last, self._cursor = (place, height), place
        self._paint()

    def _y(self, heights: Floats) -> Floats:
        values = heights * self.top
        return np.log10(np.maximum(values, self.top / 1000)) if self.plot.axes["left"].is_log else values

    def _paint(self) -> None:
        y = self._y(np.array(self.heights, dtype=float))
        known = np.flatnonzero(~np.isnan(y))
        self.line.setData(self.x[known], y[known])
        at = known[known == self._cursor] if self.is_open else known[:0]
        self._dot.setData(self.x[at], y[at])
        self._label.setVisible(len(known) > 1 and not self.is_open)
        if len(known):
            self._label.setPos(self.x[known[len(known) // 4]], y[known[len(known) // 4]])

    def _style(self) -> None:
        self._cover.setBrush(theme.colour("paper"))
        # Broad and faint like a marker pen, so that its colour need not tell it from the curves.
        stroke = pen(ROLE, 9, opacity=0.45)
        stroke.setCapStyle(Qt.PenCapStyle.RoundCap)
        stroke.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        self.line.setPen(stroke)
        self.truth.setPen(pen("test", 3))
