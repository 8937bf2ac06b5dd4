"""Warnings that come with a cure, each beside the button that applies it."""

import json
import re
from collections.abc import Iterable
from dataclasses import replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from engine.messages import Fix, Notice, quoted
from gui.panels.text import LiveText
from gui.theme import rich, theme

_MAX_ROWS = 3
# How a warning names its setting for the command line. Beside the button, that is only noise.
_KEY = re.compile(r" \(data\.\w+\)(?=\.$)")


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
        for row, notice in zip(self.rows, first.values(), strict=False):
            row.offer(notice)
        widest = max((row.button.sizeHint().width() for row in self.rows[: len(first)]), default=0)
        for place, row in enumerate(self.rows):
            row.button.setMinimumWidth(widest)
            row.setVisible(place < len(first))
        self.setVisible(bool(first))
        return tuple(notice for notice in warnings if notice not in first.values())


class FixRow(QWidget):
    chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._notice = Notice("", "")
        # A wrapped QLabel would be squeezed and cut off in a dock that scrolls.
        self.text = LiveText("Warning", wraps=True)
        self.button, self.dismiss = QPushButton(autoDefault=False), QPushButton(autoDefault=False)
        self.button.clicked.connect(lambda: self._choose(self._notice.fix))
        self.dismiss.clicked.connect(lambda: self._choose(self._notice.dismissal))
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(12)
        # Level with the button's own text.
        lowered = QVBoxLayout()
        lowered.setContentsMargins(0, 4, 0, 0)
        lowered.addWidget(self.text)
        row.addLayout(lowered, 1)
        row.addWidget(self.button, 0, Qt.AlignmentFlag.AlignTop)
        row.addWidget(self.dismiss, 0, Qt.AlignmentFlag.AlignTop)

    def offer(self, notice: Notice) -> None:
        self._notice = notice
        self.text.setText(warnings_html([replace(notice, text=_KEY.sub("", notice.text))]))
        for button, fix in ((self.button, notice.fix), (self.dismiss, notice.dismissal)):
            button.setVisible(fix is not None)
            if fix is None:
                continue
            button.setText(fix.label.replace("&", "&&"))
            button.setAccessibleName(fix.label + (f": {quoted(notice.column)}" if notice.column else ""))
            settings = (
                f"{key}={json.dumps(value, ensure_ascii=False, default=str)[:200]}"
                for key, value in fix.changes.items()
            )
            button.setToolTip(rich(f"Sets {', '.join(settings)}. Undo takes it back."))

    def _choose(self, fix: Fix | None) -> None:
        if fix:
            self.chosen.emit(dict(fix.changes))
