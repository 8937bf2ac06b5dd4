"""The Trade-off view: the fits on the left, error against complexity on the right."""

from collections.abc import Callable
from functools import cached_property
from typing import TypeVar

from PySide6.QtWidgets import QCheckBox, QStackedWidget, QVBoxLayout, QWidget

from engine.document.lesson import ViewState
from engine.labs.base.reading import Reading
from engine.labs.tradeoff.extra_readings import read_steps, read_terms
from engine.labs.tradeoff.result import TradeoffResult
from engine.studies.pictures import PlanePicture
from gui.document import Document
from gui.plots.plot import Plot
from gui.theme import px
from gui.views.base.player import Player
from gui.views.base.sketching import Easel
from gui.views.base.view import View
from gui.views.tradeoff.complexity_plot import ComplexityPlot
from gui.views.tradeoff.curve_fits import CurveFits
from gui.views.tradeoff.fits import Fits, Showing
from gui.views.tradeoff.forest_plots import CorrelationPlot, ForestVariancePlot
from gui.views.tradeoff.freedom_plots import FreedomPlot, OptimismPlot
from gui.views.tradeoff.plane_fits import PlaneFits
from gui.views.tradeoff.predicted_fits import PredictedFits
from gui.views.tradeoff.side_by_side import SideBySide
from gui.views.tradeoff.terms_plot import TermsPlot
from gui.views.tradeoff.weight_plots import PathsPlot, WeightFits

PlotT = TypeVar("PlotT", bound=Plot)
# In a view that is both narrower and lower than this, two plots would be little but axes and labels.
_LEAST_FOR_A_PAIR = 560


