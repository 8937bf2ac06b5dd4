"""The workspace that is open, and its undo history."""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import QObject, Signal

from engine.labs.base import Setup
from engine.messages import SetupError
from engine.workspace import Workspace

_UNDO_STEPS = 500


class Document(QObject):
    """A whole drag is one step to undo. A refused edit changes nothing."""

    changed = Signal()
    refused = Signal(object)
    drag_ended = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.workspace = Workspace.opening()
        self.is_dragging = False
        self._drag_is_recorded = False
        self._past: list[Workspace] = []
        self._future: list[Workspace] = []

    @property
    def setup(self) -> Setup:
        return self.workspace.setup

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def edit(self, changes: Mapping[str, Any]) -> None:
        self.apply(lambda workspace: workspace.edited(changes))

    def drag(self, changes: Mapping[str, Any]) -> None:
        self.is_dragging = True
        self.edit(changes)

    def end_drag(self) -> None:
        self.is_dragging = self._drag_is_recorded = False
        self.drag_ended.emit()

    def apply(self, change: Callable[[Workspace], Workspace]) -> None:
        try:
            workspace = change(self.workspace)
        except SetupError as error:
            self.refused.emit(error)
            return
        if workspace != self.workspace:
            if not self._drag_is_recorded:
                self._past = [*self._past[1 - _UNDO_STEPS :], self.workspace]
            self._drag_is_recorded = self.is_dragging
            self._future = []
            self.workspace = workspace
        elif self.is_dragging:
            return
        # Also when nothing differs: retyping the old value must clear the mark of a refused one.
        self.changed.emit()

    def undo(self) -> None:
        self._step(self._past, self._future)

    def redo(self) -> None:
        self._step(self._future, self._past)

    def _step(self, source: list[Workspace], destination: list[Workspace]) -> None:
        if source:
            destination.append(self.workspace)
            self.workspace = source.pop()
            self._drag_is_recorded = False
            self.changed.emit()
