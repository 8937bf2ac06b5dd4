"""Hiding some of a view's plots, so that the others take their room."""

from collections.abc import Mapping

from PySide6.QtWidgets import QGridLayout, QStackedWidget, QWidget


class Arranger:
    def __init__(self, view: QWidget) -> None:
        self._view = view
        self._shown: dict[QWidget, bool] = {}
        self._stretches: dict[QGridLayout, tuple[list[int], list[int]]] = {}

    def show(self, shown: Mapping[QWidget, bool]) -> None:
        if shown == self._shown:
            return
        self._shown = dict(shown)
        holders: dict[QWidget, bool] = {}
        for plot, is_shown in shown.items():
            widget: QWidget | None = plot
            while widget is not None and widget is not self._view:
                holders[widget] = holders.get(widget, False) or is_shown
                widget = widget.parentWidget()
        for widget, is_shown in holders.items():
            # A stack decides for itself which page shows.
            if not isinstance(widget.parentWidget(), QStackedWidget):
                widget.setVisible(is_shown)
        for layout in (widget.layout() for widget in (*holders, self._view)):
            if isinstance(layout, QGridLayout):
                self._close_gaps(layout)

    def _close_gaps(self, grid: QGridLayout) -> None:
        """A grid gives a stretching line its share even when all in it is hidden."""
        rows, columns = self._stretches.setdefault(
            grid,
            (
                list(map(grid.rowStretch, range(grid.rowCount()))),
                list(map(grid.columnStretch, range(grid.columnCount()))),
            ),
        )
        items = [(grid.itemAt(index), grid.getItemPosition(index)) for index in range(grid.count())]
        cells = [cell for item, cell in items if item and not item.isEmpty()]
        for axis, (stretches, setter) in enumerate(
            ((rows, grid.setRowStretch), (columns, grid.setColumnStretch))
        ):
            used = {cell[axis] for cell in cells if cell[axis + 2] == 1}  # type: ignore[index]
            if not any(stretches[line] for line in used):
                used |= {cell[axis] for cell in cells}  # type: ignore[index]
            for line, stretch in enumerate(stretches):
                setter(line, stretch if line in used else 0)
