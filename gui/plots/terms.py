"""The terms that are written on a plot: its axis names, its row names and the labels of its curves."""

import textwrap
from collections.abc import Iterable

from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QGraphicsItem, QGraphicsTextItem

from gui.glossary import Entry, about_label, lab_of
from gui.plots.canvas import Canvas

_LINE_LENGTH = 64


def terms_on(canvas: Canvas) -> list[Entry]:
    labels = [*_texts(canvas.scene().items()), *canvas.axes["left"].names.values()]
    return [entry for label in labels for entry in about_label(label, lab_of(canvas))]


def meaning_at(canvas: Canvas, place: QPointF) -> str:
    """Of the label at a place in the scene, as short plain lines."""
    labels = _texts(canvas.scene().items(place))
    names, frame = canvas.axes["left"].names, canvas.box.sceneBoundingRect()
    if names and place.x() < frame.left() and frame.top() < place.y() < frame.bottom():
        y = canvas.box.mapSceneToView(place).y()
        labels.append(names[min(names, key=lambda row: abs(row - y))])
    found = dict.fromkeys(entry for label in labels for entry in about_label(label, lab_of(canvas)))
    return "\n".join(textwrap.fill(f"{entry.term}. {entry.meaning}", _LINE_LENGTH) for entry in found)


def _texts(items: Iterable[QGraphicsItem]) -> list[str]:
    return [item.toPlainText() for item in items if isinstance(item, QGraphicsTextItem) and item.isVisible()]
