"""Curves, dots and bars that cost little to change in every frame."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainterPath
from PySide6.QtWidgets import QGraphicsPathItem

from gui.theme import theme

# A curve of fewer points is drawn as quickly as a layer of pixels is copied.
_MIN_CACHED_POINTS = 100


class _Boxed:
    """Claims the whole of its box, since working out its own bounds takes as long as painting it."""

    def __init__(self, box: Any, *given: Any, **options: Any) -> None:
        self._box = box
        super().__init__(*given, **options)
        box.addItem(self, ignoreBounds=True)

    def boundingRect(self) -> QRectF:
        (left, right), (bottom, top) = self._box.state["viewRange"]
        return QRectF(left, bottom, right - left, top - bottom)

    def shape(self) -> QPainterPath:
        """Clicks and hovering belong to the plot."""
        return QPainterPath()


class Curve(_Boxed, QGraphicsPathItem):
    """A line that breaks at NaN or, given a brush, the region that it encloses."""

    _x = _y = np.zeros(0)

    def setData(self, x: Any, y: Any) -> None:
        """A curve that stays the same from one picture to the next is kept as pixels."""
        x, y = np.array(x, dtype=float), np.array(y, dtype=float)
        is_same = x.tobytes() == self._x.tobytes() and y.tobytes() == self._y.tobytes()
        self.keep_as_pixels(is_same)
        if not is_same:
            self._x, self._y = x, y
            self.setPath(pg.arrayToQPath(x, y, connect="finite"))

    def keep_as_pixels(self, is_kept: bool) -> None:
        is_worth_it = is_kept and len(self._x) >= _MIN_CACHED_POINTS
        mode = self.CacheMode.DeviceCoordinateCache if is_worth_it else self.CacheMode.NoCache
        if mode != self.cacheMode():
            self.setCacheMode(mode)

    def setExportMode(self, is_exporting: bool, _: object = None) -> None:
        self.keep_as_pixels(False)

    def getData(self) -> tuple[Any, Any]:
        return self._x, self._y


class Bars(_Boxed, pg.BarGraphItem):
    def __init__(self, box: Any) -> None:
        super().__init__(box, x0=0, width=0, y0=0, height=0)


class Dots(_Boxed, pg.ScatterPlotItem):
    """Sizes grow with the type. Setting the data that is already shown is skipped, for speed."""

    _given: dict[str, Any] | None = None

    def __init__(self, box: Any, symbol: str, size: float) -> None:
        self._size = size
        super().__init__(box, symbol=symbol)

    def setData(self, x: Any = (), y: Any = (), **options: Any) -> None:
        options["size"] = options.get("size", self._size) * theme.scale
        last, given = self._given or {}, {"x": np.array(x), "y": np.array(y), **options}
        if last.keys() != given.keys() or not all(np.array_equal(last[key], given[key]) for key in given):
            self._given = given
            super().setData(**given)
            self.setFlag(self.GraphicsItemFlag.ItemHasNoContents, not len(self.data))
