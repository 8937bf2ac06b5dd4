"""Faint copies of a plot's curves, kept from pinned results."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF

from gui.plots.marks import Curve
from gui.theme import px, theme, typeset

_OPACITY = 0.32
# How far across the plot each pin's number is tried, so that the numbers of two pins do not meet.
_TAG_SHARES = (0.62, 0.72, 0.82, 0.52)
_TAG_ROOM = 17


class Ghosts:
    """A pin's show only while the axes mean what they meant when its copies were taken.

    With several pins, each ghost carries the number of its own.
    """

    def __init__(self, box: Any) -> None:
        self._box = box
        self.sources: list[Any] = []
        self.tags: list[Any] = []
        self._layers: list[list[Curve]] = []
        self._meanings: list[Hashable] = []
        # The colour of each tag on show is that of one of these.
        self._tagged: list[Curve] = []
        box.sigResized.connect(self._place_tags)

    @property
    def items(self) -> list[Curve]:
        return [ghost for layer in self._layers for ghost in layer]

    def clear(self) -> None:
        self._meanings = []
        self.show_if(None)

    def keep(self, meaning: Hashable, pin: int) -> None:
        """Copies the curves as they are now. Pins come in order, though a new plot misses the first ones."""
        self._meanings += [None] * (pin - len(self._meanings)) + [meaning]
        self._layers += [[] for _ in range(len(self._layers), pin + 1)]
        layer = self._layers[pin]
        while len(layer) < len(self.sources):
            layer.append(Curve(self._box))
            layer[-1].setOpacity(_OPACITY)
            layer[-1].setZValue(-0.5)
        for ghost, source in zip(layer, self.sources, strict=True):
            ghost.setData(*(source.getData() if source.isVisible() else ([], [])))
            ghost.keep_as_pixels(True)
        self.restyle()

    def show_if(self, meaning: Hashable, pins: int = 0) -> None:
        """`pins` is how many there are in all."""
        self._meanings += [None] * (pins - len(self._meanings))
        for pin, layer in enumerate(self._layers):
            for ghost in layer:
                ghost.setVisible(meaning is not None and self._meanings[pin : pin + 1] == [meaning])
        self._place_tags()

    def restyle(self) -> None:
        for layer in self._layers:
            for ghost, source in zip(layer, self.sources, strict=False):
                stroke = source.pen()
                stroke.setWidthF(1.5 * stroke.widthF())
                ghost.setPen(stroke)
        for tag, ghost in zip(self.tags, self._tagged, strict=False):
            tag.fill = pg.mkBrush(theme.colour("paper", 0.85))
            tag.setColor(ghost.pen().color())

    def _place_tags(self) -> None:
        if len(self._meanings) < 2 and not self._tagged:
            return
        found: list[tuple[int, Curve, QPointF]] = []
        for pin, layer in enumerate(self._layers if len(self._meanings) > 1 else ()):
            for ghost, source in zip(layer, self.sources, strict=False):
                is_apart = ghost.isVisible() and not _coincide(ghost, source)
                if (
                    is_apart
                    and (place := self._free_place(ghost, pin, [at for _, _, at in found])) is not None
                ):
                    found.append((pin, ghost, place))
        while len(self.tags) < len(found):
            self.tags.append(typeset(pg.TextItem(anchor=(0.5, 0.5)), 0.8, bold=True))
            self.tags[-1].textItem.document().setDocumentMargin(1)
            self.tags[-1].setZValue(11)
            self._box.addItem(self.tags[-1], ignoreBounds=True)
        for tag, (pin, _, place) in zip(self.tags, found, strict=False):
            tag.setText(str(pin + 1))
            tag.setPos(place)
        for count, tag in enumerate(self.tags):
            tag.setVisible(count < len(found))
        self._tagged = [ghost for _, ghost, _ in found]
        self.restyle()

    def _free_place(self, ghost: Curve, pin: int, taken: Sequence[QPointF]) -> QPointF | None:
        """A point of the curve that is in view, and clear of the other tags."""
        corner, far = np.array(self._box.targetRange()).T
        shares = (np.column_stack(ghost.getData()) - corner) / (far - corner)
        # Halfway between two points, since a marker stands on the points themselves.
        shares = (shares[1:] + shares[:-1]) / 2
        shares = shares[(np.abs(shares - 0.5) < 0.48).all(axis=1)]
        pixels, is_free = np.array([self._box.width(), self._box.height()]), np.ones(len(shares), dtype=bool)
        for other in taken:
            gaps = (shares - (np.array(other.toTuple()) - corner) / (far - corner)) * pixels
            is_free &= np.abs(gaps).max(axis=1) > px(_TAG_ROOM)
        if not is_free.any():
            return None
        nearest = np.abs(shares[is_free, 0] - _TAG_SHARES[pin % len(_TAG_SHARES)]).argmin()
        return QPointF(*(corner + shares[is_free][nearest] * (far - corner)))


def _coincide(ghost: Curve, source: Any) -> bool:
    pairs = zip(ghost.getData(), source.getData(), strict=True)
    return source.isVisible() and all(np.array_equal(old, new, equal_nan=True) for old, new in pairs)
