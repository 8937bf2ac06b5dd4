"""Where an exercise is answered, and where a student gives their name."""

from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QButtonGroup,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QRadioButton,
    QVBoxLayout,
    QWidget,
)

from engine.document.exercise import (
    MAX_CHOICES,
    MAX_LINE_LENGTH,
    MAX_TEXT_LENGTH,
    Exercise,
    Response,
)
from engine.document.typed_numbers import read_as
from engine.homework.judging import Verdict, goal_status
from gui.document import Document
from gui.theme import named, px, theme, typeset

_HOW_TO_DRAW = (
    "Drag across the plot to draw your curve.\n\n"
    "Or Tab to it: Left and Right choose a point, Up and Down move it, and Delete clears."
)


class AnswerBox(QWidget):
    """Each edit goes straight into the document, so that it is saved, recovered and undone like any other."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._is_filling = False
        # What the feedback is about. It goes when that changes.
        self._checked: object = None
        self.number = QLineEdit(maxLength=MAX_LINE_LENGTH, placeholderText="Your answer: a number")
        self.words = QPlainTextEdit(tabChangesFocus=True, placeholderText="Your answer, in a few sentences")
        self.choices, self._choice_box = QButtonGroup(self), QWidget()
        self._choice_labels = [_plain_label() for _ in range(MAX_CHOICES)]
        grid = QGridLayout(self._choice_box)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setColumnStretch(1, 1)
        for place, label in enumerate(self._choice_labels):
            # A radio button cannot wrap its own text.
            button = QRadioButton()
            self.choices.addButton(button, place + 1)
            label.mousePressEvent = lambda _, button=button: button.click()  # type: ignore[method-assign,misc]
            grid.addWidget(button, place, 0)
            grid.addWidget(label, place, 1)
        self.status, self.hint_text = (named(_plain_label(), "muted") for _ in range(2))
        self.feedback = typeset(_plain_label(), 1, bold=True)
        self.check, self.hint = QPushButton("Check"), QPushButton("Hint")
        self.hint.setCheckable(True)
        self.check.setToolTip("See whether your answer is right")
        self.hint.setToolTip("Show a hint")
        for field in (self.number, self.words):
            field.setAccessibleName("Your answer")
        self._lay_out()
        self._restyle()
        theme.changed.connect(self._restyle)
        self.number.textEdited.connect(lambda text: self._respond(text=text))
        self.number.returnPressed.connect(lambda: self.check.click() if self.check.isVisible() else None)
        self.words.textChanged.connect(self._take_words)
        self.choices.idClicked.connect(lambda choice: self._respond(choice=choice))
        self.hint.toggled.connect(self.hint_text.setVisible)

    def refresh(self, values: dict[str, Any] | None) -> None:
        state = self._document.state
        step = state.step
        exercise = step.exercise if step and step.question and not state.needs_name else None
        if step is None or exercise is None:
            self.hide()
            return
        self._is_filling = True
        self._fill(exercise, step.response)
        self._is_filling = False
        # Only now: with every kind of answer showing, its height would stretch the window.
        self.show()
        is_practice = state.is_asking and not (step.sealed or exercise.is_prediction)
        self.check.setVisible(is_practice)
        self.hint.setVisible(is_practice and bool(exercise.hint))
        if exercise.hint != self.hint_text.text() or not is_practice:
            self.hint.setChecked(False)
        self.hint_text.setText(exercise.hint)
        self.hint_text.setVisible(self.hint.isChecked())
        is_drawing = state.is_asking and exercise.kind == "sketch"
        self.status.setText(_HOW_TO_DRAW if is_drawing else _status(exercise, step.response, values))
        self.status.setVisible(bool(self.status.text()))
        self.feedback.setVisible(self._checked == self._subject())

    def share_height(self, height: int) -> None:
        self.words.setFixedHeight(min(px(220), round(0.35 * height)))

    def take_focus(self) -> None:
        for field in (self.number, self.words):
            if not self.isHidden() and not field.isHidden():
                field.setFocus()

    def show_verdict(self, verdict: Verdict) -> None:
        self._checked = self._subject()
        self.feedback.setText({True: "✓ ", False: "✗ ", None: ""}[verdict.is_right] + verdict.feedback)
        self.feedback.show()

    def _subject(self) -> object:
        state = self._document.state
        return state.visit, state.step, state.workspace.setup

    def _fill(self, exercise: Exercise, response: Response) -> None:
        fields = {"number": self.number, "text": self.words, "choice": self._choice_box}
        for kind in fields.keys() - {exercise.kind}:
            fields[kind].hide()
        if exercise.kind == "number" and self.number.text() != response.text:
            self.number.setText(response.text)
        if self.words.toPlainText() != response.text:
            self.words.setPlainText(response.text)
        # An exclusive group would not let its last button be unticked.
        self.choices.setExclusive(False)
        texts = dict(enumerate(exercise.choices, 1))
        for place, label in enumerate(self._choice_labels, 1):
            button = self.choices.button(place)
            button.setChecked(place == response.choice)
            button.setAccessibleName(texts.get(place, ""))
            label.setText(texts.get(place, ""))
            for widget in (button, label):
                widget.setVisible(place in texts)
        self.choices.setExclusive(True)
        if exercise.kind in fields:
            fields[exercise.kind].show()

    def _take_words(self) -> None:
        text, cursor = self.words.toPlainText(), self.words.textCursor()
        if len(text) <= MAX_TEXT_LENGTH:
            self._respond(text=text)
            return
        # What does not fit is the end of what was just typed or pasted, and never what was there.
        cursor.movePosition(
            cursor.MoveOperation.Left, cursor.MoveMode.KeepAnchor, len(text) - MAX_TEXT_LENGTH
        )
        cursor.removeSelectedText()

    def _respond(self, **changes: Any) -> None:
        if not self._is_filling and (step := self._document.state.step):
            self._document.turn(lambda state: state.with_response(step.response.changed(**changes)))

    def _restyle(self) -> None:
        """Qt's own radio buttons cannot be seen on the dark theme."""
        self._choice_box.setStyleSheet(
            f"QRadioButton::indicator {{ width: {2 * px(6)}px; height: {2 * px(6)}px; "
            f"border: 2px solid {theme.hex('muted')}; border-radius: {px(6) + 2}px }}"
            f"QRadioButton::indicator:checked {{ background: {theme.hex('variance')} }}"
            f"QRadioButton::indicator:focus {{ border-color: {theme.hex('test')} }}"
        )

    def _lay_out(self) -> None:
        column, row = QVBoxLayout(self), QHBoxLayout()
        column.setContentsMargins(0, 0, 0, 0)
        for widget in (self.number, self.words, self._choice_box, self.status):
            column.addWidget(widget)
        for button in (self.check, self.hint):
            row.addWidget(button)
        row.addStretch()
        column.addLayout(row)
        for label in (self.feedback, self.hint_text):
            column.addWidget(label)


def _status(exercise: Exercise, response: Response, values: dict[str, Any] | None) -> str:
    if exercise.kind == "goal":
        return goal_status(exercise, values)
    if exercise.kind == "number" and response.text.strip():
        read = read_as(response.text)
        either = " Either will count." * (" or " in read)
        return (
            f"Read as {read}.{either}"
            if read
            else "That is not read as a number. Type one such as 0.25, 25% or 1/4."
        )
    return f"The limit is {MAX_TEXT_LENGTH:,} characters." * (len(response.text) >= MAX_TEXT_LENGTH)


def _plain_label() -> QLabel:
    label = QLabel(wordWrap=True, textFormat=Qt.TextFormat.PlainText)
    label.setMinimumWidth(1)
    return label
