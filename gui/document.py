"""What is open, its undo history, and whether it has been saved."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from engine.document.state import DocumentState
from engine.document.workspace import Workspace
from engine.document.zoom import AxisRange
from engine.labs.base.setup import Setup
from engine.messages import SetupError

_UNDO_STEPS = 500


class Document(QObject):
    """A whole drag is one step to undo. A refused edit changes nothing."""

    changed = Signal()
    # Emitted in place of `changed` if only axis ranges differ, so that a zoom restarts no simulation.
    zoomed = Signal()
    saved = Signal()
    refused = Signal(object)
    drag_ended = Signal()
    # A slider's key and its notches, when the pointer reaches it.
    touched = Signal(str, object)

    def __init__(self) -> None:
        super().__init__()
        self.state = DocumentState(Workspace.opening())
        # The state as opened or saved, and those since that are not worth saving.
        self._saved = [self.state]
        # The keys that the hand is moving.
        self.dragged_keys: frozenset[str] = frozenset()
        self.is_dragging = False
        self._drag_is_recorded = False
        self._last_zoomed: DocumentState | None = None
        self._past: list[DocumentState] = []
        self._future: list[DocumentState] = []

    @property
    def workspace(self) -> Workspace:
        return self.state.workspace

    @property
    def is_modified(self) -> bool:
        return all(map(self.state.differs_from, self._saved))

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
        self.is_dragging, self.dragged_keys = True, frozenset(changes)
        self.edit(changes)

    def end_drag(self) -> None:
        self.is_dragging = self._drag_is_recorded = False
        self.dragged_keys = frozenset()
        self.drag_ended.emit()

    def zoom(self, ranges: tuple[AxisRange, ...], continues: bool = False) -> None:
        """One that `continues` the last zoom is undone together with it."""
        state = _with_ranges(self.state, ranges)
        if state == self.state:
            return
        if not (continues and self.state is self._last_zoomed):
            self._past = [*self._past[1 - _UNDO_STEPS :], self.state]
        self._future = []
        self.state = self._last_zoomed = state
        self.zoomed.emit()

    def start(self, state: DocumentState) -> None:
        """Replaces the document, and clears the undo history."""
        self.state, self._saved = state, [state]
        self._past, self._future = [], []
        self.changed.emit()

    def mark_saved(self) -> None:
        self._saved = [self.state]
        self.saved.emit()

    def mark_repeatable(self) -> None:
        """Opening a table or a model is easy to repeat, so closing does not ask to save that alone."""
        self._saved.append(self.state)
        self.saved.emit()

    def apply(self, change: Callable[[Workspace], Workspace]) -> None:
        self.turn(lambda state: replace(state, workspace=change(state.workspace)))

    def turn(self, change: Callable[[DocumentState], DocumentState]) -> None:
        try:
            state = change(self.state).following(self.state)
        except SetupError as error:
            self.refused.emit(error)
            return
        if state != self.state:
            if not self._drag_is_recorded:
                self._past = [*self._past[1 - _UNDO_STEPS :], self.state]
            self._drag_is_recorded = self.is_dragging
            self._future = []
            self.state = state
        elif self.is_dragging:
            return
        # Emitted even if nothing differs, so that retyping the old value clears a field's error message.
        self.changed.emit()

    def roll_back(self, state: DocumentState) -> None:
        """Returns to an earlier state, as if what followed had never been done."""
        while self._past and self.state is not state:
            self.state = self._past.pop()
        self._future = []
        self.changed.emit()

    def undo(self) -> None:
        self._step(self._past, self._future)

    def redo(self) -> None:
        self._step(self._future, self._past)

    def _step(self, source: list[DocumentState], destination: list[DocumentState]) -> None:
        if source:
            destination.append(self.state)
            self.state = source.pop()
            self._drag_is_recorded = False
            is_zoom = _with_ranges(destination[-1], self.workspace.ranges) == self.state
            (self.zoomed if is_zoom else self.changed).emit()


def _with_ranges(state: DocumentState, ranges: tuple[AxisRange, ...]) -> DocumentState:
    return replace(state, workspace=replace(state.workspace, ranges=ranges))
