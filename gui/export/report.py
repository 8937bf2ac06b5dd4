"""A diagnosis as a PDF, for someone who has not seen the program."""

from functools import cache, partial
from html import escape
from typing import get_args

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage

from engine.labs.diagnose import report_words
from engine.labs.diagnose.result import Diagnosis
from engine.messages import folded
from gui.export.figure import figure_image
from gui.export.pages import NEW_PAGE, PAGE_WIDTH, block, paragraph, pdf_bytes
from gui.lessons.note import Page
from gui.theme import theme
from gui.views.diagnose.hotspots import SLICES_HELP, SlicesPlot, WorstRowsPlot
from gui.views.diagnose.plots import ForecastPlot, PartsPlot, RemedyPlot
from gui.views.diagnose.trust import CalibrationPlot, LeastStablePlot, SpreadPlot

_Plot = (
    RemedyPlot
    | ForecastPlot
    | PartsPlot
    | WorstRowsPlot
    | SlicesPlot
    | SpreadPlot
    | LeastStablePlot
    | CalibrationPlot
)


def report_bytes(result: Diagnosis) -> bytes:
    serious = [notice.text for notice in result.warnings if notice.question]
    notes = [
        notice.text
        for notice in folded(each.shared for each in result.warnings)
        if notice.text not in serious
    ]
    with theme.printing(scale=1):
        remedies, curve, parts, worst_rows, slices, spread, least_stable, calibration = _kept_plots()
        plainly = partial(report_words.plainly, result)
        opening = (
            paragraph(report_words.title(result), 1.9, bold=True),
            paragraph(plainly(report_words.subject(result)), role="muted"),
            *(paragraph(f"⚠ {text}", role="warning") for text in serious),
        )
        verdict = paragraph(result.headline, 1.55, bold=True), paragraph(plainly(result.advice), 1.25)
        classes = (
            _table(report_words.by_class(result)),
            paragraph(report_words.about_brier(result), 1, "muted"),
        )
        blocks = [
            _block(None, *opening),
            _block(None, *verdict, paragraph(plainly(" ".join(result.details)))),
            *([_block(None, *classes)] if result.source.labels else []),
            _block(_picture(curve, result, 340), paragraph(report_words.forecast(result))),
            # The first page is for whoever must decide, and the rest for whoever built the model.
            NEW_PAGE,
            _block(_picture(remedies, result, 105 + 27 * len(result.findings.changes))),
            _block(_picture(parts, result, 190), paragraph(report_words.parts(result))),
            _block(_picture(spread, result, 330), paragraph(" ".join(result.trust.in_full))),
            _block(_picture(least_stable, result, 330)),
            _block(_picture(calibration, result, 300)),
            _block(_picture(worst_rows, result, 340)),
            _block(_picture(slices, result, 130 + 25 * max(worse, 5)), paragraph(SLICES_HELP))
            if (worse := len(result.hotspots.slices))
            else _block(None, paragraph("No range or category that was searched is clearly worse.")),
            _block(None, _heading("The remedies in figures"), _table(result.table())),
            *([_block(None, _heading("About the table"), *map(paragraph, notes))] if notes else []),
            _block(
                None,
                _heading("Method"),
                *(paragraph(text, 1, "muted") for text in report_words.method(result)),
            ),
        ]
        return pdf_bytes(report_words.title(result), blocks)


@cache
def _kept_plots() -> tuple[_Plot, ...]:
    """Built once and kept, because freeing plot widgets can crash Qt."""
    return tuple(kind() for kind in get_args(_Plot))


def _picture(plot: _Plot, result: Diagnosis, height: int) -> QImage:
    plot.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    plot.draw(result)
    plot.resize(PAGE_WIDTH, height)
    plot.show()
    image = figure_image(plot)
    plot.hide()
    return image


def _block(image: QImage | None, *html: str) -> Page:
    page = block()
    page.setHtml((f'<p style="margin:0">{page.picture(image)}</p>' if image else "") + "".join(html))
    return page


def _heading(words: str) -> str:
    return paragraph(words, 1.3, bold=True)


def _table(rows: list[list[str]]) -> str:
    lines = []
    for place, (*figures, name) in enumerate(rows):
        cells = f"<td>{escape(name)}</td>" + "".join(
            f'<td align="right">{escape(figure)}</td>' for figure in figures
        )
        shade = theme.hex("paper" if place % 2 else "panel")
        style = f"color:{theme.hex('test')}; background:{shade}; font-weight:{400 if place else 600}"
        lines.append(f'<tr style="{style}">{cells}</tr>')
    return f'<table width="100%" cellspacing="0" cellpadding="2">{"".join(lines)}</table>'
