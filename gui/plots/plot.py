"""A titled plot that follows the theme, answers hovering, and takes clicks and arrow keys."""

import math
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QMarginsF, QPoint, QPointF, QSizeF, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QCursor, QKeyEvent
from PySide6.QtWidgets import QHBoxLayout, QToolTip, QVBoxLayout, QWidget

from engine.document.zoom import Axis
from gui.plots.aspect import at_one_scale, spare_room
from gui.plots.canvas import Canvas
from gui.plots.fitting import FittedTitle, Label, fit_legend
from gui.plots.ghosts import Ghosts
from gui.plots.headings import Legend
from gui.plots.marks import Bars, Curve, Dots
from gui.plots.masking import gives_hover_values
from gui.plots.pens import pen
from gui.plots.terms import meaning_at
from gui.plots.zoom import ARROWS, Span, Spans, Zoom
from gui.theme import px, rich, theme, typeset

_AXIS_WIDTH = 62


class Plot(QWidget):
    """`margin` is the room to the right of the axes, in pixels, for labels at the ends of curves."""

    clicked = Signal(float, float)
    nudged = Signal(int, int)
    escaped = Signal()
    # Carries a place on the screen.
    menu_wanted = Signal(QPoint)
    # A hidden plot follows a change of theme only when it is shown.
    _is_stale = False

    def __init__(self, name: str, help: str, margin: int = 14) -> None:
        super().__init__()
        self.describe: Callable[[float, float], str] | None = None
        self.hint: Callable[[QPointF], str] = lambda _: ""
        self.takes_right_clicks: Callable[[], bool] = lambda: False
        # A plot that shares its x axis, and so is zoomed with it.
        self.x_partner: Plot | None = None
        # Takes the place of the automatic range on a linear y axis.
        self.fixed_y: Span | None = None
        self.is_covered = self._names_rows = False
        # What has been drawn, each with its role, and the labels in the margin.
        self.marks: list[tuple[str, Any]] = []
        self.end_labels: list[Any] = []
        self._has_one_scale = False
        self._spare = 0.0, 0.0
        self.margins = 6, 9, margin, 4
        self._styles: list[Callable[[], None]] = []
        self._axis_names = {"bottom": "", "left": ""}
        self.title = FittedTitle()
        self.title.setText(name)
        self.title.setToolTip(rich(help))
        self.legend = Legend()
        self._legend_entries: Sequence[tuple[str, str]] = ()
        self.canvas = Canvas()
        self.item, self.box, self.axes = self.canvas.item, self.canvas.box, self.canvas.axes
        self.styled(lambda: self.canvas.setMinimumSize(120, min(90, px(90))))
        self.zoom = Zoom(self.canvas)
        self.box.mouseDragEvent = self.zoom.on_drag
        self.box.sigResized.connect(self._keep_aspect, Qt.ConnectionType.QueuedConnection)
        self.ghosts = Ghosts(self.box)
        self.least_axis_width = _AXIS_WIDTH
        self.axes["left"].setWidth(px(_AXIS_WIDTH))
        self.axes["left"].setGrid(28)
        self.canvas.scene().sigMouseClicked.connect(self._on_click)
        self.canvas.scene().sigMouseMoved.connect(self._on_hover)

        self.header = QHBoxLayout()
        self.header.addWidget(self.title, 1)
        self.header.addWidget(self.zoom.badge, 0, Qt.AlignmentFlag.AlignRight)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addLayout(self.header)
        column.addWidget(self.legend)
        column.addWidget(self.canvas, 1)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName(name)
        self.setAccessibleDescription(help)
        self.styled(self._style_frame)
        theme.changed.connect(self._restyle)
        theme.scaled.connect(self._fit_axis)
        theme.scaled.connect(self._fit_legend)

    @property
    def meaning(self) -> Hashable:
        """What the axes stand for, or None if curves from two results cannot be compared on them."""
        return tuple(self._axis_names.values())

    @property
    def shown_ranges(self) -> tuple[Span, Span]:
        """Of x and y: those that were set, unless the user has zoomed."""
        if self._has_one_scale and self.zoom.chosen:
            return at_one_scale(self.zoom)
        return self.zoom.shown("x"), self.zoom.shown("y")

    def quantity(self, axis: Axis) -> str:
        return self._axis_names["bottom" if axis == "x" else "left"]

    def styled(self, style: Callable[[], Any]) -> None:
        """Call `style` now, and whenever the theme changes."""
        self._styles.append(style)
        style()

    def add(self, item: Any) -> Any:
        self.box.addItem(item, ignoreBounds=True)
        return item

    def line(self, role: str, width: float = 2.5, dashes: Sequence[float] = (), opacity: float = 1) -> Any:
        curve = Curve(self.box)
        self.styled(lambda: curve.setPen(pen(role, width, dashes, opacity)))
        if width >= 2 and role not in ("border", "paper") and not role.startswith("#"):
            self.ghosts.sources.append(curve)
        self.marks.append((role, curve))
        return curve

    def points(self, role: str, symbol: str = "o", size: float = 8, opacity: float = 1) -> Any:
        dots = Dots(self.box, symbol, size)
        dots.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
        self.styled(lambda: dots.set_colours(theme.colour(role, opacity), pen("paper", 0.8)))
        self.marks.append((role, dots))
        return dots

    def text(self, role: str, anchor: tuple[float, float], backed: bool = False) -> Any:
        """A label in data coordinates. A `backed` one stays readable over lines."""
        label = Label(self.box, anchor)
        typeset(label, 0.95, bold=True)
        label.setZValue(20)

        def style() -> None:
            label.fill = pg.mkBrush(theme.colour("paper", 0.8) if backed else None)
            label.setColor(theme.colour(role))

        self.styled(style)
        return label

    def name_axes(self, x: str, y: str) -> None:
        if self._axis_names != {"bottom": x, "left": y}:
            self._axis_names = {"bottom": x, "left": y}
            self._style_frame()

    def set_margin(self, margin: int) -> None:
        if margin != self.margins[2]:
            self.margins = *self.margins[:2], margin, self.margins[3]
            self._style_frame()

    def set_legend(self, entries: Sequence[tuple[str, str]]) -> None:
        self.legend.show_entries(entries)
        if entries != self._legend_entries:
            self._legend_entries = entries
            self._fit_legend()

    def cover(self, is_covered: bool) -> None:
        """Hides the names of the curves, while the curves themselves are covered."""
        self.is_covered = is_covered
        self.legend.setVisible(bool(self.legend.entries) and not is_covered)
        for item in (item for labels in self.end_labels for item in labels.items):
            item.setVisible(not is_covered)

    def name_rows(self, names: Sequence[str], x: tuple[float, float]) -> Any:
        """Lays the plot out as named rows from the top down, and returns their heights."""
        rows, axis = -np.arange(len(names), dtype=float), self.axes["left"]
        axis.longest_name = max(axis.longest_name, 170)
        axis.setGrid(False)
        self._names_rows = True
        axis.set_scale(names=dict(zip(rows.tolist(), names, strict=True)))
        self.set_ranges(x, (rows[-1] - 0.55, 0.55))
        self.fit_row_names()
        return rows

    def fit_row_names(self) -> None:
        self.axes["left"].setWidth(self.axes["left"].widest_tick(*self.box.targetRange()[1]) + px(30))

    def bars(self, role: str, opacity: float) -> Any:
        bars = Bars(self.box)
        self.styled(lambda: bars.setOpts(brush=theme.colour(role, opacity), pen=pg.mkPen(None)))
        self.marks.append((role, bars))
        return bars

    def align_with(self, other: "Plot") -> None:
        """Gives both left axes the same width, so that the x axes line up."""
        self.x_partner, other.x_partner = other, self
        width = max(plot.axes["left"].maximumWidth() for plot in (self, other))
        for plot in (self, other):
            plot.axes["left"].setWidth(width)

    def hide_axes(self, *sides: str) -> None:
        for side in sides:
            self.axes[side].hide()

    def set_ranges(self, x: Span, y: Span, has_one_scale: bool = False) -> None:
        """The automatic ranges. With `has_one_scale`, a unit is as long on x as on y."""
        y = self.fixed_y if self.fixed_y and not self.axes["left"].is_log else y
        self.zoom.automatic, self._has_one_scale = {"x": x, "y": y}, has_one_scale
        self._show_ranges()

    def show_zoom(self, chosen: Spans) -> bool:
        """Returns whether that is a change. The plot must then be drawn again."""
        if chosen == self.zoom.chosen:
            return False
        self.zoom.choose(chosen)
        self._show_ranges()
        return True

    def _show_ranges(self) -> None:
        x, y = self.shown_ranges
        if [list(x), list(y)] != self.box.targetRange():
            self.box.setRange(xRange=x, yRange=y, padding=0)
            self._fit_axis()
        self._keep_aspect()

    def _keep_aspect(self) -> None:
        """Widens the margins, so that the axes close round a plane."""
        spare = 0.0, 0.0
        if self._has_one_scale:
            if (canvas := QSizeF(self.canvas.size())) != self.item.size():
                # The margins from a larger canvas keep the plot from shrinking with it.
                self._spare = spare
                self._set_margins()
                self.item.resize(canvas)
            self.canvas.grid.activate()
            room = self.box.size().grownBy(QMarginsF(*self._spare, 0, 0))
            spare = spare_room(room, *self.zoom.automatic.values())
        if math.dist(spare, self._spare) > 0.5:
            self._spare = spare
            self._set_margins()

    def _set_margins(self) -> None:
        self.canvas.grid.setContentsMargins(
            *(px(margin) + spare / 2 for margin, spare in zip(self.margins, self._spare * 2, strict=True))
        )
        self.canvas.grid.activate()

    def _fit_axis(self) -> None:
        name = 30 if self.least_axis_width >= _AXIS_WIDTH else 10
        widest = self.axes["left"].widest_tick(*self.box.targetRange()[1])
        self.axes["left"].setWidth(max(px(self.least_axis_width), widest + px(name)))

    def _fit_legend(self) -> None:
        fit_legend(self.legend, self._legend_entries, self.width())

    def pixel_at(self, x: float, y: float) -> QPointF:
        """Where a point of the data lies on the canvas."""
        return self.box.mapViewToScene(QPointF(x, y))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.zoom.on_key(event):
            return
        if event.key() in ARROWS:
            self.nudged.emit(*ARROWS[Qt.Key(event.key())])
        elif event.key() == Qt.Key.Key_Escape:
            self.escaped.emit()
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.menu_wanted.emit(event.globalPos())

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show and self._is_stale:
            self._restyle()
        if event.type() == QEvent.Type.Resize:
            self._fit_legend()
        if event.type() in (QEvent.Type.FocusIn, QEvent.Type.FocusOut):
            face = self.title.font()
            face.setUnderline(
                self.hasFocus() and self.window().testAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange)
            )
            self.title.setFont(face)
        return super().event(event)

    def _restyle(self) -> None:
        self._is_stale = not self.isVisible()
        if self._is_stale:
            return
        for style in self._styles:
            style()
        self.ghosts.restyle()

    def _style_frame(self) -> None:
        self.canvas.setBackground(theme.colour("paper"))
        for side, axis in self.axes.items():
            axis.restyle(self._axis_names[side])
        # Lay out now, or a new axis name would overlap the ticks for one frame.
        self._set_margins()

    def _data_at(self, place: QPointF) -> tuple[float, float] | None:
        point = self.box.mapSceneToView(place)
        return (point.x(), point.y()) if self.box.sceneBoundingRect().contains(place) else None

    def _on_click(self, event: Any) -> None:
        place, box = event.scenePos(), self.box.sceneBoundingRect()
        point = self._data_at(place)
        # A row's name is part of the row.
        in_row = self._names_rows and self._data_at(QPointF(max(place.x(), box.left()), place.y()))
        if event.button() == Qt.MouseButton.LeftButton and (chosen := point or in_row):
            self.clicked.emit(*chosen)
        elif event.button() == Qt.MouseButton.RightButton and not (point and self.takes_right_clicks()):
            self.menu_wanted.emit(self.canvas.mapToGlobal(event.scenePos().toPoint()))

    def _on_hover(self, place: QPointF) -> None:
        point = self._data_at(place)
        lines = []
        if point and not self.canvas.scene().dragButtons:
            values = self.describe(*point) if self.describe and gives_hover_values(self) else ""
            lines = list(filter(None, (values, self.hint(place))))
        if not self.canvas.scene().dragButtons and (meaning := meaning_at(self.canvas, place)):
            lines.append(meaning)
        text = f"<div style='white-space:pre'>{rich(chr(10).join(lines))}</div>" if lines else ""
        # The scene would replace the text with the box's own tooltip once the pointer rests.
        self.box.setToolTip(text)
        QToolTip.showText(QCursor.pos(), text, self.canvas)
