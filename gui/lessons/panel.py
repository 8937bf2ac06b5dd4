"""The Lesson dock: the step's title, its note, its controls, and the way to the next."""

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
from engine.document.notes import filled, note_values
from engine.document.pins import differences
from engine.document.state import DocumentState
from engine.document.student import students_step
from engine.document.workspace import Workspace
from engine.labs.base.result import Result
from gui.document import Document
from gui.glossary import Prose
from gui.lessons.answer import AnswerBox
from gui.lessons.controls import StepControls
from gui.lessons.note import NoteView
from gui.lessons.question import Question
from gui.lessons.student_box import StudentBox
from gui.panels.choosers import Combo
from gui.theme import named, px, theme, typeset

_WELCOME = "Type your name and ID above. Then answer each exercise, and press Hand in at the last."
_PREDICT = "Make your prediction, and then press Reveal."


class LessonDock(QDockWidget):
    def __init__(self, document: Document, stage: QWidget) -> None:
        super().__init__("Lesson")
        self.setObjectName("Lesson")
        self.setFeatures(QDockWidget.DockWidgetFeature.DockWidgetMovable)
        self._document = document
        self.is_presenting = False
        self._visit = -1
        # The live numbers of what is on screen, and those of the step as written, with its setup and pin.
        self.values: dict[str, Any] | None = None
        self._written: tuple[object, dict[str, Any] | None] = None, None
        self._unfinished = ""
        self.steps = Combo()
        self.steps.setAccessibleName("Step")
        self.steps.setToolTip("Go to a step")
        self.steps.activated.connect(lambda place: document.turn(lambda state: state.at(place)))
        self.title = typeset(Prose(), 1.5, bold=True)
        self.question, self.note = Question(stage), NoteView(1.15)
        self.controls = StepControls(document)
        self.student, self.answer = StudentBox(document), AnswerBox(document)
        self.keep, self.reset = QPushButton("Keep in step"), QPushButton("Reset")
        self.keep.setToolTip("Make what is on screen part of this step")
        self.reset.setToolTip("Show the step as it was written")
        self.sign = named(QLabel(wordWrap=True, textFormat=Qt.TextFormat.PlainText), "warning")
        self.counter = named(QLabel(), "muted")
        for label in (self.sign, self.counter):
            label.setMinimumWidth(1)
        self.strayed, footer = QWidget(), QWidget()
        _row(self.strayed, self.sign, self.keep, self.reset)
        self.to_page, self.to_lab, self.edit, self.back, self.forward, self.hand_in = (
            named(QToolButton(), "framed") for _ in range(6)
        )
        _row(footer, self.counter, self.to_lab, self.edit, self.back, self.forward, self.hand_in)
        self.body = typeset(QFrame(), 1)
        self.body.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._column = QVBoxLayout(self.body)
        above = self.to_page, self.student, self.steps, self.title, self.strayed
        for widget in (*above, self.answer, self.note, self.controls, footer):
            self._column.addWidget(widget, int(widget is self.note))
        for widget in (self.student, self.answer, self.hand_in):
            widget.hide()
        self.setWidget(self.body)
        self._space()
        theme.changed.connect(self._space)

    def set_page(self, is_page: bool) -> None:
        self.setTitleBarWidget(QWidget(self) if is_page else None)  # type: ignore[arg-type]

    def refresh(self, tools: Sequence[QAction], hints: FormHints) -> None:
        state = self._document.state
        if state.step is None:
            self.question.ask("", False)
            return
        has_arrived = state.visit != self._visit
        if has_arrived:
            self._visit, self.values, self._unfinished = state.visit, None, ""
        self.setWindowTitle(state.lesson.title.replace("&", "&&") or "Lesson")
        # The step's title is hidden while its question is asked, since it may give the answer away.
        self.title.setText(state.step.asking_title if state.is_asking else state.step.title)
        self._list_steps(state)
        self.student.refresh()
        # In the lab, Edit needs the room, and the list of steps gives the number.
        self.counter.setText(f"{state.place + 1} of {len(state.lesson.steps)}" * state.shows_page)
        is_steps_lab = state.workspace.lab == state.step.lab and not state.cover
        # On empty axes a control would have nothing to show.
        is_empty = state.is_asking and state.step.asking == "blank"
        self.controls.show_controls(
            state.step.controls if is_steps_lab and not is_empty else (), tools, hints
        )
        # While presenting, all the type is larger already.
        self.note.scale = 1.35 if state.shows_page and not self.is_presenting else 1.15
        self.steps.setVisible(not self.is_presenting)
        self.to_lab.setVisible(state.shows_page and not (self.is_presenting or state.lesson.assignment))
        for button in (self.edit, self.to_page):
            button.setVisible(state.is_in_lab)
        is_done = bool(state.lesson.student) and state.place == len(state.lesson.steps) - 1
        self.hand_in.setVisible(is_done)
        self.forward.setVisible(not is_done)
        self._show_words()
        if has_arrived:
            self._space()
            self._invite_typing(state)

    def show_sign(self) -> None:
        """Says when the words and the picture may not agree: after a change, or before the last run."""
        state, workspace = self._document.state, self._document.workspace
        has_settings = state.step is not None and state.step.sealed and bool(state.step.response.settings)
        is_changed = state.has_strayed or has_settings
        text = f"Not final: {self._unfinished}" * bool(self._unfinished and not state.cover)
        if is_changed:
            written = self._as_written()
            is_comparable = state.shows_page and not has_settings and written.lab == workspace.lab
            what = (
                differences([written.setup], workspace.setup, workspace.hide_truth)[-1]
                if is_comparable
                else ""
            )
            text = f"Now {what}. The words are about the step as it was." if what else "Changed"
        self.sign.setText(text)
        self.keep.setVisible(is_changed and state.is_in_lab)
        self.reset.setVisible(is_changed)
        self.strayed.setVisible(bool(text))

    def show_result(self, result: Result, pinned: Result | None) -> None:
        state = self._document.state
        if state.step and state.step.lab == state.workspace.lab:
            self.values = note_values(result, pinned)
            self._unfinished = "" if result.is_final else result.status
            written, shown = self._as_written(), (result.setup, pinned and pinned.setup)
            if result.is_final and shown == (written.setup, written.pinned):
                self._written = shown, self.values
            self._show_words()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._space()

    def _as_written(self) -> Workspace:
        state = self._document.state
        return students_step(state.lesson, state.place).staged(state.workspace, state.is_asking)

    def _show_words(self) -> None:
        state, step = self._document.state, self._document.state.step
        if step is None:
            return
        written, workspace = self._as_written(), state.workspace
        pair = written.setup, written.pinned
        values = self.values if step.sealed else self._written[1] if self._written[0] == pair else None
        now = None if pair == (workspace.setup, workspace.pinned) else self.values
        # What a term means may be just what an exercise asks.
        self.note.explains = self.question.explains = not workspace.conceals
        is_asked = not state.needs_name and step.lab == workspace.lab
        question = step.question if state.is_asking else step.revealed_question
        self.question.ask(filled(question, values) * is_asked, state.is_question_alone)
        words = _PREDICT * (not step.exercise) if state.is_asking else filled(step.note, values, now)
        self.note.show_note(_WELCOME if state.needs_name else words)
        self.answer.refresh(self.values)
        self.show_sign()

    def _invite_typing(self, state: DocumentState) -> None:
        """Unless the keys are wanted for moving through the lesson."""
        if state.needs_name:
            self.student.name.setFocus()
        elif state.is_asking and not (self.is_presenting or self.steps.hasFocus()):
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


def _progress(step: Step) -> str:
    is_marked = step.exercise and not step.exercise.is_prediction
    return " (answered)" if step.exercise and is_marked and step.response.answers(step.exercise.kind) else ""


def _row(holder: QWidget, first: QWidget, *others: QWidget) -> None:
    row = QHBoxLayout(holder)
    row.setContentsMargins(0, 0, 0, 0)
    row.addWidget(first, 1)
    for widget in others:
        row.addWidget(widget)
