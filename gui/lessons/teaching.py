"""The actions of a lecturer: moving through a lesson, writing one, Pin, Hide truth and the points."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from engine.document.controls import settings_of
from engine.document.pins import MAX_PINS
from engine.document.state import DocumentState
from engine.document.student import students_step
from engine.document.workspace import Workspace
from engine.labs import LABS
from gui.actions import action
from gui.document import Document
from gui.lessons.editor import StepEditor
from gui.lessons.panel import LessonDock
from gui.session import Session
from gui.stage import Stage

_STEPS_AHEAD = 2


class Teaching(QObject):
    # Emitted after an action that moves through the lesson, or moves or deletes a step.
    turned = Signal()

    def __init__(
        self, parent: QWidget, document: Document, session: Session, stage: Stage, dock: LessonDock
    ) -> None:
        super().__init__(parent)
        self._document, self._session, self._stage, self._dock = document, session, stage, dock
        self.editor = StepEditor(parent, document)
        self.editor.finished.connect(self._on_editor_closed)
        self._before_adding: DocumentState | None = None
        self._add_moves(parent)
        self._add_step_actions(parent)
        buttons = {dock.edit: self.edit, dock.back: self.back, dock.forward: self.forward}
        for button, tool in (buttons | dict.fromkeys((dock.to_lab, dock.to_page), self.switch)).items():
            button.setDefaultAction(tool)
        dock.reset.clicked.connect(self.reset.trigger)
        dock.keep.clicked.connect(self.keep.trigger)

    @property
    def moves(self) -> list[QAction]:
        """The actions that a step may offer in any lab."""
        return [self.pin, self.pin_another, self.hide_truth, self.reset_points]

    def refresh(self) -> None:
        state, result = self._document.state, self._stage.current_view.result
        workspace, last = state.workspace, len(state.lesson.steps) - 1
        self.editor.take_values(self._dock.values)
        self.pin.setChecked(workspace.pinned is not None)
        self.pin_another.setEnabled(len(workspace.pins) < MAX_PINS and workspace.setup not in workspace.pins)
        self.hide_truth.setChecked(workspace.hide_truth)
        can_hide = workspace.hide_truth or bool(result and result.knows_truth)
        self.hide_truth.setEnabled(can_hide and not state.is_sealed)
        self.reset_points.setEnabled(getattr(workspace.setup, "points", None) is not None)
        can_reveal, can_write = state.is_asking and not state.is_sealed, not state.lesson.assignment
        self.forward.setText("&Reveal" if can_reveal else "&Next")
        self.forward.setEnabled(can_reveal or state.place < last)
        self.back.setEnabled(state.place > 0)
        self.add.setEnabled(can_write)
        self.reset.setEnabled(state.step is not None)
        self.switch.setText("Back to the &lesson" if state.is_in_lab else "Open in the &lab")
        self.earlier.setEnabled(can_write and state.place > 0)
        self.later.setEnabled(can_write and state.place < last)
        for tool in (self.edit, self.keep, self.delete, self.switch):
            tool.setEnabled(can_write and state.step is not None)

    def prepare_ahead(self) -> None:
        """Has the next steps computed in the background, so that they appear at once."""
        state = self._document.state
        places = range(len(state.lesson.steps))[state.place + (not state.is_asking) :]
        steps = [students_step(state.lesson, place) for place in places[: _STEPS_AHEAD + state.is_asking]]
        setups = [(LABS[step.lab], setup) for step in steps for setup in (*step.pins, step.setup)]
        self._session.runner.prepare(setups)

    def _add_moves(self, owner: QWidget) -> None:
        self.pin = action(owner, "&Pin", self._pin, "Ctrl+K", "Keep these curves as ghosts, to compare with")
        another = partial(self._document.apply, Workspace.with_another_pin)
        self.pin_another = action(owner, "Pin &another", another, "Ctrl+Shift+K", "Keep these curves as well")
        self.hide_truth = action(
            owner, "&Hide truth", self._hide, "Ctrl+H", "Show only what an analyst would have"
        )
        for toggle in (self.pin, self.hide_truth):
            toggle.setCheckable(True)
        reset = partial(self._document.edit, {"points": None})
        self.reset_points = action(
            owner, "&Reset points", reset, "Ctrl+Shift+R", "Undo all edits to the points"
        )

    def _add_step_actions(self, owner: QWidget) -> None:
        forward, back = partial(self._go, DocumentState.forward), partial(self._go, DocumentState.back)
        self.forward = action(owner, "&Next", forward, "PgDown", "Reveal, or go to the next step")
        self.back = action(owner, "&Back", back, "PgUp", "Go to the step before")
        self.reset = action(owner, "Rese&t the step", partial(self._go, DocumentState.reset))
        switch = partial(self._go, lambda state: state.on_page() if state.is_in_lab else state.in_lab())
        self.switch = action(
            owner, "Open in the &lab", switch, "Ctrl+Shift+O", "Show or hide the lab's tabs and settings"
        )
        self.add = action(owner, "&Add the screen as a step…", self._add, "Ctrl+Shift+N")
        self.edit = action(owner, "&Edit…", self._edit, "Ctrl+E", "Edit the step's words, plots and controls")
        self.keep = action(owner, "&Keep the screen in this step", self._keep, "Ctrl+U")
        self.earlier = action(owner, "Move step &up", partial(self._move_step, -1), "Ctrl+Shift+PgUp")
        self.later = action(owner, "Move step &down", partial(self._move_step, 1), "Ctrl+Shift+PgDown")
        self.delete = action(owner, "De&lete step", partial(self._go, DocumentState.without_step))

    def _move_step(self, places: int) -> None:
        self._go(lambda state: state.with_step_moved(places))

    def _go(self, move: Callable[[DocumentState], DocumentState]) -> None:
        self._document.turn(move)
        self.turned.emit()

    def _pin(self) -> None:
        self._document.apply(
            lambda workspace: workspace.with_pins(() if workspace.pins else (workspace.setup,))
        )

    def _hide(self) -> None:
        self._document.apply(lambda workspace: replace(workspace, hide_truth=not workspace.hide_truth))

    def _add(self) -> None:
        before, view = self._document.state, self._stage.current_view
        self._document.turn(lambda state: state.with_new_step(self._stage.view_state()))
        if self._document.state.lesson != before.lesson:
            if view.result:
                self._dock.show_result(view.result, view.pinned)
            self._edit()
            self._before_adding = before

    def _on_editor_closed(self, is_accepted: int) -> None:
        """Leaving the editor of a new step without OK takes the step away again."""
        before, self._before_adding = self._before_adding, None
        if before and not is_accepted:
            self._document.roll_back(before)

    def _keep(self) -> None:
        self._document.turn(lambda state: state.with_screen_kept(self._stage.view_state()))

    def _edit(self) -> None:
        state = self._document.state
        if state.step and (state.is_asking or state.step.lab != state.workspace.lab):
            self._document.turn(lambda state: state.at(state.place, asks=False))
        view = self._stage.current_view
        controls = {
            name: f"{key.label} ({name})"
            for name, key in settings_of(self._document.workspace.lab, self._document.setup).items()
        }
        controls |= {tool.objectName(): tool.iconText() for tool in (*view.tools, *self.moves)}
        self.editor.edit(self._dock.values, list(view.plots()), controls)
