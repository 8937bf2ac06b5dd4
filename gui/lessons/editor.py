"""Writing a step, beside a preview of how it will read."""

from collections.abc import Mapping
from dataclasses import replace
from functools import reduce
from operator import or_
from typing import Any

from PySide6.QtCore import QEvent, QObject, QSize, Qt, Signal
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QPlainTextEdit,
    QVBoxLayout,
    QWidget,
)

from engine.document.lesson import MAX_NOTE_LENGTH, MAX_TITLE_LENGTH, Step
from engine.document.notes import asked, filled
from engine.document.state import DocumentState
from engine.document.student import permitted_values
from engine.homework.copies import with_answer
from gui.document import Document
from gui.lessons.exercise_form import ExerciseForm
from gui.lessons.note import NoteView
from gui.lessons.picker import NumberPicker
from gui.panels.choosers import Combo
from gui.panels.file_dialogs import Button, ask
from gui.plots.names import plot_label
from gui.theme import named, px, theme

_ASKING = {
    "hidden-truth": "The plots, with the truth hidden",
    "pinned": "The pinned setup",
    "blank": "No plots, or empty axes for a sketch",
    "shown": "The plots as they are",
}
_OK = QDialogButtonBox.StandardButton.Ok
_FRAME = QSize(20, 50)
_HELP = "Markdown, with $maths$ and $$displayed maths$$. A name in double braces is a live number."


