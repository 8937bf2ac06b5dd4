"""Keeps the forms in the docks up to date: which settings they show, and which one was refused."""

from collections.abc import Sequence

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction

from engine.data.base import FormHints
from engine.messages import SetupError
from gui.document import Document
from gui.shell.docks import Docks
from gui.stage import Stage


class Forms(QObject):
    # The forms may now need more or less height.
    changed = Signal()

    def __init__(
        self, parent: QObject, document: Document, stage: Stage, docks: Docks, moves: Sequence[QAction]
    ) -> None:
        """`moves` are the actions that a step may offer in any lab, beside the lab's own tools."""
        super().__init__(parent)
        self._document, self._stage, self._docks, self._moves = document, stage, docks, moves
        self._hints = FormHints()

    def show_settings(self) -> None:
        """Fills the settings docks. It needs no view, so it can run before the first paint."""
        hints, workspace = self._hints, self._document.workspace
        if workspace.hide_truth:
            hints |= FormHints(hidden=workspace.setup.truth_keys)
        for dock in self._docks.settings:
            dock.refresh(hints)

    def refresh(self) -> None:
        self.show_hints(self._hints)
        self.mark_fault(None)

    def take_hints(self, hints: FormHints) -> None:
        """`refresh` has already shown this setup with the hints of the last one."""
        if hints != self._hints:
            self.show_hints(hints)

    def show_hints(self, hints: FormHints) -> None:
        self._hints = hints
        self._docks.lesson.refresh([*self._stage.current_view.tools, *self._moves], hints)
        self.show_settings()
        self.changed.emit()

    def show_failure(self, error: Exception) -> None:
        if isinstance(error, SetupError):
            self.mark_fault(error)

    def mark_fault(self, fault: SetupError | None) -> None:
        """Shows the fault beside its field, or in the banner if no such field is on screen."""
        marked = [dock.show_fault(fault) and not dock.isHidden() for dock in self._docks.settings]
        self.changed.emit()
        if not (self._docks.lesson.controls.show_fault(fault) or any(marked)) and fault:
            self._stage.show_banner(str(fault))
