"""A small plot on which a curve is drawn, with the mouse or the arrow keys."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QWidget

from engine.document.exercise import CURVES, SKETCH_POINTS, Exercise, curve_of
from engine.homework.judging import quantity_label, true_sketch
from engine.messages import plain
from gui.theme import font, px, theme

Heights = tuple[float | None, ...]
_Align = Qt.AlignmentFlag
_KEY_STEP = 0.05
_LAST = SKETCH_POINTS - 1


class SketchPad(QWidget):
    # Emitted when a stroke or a key has changed `heights`.
    drawn = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.heights: list[float | None] = [None] * SKETCH_POINTS
        self._exercise = Exercise(kind="sketch")
        self._values: dict[str, Any] | None = None
        self._shows_truth = False
        self._last: tuple[int, float] | None = None
        self._cursor = 0
        self.setFixedHeight(px(190))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setAccessibleName("Sketch")
        self.setToolTip(
            "Drag to draw. Or Left and Right choose a point, Up and Down move it, and Delete clears"
        )

    def show_sketch(
        self, exercise: Exercise, heights: Heights, values: dict[str, Any] | None, shows_truth: bool
    ) -> None:
        self._exercise, self._values, self._shows_truth = exercise, values, shows_truth
        if self._last is None:
            self.heights = [*heights, *[None] * (SKETCH_POINTS - len(heights))]
        self.update()

    def pixel_at(self, share: float, height: float) -> QPointF:
        frame = self._frame()
        return QPointF(frame.left() + share * frame.width(), frame.bottom() - height * frame.height())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._stroke(event.position())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._last is not None:
            self._stroke(event.position())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._last = None
        self.drawn.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        across = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}.get(key, 0)
        up = {Qt.Key.Key_Down: -_KEY_STEP, Qt.Key.Key_Up: _KEY_STEP}.get(key, 0)
        if key in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.heights = [None] * SKETCH_POINTS
        elif across or up:
            # A new point starts level with the one before it.
            before = self.heights[self._cursor]
            self._cursor = min(max(self._cursor + across, 0), _LAST)
            height = next(each for each in (self.heights[self._cursor], before, 0.5) if each is not None)
            self.heights[self._cursor] = round(min(max(height + up, 0), 1), 3)
        else:
            super().keyPressEvent(event)
            return
        self.update()
        self.drawn.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(self._frame(), theme.colour("paper"))
            self._paint_axes(painter)
            if self._shows_truth and curve_of(self._values, self._exercise.quantity):
                painter.setPen(QPen(theme.colour("test"), px(2), Qt.PenStyle.DashLine))
                painter.drawPolyline(self._line(true_sketch(self._exercise, self._values).tolist()))
            painter.setPen(QPen(theme.colour("estimate"), px(3), c=Qt.PenCapStyle.RoundCap))
            painter.drawPolyline(self._line(self.heights))
            if self.hasFocus():
                height = self.heights[self._cursor]
                centre = self.pixel_at(self._cursor / _LAST, 0.5 if height is None else height)
                painter.drawEllipse(centre, px(3), px(3))

    def _paint_axes(self, painter: QPainter) -> None:
        frame, line, exercise = self._frame(), px(18), self._exercise
        curve = curve_of(self._values, exercise.quantity)
        painter.setPen(theme.colour("border"))
        painter.drawRect(frame)
        painter.drawLine(self.pixel_at(0, 0.5), self.pixel_at(1, 0.5))
        painter.setFont(font(0.9))
        painter.setPen(theme.colour("muted"))
        for share in (0, 0.5, 1):
            box = QRectF(0, self.pixel_at(0, share).y() - line / 2, frame.left() - 4, line)
            painter.drawText(box, _Align.AlignRight | _Align.AlignVCenter, plain(share * exercise.top, 3))
        for place in {round(quarter * (len(curve) - 1) / 4) for quarter in range(5)} if curve else ():
            x, value = self.pixel_at(place / (len(curve) - 1), 0).x(), curve[place][0]
            text = "none" if value is None else plain(value, 3)
            painter.drawText(QRectF(x - px(30), frame.bottom(), px(60), line), _Align.AlignCenter, text)
        group = exercise.quantity.partition(".")[0]
        along = (self._values or {}).get("parameter", "") if group == "sweep" else CURVES.get(group)
        title = f"{quantity_label(exercise.quantity)} against {along or '…'}"
        painter.drawText(
            QRectF(0, 0, self.width(), line),
            _Align.AlignCenter,
            title + " (dashed: true)" * self._shows_truth,
        )

    def _frame(self) -> QRectF:
        return QRectF(self.rect()).adjusted(px(42), px(26), -px(16), -px(20))

    def _line(self, heights: Sequence[float | None]) -> QPolygonF:
        return QPolygonF([self.pixel_at(at / _LAST, y) for at, y in enumerate(heights) if y is not None])

    def _stroke(self, point: QPointF) -> None:
        frame = self._frame()
        place = round(min(max((point.x() - frame.left()) / frame.width(), 0), 1) * _LAST)
        height = min(max((frame.bottom() - point.y()) / frame.height(), 0), 1)
        start, first = self._last or (place, height)
        # A quick stroke skips points, which are filled in along it.
        for at in range(min(start, place), max(start, place) + 1):
            share = (at - start) / (place - start) if place != start else 1
            self.heights[at] = round(first + share * (height - first), 3)
        self._last, self._cursor = (place, height), place
        self.update()
