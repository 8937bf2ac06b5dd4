"""The part of the step editor that makes a question an exercise."""

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QLineEdit, QPlainTextEdit, QSpinBox, QWidget

from engine.document.exercise import (
    MAX_CHOICES,
    MAX_LINE_LENGTH,
    MAX_TEXT_LENGTH,
    Exercise,
    curve_names,
    is_live,
)
from engine.document.typed_numbers import parse_number
from gui.panels.choosers import Combo

_KINDS = {
    "": "None: reveal the note",
    "number": "A number",
    "choice": "A choice",
    "text": "A few sentences",
    "sketch": "A sketched curve",
    "goal": "A goal to reach with the controls",
}
_ANSWERS = {
    "number": "0.25, or a live number such as {{variance}}",
    "choice": "The right choice as it is written, or a live number that equals it",
    "goal": "0.3, or a live number of the step as written",
}
_SKETCH_TOLERANCE = "15%"


class ExerciseForm(QWidget):
    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._values: dict[str, Any] | None = None
        self.kind, self.curve, self.side = Combo(), Combo(), Combo()
        for name, text in _KINDS.items():
            self.kind.addItem(text, name)
        self.side.addItems(["At most", "At least"])
        self.answer, self.quantity, self.tolerance, self.top, self.keeps = (
            QLineEdit(maxLength=MAX_LINE_LENGTH) for _ in range(5)
        )
        self.quantity.setPlaceholderText("A live number, such as {{test_error}}")
        self.keeps.setPlaceholderText("Optional, such as {{fpr}} <= 0.5")
        self.tolerance.setPlaceholderText("0.01, or 5%")
        self.hint = QLineEdit(maxLength=MAX_TEXT_LENGTH, placeholderText="Optional. Shown only in practice")
        self.choices = QPlainTextEdit(tabChangesFocus=True, placeholderText="One on each line")
        self.points = QSpinBox(minimum=0, maximum=100)
        marked = ("number", "choice", "sketch", "goal")
        self._rows: list[tuple[str, QWidget, tuple[str, ...], str]] = [
            ("E&xercise", self.kind, tuple(_KINDS), "How the question is answered"),
            ("C&hoices", self.choices, ("choice",), "One on each line"),
            ("Cur&ve", self.curve, ("sketch",), "The curve that the student sketches"),
            ("Top o&f axis", self.top, ("sketch",), "The sketch's axis runs from 0 to this"),
            ("&Goal", self.quantity, ("goal",), "The number that the student must move"),
            ("&Must be", self.side, ("goal",), "Which side of the answer reaches the goal"),
            ("&Answer", self.answer, tuple(_ANSWERS), "A live number is computed again for each student"),
            (
                "With&in",
                self.tolerance,
                ("number", "sketch"),
                "A percentage is of the answer, or of the axis",
            ),
            ("&Keeping", self.keeps, ("goal",), "A second bound, which rules out an extreme setting"),
            ("Hint", self.hint, (*marked, "text"), "Left out of the students' copy"),
            ("Point&s", self.points, marked, "The marks for a right answer. A sketch with 0 is a prediction"),
        ]
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)
        for label, field, _, help in self._rows:
            self._form.addRow(label, field)
            field.setAccessibleName(label.replace("&", ""))
            field.setToolTip(help)
        self.kind.activated.connect(self._suggest)
        lines = (self.answer, self.quantity, self.tolerance, self.top, self.keeps, self.hint, self.choices)
        for signal in (
            *(field.textChanged for field in lines),
            *(combo.currentIndexChanged for combo in (self.kind, self.curve, self.side)),
            self.points.valueChanged,
        ):
            signal.connect(lambda *_: self._on_edit())

    def show_exercise(self, exercise: Exercise | None, values: dict[str, Any] | None) -> None:
        shown = exercise or Exercise(kind="text")
        is_sketch = shown.kind == "sketch"
        self.kind.setCurrentIndex(self.kind.findData(exercise.kind if exercise else ""))
        self.curve.clear()
        self.curve.addItems([shown.quantity] * is_sketch)
        self.show_values(values)
        self.side.setCurrentIndex(shown.at_least)
        place = shown.right_choice(None) if shown.kind == "choice" and not is_live(shown.answer) else None
        self.answer.setText(shown.choices[place - 1] if place else shown.answer)
        self.keeps.setText(shown.keeps)
        self.quantity.setText("" if is_sketch else shown.quantity)
        tolerance = (
            f"{100 * shown.tolerance:.12g}%" if shown.relative or is_sketch else f"{shown.tolerance:.12g}"
        )
        self.tolerance.setText(tolerance if shown.tolerance or shown.kind in ("number", "sketch") else "")
        self.top.setText(f"{shown.top:.12g}")
        self.hint.setText(shown.hint)
        self.choices.setPlainText("\n".join(shown.choices))
        self.points.setValue(shown.points)
        self._on_edit()

    def show_values(self, values: dict[str, Any] | None) -> None:
        self._values = values
        self.curve.addItems([name for name in curve_names(values) if self.curve.findText(name) < 0])

    def exercise(self) -> Exercise | None:
        """As much as can be read, so that a recovery copy has it. See `fault`."""
        kind = self.kind.currentData()
        if not kind:
            return None
        tolerance, top = max(parse_number(self.tolerance.text()) or 0, 0), parse_number(self.top.text()) or 1
        answer, choices = self.answer.text().strip(), self._choices()[:MAX_CHOICES]
        fields: dict[str, dict[str, Any]] = {
            "number": {"answer": answer, "tolerance": tolerance, "relative": "%" in self.tolerance.text()},
            "choice": {
                "answer": _place_of(answer, choices),
                "choices": [choice[:MAX_LINE_LENGTH] for choice in choices],
            },
            "sketch": {"quantity": self.curve.currentText(), "top": abs(top), "tolerance": tolerance},
            "goal": {
                "answer": answer,
                "quantity": self.quantity.text().strip(),
                "keeps": self.keeps.text().strip(),
                "at_least": self.side.currentIndex(),
            },
        }
        return Exercise(kind=kind, points=self.points.value(), hint=self.hint.text(), **fields.get(kind, {}))

    def fault(self) -> str:
        exercise = self.exercise()
        if exercise is None:
            return ""
        tolerance, choices = parse_number(self.tolerance.text()), self._choices()
        if fault := exercise.fault(self._values):
            return fault
        if exercise.kind in ("number", "sketch") and (tolerance is None or tolerance < 0):
            return "Say how close an answer must be, such as 0.01 or 5%."
        if exercise.kind == "sketch" and (parse_number(self.top.text()) or 0) <= 0:
            return "The top of the axis must be a number above 0."
        if exercise.kind == "choice" and tuple(choices) != exercise.choices:
            return f"Give at most {MAX_CHOICES} choices, of up to {MAX_LINE_LENGTH} characters each."
        return ""

    def _choices(self) -> list[str]:
        return [line.strip() for line in self.choices.toPlainText().splitlines() if line.strip()]

    def _suggest(self) -> None:
        if self.kind.currentData() == "sketch" and not self.tolerance.text():
            self.tolerance.setText(_SKETCH_TOLERANCE)

    def _on_edit(self) -> None:
        kind = self.kind.currentData()
        for _, field, kinds, _ in self._rows:
            self._form.setRowVisible(field, kind in kinds)
        self.answer.setPlaceholderText(_ANSWERS.get(kind, ""))
        self.edited.emit()


def _place_of(answer: str, choices: list[str]) -> str:
    """A lesson names the right choice by its place, from 1. It is 0 for text that is no choice."""
    folded = [choice.casefold() for choice in choices]
    return (
        answer
        if is_live(answer)
        else str(folded.index(answer.casefold()) + 1 if answer.casefold() in folded else 0)
    )
