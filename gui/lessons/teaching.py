"""The actions of a lecturer: moving through a lesson, writing one, Pin, Hide truth and the points."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction

from engine.document.state import DocumentState
from engine.labs import LABS
from gui.actions import action
from gui.lessons.controls import settings_of
from gui.lessons.editor import StepEditor

if TYPE_CHECKING:
    from gui.shell.window import MainWindow

_STEPS_AHEAD = 2


class Teaching(QObject):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window, self._document = window, window.document
        self.editor = StepEditor(window, self._document)
        self.pin = action(window, "&Pin", self._pin, "Ctrl+K", "Keep these curves as ghosts, to compare with")
        self.hide_truth = action(
            window, "&Hide truth", self._hide, "Ctrl+H", "Show only what an analyst would have"
        )
        for toggle in (self.pin, self.hide_truth):
            toggle.setCheckable(True)
        self.reset_points = action(
            window,
            "&Reset points",
            lambda: self._document.edit({"points": None}),
            "Ctrl+Shift+R",
            "Undo all edits to the points",
        )
        self.present = action(
            window, "Pre&sent", lambda: window.presenter.enter(), "F5", "Full screen, in large type"
        )
        self.forward = action(
            window,
            "&Next",
            lambda: self._go(DocumentState.forward),
            "PgDown",
            "Reveal, or go to the next step",
        )
        self.back = action(
            window, "&Back", lambda: self._go(DocumentState.back), "PgUp", "Go to the step before"
        )
        self.add = action(window, "&Add the screen as a step…", self._add, "Ctrl+Shift+N")
        self.edit = action(
            window, "&Edit…", self._edit, "Ctrl+E", "Edit the step's words, plots and controls"
        )
        self.keep = action(window, "&Keep the screen in this step", self._keep, "Ctrl+U")
        self.earlier = action(
            window, "Move step &up", lambda: self._go(lambda d: d.with_step_moved(-1)), "Ctrl+Shift+PgUp"
        )
        self.later = action(
            window, "Move step &down", lambda: self._go(lambda d: d.with_step_moved(1)), "Ctrl+Shift+PgDown"
        )
        self.delete = action(window, "De&lete step", lambda: self._go(DocumentState.without_step))
        dock = window.lesson_dock
        for button, tool in ((dock.edit, self.edit), (dock.back, self.back), (dock.forward, self.forward)):
            button.setDefaultAction(tool)
        dock.keep.clicked.connect(self.keep.trigger)

    @property
    def moves(self) -> list[QAction]:
        return [self.pin, self.hide_truth, self.reset_points]

    def refresh(self) -> None:
        state, result = self._document.state, self._window.view.result
        workspace, last = state.workspace, len(state.lesson.steps) - 1
        self.pin.setChecked(workspace.pinned is not None)
        self.hide_truth.setChecked(workspace.hide_truth)
        self.hide_truth.setEnabled(workspace.hide_truth or bool(result and result.knows_truth))
        self.reset_points.setEnabled(getattr(workspace.setup, "points", None) is not None)
        self.forward.setText("&Reveal" if state.is_asking else "&Next")
        self.forward.setEnabled(state.is_asking or state.place < last)
        for tool in (self.back, self.earlier):
            tool.setEnabled(state.place > 0)
        self.later.setEnabled(state.place < last)
        for tool in (self.keep, self.delete):
            tool.setEnabled(state.step is not None and not (tool is self.keep and state.is_asking))
        self.edit.setEnabled(state.step is not None)

    def prepare_ahead(self) -> None:
        state = self._document.state
        steps = state.lesson.steps[state.place + (not state.is_asking) : state.place + 1 + _STEPS_AHEAD]
        setups = [(LABS[step.lab], setup) for step in steps for setup in (step.pinned, step.setup) if setup]
        self._window.session.runner.prepare(setups)

    def _go(self, move: Callable[[DocumentState], DocumentState]) -> None:
        self._window.presenter.curtain.hide()
        self._document.turn(move)
        if self._window.presenter.is_on:
            self._window.lesson_dock.body.setFocus()

    def _pin(self) -> None:
        self._document.apply(
            lambda workspace: replace(workspace, pinned=None if workspace.pinned else workspace.setup)
        )

    def _hide(self) -> None:
        self._document.apply(lambda workspace: replace(workspace, hide_truth=not workspace.hide_truth))

    def _add(self) -> None:
        before, result = self._document.state.lesson, self._window.view.result
        self._document.turn(lambda state: state.with_new_step(self._window.view.view_state()))
        if self._document.state.lesson != before:
            if result:
                self._window.lesson_dock.show_result(result, self._window.view.pinned)
            self._edit()

    def _keep(self) -> None:
        view_state = self._window.view.view_state()
        self._document.turn(lambda d: d.with_step(d.step.showing(d.workspace, view_state)) if d.step else d)

    def _edit(self) -> None:
        state = self._document.state
        if state.step and (state.is_asking or state.step.lab != state.workspace.lab):
            self._document.turn(lambda state: state.at(state.place, asks=False))
        view = self._window.view
        controls = {
            name: f"{key.label} ({name})" for name, key in settings_of(self._document.workspace).items()
        }
        controls |= {tool.objectName(): tool.iconText() for tool in (*view.tools, *self.moves)}
        self.editor.edit(self._window.lesson_dock.values, list(view.plots()), controls)
