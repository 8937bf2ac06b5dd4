"""The Trade-off view: the fits on the left, error against complexity on the right."""

from collections.abc import Callable

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QStackedWidget

from engine.labs.reading import Reading
from engine.labs.tradeoff import TradeoffResult
from engine.studies.pictures import CurvePicture, PlanePicture
from gui.document import Document
from gui.views.base import View, subject_of
from gui.views.complexity_plot import ComplexityPlot
from gui.views.curve_fits import CurveFits
from gui.views.fits import Fits, Showing
from gui.views.plane_fits import PlaneFits

_FITS: dict[type, Callable[[], Fits]] = {CurvePicture: CurveFits, PlanePicture: PlaneFits}
_SLOWEST_MS, _FASTEST_MS = 800, 90


class TradeoffView(View[TradeoffResult]):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.showing = Showing()
        self._stack = QStackedWidget()
        self._fits: dict[type, Fits] = {}
        self.complexity = ComplexityPlot(document)
        self.complexity.log.toggled.connect(self.redraw)
        self.grid.addWidget(self._stack, 0, 0)
        self.grid.addWidget(self.complexity, 0, 1)
        self.grid.setColumnStretch(0, 58)
        self.grid.setColumnStretch(1, 42)

        self.draw_one = self.add_tool(
            "Draw one", "Add one training set and its fit", "Ctrl+D", self._draw_one
        )
        self.play = self.add_tool("Play", "Keep drawing training sets", "Ctrl+Return", self._on_play, True)
        self.show_all = self.add_tool("Show all", "Show all the fits again", "Ctrl+Shift+D", self._show_all)
        self.show_all.setEnabled(False)
        self._player = QTimer(self, singleShot=True)
        self._player.timeout.connect(self._on_play)

    @property
    def fits(self) -> Fits:
        current = self._stack.currentWidget()
        assert isinstance(current, Fits)
        return current

    def show_result(self, result: TradeoffResult) -> None:
        if self.result and subject_of(self.result.setup.data) != subject_of(result.setup.data):
            self.showing = Showing()
            self.play.setChecked(False)
        super().show_result(result)

    def draw(self, result: TradeoffResult) -> None:
        kind = type(result.errors.picture)
        if kind not in self._fits:
            self._fits[kind] = _FITS[kind]()
            self._fits[kind].selected.connect(self._select)
            self._fits[kind].plot.escaped.connect(self._show_all)
            self._stack.addWidget(self._fits[kind])
        self._stack.setCurrentWidget(self._fits[kind])
        self.complexity.draw(result)
        self.fits.draw(result, self.showing.within(self._kept()), self.document.is_dragging)
        self.show_all.setEnabled(self.showing != Showing())

    def reading(self) -> Reading | None:
        selected = self.showing.within(self._kept()).selected
        return (
            self.result.reading_of_fit(selected)
            if self.result and selected is not None
            else super().reading()
        )

    def hideEvent(self, event: QHideEvent) -> None:
        self.play.setChecked(False)
        super().hideEvent(event)

    def _kept(self) -> int:
        return self.result.errors.picture.fits.shape[1] if self.result else 0

    def _select(self, fit: int | None) -> None:
        self.showing = Showing(self.showing.drawn, fit)
        self.redraw()

    def _draw_one(self) -> None:
        if self.result:
            self.showing = Showing((self.showing.drawn or 0) % self._kept() + 1)
            self.redraw()

    def _on_play(self) -> None:
        if not self.play.isChecked():
            self._player.stop()
            return
        self._draw_one()
        drawn = self.showing.drawn or 0
        if drawn >= self._kept():
            self._show_all()
        else:
            # Slow enough at first to follow each fit, then fast enough to see the average settle.
            self._player.start(max(_FASTEST_MS, round(_SLOWEST_MS * 0.88**drawn)))

    def _show_all(self) -> None:
        self.play.setChecked(False)
        self.showing = Showing()
        self.redraw()
