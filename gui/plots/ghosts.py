"""Faint copies of a plot's curves, kept from a pinned result."""

from collections.abc import Hashable
from typing import Any

import pyqtgraph as pg
from PySide6.QtGui import QPen

_OPACITY = 0.32


class Ghosts:
    """They show only while the axes mean what they meant when the copies were taken."""

    def __init__(self, box: Any) -> None:
        self._box = box
        self.sources: list[Any] = []
        self.items: list[Any] = []
        self._meaning: Hashable = None

    def keep(self, meaning: Hashable) -> None:
        self._meaning = meaning
        while len(self.items) < len(self.sources):
            self.items.append(pg.PlotCurveItem(connect="finite"))
            self.items[-1].setOpacity(_OPACITY)
            self.items[-1].setZValue(-0.5)
            self._box.addItem(self.items[-1], ignoreBounds=True)
        for ghost, source in zip(self.items, self.sources, strict=True):
            x, y = source.getData()
            ghost.setData(*(([], []) if x is None or not source.isVisible() else (x.copy(), y.copy())))
        self.restyle()

    def show_if(self, meaning: Hashable) -> None:
        for ghost in self.items:
            ghost.setVisible(meaning is not None and meaning == self._meaning)

    def restyle(self) -> None:
        for ghost, source in zip(self.items, self.sources, strict=False):
            stroke = QPen(source.opts["pen"])
            stroke.setWidthF(1.5 * stroke.widthF())
            ghost.setPen(stroke)