class StepEditor(QDialog):
    # Emitted when `draft` may have changed.
    edited = Signal()
    # Carries the step, if it has a question, whose plots are wanted for `show_picture`.
    previewed = Signal(object)

    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent)
        self._document = document
        self._values: dict[str, Any] | None = None
        # The step and the lesson's title as the fields first gave them back, perhaps tidied.
        self._untouched: tuple[Step | None, str] | None = None
        self.lesson_title, self.title = (
            QLineEdit(maxLength=MAX_TITLE_LENGTH),
            QLineEdit(maxLength=MAX_TITLE_LENGTH),
        )
        self.note = QPlainTextEdit(tabChangesFocus=True, placeholderText=_HELP)
        self.question = QPlainTextEdit(
            tabChangesFocus=True, placeholderText="Asked before the note is revealed"
        )
        self.asking, self.numbers, self.exercise = Combo(), NumberPicker(), ExerciseForm()
        for name, text in _ASKING.items():
            self.asking.addItem(text, name)
        # Where a picked number goes: the last of the fields that take one to have had the focus.
        self._target: QPlainTextEdit | QLineEdit = self.note
        self.numbers.picked.connect(self._insert_number)
        for target in (self.note, self.question, self.exercise.answer, self.exercise.quantity):
            target.installEventFilter(self)
        self.exercise.kind.activated.connect(self._suggest_asking)
        self.plots, self.controls = QListWidget(), QListWidget()
        self.preview, self.picture = NoteView(1.15), QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        self.picture.setAccessibleName("The plots as the student sees them")
        self.buttons = QDialogButtonBox(_OK | QDialogButtonBox.StandardButton.Cancel)
        self.buttons.accepted.connect(self._apply)
        self.buttons.rejected.connect(self.reject)
        self._fault = named(QLabel(wordWrap=True, textFormat=Qt.TextFormat.PlainText), "fault")
        for change in (
            self.note.textChanged,
            self.question.textChanged,
            self.exercise.edited,
            self.controls.itemChanged,
            self.plots.itemChanged,
            self.asking.activated,
        ):
            change.connect(lambda *_: self._show_preview())
        texts = (field.textChanged for field in (self.lesson_title, self.title, self.note, self.question))
        for signal in (
            *texts,
            self.asking.activated,
            self.exercise.edited,
            self.plots.itemChanged,
            self.controls.itemChanged,
            self.finished,
        ):
            signal.connect(lambda *_: self.edited.emit())
        self._lay_out()
        self.setWindowTitle("Edit the step")
        self._fit_type()
        theme.scaled.connect(self._fit_type)

    @property
    def draft(self) -> DocumentState | None:
        """The document as OK would leave it, while the editor holds changes."""
        if not self.isVisible() or self._document.state.step is None:
            return None
        state = self._written(self._document.state)
        return None if (state.step, state.lesson.title) == self._untouched else state

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusIn and isinstance(watched, QPlainTextEdit | QLineEdit):
            self._target = watched
        return False

    def reject(self) -> None:
        """Escape, Cancel and the close button all come here."""
        if self.draft is None:
            super().reject()
            return
        labels = {Button.Save: "&Keep"} if self.buttons.button(_OK).isEnabled() else {}
        labels |= {Button.Cancel: "&Go on editing", Button.Discard: "&Discard"}
        answer = ask(self, "Keep your changes to this step?", reduce(or_, labels), labels)
        if answer == Button.Save:
            self._apply()
        elif answer == Button.Discard:
            super().reject()

    def edit(self, values: dict[str, Any] | None, plots: list[str], controls: Mapping[str, str]) -> None:
        """`controls` are those on offer, each with its label."""
        state, self._values = self._document.state, values
        step = state.step
        assert step is not None
        self.lesson_title.setText(state.lesson.title)
        self.title.setText(step.title)
        self.note.setPlainText(step.note)
        self.question.setPlainText(step.question)
        self.asking.setCurrentIndex(self.asking.findData(step.asking))
        self.numbers.show_values(values)
        self.exercise.show_exercise(step.exercise, values)
        self._target = self.note
        _fill(self.plots, {name: plot_label(name) for name in plots}, set(plots) - set(step.hidden_plots))
        _fill(self.controls, controls, set(step.controls))
        self._show_preview()
        untouched = self._written(state)
        self._untouched = untouched.step, untouched.lesson.title
        self.open()
        self.title.setFocus()
        self.title.selectAll()

    def take_values(self, values: dict[str, Any] | None) -> None:
        """The live numbers may arrive after the editor has opened."""
        if self.isVisible() and values and self._values is None:
            self._values = values
            self.numbers.show_values(values)
            self.exercise.show_values(values)
            self._show_preview()

    def show_picture(self, picture: QPixmap | None) -> None:
        self.picture.setVisible(picture is not None)
        if picture:
            self.picture.setPixmap(
                picture.scaledToHeight(px(150), Qt.TransformationMode.SmoothTransformation)
            )

    def _lay_out(self) -> None:
        form = QFormLayout()
        rows = {
            "&Lesson": self.lesson_title,
            "&Title": self.title,
            "&Note": self.note,
            "&Question": self.question,
            "Live n&umber": self.numbers,
            "&While asking": self.asking,
            "&Plots": self.plots,
            "&Controls": self.controls,
        }
        for label, field in rows.items():
            form.addRow(label, field)
            field.setAccessibleName(label.replace("&", ""))
        right = QVBoxLayout()
        right.addWidget(named(QLabel("Preview"), "muted"))
        for widget in (self.picture, self.preview, self.exercise, self._fault, self.buttons):
            right.addWidget(widget, int(widget is self.preview))
        row = QHBoxLayout(self)
        row.setSpacing(20)
        row.addLayout(form, 5)
        row.addLayout(right, 4)

    def _fit_type(self) -> None:
        heights = {self.question: 60, self.numbers: 130, self.plots: 70, self.controls: 110}
        for field, height in {**heights, self.exercise.choices: 90}.items():
            field.setMaximumHeight(max(px(height), height))
        self.resize(QSize(px(1040), px(700)).boundedTo(self.screen().availableSize() - _FRAME))

    def _insert_number(self, text: str) -> None:
        target = self._target if self._target.isVisible() else self.note
        if isinstance(target, QLineEdit):
            target.setText(text)
        else:
            target.insertPlainText(text)
        target.setFocus()

    def _suggest_asking(self) -> None:
        """An exercise may be about any curve, so none is hidden, but the plots would give a sketch away."""
        if kind := self.exercise.kind.currentData():
            self.asking.setCurrentIndex(self.asking.findData("blank" if kind == "sketch" else "shown"))
            self._show_preview()

    def _exercise_fault(self) -> str:
        step = self._written(self._document.state).step if self._document.state.step else None
        if step is None or step.exercise is None:
            return ""
        if not step.question:
            return "An exercise needs a question."
        if step.exercise.kind == "goal" and not permitted_values(step, step.setup):
            return "Under Controls, tick a setting with which the goal can be reached."
        if step.exercise.kind == "goal" and step.asking == "blank":
            return "A goal needs its plots and controls. Choose something else under While asking."
        return self.exercise.fault()

    def _show_preview(self) -> None:
        question, note = self.question.toPlainText().strip(), self.note.toPlainText()
        exercise = self.exercise.exercise()
        is_too_long = max(len(question), len(note)) > MAX_NOTE_LENGTH
        fault = f"A note or a question has at most {MAX_NOTE_LENGTH:,} characters." * is_too_long
        self._fault.setText(fault or self._exercise_fault())
        self.buttons.button(_OK).setEnabled(not self._fault.text())
        self.asking.setEnabled(bool(question))
        if not is_too_long:
            self.preview.show_note(
                filled(
                    asked(question, note)
                    if not exercise
                    else with_answer(question, exercise, note, self._values),
                    self._values,
                )
            )
        step = self._written(self._document.state).step if self._document.state.step else None
        self.previewed.emit(step if question else None)

    def _written(self, state: DocumentState) -> DocumentState:
        assert state.step is not None
        hidden = tuple(name for name, is_ticked in _ticks(self.plots).items() if not is_ticked)
        step = replace(
            state.step,
            title=self.title.text(),
            note=self.note.toPlainText(),
            question=self.question.toPlainText().strip(),
            asking=self.asking.currentData(),
            exercise=self.exercise.exercise(),
            hidden_plots=hidden,
            controls=tuple(name for name, is_ticked in _ticks(self.controls).items() if is_ticked),
        )
        lesson = replace(state.lesson, title=self.lesson_title.text())
        workspace = replace(state.workspace, hidden_plots=hidden)
        return replace(state, lesson=lesson, workspace=workspace).with_step(step)

    def _apply(self) -> None:
        self._document.turn(self._written)
        self.accept()


def _fill(box: QListWidget, labels: Mapping[str, str], ticked: set[str]) -> None:
    box.clear()
    for name, label in labels.items():
        item = QListWidgetItem(label, box)
        item.setData(Qt.ItemDataRole.UserRole, name)
        item.setCheckState(Qt.CheckState.Checked if name in ticked else Qt.CheckState.Unchecked)


def _ticks(box: QListWidget) -> dict[str, bool]:
    items = map(box.item, range(box.count()))
    return {item.data(Qt.ItemDataRole.UserRole): item.checkState() == Qt.CheckState.Checked for item in items}
