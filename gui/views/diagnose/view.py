"""The Diagnose view: the verdict, and the evidence for it."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QLabel, QPushButton, QStackedWidget, QWidget

from engine.document.lesson import ViewState
from engine.labs.base.reading import Reading
from engine.labs.diagnose.result import Diagnosis
from gui.document import Document
from gui.glossary import Prose
from gui.plots.headings import Title
from gui.theme import px, typeset
from gui.views.base.view import View
from gui.views.diagnose.hotspots import SlicesPlot, WorstRowsPlot
from gui.views.diagnose.plots import ForecastPlot, PartsPlot, RemedyPlot
from gui.views.diagnose.trust import CalibrationPlot, LeastStablePlot, SpreadPlot

_PAGES = "remedies", "errors", "stability"
_TOLERANCE_STEP = 1.05
_CONCEALED = "The verdict is hidden during an exercise."


class DiagnoseView(View[Diagnosis]):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._selected: int | None = None
        self.headline, self.advice = Title(), _label(1.1)
        typeset(self.headline, 1.55, bold=True)
        self.advice.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.parts, self.curve, self.remedies = PartsPlot(), ForecastPlot(), RemedyPlot()
        heading = QHBoxLayout()
        heading.addWidget(self.headline, 1)
        self.where = self._page_button(
            "&Where is the error?",
            "errors",
            "Show the rows, and the ranges of a column, that hold the error (Alt+W)",
        )
        self.one = self._page_button(
            "&One prediction", "stability", "Show how far each prediction would move with other rows (Alt+O)"
        )
        heading.addWidget(self.where)
        heading.addWidget(self.one)
        self.grid.addLayout(heading, 0, 0, 1, 2)
        self.grid.addWidget(self.advice, 1, 0, 1, 2)
        self.worst_rows, self.slices = WorstRowsPlot(), SlicesPlot()
        self._pages = QStackedWidget()
        self.grid.addWidget(self._pages, 2, 0, 1, 2)
        self.grid.setRowStretch(2, 1)
        helping, erring, trusting = (self._add_page() for _ in _PAGES)
        self.spread, self.least_stable, self.calibration = SpreadPlot(), LeastStablePlot(), CalibrationPlot()
        for place, (plot, share) in enumerate(
            ((self.spread, 44), (self.least_stable, 30), (self.calibration, 26))
        ):
            trusting.addWidget(plot, 0, place)
            trusting.setColumnStretch(place, share)
        helping.addWidget(self.parts, 0, 0)
        helping.addWidget(self.curve, 1, 0)
        helping.addWidget(self.remedies, 0, 1, 2, 1)
        for place, (across, down) in enumerate(((46, 40), (54, 60))):
            helping.setColumnStretch(place, across)
            helping.setRowStretch(place, down)
            erring.addWidget((self.worst_rows, self.slices)[place], 0, place)
            erring.setColumnStretch(place, 1)

        self.remedies.clicked.connect(lambda _, y: self._apply(self.remedies.row_at(y)))
        self.remedies.nudged.connect(lambda _, up: self._select(-up))
        self.curve.clicked.connect(lambda _, y: document.edit({"tolerance": _rounded(y)}))
        self.curve.nudged.connect(lambda _, up: self._nudge_tolerance(up))
        self.curve.tolerance.dragged.connect(lambda y: document.drag({"tolerance": _rounded(y)}))
        self.curve.tolerance.released.connect(document.end_drag)
        self.apply = self.add_tool(
            "Apply",
            "Take the highlighted remedy as the model",
            "Ctrl+Return",
            lambda: self._apply(self.selected),
        )
        self.save_report = self.add_tool(
            "Save report",
            "Save the diagnosis as a PDF",
            "Ctrl+P",
            lambda: self.report_wanted.emit(self.result),
        )
        self.copy_script = self.add_tool(
            "Copy as scikit-learn",
            "Copy a script of the model as set",
            "Ctrl+Shift+C",
            lambda: self.script_wanted.emit(self.result),
        )
        document.changed.connect(self._enable_tools)
        self._enable_tools()

    @property
    def selected(self) -> int:
        return self._remedy_in(self.result) if self.result else 0

    def plots(self) -> dict[str, QWidget]:
        pages: tuple[dict[str, QWidget], ...] = (
            {"parts": self.parts, "forecast": self.curve, "remedies": self.remedies},
            {"worst-rows": self.worst_rows, "slices": self.slices},
            {"spread": self.spread, "least-stable": self.least_stable, "calibration": self.calibration},
        )
        return pages[self._pages.currentIndex()]

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        # Two lines from the start, so that the plots do not move when the verdict comes.
        self.advice.setMinimumHeight(2 * self.advice.fontMetrics().lineSpacing() + px(8))
        # Room to name its three rows, but never so much that the window must grow.
        self.parts.setMinimumHeight(min(px(140) + 10, round(0.37 * self.height())))

    def reading(self, result: Diagnosis, state: ViewState) -> Reading:
        """Leaves out the verdict, which the view already shows."""
        is_about_one = result.setup.show == "stability" and not result.decision.question
        return Reading(result.reading.terms, result.trust.in_full if is_about_one else result.details)

    def show_result(self, result: Diagnosis) -> None:
        if self.result is None or result.findings.study != self.result.findings.study:
            self._selected = None
        super().show_result(result)

    def state_for(self, result: Diagnosis) -> ViewState:
        return ViewState(selected=self._remedy_in(result))

    def draw(self, result: Diagnosis, state: ViewState) -> None:
        self.headline.setText(_CONCEALED if self.masks_figures() else result.headline)
        self.advice.setText("" if self.masks_figures() else result.advice)
        self._pages.setCurrentIndex(_PAGES.index(result.setup.show))
        if result.setup.show == "stability":
            self.spread.draw(result)
            self.least_stable.draw(result)
            self.calibration.draw(result)
            return
        if result.setup.show == "errors":
            self.worst_rows.draw(result)
            self.slices.draw(result)
            return
        self.parts.draw(result)
        self.curve.draw(result, self.document.is_dragging)
        self.remedies.draw(result, state.selected)

    def update_current(self, result: Diagnosis, state: ViewState) -> None:
        self.where.setChecked(result.setup.show == "errors")
        self.one.setChecked(result.setup.show == "stability")
        self._enable_tools()

    def _page_button(self, label: str, page: str, help: str) -> QPushButton:
        button = QPushButton(label)
        button.setCheckable(True)
        button.setToolTip(help)
        button.clicked.connect(lambda is_on: self.document.edit({"show": page if is_on else "remedies"}))
        return button

    def _add_page(self) -> QGridLayout:
        page = QWidget()
        self._pages.addWidget(page)
        grid = QGridLayout(page)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(self.grid.spacing())
        return grid

    def _remedy_in(self, result: Diagnosis) -> int:
        """The row of the best remedy that is a model, until the user chooses another."""
        changes = result.findings.metric_changes
        best = next((row for row, change in enumerate(changes) if change.model), 0)
        return best if self._selected is None else min(self._selected, len(changes) - 1)

    def _enable_tools(self) -> None:
        result = self.result if self.result and self.result.setup == self.document.setup else None
        self.apply.setEnabled(
            bool(
                result
                and result.setup.show == "remedies"
                and result.findings.metric_changes[self.selected].model
            )
        )
        self.copy_script.setEnabled(result is not None)
        self.save_report.setEnabled(bool(result and result.is_final))

    def _select(self, step: int) -> None:
        self._selected = max(self.selected + step, 0)
        self.redraw()

    def _apply(self, row: int | None) -> None:
        if row is not None and (edit := self.remedies.changes[row].edit):
            self.document.edit(edit)

    def _nudge_tolerance(self, up: int) -> None:
        if self.result and up:
            found, tolerance = self.result.findings, self.document.setup.value("tolerance")
            metric, start = found.metric, tolerance or found.value
            # A score moves by a share of what it lacks, and by enough to survive rounding.
            step = max(abs(metric.shown(start)) * (_TOLERANCE_STEP - 1), 0.001)
            moved = start + up * step if metric.is_score else start * _TOLERANCE_STEP**up
            self.document.edit({"tolerance": _rounded(moved)})


def _label(scale: float) -> QLabel:
    label = Prose()
    label.setIndent(0)
    label.setContentsMargins(24, 0, 0, 0)
    typeset(label, scale)
    label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return label


def _rounded(value: float) -> float:
    return float(f"{max(value, 0):.3g}")
