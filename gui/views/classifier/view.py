"""The Classifier view. The threshold moves every picture, and nothing is refitted."""

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QTabWidget, QWidget

from engine.document.lesson import ViewState
from engine.labs.classifier.result import ClassifierResult
from engine.stats.roc import threshold_text
from gui.document import Document
from gui.plots.confusion import ClassMatrix, ConfusionTable
from gui.views.base.arranging import column_of
from gui.views.base.sketching import Easel
from gui.views.base.view import View
from gui.views.classifier.roc_plot import RocPlot
from gui.views.classifier.score_details import BoundaryPlot, CalibrationPlot, CostPlot, PrecisionRecallPlot
from gui.views.classifier.score_plot import ScorePlot, short

_SWEEP_STEPS, _SWEEP_MS = 80, 90


class ClassifierView(View[ClassifierResult]):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.scores, self.roc, self.confusion = ScorePlot(), RocPlot(), ConfusionTable()
        self.boundary, self.classes = BoundaryPlot(), ClassMatrix()
        self.precision_recall, self.calibration = PrecisionRecallPlot(), CalibrationPlot()
        self.cost = CostPlot()
        self.details = QTabWidget(documentMode=True)
        self.details.tabBar().setDrawBase(False)
        self.details.tabBar().setExpanding(False)
        self.details.setAccessibleName("More about these scores")
        pages = {
            "Boundary": self.boundary,
            "All classes": self.classes,
            "Precision-recall": self.precision_recall,
            "Calibration": self.calibration,
            "Cost": self.cost,
        }
        for title, page in pages.items():
            self.details.addTab(page, title)
        self.grid.addWidget(column_of((self.scores, 10), (self.details, 11)), 0, 0)
        self.grid.addWidget(column_of((self.roc, 1), (self.confusion, 0)), 0, 1)
        self.grid.setColumnStretch(0, 55)
        self.grid.setColumnStretch(1, 45)

        self.play = self.add_tool(
            "Play", "Lower the threshold and draw the ROC as it goes", "Ctrl+Return", self._on_play, True
        )
        self.go_to_best = self.add_tool(
            "Cheapest", "Move the threshold to the lowest cost", "Ctrl+B", self._go_to_best
        )
        # Not in `draw`, since an exercise may show no plots.
        document.changed.connect(self._enable_tools)
        self._enable_tools()
        self._sweep = QTimer(self, interval=_SWEEP_MS)
        self._sweep.timeout.connect(self._sweep_on)
        self._points_to_visit: list[int] = []

        self.scores.handle.dragged.connect(lambda x: document.drag({"threshold": self.scores.rounded(x)}))
        self.scores.clicked.connect(lambda x, _: document.edit({"threshold": self.scores.rounded(x)}))
        self.scores.nudged.connect(lambda right, _: self._step(-right))
        self.roc.knob.dragged.connect(lambda x, y: document.drag(self._threshold_near(x, y)))
        self.roc.clicked.connect(lambda x, y: document.edit(self._threshold_near(x, y)))
        self.roc.nudged.connect(lambda right, up: self._step(right + up))
        self.cost.clicked.connect(self.scores.clicked)
        self.cost.nudged.connect(self.scores.nudged)
        self.roc.describe = self._describe_roc
        for grip in (self.scores.handle, self.roc.knob):
            grip.released.connect(document.end_drag)

    def state_for(self, result: ClassifierResult) -> ViewState:
        """While Play runs, the ROC is drawn only as far as the threshold."""
        if not self.play.isChecked():
            return ViewState()
        return ViewState(drawn=int((result.scored.roc.thresholds >= result.threshold).sum()))

    def draw(self, result: ClassifierResult, state: ViewState) -> None:
        self.scores.draw(result)
        for star in (self.roc.cheapest, self.cost.cheapest):
            star.setVisible(not self.document.workspace.conceals)
        self.roc.draw(result, state.drawn, not self.document.state.is_asking)
        scored = result.scored
        self.confusion.show_counts(result.confusion, short(scored.negative), short(scored.positive))
        self.confusion.rates.setText("" if self.masks_figures() else _unbroken(result.more_rates))
        if scored.class_matrix is not None:
            self.classes.show_counts([short(name) for name in scored.classes], scored.class_matrix)
        for plot in (self.boundary, self.precision_recall, self.calibration, self.cost):
            plot.draw(result)

    def update_current(self, result: ClassifierResult, state: ViewState) -> None:
        """Offers only the pages of details that apply to these scores."""
        scored = result.scored
        applies = (
            scored.surface is not None,
            scored.class_matrix is not None,
            True,
            scored.are_probabilities,
            True,
        )
        if applies != tuple(map(self.details.isTabVisible, range(len(applies)))):
            for place, is_visible in enumerate(applies):
                self.details.setTabVisible(place, is_visible)
            self.details.setCurrentIndex(applies.index(True))

    def plots(self) -> dict[str, QWidget]:
        return {"scores": self.scores, "details": self.details, "roc": self.roc, "confusion": self.confusion}

    def column_shares(self, shown: set[str]) -> tuple[int, ...] | None:
        """A square ROC that has the whole height needs more of the width."""
        return (46, 54) if "roc" in shown and "confusion" not in shown else None

    def easel(self, result: ClassifierResult, group: str, figure: str) -> Easel | None:
        return Easel(self.roc, np.array([0.0, 1.0]), True)

    def show_controls(self, is_wanted: bool) -> None:
        super().show_controls(is_wanted)
        self.details.tabBar().setVisible(is_wanted)
        for plot in (self.boundary, self.precision_recall, self.calibration, self.cost):
            plot.title.setVisible(not is_wanted)

    def view_state(self) -> ViewState:
        return ViewState(selected=self.details.currentIndex())

    def restore(self, view_state: ViewState) -> None:
        self._stop_sweep()
        pages = [page for page in range(self.details.count()) if self.details.isTabVisible(page)]
        self.details.setCurrentIndex(view_state.selected if view_state.selected in pages else pages[0])
        self.redraw()

    def hideEvent(self, event: QHideEvent) -> None:
        self._stop_sweep()
        super().hideEvent(event)

    def _enable_tools(self) -> None:
        self.go_to_best.setEnabled(not self.document.workspace.conceals)

    def _on_play(self) -> None:
        # Hiding the view is what stops a sweep, so none may start while it is hidden.
        if self.result is None or self.isHidden() or not self.play.isChecked():
            self._stop_sweep()
            return
        last = len(self.result.scored.roc.thresholds) - 1
        self._points_to_visit = np.unique(np.linspace(0, last, _SWEEP_STEPS).round().astype(int)).tolist()
        self._sweep.start(min(600, _SWEEP_MS * _SWEEP_STEPS // len(self._points_to_visit)))
        self._sweep_on()

    def _sweep_on(self) -> None:
        roc = self.result and self.result.scored.roc
        if roc and self._points_to_visit and self._points_to_visit[0] < len(roc.thresholds):
            # As a drag, the whole sweep is one step to undo.
            self.document.drag({"threshold": roc.threshold_at(self._points_to_visit.pop(0))})
        else:
            self._stop_sweep()

    def _stop_sweep(self) -> None:
        self.play.setChecked(False)
        if self._sweep.isActive():
            self._sweep.stop()
            self.document.end_drag()

    def _go_to_best(self) -> None:
        self._stop_sweep()
        if self.result:
            self.document.edit({"threshold": self.result.best_threshold})

    def _point_near(self, fpr: float, tpr: float) -> int:
        assert self.result is not None
        roc = self.result.scored.roc
        return int(np.hypot(roc.fpr - fpr, roc.tpr - tpr).argmin())

    def _threshold_near(self, fpr: float, tpr: float) -> dict[str, float]:
        assert self.result is not None
        return {"threshold": self.result.scored.roc.threshold_at(self._point_near(fpr, tpr))}

    def _step(self, direction: int) -> None:
        """Along the ROC, towards calling more rows positive."""
        if self.result is None or not direction:
            return
        roc, threshold = self.result.scored.roc, self.document.setup.value("threshold")
        point = int((roc.thresholds >= (self.result.threshold if threshold is None else threshold)).sum()) - 1
        point += direction * (len(roc.thresholds) // 100 + 1)
        self.document.edit({"threshold": roc.threshold_at(min(max(point, 0), len(roc.thresholds) - 1))})

    def _describe_roc(self, fpr: float, tpr: float) -> str:
        assert self.result is not None
        roc, point = self.result.scored.roc, self._point_near(fpr, tpr)
        return (
            f"threshold {threshold_text(roc.threshold_at(point), roc.thresholds[1:], 4)}\n"
            f"TPR: {roc.tpr[point]:.3f}\nFPR: {roc.fpr[point]:.3f}"
        )


def _unbroken(rates: str) -> str:
    """So that a line never ends between a name and its figure."""
    return ", ".join(rate.replace(" ", "\N{NO-BREAK SPACE}") for rate in rates.split(", "))
