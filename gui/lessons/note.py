"""A note's Markdown and maths as rich text."""

from html import unescape
from typing import Any

from PySide6.QtCore import QEvent, QSize, QSizeF, Qt, QUrl
from PySide6.QtGui import QHelpEvent, QImage, QResizeEvent, QTextDocument
from PySide6.QtWidgets import QFrame, QTextEdit, QToolTip

from engine.document.notes import MISTAKE
from engine.export.markup import rendered
from gui.glossary import Entry, about_word, lab_of, mentioned
from gui.lessons.maths import LINE_HEIGHT, formula
from gui.theme import font, theme

_SHRINK_STEPS = (1, 0.93, 0.86, 0.8, 0.74, 0.68)
_MAX_FORMULAS = 200


class Page(QTextDocument):
    """Rich text whose only pictures are those put into it."""

    def __init__(self, sharpness: float) -> None:
        super().__init__()
        self.sharpness = sharpness
        self._pictures: list[QImage] = []
        self.setDocumentMargin(0)
        self.setUndoRedoEnabled(False)

    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        place = QUrl(name).toString().removeprefix("picture:")
        return self._pictures[int(place)] if place.isdecimal() and int(place) < len(self._pictures) else None

    def start(self, scale: float, width: float) -> None:
        self.clear()
        self._pictures = []
        self.setDefaultFont(font(scale))
        self.setTextWidth(width)

    def picture(self, image: QImage, style: str = "") -> str:
        """The tag for an image, shrunk if it is wider than the page."""
        self._pictures.append(image)
        size = image.deviceIndependentSize()
        size *= min(1, (self.textWidth() - 4) / size.width())
        return (
            f'<img src="picture:{len(self._pictures) - 1}" width="{round(size.width())}" '
            f'height="{round(size.height())}" style="{style}">'
        )

    def note(self, text: str) -> str:
        pixels = self.defaultFont().pixelSize()

        def maths(latex: str, is_inline: bool) -> str:
            image = (
                formula(latex, pixels, is_inline, self.sharpness)
                if len(self._pictures) < _MAX_FORMULAS and not MISTAKE.search(latex)
                else None
            )
            tag = (
                self.picture(image, "vertical-align:middle")
                if image
                else theme.span("error", unescape(latex))
            )
            return tag if is_inline else f'<p style="margin-left:2px">{tag}</p>'

        gap = round(0.6 * pixels)
        self.setDefaultStyleSheet(
            f"p, ul, ol {{ margin-top: 0; margin-bottom: {gap}px }} strong {{ font-weight: 600 }}"
            f"p, li {{ line-height: {round(LINE_HEIGHT * pixels)}px; -qt-line-height-type: minimum }}"
            f"table {{ border-collapse: collapse; margin-top: {gap}px; margin-bottom: {gap}px }}"
            f"th, td {{ padding: {gap // 3}px {gap // 2}px; border-bottom: 1px solid {theme.hex('border')} }}"
            "th { font-weight: 600; text-align: left }"
            f"blockquote {{ margin: 0; color: {theme.hex('muted')} }}"
        )
        self.setIndentWidth(1.5 * pixels)
        body = rendered(text, maths)
        body = MISTAKE.sub(rf'<span style="color:{theme.hex("error")}">[\1]</span>', body)
        return f'<div style="color:{theme.hex("test")}">{body}</div>'


class NoteView(QTextEdit):
    """Shrinks a long note's text a little to fit, and scrolls only if that is not enough."""

    def __init__(self, scale: float) -> None:
        super().__init__(readOnly=True)
        self._text, self.scale = "", scale
        self.explains = True
        self._room = QSize()
        self._page = Page(2 * self.devicePixelRatioF())
        self.setDocument(self._page)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAccessibleName("Note")
        self.viewport().setAutoFillBackground(False)
        theme.changed.connect(self._draw)

    def show_note(self, text: str) -> None:
        if text != self._text:
            self._text = text
            self._draw()

    def terms(self) -> list[Entry]:
        return mentioned(self.toPlainText(), lab_of(self)) if self.explains else []

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            is_on_text = self.explains and event.pos().y() < self._page.size().height()
            tip = about_word(self.cursorForPosition(event.pos()), lab_of(self)) if is_on_text else ""
            QToolTip.showText(event.globalPos(), tip, self)
            return True
        return super().viewportEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        # A scroll bar also sends this, even in the middle of `_draw`, which would then write the note twice.
        if self.maximumViewportSize() != self._room:
            self._draw()

    def _draw(self) -> None:
        self._room = room = self.maximumViewportSize()
        if not self._text:
            self._page.clear()
            return
        width = max(room.width(), 40)
        for shrink in _SHRINK_STEPS:
            size = self._write(shrink, width)
            # A table does not wrap below its longest words.
            if size.height() <= room.height() and size.width() <= width:
                return
        self._write(_SHRINK_STEPS[-1], width - self.verticalScrollBar().sizeHint().width())

    def _write(self, shrink: float, width: int) -> QSizeF:
        self._page.start(self.scale * shrink, width)
        self._page.setHtml(self._page.note(self._text))
        self._page.setTextWidth(width)
        return self._page.size()
