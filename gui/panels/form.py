"""A form built from the declarations of a settings class."""

from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLabel, QToolButton, QVBoxLayout, QWidget

from engine.data.base import FormHints
from engine.messages import SetupError
from engine.settings import Key
from gui.document import Document
from gui.panels.choosers import ChecklistEditor, ChoiceEditor, SwitchEditor
from gui.panels.editors import Editor, SliderEditor, TextEditor
from gui.theme import named, rich, text_width, theme

_LONGEST_BESIDE = 14


class Row(QWidget):
    """A label, its control, and below them the reason if the input was refused."""

    def __init__(self, label: str, control: QWidget, buddy: QWidget) -> None:
        super().__init__()
        name = self._name = QLabel(label, textFormat=Qt.TextFormat.PlainText)
        # An estimator's parameter may have a long name, which then gets a line of its own.
        self._is_stacked = len(label) > _LONGEST_BESIDE
        name.setBuddy(buddy)
        name.setToolTip(buddy.toolTip())
        self._fit_type()
        theme.scaled.connect(self._fit_type)
        self.fault = named(QLabel(wordWrap=True, textFormat=Qt.TextFormat.PlainText), "fault")
        self.fault.setMinimumWidth(1)
        self.fault.hide()
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(4)
        if self._is_stacked:
            name.setMinimumWidth(1)
            grid.addWidget(name, 0, 0, 1, 2)
            grid.addWidget(control, 1, 0, 1, 2)
        else:
            grid.addWidget(name, 0, 0)
            grid.addWidget(control, 0, 1)
        grid.addWidget(self.fault, 2, 0, 1, 2)
        grid.setColumnStretch(1, 1)

    def _fit_type(self) -> None:
        if not self._is_stacked:
            self._name.setFixedWidth(text_width("True accuracy") + 4)

    def show_fault(self, reason: str | None) -> None:
        if reason is not None or not self.fault.isHidden():
            self.fault.setText(sentence(reason or ""))
            self.fault.setVisible(reason is not None)


def sentence(reason: str) -> str:
    """Capitalises a reason, which is written in lower case to follow "key: "."""
    return reason[:1].upper() + reason[1:]


def editor_for(key: Key, path: str) -> Editor:
    picked = {
        "options": ChecklistEditor,
        "option": ChoiceEditor,
        "choice": ChoiceEditor,
        "boolean": SwitchEditor,
    }
    typed = SliderEditor if key.slider else TextEditor
    return picked.get(key.editor or key.type, typed)(path, key)


@dataclass(frozen=True)
class _Entry:
    row: Row
    editor: Editor


class Form(QWidget):
    def __init__(self, document: Document, keys: list[Key]) -> None:
        """`keys` have their full names."""
        super().__init__()
        self._document = document
        self._entries: dict[str, _Entry] = {}
        self._hints = FormHints()
        self._values: dict[str, Any] = {}
        self.more = named(QToolButton(), "more")
        self.more.setCheckable(True)
        self.more.setAccessibleName("More settings")
        self.more.setToolTip(rich("Show or hide the settings that are rarely needed"))
        self.more.toggled.connect(self._show_rows)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        shown = [key for key in keys if key.editor != "none"]
        for key in shown:
            if not key.rare:
                column.addWidget(self._add(key))
        column.addWidget(self.more)
        for key in shown:
            if key.rare:
                column.addWidget(self._add(key))

    def editor(self, path: str) -> Editor | None:
        return self._entries[path].editor if path in self._entries else None

    def refresh(self, hints: FormHints) -> None:
        values = {path: self._document.setup.value(path) for path in self._entries}
        only_moves = self._document.is_dragging and hints == self._hints and bool(self._values)
        for path, value in values.items():
            if not (only_moves and value == self._values[path]):
                self._entries[path].editor.show_value(value, hints)
        self._hints, self._values = hints, values
        if not only_moves:
            self._show_rows()

    def show_fault(self, fault: SetupError | None) -> bool:
        """Returns whether the fault is about one of this form's settings."""
        for path, entry in self._entries.items():
            reason = fault.reason if fault and fault.key == path else None
            entry.row.show_fault(reason)
            entry.editor.mark(reason is not None)
            if reason and entry.editor.key.rare:
                self.more.setChecked(True)
        return fault is not None and fault.key in self._entries

    def _add(self, key: Key) -> Row:
        editor = editor_for(key, key.name)
        editor.edited.connect(lambda value: self._document.edit({key.name: value}))
        editor.dragged.connect(lambda value: self._document.drag({key.name: value}))
        editor.touched.connect(lambda stops: self._document.touched.emit(key.name, stops))
        editor.released.connect(self._document.end_drag)
        self._entries[key.name] = _Entry(Row(key.label, editor, editor.field), editor)
        return self._entries[key.name].row

    def _show_rows(self) -> None:
        applicable = [entry for path, entry in self._entries.items() if path not in self._hints.hidden]
        for entry in self._entries.values():
            entry.row.setVisible(entry in applicable and (self.more.isChecked() or not entry.editor.key.rare))
        self.more.setVisible(any(entry.editor.key.rare for entry in applicable))
        self.more.setText("▾ Less" if self.more.isChecked() else "▸ More")
