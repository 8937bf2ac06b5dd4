"""Faint copies of a plot's curves, kept from a pinned result."""

from collections.abc import Hashable
from typing import Any

from gui.plots.marks import Curve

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
            self.items.append(Curve(self._box))
            self.items[-1].setOpacity(_OPACITY)
            self.items[-1].setZValue(-0.5)
        for ghost, source in zip(self.items, self.sources, strict=True):
            ghost.setData(*(source.getData() if source.isVisible() else ([], [])))
        self.restyle()

    def show_if(self, meaning: Hashable) -> None:
        for ghost in self.items:
            ghost.setVisible(meaning is not None and meaning == self._meaning)

    def restyle(self) -> None:
        for ghost, source in zip(self.items, self.sources, strict=False):
            stroke = source.pen()
            stroke.setWidthF(1.5 * stroke.widthF())
            ghost.setPen(stroke)
