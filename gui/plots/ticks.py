"""Axes and their ticks. Log axes are drawn in log10 coordinates, so no item needs a log mode."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFontMetrics

from gui.theme import font, px, theme

_ROOM = {"bottom": 56, "left": 33}
_MAX_TICKS = 11
_LONGEST_NAME = 400
# The sizes that the names of rows try in turn, before any name is left out.
_ROW_SIZES = 0.93, 0.8, 0.68, 0.56


class PlainAxis(pg.AxisItem):
    """Round values with no SI prefix, or named places; never more labels than there is room for."""

    def __init__(self, side: str) -> None:
        super().__init__(side)
        self.longest_name = 110
        self._is_log = False
        self._is_whole = False
        self._is_absolute = False
        self._names: dict[float, str] | None = None
        self.enableAutoSIPrefix(False)
        self.setStyle(tickLength=-4, hideOverlappingLabels=False, tickTextOffset=5)
        self.setExportMode(False)

    def setExportMode(self, is_exporting: bool, _: object = None) -> None:
        """Turns off the axis's pixel cache during an export, where it would look blurred."""
        self.setCacheMode(self.CacheMode.NoCache if is_exporting else self.CacheMode.DeviceCoordinateCache)

    def setWidth(self, w: float | None = None) -> None:
        """pyqtgraph would draw the ticks afresh even for the same width."""
        if w is None or w != self.fixedWidth:
            super().setWidth(w)

    def restyle(self, name: str) -> None:
        self.setTickFont(font(0.93))
        self.label.setFont(font())
        if self.orientation == "bottom":
            self.setStyle(tickTextHeight=px(18), autoExpandTextSpace=False)
        self.setPen(theme.colour("muted"))
        self.setTextPen(theme.colour("muted"))
        short = QFontMetrics(font()).elidedText(name, Qt.TextElideMode.ElideMiddle, px(_LONGEST_NAME))
        self.setLabel(theme.span("muted", short) if name else None)
        # pyqtgraph centres the label only on a resize.
        self.resizeEvent()

    def resizeEvent(self, event: object = None) -> None:
        super().resizeEvent(event)
        self._fit_name()
        # Clears the pixel cache, or Qt would reuse what it painted while the canvas was tiny.
        self.setCacheMode(self.cacheMode())

    def _fit_name(self) -> None:
        """Shrinks a name that would run off the canvas."""
        if self.label is None or self.parentItem() is None:
            return
        is_left, frame, canvas = self.orientation == "left", self.geometry(), self.parentItem().size()
        middle = frame.center().y() if is_left else frame.center().x()
        room = 2 * min(middle, (canvas.height() if is_left else canvas.width()) - middle)
        length = self.label.boundingRect().width()
        scale = min(1, max(room / length, 0.5))
        self.label.setScale(scale)
        if is_left:
            self.label.setY((frame.height() + scale * length) / 2)
        else:
            self.label.setX((frame.width() - scale * length) / 2)

    def boundingRect(self) -> QRectF:
        # A tick label that overhangs this rectangle is dropped, as the 0 at the foot of an axis would be.
        room = px(10)
        return super().boundingRect().adjusted(-room, -room, room, room)

    def set_scale(
        self,
        log: bool = False,
        whole: bool = False,
        absolute: bool = False,
        names: Mapping[float, str] | None = None,
    ) -> None:
        scale = (log, whole, absolute, dict(names) if names else None)
        if scale != (self._is_log, self._is_whole, self._is_absolute, self._names):
            self._is_log, self._is_whole, self._is_absolute, self._names = scale
            self.setTickFont(font(0.93))
            self.update()

    @property
    def is_log(self) -> bool:
        return self._is_log

    @property
    def names(self) -> Mapping[float, str]:
        """Of its ticks, by place. Empty if they are plain numbers."""
        return self._names or {}

    def generateDrawSpecs(self, painter: Any) -> Any:
        if self.orientation == "left" and self._names:
            low, high = self.range
            self.style["tickFont"] = font(self._row_size(self.geometry().height() / (abs(high - low) or 1)))
        return super().generateDrawSpecs(painter)

    def _row_size(self, pixels_per_unit: float) -> float:
        gaps = (pixels_per_unit * (upper - lower) for lower, upper in pairwise(sorted(self.names)))
        room = min(gaps, default=math.inf)
        return next((size for size in _ROW_SIZES if _row_height(size) <= room), _ROW_SIZES[0])

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
        low, high = sorted((low, high))
        if not high > low or size <= 0:
            return []
        if self._names is not None:
            in_view = [place for place in self._names if low <= place <= high]
            return [(1, self._uncrowded(in_view, size / (high - low)))]
        gap = (high - low) * max(px(_ROOM[self.orientation]) / size, 1 / _MAX_TICKS)
        places = self._round_places(low, high, gap)
        if len(places) < 2:
            # One tick alone gives no scale.
            places = self._uncrowded(self._round_places(low, high, gap / 2), size / (high - low))
        return [(1, self._on_canvas(places))]

    def _round_places(self, low: float, high: float, gap: float) -> list[float]:
        if self._is_log and high - low > 0.7:
            steps = (1, 2, 5) if gap < 0.4 else (1, 3) if gap < 0.55 else (1,)
            stride = math.ceil(gap)
            powers = range(math.floor(low / stride) * stride, math.ceil(high) + 1, stride)
            places = [power + math.log10(step) for power in powers for step in steps]
        elif self._is_log:
            places = [math.log10(v) for v in _round_values(10**low, 10**high, gap * 10**high * 2) if v > 0]
        else:
            places = _round_values(low, high, max(gap, 1) if self._is_whole else gap)
        return [place for place in places if low - 1e-9 * gap <= place <= high + 1e-9 * gap]

    def _on_canvas(self, places: list[float]) -> list[float]:
        """A number cut short by the right edge would read as a smaller one."""
        if self.orientation == "left":
            return places
        (left, right), frame = self.range, self.geometry()
        room = self.parentItem().width() - frame.left()
        return [
            place
            for place, reach in self._half_widths(places).items()
            if frame.width() * (place - left) / (right - left) + reach <= room
        ]

    def _half_widths(self, places: list[float]) -> dict[float, float]:
        widths = map(QFontMetrics(font(0.93)).horizontalAdvance, self.tickStrings(places, 1, None))
        return {place: width / 2 for place, width in zip(places, widths, strict=True)}

    def tickStrings(self, values: Sequence[float], scale: float, spacing: Any) -> list[str]:
        if self._names is not None:
            return [self._short_name(value) for value in values]
        shown = [10**v if self._is_log else abs(v) if self._is_absolute else v for v in values]
        # Years and small counts read better without a separator.
        separator = "," * any(abs(value) >= 1e4 for value in shown)
        return [_tick_text(value, separator) for value in shown]

    def widest_tick(self, low: float, high: float) -> int:
        """In pixels, at the densest ticks that this range may get."""
        places = [place for _, values in self.tickValues(low, high, 1e4) for place in values]
        return round(2 * max(self._half_widths(places).values(), default=0))

    def _short_name(self, place: float) -> str:
        return QFontMetrics(font(0.93)).elidedText(
            (self._names or {})[place], Qt.TextElideMode.ElideRight, px(self.longest_name)
        )

    def _uncrowded(self, places: list[float], pixels_per_unit: float) -> list[float]:
        """Where two labels would overlap, keeps the one that is listed first."""
        if self.orientation == "left":
            reach = dict.fromkeys(places, _row_height(self._row_size(pixels_per_unit)) / 2)
        else:
            reach = {place: half + 7 for place, half in self._half_widths(places).items()}
        kept: list[float] = []
        for place in places:
            if all(abs(place - other) * pixels_per_unit >= reach[place] + reach[other] for other in kept):
                kept.append(place)
        return kept


def _row_height(size: float) -> int:
    return QFontMetrics(font(size)).height() - 4


def _round_values(low: float, high: float, gap: float) -> list[float]:
    unit = 10.0 ** math.floor(math.log10(gap))
    step = next(unit * multiple for multiple in (1, 2, 5, 10) if unit * multiple >= gap)
    return [count * step for count in range(math.floor(low / step), math.ceil(high / step) + 1)]


def _tick_text(value: float, separator: str) -> str:
    text = f"{value:{separator}.10g}"
    if 1e6 <= abs(value) < 1e12:
        text = f"{value / 1e6:.10g}M" if abs(value) < 1e9 else f"{value / 1e9:.10g}B"
    elif value and not 1e-3 <= abs(value) < 1e6:
        digits, power = f"{value:.9e}".split("e")
        text = f"{digits.rstrip('0').rstrip('.')}e{int(power)}"
    return text.replace("-", "−")
