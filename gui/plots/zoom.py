"""Zooming and panning a plot. As with a handle, a gesture only asks for a change."""

import time
from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, QRect, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QRubberBand, QToolButton, QToolTip

from engine.document.zoom import Axis
from gui.plots.canvas import Canvas
from gui.plots.steady import REACH
from gui.plots.ticks import PlainAxis
from gui.theme import named, px, rich, typeset

Span = tuple[float, float]
Spans = dict[Axis, Span]
AXES: tuple[Axis, Axis] = ("x", "y")
ARROWS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Down: (0, -1),
    Qt.Key.Key_Up: (0, 1),
}
STEP = 1.25
MAX_MAGNIFICATION = 500
_MAX_POWER = 150
_PAN_SHARE = 0.1
_SMALLEST_BOX = 8
# Notches or keys that follow each other this closely are one step to undo.
_SECONDS_OF_PAUSE = 0.8
_CONTROL = Qt.KeyboardModifier.ControlModifier


class Zoom(QObject):
    """Spans are in the plot's coordinates, which are logarithms on a log axis."""

    # Carries Spans, and whether they continue the last gesture.
    wanted = Signal(object, bool)
    reset_wanted = Signal()

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._canvas, self._box = canvas, canvas.box
        self.axes: dict[Axis, PlainAxis] = {"x": canvas.axes["bottom"], "y": canvas.axes["left"]}
        self.automatic: Spans = {"x": (0, 1), "y": (0, 1)}
        self.chosen: Spans = {}
        self.has_badge = True
        self._last_step = -np.inf
        # Whether Ctrl was down when the mouse button was last pressed.
        self.is_boxing = False
        self._band: QRubberBand | None = None
        self.badge = typeset(named(QToolButton(), "more"), 0.9)
        self.badge.setText("zoomed ×")
        self.badge.setToolTip(rich("Reset this plot's axes (0)"))
        self.badge.setAccessibleName("Reset this plot's axes")
        self.badge.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.badge.clicked.connect(self.reset_wanted)
        self.badge.hide()
        canvas.viewport().installEventFilter(self)

    def choose(self, chosen: Spans) -> None:
        self.chosen = chosen
        self.badge.setVisible(self.has_badge and bool(chosen))

    def shown(self, axis: Axis) -> Span:
        return self.allowed(axis, self.chosen[axis]) if axis in self.chosen else self.automatic[axis]

    def allowed(self, axis: Axis, span: Span) -> Span:
        """The nearest span that can be drawn truly, and in good time. See `drawable`."""
        low, high = self.automatic[axis]
        floor, ceiling = low - REACH * (high - low), high + REACH * (high - low)
        if self.axes[axis].is_log:
            floor, ceiling = max(floor, -_MAX_POWER), min(ceiling, _MAX_POWER)
        least = (high - low) / MAX_MAGNIFICATION
        start = min(max(span[0], floor), ceiling - least)
        return start, max(min(span[1], ceiling), start + least)

    def scale(self, factor: float, about: QPointF | None = None, only: Axis | None = None) -> None:
        """A factor above 1 zooms in. The point `about` stays where it is, or else the centre does."""
        # Named rows would only be cut off, so they stay unless their own axis is meant.
        has_rows = bool(self.axes["y"].names) and not self.axes["x"].names
        axes = (only,) if only else AXES[: 2 - has_rows]
        spans: Spans = {}
        for axis, (low, high) in self._on_screen().items():
            if axis in axes:
                fixed = (low + high) / 2 if about is None else about.x() if axis == "x" else about.y()
                spans[axis] = fixed + (low - fixed) / factor, fixed + (high - fixed) / factor
        sizes = (np.ptp(self.automatic[axis]) / np.ptp(span) for axis, span in spans.items())
        if factor < 1 or max(sizes) <= MAX_MAGNIFICATION:
            self._step(spans)

    def on_key(self, event: QKeyEvent) -> bool:
        """Returns whether the key is one of its own."""
        key = Qt.Key(event.key())
        if event.modifiers() & _CONTROL:
            if key not in ARROWS:
                return False
            flips = self._box.xInverted(), self._box.yInverted()
            spans: Spans = {}
            for (axis, span), step, flip in zip(self._on_screen().items(), ARROWS[key], flips, strict=True):
                if shift := (-step if flip else step) * _PAN_SHARE * (span[1] - span[0]):
                    spans[axis] = span[0] + shift, span[1] + shift
            self._step(spans)
        elif key in (Qt.Key.Key_Plus, Qt.Key.Key_Equal, Qt.Key.Key_Minus):
            self.scale(1 / STEP if key == Qt.Key.Key_Minus else STEP)
        elif key == Qt.Key.Key_0:
            self.reset_wanted.emit()
        else:
            return False
        return True

    def on_drag(self, event: Any, axis: Any = None) -> None:
        """With Ctrl it draws a box to zoom to. Without, it moves the axes that are zoomed already."""
        event.accept()
        if event.button() == Qt.MouseButton.RightButton:
            return
        if self.is_boxing:
            self._draw_box(event.buttonDownScenePos(), event.scenePos(), event.isFinish())
        elif self.chosen:
            before = event.buttonDownScenePos() if event.isStart() else event.lastScenePos()
            moved = self._box.mapSceneToView(before) - self._box.mapSceneToView(event.scenePos())
            spans = {
                name: (low + shift, high + shift)
                for (name, (low, high)), shift in zip(self._on_screen().items(), moved.toTuple(), strict=True)
                if name in self.chosen
            }
            self._ask(spans, continues=not event.isStart())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QMouseEvent) and event.button() != Qt.MouseButton.NoButton and event.buttons():
            self.is_boxing = bool(event.modifiers() & _CONTROL)
        if not isinstance(event, QWheelEvent):
            return False
        # A wheel alone changes nothing, as a hand may brush it in a lecture.
        if not event.modifiers() & _CONTROL:
            QToolTip.showText(event.globalPosition().toPoint(), "Hold Ctrl to zoom", self._canvas)
        elif notches := event.angleDelta().y() / 120:
            place, frame = event.position(), self._box.sceneBoundingRect()
            only: Axis | None = "y" if place.x() < frame.left() else None
            only = only or ("x" if place.y() > frame.bottom() else None)
            self.scale(STEP ** min(max(notches, -5), 5), self._box.mapSceneToView(place), only)
        return True

    def _on_screen(self) -> Spans:
        return dict(zip(AXES, map(tuple, self._box.targetRange()), strict=True))

    def _draw_box(self, start: QPointF, end: QPointF, is_finished: bool) -> None:
        self._band = self._band or QRubberBand(QRubberBand.Shape.Rectangle, self._canvas.viewport())
        frame = self._box.sceneBoundingRect().toRect()
        area = QRect.span(start.toPoint(), end.toPoint()).intersected(frame)
        self._band.setGeometry(area)
        self._band.setVisible(not is_finished)
        if is_finished:
            corners = [
                self._box.mapSceneToView(QPointF(each)) for each in (area.topLeft(), area.bottomRight())
            ]
            ends = zip(*(corner.toTuple() for corner in corners), strict=True)
            # A box with no height is a stroke along x, and leaves y alone.
            sides = zip(AXES, ends, (area.width(), area.height()), strict=True)
            self._ask(
                {axis: (min(at), max(at)) for axis, at, size in sides if size >= px(_SMALLEST_BOX)}, False
            )

    def _step(self, spans: Spans) -> None:
        continues = time.monotonic() - self._last_step < _SECONDS_OF_PAUSE
        self._ask(spans, continues)
        self._last_step = time.monotonic()

    def _ask(self, spans: Spans, continues: bool) -> None:
        self._last_step = -np.inf
        allowed = {axis: self.allowed(axis, span) for axis, span in spans.items()}
        # An axis round a single value has no length to zoom.
        if usable := {axis: (low, high) for axis, (low, high) in allowed.items() if low < high}:
            self.wanted.emit(usable, continues)
