"""Where a student says who they are."""

from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from engine.document.exercise import Response
from engine.document.lesson import MAX_TITLE_LENGTH
from gui.document import Document
from gui.panels.file_dialogs import Button, ask

_OTHER_DATA = "That may give you other data, so the answers that you have given may no longer be right."


class StudentBox(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.name = QLineEdit(maxLength=MAX_TITLE_LENGTH, placeholderText="As your lecturer knows it")
        self.student_id = QLineEdit(maxLength=MAX_TITLE_LENGTH, placeholderText="Or your e-mail; then Enter")
        form = QFormLayout(self)
        form.setContentsMargins(0, 0, 0, 0)
        for label, field in (("Name", self.name), ("Student ID", self.student_id)):
            form.addRow(label, field)
            field.setAccessibleName(label)
            field.setToolTip("Your lecturer gives the marks to this name and ID")
            field.editingFinished.connect(self._commit)
        self.name.returnPressed.connect(
            lambda: None if self.student_id.text() else self.student_id.setFocus()
        )

    def refresh(self) -> None:
        lesson = self._document.state.lesson
        self.setVisible(bool(lesson.assignment))
        if not (self.name.isModified() or self.student_id.isModified()):
            self.name.setText(lesson.student)
            self.student_id.setText(lesson.student_id)

    def _commit(self) -> None:
        lesson, fields = self._document.state.lesson, (self.name, self.student_id)
        name, student_id = (" ".join(field.text().split()) for field in fields)
        is_whole = name and (student_id or lesson.seeded_by_name)
        if not any(field.isModified() for field in fields) or not (is_whole or lesson.student):
            return
        # The question takes the focus, which finishes the editing once more.
        for field in fields:
            field.setModified(False)
        is_other = name != lesson.student if lesson.seeded_by_name else student_id != lesson.student_id
        is_risky = is_other and any(step.response != Response() for step in lesson.steps)
        labels = {Button.Yes: "&Change it"}
        if is_whole and (
            not is_risky or ask(self, _OTHER_DATA, Button.Yes | Button.Cancel, labels) == Button.Yes
        ):
            self._document.turn(lambda state: state.with_student(name, student_id))
        self.refresh()
