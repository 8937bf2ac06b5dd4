"""The title and the legend above a plot."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel

from gui.theme import theme, typeset

_INDENT = 24
# Qt breaks a line at a hyphen even inside <nobr>.
_UNBROKEN = str.maketrans("-", "\N{NON-BREAKING HYPHEN}")


class Title(QLabel):
    """Plain text that ends in an ellipsis when there is no room for all of it."""

    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, indent=_INDENT)
        typeset(self, 1.1, bold=True)
        self.setMinimumWidth(1)

    def paintEvent(self, event: QPaintEvent) -> None:
        room = self.rect().adjusted(self.indent(), 0, 0, 0)
        shown = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, room.width())
        with QPainter(self) as painter:
            painter.setPen(theme.colour("test"))
            painter.drawText(room, self.alignment(), shown)


class Legend(QLabel):
    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.RichText, indent=_INDENT, wordWrap=True)
        self._entries: Sequence[tuple[str, str]] = ()
        typeset(self, 0.93, bold=True)
        self.setMinimumWidth(1)
        self.hide()
        theme.changed.connect(self._draw)

    def show_entries(self, entries: Sequence[tuple[str, str]]) -> None:
        """Each entry is a role and its text, which starts with a glyph like the mark that it explains.

        What follows a tab is not coloured.
        """
        if entries != self._entries:
            self._entries = entries
            self._draw()

    def _draw(self) -> None:
        spans = []
        for role, text in self._entries:
            coloured, _, plain = text.translate(_UNBROKEN).partition("\t")
            both = theme.span(role, coloured) + (plain and theme.span("test", f" {plain}"))
            spans.append(f"<nobr>{both}</nobr>")
        self.setText("&nbsp;&nbsp;&nbsp; ".join(spans))
        self.setVisible(bool(spans))
