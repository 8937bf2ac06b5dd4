"""Text that moves, shrinks or wraps to stay whole when its plot is short of room."""

from collections.abc import Sequence
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QFont, QFontMetrics, QPainter, QPaintEvent, QResizeEvent

from gui.plots.headings import Legend, Title
from gui.theme import font, theme, typeset

# A title that would have to shrink further takes a second line.
_LEAST_ON_ONE_LINE = 0.85
_LEAST = 0.55
_LEGEND_SIZE = 0.93


class Label(pg.TextItem):
    """A label in data coordinates, which stays inside its box unless its own place is out of view."""

    def __init__(self, box: Any, anchor: tuple[float, float]) -> None:
        self._box = box
        super().__init__(anchor=anchor)
        box.addItem(self, ignoreBounds=True)
        box.scene().sigPrepareForPaint.connect(self.keep_inside)

    def updateTextPos(self) -> None:
        """Left to `keep_inside`, which knows the final place. Moving the words twice would cost a repaint."""

    def setAnchor(self, anchor: tuple[float, float]) -> None:
        if tuple(self.anchor) != tuple(anchor):
            super().setAnchor(anchor)
            self.update()

    def keep_inside(self) -> None:
        if not self.isVisible():
            return
        # Its own turn to follow the view may come later.
        self.updateTransform()
        frame, words = self.mapRectFromItem(self._box, self._box.rect()), self.textItem
        size = words.boundingRect().size()
        if size.isEmpty() or frame.isEmpty():
            return
        scale = min(1, max(frame.width() / size.width(), _LEAST))
        width, height = size.width() * scale, size.height() * scale
        x, y = -self.anchor.x() * width, -self.anchor.y() * height
        if frame.adjusted(-1, -1, 1, 1).contains(QPointF()):
            x = max(min(x, frame.right() - width), frame.left())
            y = max(min(y, frame.bottom() - height), frame.top())
        if scale != words.scale() or (words.pos() - QPointF(x, y)).manhattanLength() > 0.1:
            self.prepareGeometryChange()
            words.setScale(scale)
            words.setPos(x, y)


class FittedTitle(Title):
    def setText(self, text: str) -> None:
        if text != self.text():
            super().setText(text)
            self._claim_lines()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._claim_lines()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self._claim_lines()

    def fitted_font(self) -> QFont | None:
        """The largest in which the whole title fits, if any does."""
        face, room = QFont(self.font()), self.rect().adjusted(self.indent(), 0, 0, 0)
        for pixels in range(face.pixelSize(), int(_LEAST * face.pixelSize()), -1):
            face.setPixelSize(pixels)
            needed = QFontMetrics(face).boundingRect(room, Qt.TextFlag.TextWordWrap, self.text())
            if needed.width() <= room.width() and needed.height() <= room.height():
                return face
        return None

    def paintEvent(self, event: QPaintEvent) -> None:
        face = None if self._share() >= 1 else self.fitted_font()
        if face is None:
            super().paintEvent(event)
            return
        with QPainter(self) as painter:
            painter.setFont(face)
            painter.setPen(theme.colour("test"))
            flags = int(self.alignment()) | Qt.TextFlag.TextWordWrap
            painter.drawText(self.rect().adjusted(self.indent(), 0, 0, 0), flags, self.text())

    def _share(self) -> float:
        """How much of the text fits on one line."""
        return (self.width() - self.indent()) / (self.fontMetrics().horizontalAdvance(self.text()) + 1)

    def _claim_lines(self) -> None:
        wraps = self._share() < _LEAST_ON_ONE_LINE and " " in self.text()
        self.setMinimumHeight(round(1.75 * self.fontMetrics().height()) * wraps)


def fit_legend(legend: Legend, entries: Sequence[tuple[str, str]], width: int) -> None:
    """A legend wraps only between entries, so its type shrinks until the longest one fits."""
    if not entries:
        return
    advance = QFontMetrics(font(_LEGEND_SIZE, bold=True)).horizontalAdvance
    longest = max(advance(text.replace("\t", " ") + "    ") for _, text in entries)
    size = _LEGEND_SIZE * min(1, max((width - legend.indent()) / longest, _LEAST))
    if font(size).pixelSize() != legend.font().pixelSize():
        typeset(legend, size, bold=True)
