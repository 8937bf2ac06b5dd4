"""Decides what the stage and the Reading dock show: a result, the previous one, or a message."""

from PySide6.QtCore import QObject, QTimer, Signal

from engine.labs.base.reading import Reading, provisional
from engine.labs.base.result import Result
from engine.messages import SetupError
from gui.document import Document
from gui.panels.form import sentence
from gui.panels.reading_dock import ReadingDock
from gui.stage import Stage

_WAITING = "Fitting…"
# In a drag, numbers that changed more often could not be read, and would slow the plots.
_READING_MS = 100
_CONCEALED = Reading((), ("The reading is hidden during an exercise.",))


class Director(QObject):
    """The old picture stays until the new one arrives, unless it would mislead."""

    # Carries the tools of the lab's view.
    lab_entered = Signal(object)

    def __init__(self, parent: QObject, document: Document, stage: Stage, reading_dock: ReadingDock) -> None:
        super().__init__(parent)
        self._document, self._stage, self._reading_dock = document, stage, reading_dock
        self._lab = ""
        # `DocumentState.visit` counts arrivals at a step. This is the last that was noticed.
        self._seen_visit = 0
        self._next_reading = QTimer(self, singleShot=True, interval=_READING_MS)
        self._next_reading.timeout.connect(self._show_reading)
        stage.reading_changed.connect(self._on_new_reading)
        document.drag_ended.connect(self._catch_up)
        stage.show_placeholder(_WAITING)

    @property
    def has_started(self) -> bool:
        """Whether any view has been built yet."""
        return bool(self._lab)

    def refresh(self) -> None:
        state = self._document.state
        if self._lab != state.workspace.lab:
            self._enter_lab(state.workspace.lab)
        if state.visit != self._seen_visit:
            self._seen_visit = state.visit
            self._stage.expect_step()
            self._await_step()
        self._stage.banner.hide()
        if state.cover or self._stage.shows_placeholder:
            self._show_placeholder("" if state.is_question_alone else state.cover or _WAITING)

    def show_result(self, result: Result, pins: tuple[Result, ...]) -> None:
        state, view = self._document.state, self._stage.current_view
        if state.cover:
            return
        self._stage.show_view(self._lab)
        view.pins = pins
        view.show_result(result)
        self._stage.restore_step()

    def show_failure(self, error: Exception) -> None:
        reason = sentence(error.reason if isinstance(error, SetupError) else str(error) or repr(error))
        result = self._stage.current_view.result
        data = self._document.setup.data
        # A half-typed formula should not blank the screen. A file that fails is another matter.
        keeps_picture = result is not None and result.setup.data.kind == data.kind and not data.file_key
        if self._stage.shows_current_view and (keeps_picture or self._view_is_about_this_problem()):
            self._stage.show_banner(f"{reason} The plots show the last result.")
        else:
            self._show_placeholder(reason)

    def _enter_lab(self, lab: str) -> None:
        view, self._lab = self._stage.view(lab), lab
        self.lab_entered.emit(view.tools)
        if self._view_is_about_this_problem():
            self._stage.show_view(lab)
            view.pins = ()
            view.redraw()
        else:
            self._show_placeholder(_WAITING)

    def _await_step(self) -> None:
        """Hides the previous step's plots, which would not match the new step's note."""
        result = self._stage.current_view.result
        if result is None or result.setup != self._document.setup:
            self._show_placeholder(_WAITING)

    def _view_is_about_this_problem(self) -> bool:
        result = self._stage.current_view.result
        return result is not None and result.setup.data.problem == self._document.setup.data.problem

    def _show_placeholder(self, text: str) -> None:
        self._stage.show_placeholder(text)
        self._show_reading()

    def _on_new_reading(self) -> None:
        if not self._document.is_dragging:
            self._show_reading()
        elif not self._next_reading.isActive():
            self._next_reading.start()

    def _catch_up(self) -> None:
        if self._next_reading.isActive():
            self._show_reading()

    def _show_reading(self) -> None:
        self._next_reading.stop()
        if self._document.workspace.conceals:
            self._reading_dock.show_reading(_CONCEALED)
        elif self._stage.shows_current_view:
            view = self._stage.current_view
            reading, is_moving = view.compared_reading(), self._document.is_dragging
            if (
                reading
                and view.result
                and self._document.state.shows_page
                and not (view.result.is_final or is_moving)
            ):
                reading = provisional(reading)
            self._reading_dock.show_reading(reading, view.warnings())
        else:
            self._reading_dock.show_reading(None)
