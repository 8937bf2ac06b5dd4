"""Warnings that come with a cure, each beside the button that applies it."""

import json
from collections.abc import Iterable

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHBoxLayout, QLabel, QPushButton, QVBoxLayout, QWidget

from engine.messages import Fix, Notice, quoted
from gui.theme import rich, theme

_MAX_ROWS = 3


def warnings_html(warnings: Iterable[Notice]) -> str:
    return " ".join(theme.span("warning", f"⚠\u00a0{notice.text}") for notice in warnings)


class FixList(QWidget):
    """Hidden while it has nothing to offer."""

    # Carries a fix's changes.
    chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.rows = [FixRow() for _ in range(_MAX_ROWS)]
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(4)
        for row in self.rows:
            row.chosen.connect(self.chosen)
            column.addWidget(row)
        self.hide()

    def take(self, warnings: tuple[Notice, ...]) -> tuple[Notice, ...]:
        """Shows the first few warnings that have different fixes, and returns all the others."""
        first: dict[Fix, Notice] = {}
        for notice in warnings:
            if notice.fix and len(first) < _MAX_ROWS:
                first.setdefault(notice.fix, notice)
        for row, (fix, notice) in zip(self.rows, first.items(), strict=False):
            row.offer(notice, fix)
        for place, row in enumerate(self.rows):
            row.setVisible(place < len(first))
        self.setVisible(bool(first))
        return tuple(notice for notice in warnings if notice not in first.values())


class FixRow(QWidget):
    chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._changes: dict[str, object] = {}
        self.text = QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self.text.setMinimumWidth(1)
        self.button = QPushButton(autoDefault=False)
        self.button.clicked.connect(lambda: self.chosen.emit(self._changes))
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(12)
        row.addWidget(self.text, 1)
        row.addWidget(self.button)

    def offer(self, notice: Notice, fix: Fix) -> None:
        self._changes = dict(fix.changes)
        self.text.setText(warnings_html([notice]))
        self.button.setText(fix.label.replace("&", "&&"))
        self.button.setAccessibleName(fix.label + (f": {quoted(notice.column)}" if notice.column else ""))
        settings = (
            f"{key}={json.dumps(value, ensure_ascii=False, default=str)[:200]}"
            for key, value in fix.changes.items()
        )
        self.button.setToolTip(rich(f"Sets {', '.join(settings)}. Undo takes it back."))
