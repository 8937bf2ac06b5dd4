"""Dragging, adding and deleting the points of the data set on a plot."""

from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, Qt
from PySide6.QtGui import QKeyEvent

from engine.labs.base.points import MAX_POINTS, MIN_POINTS
from engine.task import Floats
from gui.document import Document
from gui.plots.plot import Plot
from gui.plots.zoom import ARROWS
from gui.theme import px

HELP = "Drag a point. Right-click to delete one or add one; with Shift, one of the negative class."
_REACH_PIXELS = 11
_KEY_STEP = 1 / 50
_Key = Qt.Key


class PointEditor(QObject):
    """A point is a row of one value, of x and y, or of x, y and a class.

    Comma and full stop choose a point, Shift with an arrow moves it, Insert adds one and Delete removes it.
    """

    def __init__(self, plot: Plot, document: Document) -> None:
        super().__init__(plot)
        self._plot, self._document = plot, document
        self._points: Floats | None = None
        self._last_chosen: int | None = None
        self._ring = plot.points("warning", size=20, opacity=0.4)
        plot.box.mouseDragEvent = self._on_drag
        plot.canvas.scene().sigMouseClicked.connect(self._on_click)
        plot.installEventFilter(self)
        plot.takes_right_clicks = lambda: self._points is not None
        plot.hint = lambda place: HELP if self._near(place) is not None else ""

    @property
    def _chosen(self) -> int | None:
        """Checked on use and not in `offer`, which is also given the points of a pinned result."""
        is_drawn = self._points is not None and (self._last_chosen or 0) < len(self._points)
        return self._last_chosen if is_drawn else None

    def offer(self, *columns: Floats) -> None:
        """The points that are drawn. With none, nothing can be edited."""
        points = np.column_stack(columns) if columns else None
        self._points = points if points is not None and len(points) <= MAX_POINTS else None
        self._show_chosen()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusOut and not self._document.is_dragging:
            self._last_chosen = None
            self._show_chosen()
        is_key = event.type() == QEvent.Type.KeyPress and self._points is not None
        return is_key and isinstance(event, QKeyEvent) and self._on_key(event)

    def _on_key(self, event: QKeyEvent) -> bool:
        points, chosen, key = self._current(), self._chosen, _Key(event.key())
        is_shifted = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        low, high = np.array(self._plot.box.viewRange()).T
        if key in (_Key.Key_Comma, _Key.Key_Period):
            order, step = points[:, 0].argsort().tolist(), 1 if key == _Key.Key_Period else -1
            self._last_chosen = order[0 if chosen is None else (order.index(chosen) + step) % len(order)]
            self._show_chosen()
        elif key == _Key.Key_Insert:
            self._add((low + high) / 2, is_shifted)
        elif chosen is not None and key == _Key.Key_Delete:
            self._delete(chosen)
        elif chosen is not None and is_shifted and key in ARROWS:
            axes = min(points.shape[1], 2)
            points[chosen, :axes] += (np.array(ARROWS[key]) * (high - low) * _KEY_STEP)[:axes]
            self._document.edit(_change(points))
        else:
            return False
        return True

    def _on_drag(self, event: Any, axis: Any = None) -> None:
        if event.isStart():
            is_left = event.button() == Qt.MouseButton.LeftButton and not self._plot.zoom.is_boxing
            self._last_chosen = self._near(event.buttonDownScenePos()) if is_left else None
        if self._chosen is None:
            self._plot.zoom.on_drag(event)
            return
        event.accept()
        points, place = self._current(), self._data_at(event.scenePos())
        axes = min(points.shape[1], 2)
        # A lone value may leave the plot, which is how an outlier is made.
        points[self._chosen, :axes] = (
            place[0] if axes == 1 else np.clip(place, *np.array(self._plot.box.viewRange()).T)
        )
        self._document.drag(_change(points))
        if event.isFinish():
            self._last_chosen = None
            self._document.end_drag()

    def _on_click(self, event: Any) -> None:
        is_inside = self._plot.box.sceneBoundingRect().contains(event.scenePos())
        if event.button() != Qt.MouseButton.RightButton or self._points is None or not is_inside:
            return
        near = self._near(event.scenePos())
        if near is None:
            self._add(
                self._data_at(event.scenePos()), bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
            )
        else:
            self._delete(near)

    def _add(self, place: Floats, is_negative: bool) -> None:
        points = self._current()
        self._document.edit(_change(np.vstack([points, np.r_[place, not is_negative][: points.shape[1]]])))

    def _delete(self, point: int) -> None:
        if len(points := self._current()) > MIN_POINTS:
            self._last_chosen = None
            self._document.edit(_change(np.delete(points, point, axis=0)))

    def _current(self) -> Floats:
        """The newest points: the document may hold edits that are not drawn yet."""
        edited = getattr(self._document.setup, "points", None)
        return np.array(self._points if edited is None else edited, dtype=float)

    def _data_at(self, place: QPointF) -> Floats:
        return np.array(self._plot.box.mapSceneToView(place).toTuple())

    def _near(self, place: QPointF) -> int | None:
        if self._points is None:
            return None
        points = self._current()[:, :2]
        axes = points.shape[1]
        pixels = (points - self._data_at(place)[:axes]) / np.array(self._plot.box.viewPixelSize())[:axes]
        distances = np.linalg.norm(pixels, axis=1)
        return int(distances.argmin()) if distances.min() < px(_REACH_PIXELS) else None

    def _show_chosen(self) -> None:
        if self._points is None or self._chosen is None:
            self._ring.setData([], [])
        else:
            self._ring.setData(*np.r_[self._points[self._chosen], 0][:2, None])


def _change(points: Floats) -> dict[str, Any]:
    return {"points": tuple(tuple(float(f"{value:.6g}") for value in point) for point in points)}
