"""The pins and the current setup, each in a column of its own: fits above, and error against complexity."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from engine.document.pins import differences
from engine.labs.tradeoff.result import TradeoffResult
from engine.studies.pictures import CurvePicture
from gui.document import Document
from gui.views.compare.panel import Panel
from gui.views.tradeoff.complexity_plot import ComplexityPlot

_FITS_DRAWN = 9


class _Fits(Panel):
    meaning = None


class _Errors(ComplexityPlot):
    meaning = None


class SideBySide(QWidget):
    """The columns share their scales. Only the last, which is the current setup, can be edited."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.columns: list[tuple[_Fits, _Errors]] = []
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        for row, share in enumerate((2, 3)):
            self._grid.setRowStretch(row, share)

    def draw(self, results: Sequence[TradeoffResult]) -> None:
        while len(self.columns) < len(results):
            self._add_column()
        *pins, current = (result.setup for result in results)
        names = differences(pins, current)
        ends = [r.picture.y_range for r in results if isinstance(r.picture, CurvePicture)]
        view = (min(low for low, _ in ends), max(high for _, high in ends)) if ends else None
        top = 2.5 * max(float(result.errors.value["test_error"].min()) for result in results) or 1
        for place, (fits, errors) in enumerate(self.columns):
            self._grid.setColumnStretch(place, int(place < len(results)))
            for plot in (fits, errors):
                plot.setVisible(place < len(results))
            if place >= len(results):
                continue
            result, is_pin = results[place], place < len(pins)
            fits.frame(result.picture, view, False)
            fits.show_model(result.picture, result.pictured, _FITS_DRAWN, names[place] or "as now")
            fits.canvas.unsetCursor()
            errors.fixed_y = 0, top
            errors.draw(result, 0, False)
            errors.title.setText(f"Best: {result.axis.label(result.best)}")
            errors.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents, is_pin)
            errors.setFocusPolicy(Qt.FocusPolicy.NoFocus if is_pin else Qt.FocusPolicy.StrongFocus)

    def _add_column(self) -> None:
        column = _Fits(), _Errors(self._document)
        column[1].log.hide()
        column[1].log.setProperty("unused", True)
        for row, plot in enumerate(column):
            self._grid.addWidget(plot, row, len(self.columns))
        self.columns.append(column)
