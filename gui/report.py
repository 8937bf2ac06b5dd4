"""A diagnosis as a PDF, for someone who has not seen the program."""

import os
from html import escape
from pathlib import Path

from PySide6.QtCore import (
    QBuffer,
    QIODevice,
    QMarginsF,
    QRectF,
    QSaveFile,
    QSizeF,
    Qt,
    QUrl,
    qInstallMessageHandler,
)
from PySide6.QtGui import QImage, QPageLayout, QPageSize, QPainter, QPdfWriter, QTextDocument
from PySide6.QtWidgets import QApplication

from engine.labs import report_words
from engine.labs.diagnosis import Diagnosis
from gui.plots.diagnosis import ForecastPlot, PartsPlot, RemedyPlot
from gui.plots.plot import Plot
from gui.theme import dress, font, theme
from resources import VERSION

# The page is laid out at this resolution, so that the plots' 14-pixel type prints at 8 points.
_DOTS_PER_INCH = 126
_MARGIN_MM = 17
_SHARPNESS = 3


class Report:
    """Keep one: its plots are widgets, which must not be freed at just any time."""

    def __init__(self) -> None:
        self._parts, self._curve, self._remedies = PartsPlot(), ForecastPlot(), RemedyPlot()
        for plot in (self._parts, self._curve, self._remedies):
            plot.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)

    def save(self, result: Diagnosis, path: Path) -> None:
        """Raises OSError, and then leaves any earlier file whole."""
        mode = theme.mode
        # Lines keep their width in pixels however large a plot is drawn.
        theme.stroke = _SHARPNESS
        theme.set_mode("light")
        try:
            content = self._pdf(result)
        finally:
            theme.stroke = 1
            theme.set_mode(mode)
        file = QSaveFile(str(path))
        if not (file.open(QIODevice.OpenModeFlag.WriteOnly) and file.write(content) > 0 and file.commit()):
            raise OSError(file.errorString())

    def _pdf(self, result: Diagnosis) -> bytes:
        buffer = QBuffer()
        buffer.open(QIODevice.OpenModeFlag.WriteOnly)
        writer = QPdfWriter(buffer)
        writer.setTitle(report_words.title(result))
        writer.setCreator(f"Bias-Variance Lab {VERSION}")
        writer.setResolution(_DOTS_PER_INCH)
        writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
        writer.setPageMargins(QMarginsF(*[_MARGIN_MM] * 4), QPageLayout.Unit.Millimeter)
        page = QTextDocument()
        page.documentLayout().setPaintDevice(writer)
        page.setDefaultFont(font(1.14))
        page.setDocumentMargin(0)
        page.setPageSize(QSizeF(writer.width(), writer.height()))
        width = writer.width() - 2
        pictures = (
            _picture(page, self._parts, result, width, 190),
            _picture(page, self._curve, result, width, 340),
            _picture(page, self._remedies, result, width, 105 + 27 * len(result.findings.changes)),
        )
        page.setHtml(_html(result, *pictures))
        with QPainter(writer) as painter:
            painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
            for number in range(page.pageCount()):
                if number:
                    writer.newPage()
                    painter.translate(0, -writer.height())
                page.drawContents(
                    painter, QRectF(0, number * writer.height(), writer.width(), writer.height())
                )
        return bytes(buffer.data().data())


def save_without_window(result: Diagnosis, path: Path) -> None:
    if QApplication.instance() is None:
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
        # Off screen, Qt remarks on every window feature that it lacks.
        qInstallMessageHandler(lambda *_: None)
        dress(QApplication([]))
    Report().save(result, path)


def _picture(
    page: QTextDocument,
    plot: PartsPlot | ForecastPlot | RemedyPlot,
    result: Diagnosis,
    width: int,
    height: int,
) -> str:
    plot.draw(result)
    plot.resize(width, height)
    plot.show()
    name = QUrl(f"plot:{type(plot).__name__}")
    page.addResource(QTextDocument.ResourceType.ImageResource, name, _sharp_image(plot))
    plot.hide()
    # Qt takes an image's size in 96ths of an inch.
    return f'<p><img src="{name.toString()}" width="{width * 96 // _DOTS_PER_INCH}"></p>'


def _sharp_image(plot: Plot) -> QImage:
    image = QImage(plot.size() * _SHARPNESS, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(_SHARPNESS)
    plot.grab()  # Settles the layout of the axes.
    for item in plot.canvas.scene().items():
        if hasattr(item, "setExportMode"):
            item.setExportMode(True, {"antialias": True})
    image.fill(theme.colour("paper"))
    plot.render(image, renderFlags=Plot.RenderFlag.DrawChildren)
    image.setDevicePixelRatio(1)
    return image


def _html(result: Diagnosis, parts: str, curve: str, remedies: str) -> str:
    def text(words: str, scale: float = 1.14, role: str = "test", style: str = "") -> str:
        size = f"font-size:{font(scale).pixelSize()}px"
        return f'<p style="{size}; margin:0 0 7px 0; {style}">{theme.span(role, words)}</p>'

    def heading(words: str) -> str:
        return text(words, 1.3, style="font-weight:600; margin-top:14px")

    def cautions(notices: list[str]) -> str:
        return "".join(text(f"⚠ {notice}", role="warning") for notice in notices)

    serious = [trap.notice.text for trap in result.traps]
    notes = [notice.text for notice in result.warnings if notice.text not in serious]
    return "".join(
        (
            text(report_words.title(result), 1.9, style="font-weight:600"),
            text(report_words.subject(result), role="muted"),
            cautions(serious),
            text(result.headline, 1.55, style="font-weight:600; margin-top:10px"),
            text(result.advice, 1.25),
            text(" ".join(result.details)),
            remedies,
            curve,
            text(report_words.forecast(result)),
            f'<div style="page-break-before:always">{parts}</div>',
            text(report_words.parts(result)),
            heading("The remedies in figures"),
            _table(result.table()),
            heading("About the table") if notes else "",
            *map(text, notes),
            heading("Method"),
            *(text(words, 1, "muted") for words in report_words.method(result)),
        )
    )


def _table(rows: list[list[str]]) -> str:
    lines = []
    for place, (*figures, name) in enumerate(rows):
        cells = f"<td>{escape(name)}</td>" + "".join(
            f'<td align="right">{escape(own)}</td>' for own in figures
        )
        shade = theme.hex("paper" if place % 2 else "panel")
        style = f"background:{shade}; font-weight:{400 if place else 600}"
        lines.append(f'<tr style="{style}">{cells}</tr>')
    return f'<table width="100%" cellspacing="0" cellpadding="2">{"".join(lines)}</table>'
