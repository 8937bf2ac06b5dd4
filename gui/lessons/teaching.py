"""The actions of a lecturer: moving through a lesson, writing one, Pin, Hide truth and the points."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction

from engine.document.state import Desk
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
            window, "&Next", lambda: self._go(Desk.forward), "PgDown", "Reveal, or go to the next step"
        )
        self.back = action(window, "&Back", lambda: self._go(Desk.back), "PgUp", "Go to the step before")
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
        self.delete = action(window, "De&lete step", lambda: self._go(Desk.without_step))
        dock = window.lesson_dock
        for button, own in ((dock.edit, self.edit), (dock.back, self.back), (dock.forward, self.forward)):
            button.setDefaultAction(own)
        dock.keep.clicked.connect(self.keep.trigger)

    @property
    def moves(self) -> list[QAction]:
        return [self.pin, self.hide_truth, self.reset_points]

    def refresh(self) -> None:
        desk, result = self._document.desk, self._window.view.result
        workspace, last = desk.workspace, len(desk.lesson.steps) - 1
        self.pin.setChecked(workspace.pinned is not None)
        self.hide_truth.setChecked(workspace.hide_truth)
        self.hide_truth.setEnabled(workspace.hide_truth or bool(result and result.knows_truth))
        self.reset_points.setEnabled(getattr(workspace.setup, "points", None) is not None)
        self.forward.setText("&Reveal" if desk.is_asking else "&Next")
        self.forward.setEnabled(desk.is_asking or desk.place < last)
        for own in (self.back, self.earlier):
            own.setEnabled(desk.place > 0)
        self.later.setEnabled(desk.place < last)
        for own in (self.keep, self.delete):
            own.setEnabled(desk.step is not None and not (own is self.keep and desk.is_asking))
        self.edit.setEnabled(desk.step is not None)

    def prepare_ahead(self) -> None:
        desk = self._document.desk
        steps = desk.lesson.steps[desk.place + (not desk.is_asking) : desk.place + 1 + _STEPS_AHEAD]
        setups = [(LABS[step.lab], own) for step in steps for own in (step.pinned, step.setup) if own]
        self._window.session.runner.prepare(setups)

    def _go(self, move: Callable[[Desk], Desk]) -> None:
        self._window.presenter.curtain.hide()
        self._document.turn(move)
        if self._window.presenter.is_on:
            self._window.lesson_dock.body.setFocus()

    def _pin(self) -> None:
        self._document.apply(lambda own: replace(own, pinned=None if own.pinned else own.setup))

    def _hide(self) -> None:
        self._document.apply(lambda own: replace(own, hide_truth=not own.hide_truth))

    def _add(self) -> None:
        before, result = self._document.desk.lesson, self._window.view.result
        self._document.turn(lambda desk: desk.with_new_step(self._window.view.marks()))
        if self._document.desk.lesson != before:
            if result:
                self._window.lesson_dock.show_result(result, self._window.view.pinned)
            self._edit()

    def _keep(self) -> None:
        marks = self._window.view.marks()
        self._document.turn(lambda d: d.with_step(d.step.showing(d.workspace, marks)) if d.step else d)

    def _edit(self) -> None:
        desk = self._document.desk
        if desk.step and (desk.is_asking or desk.step.lab != desk.workspace.lab):
            self._document.turn(lambda own: own.at(own.place, asks=False))
        view = self._window.view
        controls = {
            name: f"{key.label} ({name})" for name, key in settings_of(self._document.workspace).items()
        }
        controls |= {tool.objectName(): tool.iconText() for tool in (*view.tools, *self.moves)}
        self.editor.edit(self._window.lesson_dock.values, list(view.plots()), controls)
