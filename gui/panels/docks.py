"""Docks, and the dock that shows a form for some of the current lab's settings."""

from collections.abc import Hashable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDockWidget, QFrame, QMainWindow, QScrollArea, QVBoxLayout, QWidget

from engine import api
from engine.data.base import FormHints
from engine.messages import SetupError
from engine.settings import Key
from gui.document import Document
from gui.panels.choosers import Combo
from gui.panels.editors import Editor
from gui.panels.form import Form, Row
from gui.theme import rich, typeset


class Dock(QDockWidget):
    """A dock that scrolls when its contents do not fit."""

    def __init__(self, title: str) -> None:
        super().__init__(title)
        self.setObjectName(title)
        self.body = QWidget()
        typeset(self.body)
        self.scroller = QScrollArea(widgetResizable=True)
        self.scroller.setFrameShape(QFrame.Shape.NoFrame)
        self.scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.scroller.setWidget(self.body)
        self.setWidget(self.scroller)

    def wanted_height(self) -> int:
        return max(self.body.heightForWidth(self.scroller.width()), self.body.minimumSizeHint().height())


def share_height(window: QMainWindow, docks: Sequence[Dock]) -> None:
    """If one of a column of docks would scroll while others have room to spare, hands it that room."""
    column = [d for d in docks if d.isVisible() and not d.isFloating() and d.x() == docks[0].x()]
    if any(window.tabifiedDockWidgets(dock) for dock in column):
        return
    spare = [dock.scroller.height() - dock.wanted_height() for dock in column]
    if column and min(spare) < 0 < max(spare):
        even = sum(spare) // len(column)
        heights = [dock.height() - excess + even for dock, excess in zip(column, spare, strict=True)]
        window.resizeDocks(column, heights, Qt.Orientation.Vertical)


class SettingsDock(Dock):
    """Shows the form for one group of the current lab's keys. Forms are built on first use, and kept."""

    # The key that hides this whole dock's settings.
    key = ""
    # Whether the current lab has any use for the dock.
    is_used = True

    def __init__(self, title: str, document: Document) -> None:
        super().__init__(title)
        self._choosers: list[Row] = []
        self.document = document
        self._forms: dict[Hashable, Form] = {}
        self._form: Form | None = None
        self.column = QVBoxLayout(self.body)
        self.column.setContentsMargins(10, 8, 8, 4)
        self.column.addStretch()
        self.setMinimumWidth(250)

    def group(self) -> str:
        """The heading under which `api.keys` lists this dock's keys."""
        return ""

    def form_name(self) -> Hashable:
        return self.group()

    def keys(self) -> list[Key]:
        return api.keys(self.document.workspace.lab)[self.group()]

    def editor(self, path: str) -> Editor | None:
        return self._form.editor(path) if self._form else None

    def refresh(self, hints: FormHints) -> None:
        lab, applies = self.document.workspace.lab, self.applies(hints)
        self._form = None
        if applies:
            name = self.form_name() or lab
            if name not in self._forms:
                self._forms[name] = Form(self.document, self.keys())
                self.column.insertWidget(self.column.count() - 1, self._forms[name])
            self._form = self._forms[name]
            self._form.refresh(hints)
        for form in self._forms.values():
            form.setVisible(form is self._form)
        for row in self._choosers:
            row.setVisible(applies)
        self.is_used = applies

    def applies(self, hints: FormHints) -> bool:
        return not self.key or (hasattr(self.document.setup, self.key) and self.key not in hints.hidden)

    def show_fault(self, fault: SetupError | None) -> bool:
        return self._form is not None and self._form.show_fault(fault)

    def add_chooser(self, label: str, help: str) -> tuple[Row, Combo]:
        combo = Combo()
        combo.setAccessibleName(label)
        combo.setToolTip(rich(help))
        row = Row(label, combo, combo)
        self.column.insertWidget(0, row)
        self._choosers.append(row)
        return row, combo
