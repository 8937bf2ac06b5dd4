"""The controls that a step may offer: settings by their keys, and a view's tools by their names."""

from collections.abc import Sequence

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHBoxLayout, QToolButton, QVBoxLayout, QWidget

from engine.data.base import FormHints
from engine.document.controls import settings_of
from engine.messages import SetupError
from gui.document import Document
from gui.panels.form import Form
from gui.theme import named


class StepControls(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._forms: dict[tuple[tuple[str, str], ...], Form] = {}
        self.form: Form | None = None
        self.buttons: list[QToolButton] = []
        self._row = QHBoxLayout()
        self._row.addStretch()
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.addLayout(self._row)

    def show_controls(self, names: Sequence[str], tools: Sequence[QAction], hints: FormHints) -> None:
        settings = settings_of(self._document.workspace.lab, self._document.setup)
        keys = [settings[name] for name in names if name in settings]
        identity = tuple((key.name, repr(key)) for key in keys)
        if identity not in self._forms:
            self._forms[identity] = Form(self._document, keys)
            self._column.insertWidget(0, self._forms[identity])
        self.form = self._forms[identity]
        for form in self._forms.values():
            form.setVisible(form is self.form and bool(keys))
        self.form.refresh(hints)
        wanted = [tool for name in names for tool in tools if tool.objectName() == name]
        while len(self.buttons) < len(wanted):
            self.buttons.append(named(QToolButton(), "framed"))
            self._row.insertWidget(len(self.buttons) - 1, self.buttons[-1])
        for place, button in enumerate(self.buttons):
            button.setVisible(place < len(wanted))
            if place < len(wanted) and button.defaultAction() is not wanted[place]:
                for old in button.actions():
                    button.removeAction(old)
                button.setDefaultAction(wanted[place])

    def show_fault(self, fault: SetupError | None) -> bool:
        return self.form is not None and self.form.show_fault(fault) and self.isVisible()
