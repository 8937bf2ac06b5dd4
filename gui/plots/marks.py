"""Curves and dots that do no work when they are given what they already show."""

from typing import Any

import numpy as np
import pyqtgraph as pg

from gui.theme import theme


class _Remembering:
    _given: tuple[list[Any], dict[str, Any]] | None = None

    def _is_new(self, data: tuple[Any, ...], options: dict[str, Any]) -> bool:
        last, self._given = self._given, ([np.array(own) for own in data], options)
        if last is None or len(last[0]) != len(data) or last[1].keys() != options.keys():
            return True
        pairs = (*zip(last[0], data, strict=True), *((last[1][name], own) for name, own in options.items()))
        return not all(np.array_equal(*pair) for pair in pairs)


class Curve(_Remembering, pg.PlotCurveItem):
    def setData(self, *data: Any, **options: Any) -> None:
        if self._is_new(data, options):
            super().setData(*data, **options)


class Dots(_Remembering, pg.ScatterPlotItem):
    """Sizes grow with the type."""

    def __init__(self, symbol: str, size: float) -> None:
        self._size = size
        super().__init__(symbol=symbol)

    def setData(self, *data: Any, **options: Any) -> None:
        options["size"] = options.get("size", self._size) * theme.scale
        if self._is_new(data, options):
            super().setData(*data, **options)
            self.setFlag(self.GraphicsItemFlag.ItemHasNoContents, not len(self.data))
