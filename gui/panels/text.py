"""Rich text that is cheap to change in every frame."""

import math
import re
from collections.abc import Callable
from html import unescape

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QHelpEvent, QTextCursor
from PySide6.QtWidgets import QFrame, QSizePolicy, QTextEdit, QToolTip

_TAG = re.compile("<[^>]*>")


class LiveText(QTextEdit):
    """Stands in for a QLabel, which lays its text out several times and has its whole dock arranged again.

    It is as tall as its text and, unless it wraps, as wide.
    """

    def __init__(self, name: str, wraps: bool) -> None:
        super().__init__(readOnly=True, undoRedoEnabled=False)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self._html, self._wraps = "", wraps
        # Gives the tooltip for a place in the text.
        self.tip_at: Callable[[QTextCursor], str] = lambda _: ""
        self.setAccessibleName(name)
        self.setAcceptDrops(False)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setLineWrapMode(self.LineWrapMode.WidgetWidth if wraps else self.LineWrapMode.NoWrap)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self.setStyleSheet("QTextEdit { background: transparent; }")
        self.document().setDocumentMargin(0)
        self.document().documentLayout().documentSizeChanged.connect(self._fit)

    def text(self) -> str:
        return self._html

    def setText(self, html: str) -> None:
        if html != self._html:
            old, self._html = self._html, html
            layout = self.document().documentLayout()
            # Setting a text clears the old one first. Ignore the size of that empty document.
            layout.documentSizeChanged.disconnect(self._fit)
            if not self._swap_words(old, html):
                self.setHtml(html)
            layout.documentSizeChanged.connect(self._fit)
            self._fit()

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            is_on_text = event.pos().y() < self.document().size().height()
            tip = self.tip_at(self.cursorForPosition(event.pos())) if is_on_text else ""
            QToolTip.showText(event.globalPos(), tip, self)
            return True
        return super().viewportEvent(event)

    def _swap_words(self, old: str, new: str) -> bool:
        """If the markup is the same, edits the words in place, which is four times as fast as parsing it."""
        if _TAG.findall(old) != _TAG.findall(new):
            return False
        raw, end, swaps = self.document().toRawText(), 0, []
        # Where lines may not wrap, Qt holds each space as a no-break space.
        shown = raw.replace("\xa0", " ")
        for before, after in zip(_TAG.split(old), _TAG.split(new), strict=True):
            before, after = unescape(before), unescape(after)
            start = shown.find(before, end)
            if start < 0 or (before != after and not _are_alike(before, after)):
                return False
            end = start + len(before)
            if before != after:
                swaps.append((start, end, after.replace(" ", "\xa0") if "\xa0" in raw[start:end] else after))
        # Qt counts a character beyond this one as two.
        if not shown or max(shown) > "\uffff":
            return False
        cursor = QTextCursor(self.document())
        cursor.beginEditBlock()
        for start, end, after in reversed(swaps):
            cursor.setPosition(start)
            cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
            cursor.insertText(after)
        cursor.endEditBlock()
        return True

    def _fit(self) -> None:
        self.setMinimumHeight(math.ceil(self.document().size().height()))
        if not self._wraps:
            self.setFixedWidth(math.ceil(self.document().idealWidth()))


def _are_alike(before: str, after: str) -> bool:
    """Whether HTML shows both as they are, and the first tells how the second's spaces are held."""
    is_plain = all(words and words == " ".join(words.split()) for words in (before, after))
    return is_plain and (" " in before or " " not in after)
