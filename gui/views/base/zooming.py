"""Keeps a view's plots at the document's axis ranges, and turns their gestures into new ones."""

import math
from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, QPoint
from PySide6.QtWidgets import QMenu, QWidget

from engine.document.zoom import Axis, AxisRange, latest
from gui.actions import action
from gui.document import Document
from gui.plots.plot import Plot
from gui.plots.zoom import AXES, STEP, Span, Spans
from gui.views.base.range_dialog import RangeDialog
from gui.views.base.table_dialog import TableDialog


class Zooming(QObject):
    """Plots that a view lists under one name, such as Compare's panels, share their ranges."""

    def __init__(
        self, view: QWidget, document: Document, listed: Callable[[], Mapping[str, QWidget]]
    ) -> None:
        super().__init__(view)
        self._view, self._document, self._listed = view, document, listed
        self._names: dict[Plot, str] = {}
        self.dialog: RangeDialog | None = None
        self.tables: TableDialog | None = None
        self.menu: QMenu | None = None

    @property
    def visible(self) -> list[Plot]:
        return [each for each in self._names if each.isVisible()]

    def apply(self) -> bool:
        """Returns whether any plot's ranges have changed, so that it needs drawing again."""
        for name, widget in self._listed().items():
            for plot in [widget] if isinstance(widget, Plot) else widget.findChildren(Plot):
                if plot not in self._names:
                    plot.zoom.wanted.connect(partial(self._change, plot))
                    plot.zoom.reset_wanted.connect(partial(self._reset, plot))
                    plot.menu_wanted.connect(partial(self._show_menu, plot))
                self._names[plot] = name
        changed = [plot.show_zoom(self._spans_of(plot)) for plot in self._names]
        return any(changed)

    def suspend(self) -> None:
        """Automatic ranges until the next `apply`."""
        for plot in self._names:
            plot.show_zoom({})

    def ask(self, plot: Plot | None = None) -> None:
        """Opens the dialog on that plot, or else on the one that has the focus."""
        if not (visible := self.visible):
            return
        plot = plot or _focused(visible)
        if self.dialog is None:
            self.dialog = RangeDialog(self._view)
            self.dialog.typed.connect(self._change)
        self.dialog.ask({self._names[each]: each for each in (*visible, plot)}, self._names[plot])

    def tabulate(self, plot: Plot | None = None) -> None:
        if visible := self.visible:
            self.tables = self.tables or TableDialog(self._view)
            self.tables.show_plot(visible, plot or _focused(visible))

    def close(self) -> None:
        for popup in filter(None, (self.dialog, self.tables, self.menu)):
            popup.close()

    def _spans_of(self, plot: Plot) -> Spans:
        spans: Spans = {}
        for each in self._document.workspace.ranges:
            if self._is_of(each, plot, each.axis):
                ends = each.low, each.high
                spans[each.axis] = (math.log10(each.low), math.log10(each.high)) if each.log else ends
        return spans

    def _is_of(self, chosen: AxisRange, plot: Plot, axis: Axis) -> bool:
        return chosen.is_for(self._names[plot], axis, plot.quantity(axis), plot.zoom.axes[axis].is_log)

    def _change(self, plot: Plot, spans: Mapping[Axis, Span | None], continues: bool = False) -> None:
        ranges = list(self._document.workspace.ranges)
        for axis, span in spans.items():
            partners = [plot.x_partner] if axis == "x" and plot.x_partner in self._names else []
            for each in (plot, *filter(None, partners)):
                ranges = [other for other in ranges if not self._is_of(other, each, axis)]
                # A notch in and a notch out leave the plot as it was, and so not zoomed.
                if span and not np.allclose(
                    span, each.zoom.automatic[axis], rtol=0, atol=1e-6 * np.ptp(span)
                ):
                    ranges.append(self._range(each, axis, span))
        self._document.zoom(latest(ranges), continues)

    def _range(self, plot: Plot, axis: Axis, span: Span) -> AxisRange:
        is_log = plot.zoom.axes[axis].is_log
        low, high = (float(10**end if is_log else end) for end in span)
        name, quantity = self._names[plot], plot.quantity(axis)
        return AxisRange(plot=name, axis=axis, low=low, high=high, quantity=quantity, log=is_log)

    def _reset(self, plot: Plot) -> None:
        self._change(plot, dict.fromkeys(AXES))

    def _show_menu(self, plot: Plot, place: QPoint) -> None:
        menu = self.menu = self.menu or QMenu(self._view)
        menu.clear()
        action(menu, "Zoom &in\t+", partial(plot.zoom.scale, STEP))
        action(menu, "Zoom &out\t−", partial(plot.zoom.scale, 1 / STEP))
        action(menu, "&Axis ranges…\tCtrl+L", partial(self.ask, plot))
        action(menu, "&Reset axes\t0", partial(self._reset, plot)).setEnabled(bool(plot.zoom.chosen))
        action(menu, "As a &table…\tCtrl+Shift+T", partial(self.tabulate, plot))
        menu.popup(place)


def _focused(plots: list[Plot]) -> Plot:
    return next((each for each in plots if each.hasFocus()), plots[0])
