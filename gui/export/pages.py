"""Blocks of rich text, flowed onto A4 pages."""

from collections.abc import Iterable
from io import BytesIO
from typing import BinaryIO

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QRectF, QSizeF
from PySide6.QtGui import QFont, QPageLayout, QPageSize, QPainter, QPdfWriter

from gui.lessons.note import Page
from gui.theme import font, theme
from resources import VERSION

# In the pixels of the window's type, so that a plot's 14-pixel labels print at 8 points.
PAGE_WIDTH = 872
_MARGIN_MM = 17
_TEXT = 1.14
_GAP = 14


def block() -> Page:
    page = Page(sharpness=3)
    page.start(_TEXT, PAGE_WIDTH)
    unhinted = page.defaultFont()
    unhinted.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    page.setDefaultFont(unhinted)
    page.setUseDesignMetrics(True)
    return page


def paragraph(words: str, scale: float = _TEXT, role: str = "test", bold: bool = False) -> str:
    style = f"font-size:{font(scale).pixelSize()}px; font-weight:{600 if bold else 400}; margin:0 0 7px 0"
    return f'<p style="{style}">{theme.span(role, words)}</p>'


def pdf_bytes(title: str, blocks: Iterable[Page]) -> bytes:
    file = BytesIO()
    write_pdf(title, blocks, file)
    return file.getvalue()


def write_pdf(title: str, blocks: Iterable[Page], file: BinaryIO) -> None:
    """A block starts a new page unless all of it fits on this one. Raises OSError."""
    # Qt would not report a full disk, so it writes to a buffer that is emptied into the file.
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(title)
    writer.setCreator(f"Bias-Variance Lab {VERSION}")
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF(*[_MARGIN_MM] * 4), QPageLayout.Unit.Millimeter)
    scale = writer.width() / PAGE_WIDTH
    height, used = writer.height() / scale, 0.0
    with QPainter(writer) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        for page in blocks:
            needed = page.size().height()
            page.setPageSize(QSizeF(PAGE_WIDTH, height))
            for part in range(page.pageCount()):
                if part or (used and used + needed > height):
                    writer.newPage()
                    used = 0
                painter.resetTransform()
                painter.scale(scale, scale)
                painter.translate(0, used - part * height)
                page.drawContents(painter, QRectF(0, part * height, PAGE_WIDTH, height))
            used += needed + _GAP
            _empty(buffer, file)
    _empty(buffer, file)


def _empty(buffer: QBuffer, file: BinaryIO) -> None:
    file.write(buffer.data().data())
    buffer.close()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly | QIODevice.OpenModeFlag.Truncate)
