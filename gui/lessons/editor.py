"""Writing a step, beside a preview of how it will read."""

from collections.abc import Mapping
from dataclasses import replace
from functools import reduce
from operator import or_
from typing import Any

from PySide6.QtCore import Qt, Signal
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
from engine.document.notes import asked, filled, number_names
from engine.document.state import DocumentState
from gui.document import Document
from gui.lessons.note import NoteView
from gui.panels.choosers import Combo
from gui.panels.file_dialogs import Button, ask
from gui.plots.names import plot_label
from gui.theme import named

_ASKING = {
    "hidden-truth": "The plots, with the truth hidden",
    "pinned": "The pinned setup",
    "blank": "No plots",
}
_OK = QDialogButtonBox.StandardButton.Ok
_HELP = "Markdown, with $maths$ and $$displayed maths$$. A name in double braces is a live number."


class StepEditor(QDialog):
    # Emitted when `draft` may have changed.
    edited = Signal()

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
        self.question.setMaximumHeight(60)
        self.asking, self.numbers = Combo(), Combo()
        for name, text in _ASKING.items():
            self.asking.addItem(text, name)
        self.numbers.setPlaceholderText("Insert into the note…")
        self.numbers.activated.connect(self._insert_number)
        self.plots, self.controls = QListWidget(), QListWidget()
        self.preview = NoteView(1.15)
        self.buttons = QDialogButtonBox(_OK | QDialogButtonBox.StandardButton.Cancel)
        self.buttons.accepted.connect(self._apply)
        self.buttons.rejected.connect(self.reject)
        self._fault = named(QLabel(), "fault")
        for field in (self.note, self.question):
            field.textChanged.connect(self._show_preview)
        texts = (field.textChanged for field in (self.lesson_title, self.title, self.note, self.question))
        for signal in (
            *texts,
            self.asking.activated,
            self.plots.itemChanged,
            self.controls.itemChanged,
            self.finished,
        ):
            signal.connect(lambda *_: self.edited.emit())
        self._lay_out()
        self.setWindowTitle("Edit the step")
        self.resize(940, 620)

    @property
    def draft(self) -> DocumentState | None:
        """The document as OK would leave it, while the editor holds changes."""
        if not self.isVisible() or self._document.state.step is None:
            return None
        state = self._written(self._document.state)
        return None if (state.step, state.lesson.title) == self._untouched else state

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
        self.numbers.clear()
        self.numbers.addItems(number_names(values))
        self.numbers.setCurrentIndex(-1)
        _fill(self.plots, {name: plot_label(name) for name in plots}, set(plots) - set(step.hidden_plots))
        _fill(self.controls, controls, set(step.controls))
        self._show_preview()
        untouched = self._written(state)
        self._untouched = untouched.step, untouched.lesson.title
        self.open()
        self.title.setFocus()
        self.title.selectAll()

    def _lay_out(self) -> None:
        form = QFormLayout()
        rows = {
            "&Lesson": self.lesson_title,
            "&Title": self.title,
            "&Note": self.note,
            "Live n&umber": self.numbers,
            "&Question": self.question,
            "&While asking": self.asking,
            "&Plots": self.plots,
            "&Controls": self.controls,
        }
        for label, field in rows.items():
            form.addRow(label, field)
            field.setAccessibleName(label.replace("&", ""))
        self.plots.setMaximumHeight(86)
        self.controls.setMaximumHeight(110)
        right = QVBoxLayout()
        right.addWidget(named(QLabel("Preview"), "muted"))
        for widget in (self.preview, self._fault, self.buttons):
            right.addWidget(widget)
        row = QHBoxLayout(self)
        row.setSpacing(20)
        row.addLayout(form, 3)
        row.addLayout(right, 2)

    def _insert_number(self, place: int) -> None:
        self.note.insertPlainText("{{" + self.numbers.itemText(place) + "}}")
        self.numbers.setCurrentIndex(-1)
        self.note.setFocus()

    def _show_preview(self) -> None:
        question, note = self.question.toPlainText().strip(), self.note.toPlainText()
        is_too_long = max(len(question), len(note)) > MAX_NOTE_LENGTH
        self._fault.setText(f"A note or a question has at most {MAX_NOTE_LENGTH:,} characters." * is_too_long)
        self.buttons.button(_OK).setEnabled(not is_too_long)
        self.asking.setEnabled(bool(question))
        if not is_too_long:
            self.preview.show_note(filled(asked(question, note), self._values))

    def _written(self, state: DocumentState) -> DocumentState:
        assert state.step is not None
        hidden = tuple(name for name, is_ticked in _ticks(self.plots).items() if not is_ticked)
        step = replace(
            state.step,
            title=self.title.text(),
            note=self.note.toPlainText(),
            question=self.question.toPlainText().strip(),
            asking=self.asking.currentData(),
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
