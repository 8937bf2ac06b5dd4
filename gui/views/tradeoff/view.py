"""The Trade-off view: the fits on the left, error against complexity on the right."""

from collections.abc import Callable

from PySide6.QtWidgets import QStackedWidget, QWidget

from engine.document.lesson import ViewState
from engine.labs.base.reading import Reading
from engine.labs.tradeoff.lab import TradeoffResult
from engine.studies.pictures import CurvePicture, PlanePicture
from gui.document import Document
from gui.views.base.player import Player
from gui.views.base.view import View
from gui.views.tradeoff.complexity_plot import ComplexityPlot
from gui.views.tradeoff.curve_fits import CurveFits
from gui.views.tradeoff.fits import Fits, Showing
from gui.views.tradeoff.plane_fits import PlaneFits
from gui.views.tradeoff.terms_plot import TermsPlot

_FITS: dict[type, Callable[[Document], Fits]] = {CurvePicture: CurveFits, PlanePicture: PlaneFits}


class TradeoffView(View[TradeoffResult]):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._selected: int | None = None
        self._stack = QStackedWidget()
        self._fits: dict[type, Fits] = {}
        self.complexity = ComplexityPlot(document)
        self.complexity.log.toggled.connect(self.redraw)
        self.grid.addWidget(self._stack, 0, 0)
        self.terms = TermsPlot()
        self.grid.addWidget(self.complexity, 0, 1)
        self.grid.addWidget(self.terms, 0, 1)
        self.grid.setColumnStretch(0, 58)
        self.grid.setColumnStretch(1, 42)
        self.player = Player(
            self, "training set and its fit", lambda: _kept_fits(self.result) if self.result else 0
        )
        self.player.moved.connect(lambda: self._select(None))

    @property
    def fits(self) -> Fits:
        current = self._stack.currentWidget()
        assert isinstance(current, Fits)
        return current

    @property
    def showing(self) -> Showing:
        return Showing.of(self.state_for(self.result)) if self.result else Showing()

    def show_result(self, result: TradeoffResult) -> None:
        if self.result and self.result.setup.data.subject != result.setup.data.subject:
            self._selected = None
            self.player.reset()
        super().show_result(result)

    def state_for(self, result: TradeoffResult) -> ViewState:
        kept = _kept_fits(result)
        return ViewState(
            drawn=self.player.drawn_of(kept),
            selected=self._selected if (self._selected or 0) < kept else None,
            log=self.complexity.log.isChecked(),
        )

    def draw(self, result: TradeoffResult, state: ViewState) -> None:
        kind, showing = type(result.errors.picture), Showing.of(state)
        if kind not in self._fits:
            self._fits[kind] = _FITS[kind](self.document)
            self._fits[kind].selected.connect(self._select)
            self._fits[kind].plot.escaped.connect(self.player.finish)
            self._stack.addWidget(self._fits[kind])
        self._stack.setCurrentWidget(self._fits[kind])
        self.complexity.draw(result, showing.highlighted or 0, state.log)
        if result.expansion:
            self.terms.draw(result, showing.drawn)
        self._fits[kind].draw(result, showing, self.document.is_dragging)

    def reading(self, result: TradeoffResult, state: ViewState) -> Reading:
        fit = Showing.of(state).highlighted if result.is_blind else state.selected
        return result.reading if fit is None else result.reading_of_fit(fit)

    def update_current(self, result: TradeoffResult, state: ViewState) -> None:
        self.player.show_all.setEnabled(Showing.of(state) != Showing())

    def plots(self) -> dict[str, QWidget]:
        left = {"fits": self.fits.plot, "error-sources": self.fits.below} if self._fits else {}
        return {**left, "complexity": self.complexity, "terms": self.terms}

    def absent_plots(self, result: TradeoffResult) -> set[str]:
        if result.is_blind:
            return {"error-sources", "terms"}
        return {"complexity" if result.expansion else "terms"}

    def view_state(self) -> ViewState:
        return ViewState(
            drawn=self.player.drawn, selected=self._selected, log=self.complexity.log.isChecked()
        )

    def restore(self, view_state: ViewState) -> None:
        self.player.reset(view_state.drawn)
        self.complexity.log.setChecked(view_state.log)
        self._select(view_state.selected)

    def _select(self, fit: int | None) -> None:
        self._selected = fit
        self.redraw()


def _kept_fits(result: TradeoffResult) -> int:
    return result.errors.picture.fits.shape[1]
