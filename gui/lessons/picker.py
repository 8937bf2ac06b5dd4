"""The live numbers that a note may quote, with their present values."""

from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QHBoxLayout,
    QHeaderView,
    QLineEdit,
    QPushButton,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from engine.document.notes import filled, number_names
from gui.panels.choosers import Combo

_STYLES = {
    "": "Plain",
    "|%": "Percentage",
    "|0": "Whole number",
    "|2": "2 decimals",
    "|s": "3 significant digits",
}


class NumberPicker(QWidget):
    # Carries the text to insert, such as {{recall|%}}.
    picked = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._values: dict[str, Any] | None = None
        self.search = QLineEdit(placeholderText="Find a live number", clearButtonEnabled=True)
        self.search.setAccessibleName("Find a live number")
        self.styles = Combo()
        self.styles.setAccessibleName("Number format")
        self.styles.setToolTip("How the number is written")
        for style, label in _STYLES.items():
            self.styles.addItem(label, style)
        self.insert = QPushButton("Insert", autoDefault=False)
        self.insert.setToolTip("Insert the selected number. A double click does the same")
        self.rows = QTreeWidget()
        self.rows.setRootIsDecorated(False)
        self.rows.setUniformRowHeights(True)
        self.rows.setAccessibleName("Live numbers")
        self.rows.setHeaderLabels(["Name", "Value"])
        self.rows.setHeaderHidden(True)
        self.rows.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.rows.header().setStretchLastSection(False)
        self.rows.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.rows.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.search.textChanged.connect(self._fill)
        self.styles.currentIndexChanged.connect(self._fill)
        self.rows.itemDoubleClicked.connect(self._pick)
        self.insert.clicked.connect(self._pick)
        self.setFocusProxy(self.search)
        top = QHBoxLayout()
        for widget in (self.search, self.styles, self.insert):
            top.addWidget(widget, int(widget is self.search))
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addLayout(top)
        column.addWidget(self.rows)
        self._fill()

    def show_values(self, values: dict[str, Any] | None) -> None:
        """`values` are those of `note_values`."""
        self._values = values
        self._fill()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # Enter would otherwise reach the dialog, and close it.
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._pick()
        else:
            super().keyPressEvent(event)

    def _fill(self) -> None:
        words, current = self.search.text().lower().split(), self.rows.currentItem()
        chosen = current.text(0) if current else ""
        self.rows.clear()
        for name in number_names(self._values):
            if all(word in name.lower() for word in words):
                row = QTreeWidgetItem(self.rows, [name, filled(self._placeholder(name), self._values)])
                row.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
                if name == chosen or self.rows.currentItem() is None:
                    self.rows.setCurrentItem(row)
        self.insert.setEnabled(self.rows.currentItem() is not None)

    def _placeholder(self, name: str) -> str:
        return "{{" + name + str(self.styles.currentData()) + "}}"

    def _pick(self) -> None:
        if row := self.rows.currentItem():
            self.picked.emit(self._placeholder(row.text(0)))
