"""The Lesson dock: the step's title, its question or note, its controls, and the way to the next."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import (
    QDockWidget,
    QFrame,
    QHBoxLayout,
    QLabel,
    QPushButton,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from engine.data.base import FormHints
from engine.document.lesson import Step
from engine.document.notes import asked, filled, note_values
from engine.document.state import DocumentState
from engine.labs.base.result import Result
from gui.document import Document
from gui.glossary import Prose
from gui.lessons.answer import AnswerBox
from gui.lessons.controls import StepControls
from gui.lessons.note import NoteView
from gui.lessons.student_box import StudentBox
from gui.panels.choosers import Combo
from gui.theme import named, px, theme, typeset

# The note's text size in the window, and when presenting.
_NOTE_SIZES = 1.15, 1.35
_WIDTH_FOR_COUNTER = 280
_WELCOME = "Type your name and ID above. Then answer each exercise, and press Hand in at the last."


class LessonDock(QDockWidget):
    def __init__(self, document: Document) -> None:
        super().__init__("Lesson")
        self.setObjectName("Lesson")
        self.setFeatures(QDockWidget.DockWidgetFeature.DockWidgetMovable)
        self._document = document
        self._is_presenting = False
        self._visit = -1
        self.values: dict[str, Any] | None = None
        self.steps = Combo()
        self.steps.setAccessibleName("Step")
        self.steps.setToolTip("Go to a step")
        self.steps.activated.connect(lambda place: document.turn(lambda state: state.at(place)))
        self.title = typeset(Prose(), 1.6, bold=True)
        self.note = NoteView(_NOTE_SIZES[False])
        self.controls = StepControls(document)
        self.student, self.answer = StudentBox(document), AnswerBox(document)
        self.keep, self.reset = QPushButton("Keep in step"), QPushButton("Reset")
        self.keep.setToolTip("Make what is on screen part of this step")
        self.reset.setToolTip("Show the step as it was written")
        self.reset.clicked.connect(lambda: document.turn(DocumentState.reset))
        self.strayed = QWidget()
        _row(self.strayed, named(QLabel("Changed"), "muted"), self.keep, self.reset)
        self.counter = named(QLabel(), "muted")
        self.counter.setMinimumWidth(1)
        self.edit, self.back, self.forward, self.hand_in = (named(QToolButton(), "framed") for _ in range(4))
        footer = QWidget()
        _row(footer, self.counter, self.edit, self.back, self.forward, self.hand_in)
        self.body = typeset(QFrame(), 1)
        self.body.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._column = QVBoxLayout(self.body)
        for widget in (
            self.student,
            self.steps,
            self.title,
            self.note,
            self.controls,
            self.answer,
            self.strayed,
            footer,
        ):
            self._column.addWidget(widget, int(widget is self.note))
        for widget in (self.student, self.answer, self.hand_in):
            widget.hide()
        self.setWidget(self.body)
        self._space()
        theme.changed.connect(self._space)

    def set_presenting(self, is_presenting: bool) -> None:
        self._is_presenting = is_presenting
        self.note.scale = _NOTE_SIZES[is_presenting]
        self.setTitleBarWidget(QWidget(self) if is_presenting else None)  # type: ignore[arg-type]
        self._space()

    def refresh(self, tools: Sequence[QAction], hints: FormHints) -> None:
        state = self._document.state
        if state.step is None:
            return
        has_arrived = state.visit != self._visit
        if has_arrived:
            self._visit, self.values = state.visit, None
        self.setWindowTitle(state.lesson.title.replace("&", "&&") or "Lesson")
        # The step's title is hidden while its question is asked, since it may give the answer away.
        asking = "Exercise" if state.step.exercise else "Predict"
        self.title.setText(asking if state.is_asking else state.step.title)
        self._list_steps(state)
        self.student.refresh()
        self.counter.setText(f"{state.place + 1} of {len(state.lesson.steps)}")
        is_steps_lab = state.workspace.lab == state.step.lab and not state.cover
        self.controls.show_controls(state.step.controls if is_steps_lab else (), tools, hints)
        self.steps.setVisible(not self._is_presenting)
        for button in (self.edit, self.keep):
            button.setVisible(not (self._is_presenting or state.lesson.assignment))
        is_done = bool(state.lesson.student) and state.place == len(state.lesson.steps) - 1
        self.hand_in.setVisible(is_done)
        self.forward.setVisible(not is_done)
        self.show_strayed()
        self._show_words()
        if has_arrived:
            self._space()
            self._invite_typing(state)

    def show_strayed(self) -> None:
        state = self._document.state
        has_settings = state.step is not None and state.step.sealed and bool(state.step.response.settings)
        self.strayed.setVisible(not self._is_presenting and (state.has_strayed or has_settings))

    def show_result(self, result: Result, pinned: Result | None) -> None:
        state = self._document.state
        if state.step and state.step.lab == state.workspace.lab:
            self.values = note_values(result, pinned)
            self._show_words()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._space()

    def _show_words(self) -> None:
        state = self._document.state
        if state.step:
            words = state.step.question if state.is_asking else asked(state.step.question, state.step.note)
            # What a term means may be just what an exercise asks.
            self.note.explains = not state.workspace.conceals
            self.note.show_note(_WELCOME if state.needs_name else filled(words, self.values))
            self.answer.refresh(self.values)

    def _invite_typing(self, state: DocumentState) -> None:
        """Unless the keys are wanted for moving through the lesson."""
        if state.needs_name:
            self.student.name.setFocus()
        elif state.is_asking and not (self._is_presenting or self.steps.hasFocus()):
            self.answer.take_focus()

    def _list_steps(self, state: DocumentState) -> None:
        names = [
            f"{place + 1}. {self.title.text() if place == state.place else step.title}{_progress(step)}"
            for place, step in enumerate(state.lesson.steps)
        ]
        if names != list(map(self.steps.itemText, range(self.steps.count()))):
            self.steps.clear()
            self.steps.addItems(names)
        self.steps.setCurrentIndex(state.place)

    def _space(self) -> None:
        self._column.setContentsMargins(px(16), px(12), px(14), px(8))
        self._column.setSpacing(min(px(10), self.height() // 60))
        self.answer.share_height(self.height())
        # Where Edit crowds it out, the list of steps is there to give the number.
        has_edit = not (self._is_presenting or self._document.state.lesson.assignment)
        self.counter.setVisible(not has_edit or self.width() >= px(_WIDTH_FOR_COUNTER))


def _progress(step: Step) -> str:
    return " (answered)" if step.exercise and step.response.answers(step.exercise.kind) else ""


def _row(holder: QWidget, first: QWidget, *others: QWidget) -> None:
    row = QHBoxLayout(holder)
    row.setContentsMargins(0, 0, 0, 0)
    row.addWidget(first, 1)
    for widget in others:
        row.addWidget(widget)
