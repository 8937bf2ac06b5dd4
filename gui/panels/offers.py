"""A strip that offers something and waits, where a dialog would interrupt."""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QSizePolicy, QToolBar

from gui.actions import action


class Offers(QToolBar):
    def __init__(self) -> None:
        super().__init__("Offers", movable=False)
        self.setObjectName("offers")
        self.toggleViewAction().setVisible(False)
        self.text = QLabel(textFormat=Qt.TextFormat.PlainText, indent=10)
        self.text.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.text.setMinimumWidth(1)
        self.addWidget(self.text)

    def offer(self, text: str, choices: Mapping[str, Callable[[], Any]]) -> None:
        self.text.setText(text)
        for old in self.actions()[1:]:
            self.removeAction(old)
        for name, slot in choices.items():
            action(self, name, lambda chosen=slot: (self.hide(), chosen()))  # type: ignore[misc, func-returns-value]
        self.show()

    def withdraw(self, text: str) -> None:
        if self.text.text() == text:
            self.hide()