class TradeoffView(View[TradeoffResult]):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._selected: int | None = None
        self._stack = QStackedWidget()
        self._fits: dict[Callable[[Document], Fits], Fits] = {}
        self.complexity = ComplexityPlot(document)
        self.complexity.log.toggled.connect(self.redraw)
        self.grid.addWidget(self._stack, 0, 0)
        self.terms = TermsPlot()
        right = QWidget()
        self._column = QVBoxLayout(right)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._right: dict[str, Plot] = {}
        self._add_right("complexity", self.complexity)
        self._add_right("terms", self.terms)
        self.grid.addWidget(right, 0, 1)
        self.grid.setColumnStretch(0, 58)
        self.grid.setColumnStretch(1, 42)
        self.player = Player(
            self, "training set and its fit", lambda: self.result.kept_fits if self.result else 0
        )
        self.player.moved.connect(lambda: self._select(None))
        self.apart = QCheckBox("Side by side")
        self.apart.setToolTip("Give each pin plots of its own, in place of ghosts")
        self.apart.toggled.connect(self.redraw)
        self.pin_strip.add_control(self.apart)
        self._whole_width: dict[str, QWidget] = {}

    @property
    def fits(self) -> Fits:
        current = self._stack.currentWidget()
        assert isinstance(current, Fits)
        return current

    # Built on first use, which keeps them off the path to the first picture.
    @cached_property
    def paths(self) -> PathsPlot:
        return self._add_right("paths", PathsPlot(self.document, self.complexity), 2)

    @cached_property
    def freedom(self) -> tuple[FreedomPlot, OptimismPlot]:
        above = self._add_right("degrees-of-freedom", FreedomPlot(self.document))
        above.log.toggled.connect(self.complexity.log.setChecked)
        return above, self._add_right("optimism", OptimismPlot(self.document, above), 2)

    @cached_property
    def forest(self) -> tuple[ForestVariancePlot, CorrelationPlot]:
        above = self._add_right("forest-variance", ForestVariancePlot(self.document))
        return above, self._add_right("tree-correlation", CorrelationPlot(self.document, above), 2)

    @cached_property
    def side_by_side(self) -> SideBySide:
        self._whole_width["side-by-side"] = columns = SideBySide(self.document)
        self.grid.addWidget(columns, 0, 0, 1, 2)
        return columns

    @property
    def showing(self) -> Showing:
        return Showing.of(self.state_for(self.result)) if self.result else Showing()

    def show_result(self, result: TradeoffResult) -> None:
        if self.result and self.result.setup.data.subject != result.setup.data.subject:
            self._selected = None
            self.player.reset()
        super().show_result(result)

    def state_for(self, result: TradeoffResult) -> ViewState:
        kept = result.kept_fits
        return ViewState(
            drawn=self.player.drawn_of(kept),
            selected=self._selected if (self._selected or 0) < kept else None,
            log=self.complexity.log.isChecked(),
        )

    def draw(self, result: TradeoffResult, state: ViewState) -> None:
        kind, showing = _left_kind(result), Showing.of(state)
        if kind not in self._fits:
            self._fits[kind] = kind(self.document)
            self._fits[kind].selected.connect(self._select)
            self._fits[kind].probed.connect(self._follow_probe)
            self._fits[kind].plot.escaped.connect(self.player.finish)
            self._stack.addWidget(self._fits[kind])
        self._stack.setCurrentWidget(self._fits[kind])
        self._draw_right(result, showing, state.log)
        self._fits[kind].draw(result, showing, self.document.is_dragging)

    def reading(self, result: TradeoffResult, state: ViewState) -> Reading:
        if point := result.expansion_at(self.fits.probe_share):
            marked = Showing.of(state).highlighted
            if "terms" not in self.document.workspace.hidden_plots:
                return read_terms(point, state.drawn)
            if marked is not None and not result.edited_fit:
                return read_steps(point, marked)
        fit = Showing.of(state).highlighted if result.is_blind else state.selected
        return result.reading if fit is None else result.reading_of_fit(fit)

    def update_current(self, result: TradeoffResult, state: ViewState) -> None:
        self.player.show_all.setEnabled(Showing.of(state) != Showing())
        if "degrees-of-freedom" in self._right:
            self.freedom[0].log.setChecked(state.log)
        if self._is_apart(result):
            self.side_by_side.draw([*self.pins, result])

    def plots(self) -> dict[str, QWidget]:
        left = zip(self.fits.names, (self.fits.plot, self.fits.below), strict=True) if self._fits else ()
        return {**dict(left), **self._right, **self._whole_width}

    def easel(self, result: TradeoffResult, group: str, figure: str) -> Easel | None:
        has_curve = figure in ("test_error", "train_error", *result.errors.parts)
        return Easel(self.complexity, result.axis.positions[list(result.axis.listed)], has_curve)

    def absent_plots(self, result: TradeoffResult) -> set[str]:
        if self._is_apart(result):
            return self.plots().keys() - self._whole_width.keys()
        left = self.fits.names[1:] if self._fits and not self.fits.has_below(result) else ()
        return {*left, *self._whole_width, *self._right.keys() - _right_names(result)}

    def column_shares(self, shown: set[str]) -> tuple[int, ...] | None:
        if self._is_about_the_right(shown):
            return 38, 62
        # The right-hand plot loses more of its width to labels.
        return (50, 50) if self.width() < px(900) else None

    def spare_plots(self, shown: set[str]) -> set[str]:
        is_cramped = max(self.width(), self.height()) < px(_LEAST_FOR_A_PAIR)
        # A question that hides the truth is about the one training set.
        is_blind = self.result is not None and self.result.is_blind
        is_spared = is_cramped and not is_blind and self.document.state.step is not None
        return shown - self._right.keys() if is_spared and self._is_about_the_right(shown) else set()

    def view_state(self) -> ViewState:
        return ViewState(
            drawn=self.player.drawn,
            selected=self._selected,
            log=self.complexity.log.isChecked(),
            side_by_side=self.apart.isChecked() and bool(self.pins),
        )

    def restore(self, view_state: ViewState) -> None:
        self.player.reset(view_state.drawn)
        self.complexity.log.setChecked(view_state.log)
        self.apart.setChecked(view_state.side_by_side)
        self._select(view_state.selected)

    def _is_apart(self, result: TradeoffResult) -> bool:
        return self.apart.isChecked() and bool(self.pins) and not (result.is_blind or self.sketching.sketch)

    def _is_about_the_right(self, shown: set[str]) -> bool:
        """Whoever hides one of the left-hand plots, and keeps the right-hand one, is talking about that."""
        left = self.fits.names if self._fits else ()
        return bool(shown & self._right.keys() and set(left) & set(self.document.workspace.hidden_plots))

    def _follow_probe(self) -> None:
        if self.result and self.result.setup.right_plot == "terms":
            # The pins' terms are at the probe too.
            self._ghosts_of = ()
            self.redraw()

    def _select(self, fit: int | None) -> None:
        self._selected = fit
        self.redraw()

    def _add_right(self, name: str, plot: PlotT, share: int = 3) -> PlotT:
        self._right[name] = plot
        self._column.addWidget(plot, share)
        return plot

    def _draw_right(self, result: TradeoffResult, showing: Showing, is_log: bool) -> None:
        names = _right_names(result)
        self.complexity.draw(result, showing.highlighted or 0, is_log)
        if point := result.expansion_at(self.fits.probe_share):
            self.terms.draw(point, showing.drawn)
        if "paths" in names:
            self.paths.draw(result, showing)
        if "optimism" in names:
            self.freedom[0].draw(result, is_log)
            self.freedom[1].draw(result)
        if "forest-variance" in names:
            for plot in self.forest:
                plot.draw(result)


def _left_kind(result: TradeoffResult) -> type[WeightFits | PredictedFits | PlaneFits | CurveFits]:
    if result.setup.left_plot == "weights":
        return WeightFits
    if result.setup.left_plot == "predicted" and not result.is_blind:
        return PredictedFits
    return PlaneFits if isinstance(result.picture, PlanePicture) else CurveFits


def _right_names(result: TradeoffResult) -> tuple[str, ...]:
    # The marker of a hidden setting would show its value.
    if result.is_blind and result.axis.key.reveals_truth:
        return ()
    has_paths = (
        result.setup.left_plot == "weights" and len(result.axis.values) > 1 and not result.axis.sources
    )
    return {
        "complexity": ("complexity", *["paths"] * has_paths),
        "terms": ("terms",),
        "freedom": ("degrees-of-freedom", "optimism"),
        "trees": ("forest-variance", "tree-correlation"),
    }["complexity" if result.is_blind else result.setup.right_plot]
