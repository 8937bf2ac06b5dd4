"""A strip that offers something and waits, where a dialog would interrupt."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QToolBar

from gui.actions import action

Choices = Mapping[str, Callable[[], Any]]
_MAX_LINES = 6


class _Wrapping(QLabel):
    """A tool bar does not ask its widgets how high they are at a width."""

    def fit(self) -> None:
        self.setMinimumHeight(0)
        # With no text, Qt answers -1.
        wanted = max(self.heightForWidth(self.width()), 0)
        self.setFixedHeight(min(wanted, _MAX_LINES * self.fontMetrics().lineSpacing()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.fit()


class Offers(QToolBar):
    """It shows the newest offer. Those before it come back once that is answered."""

    def __init__(self) -> None:
        super().__init__("Offers", movable=False)
        self.setObjectName("offers")
        self.toggleViewAction().setVisible(False)
        self._waiting: dict[str, tuple[str, Choices]] = {}
        self._is_held = False
        self.text = _Wrapping(textFormat=Qt.TextFormat.PlainText, indent=10, wordWrap=True)
        self.text.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.text.setMinimumWidth(1)
        self.addWidget(self.text)

    def offer(self, text: str, choices: Choices, topic: str = "") -> None:
        """It takes the place of an earlier offer on the same topic, which by default is its text."""
        self._waiting.pop(topic or text, None)
        self._waiting[topic or text] = text, choices
        self._show_newest()

    def withdraw(self, topic: str) -> None:
        if self._waiting.pop(topic, None):
            self._show_newest()

    def hold(self, is_held: bool) -> None:
        """Offers that are held wait unseen, so that an audience never sees one."""
        self._is_held = is_held
        self._show_newest()

    def _show_newest(self) -> None:
        for old in self.actions()[1:]:
            self.removeAction(old)
        if self._waiting:
            topic, (text, choices) = next(reversed(self._waiting.items()))
            self.text.setText(text)
            self.text.fit()
            for name, slot in choices.items():
                choice = action(self, name, partial(self._answer, topic, slot))
                self.widgetForAction(choice).setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setVisible(bool(self._waiting) and not self._is_held)

    def _answer(self, topic: str, slot: Callable[[], Any]) -> None:
        self.withdraw(topic)
        slot()
