"""A lesson as a PDF: each step's title, figure, equation and note."""

from collections.abc import Callable
from contextlib import closing
from functools import partial

from PySide6.QtCore import QSize

from engine.api import work_on
from engine.document.lesson import Lesson, Step
from engine.document.notes import asked, filled, note_values
from engine.execution.pool import Pool
from engine.labs import LABS
from engine.labs.base.result import Result
from engine.labs.base.setup import Setup
from engine.messages import SetupError
from gui.export.figure import figure_image
from gui.export.offscreen import staged_view
from gui.export.pages import PAGE_WIDTH, block, paragraph, pdf_bytes
from gui.lessons.note import Page
from gui.panels.reading_dock import equation_html
from gui.theme import theme

_FIGURE = QSize(PAGE_WIDTH + 230, 450)


def handout_bytes(lesson: Lesson, on_wait: Callable[[int], None]) -> bytes:
    """`on_wait` is called often with the index of the step being computed, and may raise to cancel."""
    results = []
    with closing(Pool()) as pool:
        for place, step in enumerate(lesson.steps):
            try:
                finals = [
                    _final(step, setup, pool, partial(on_wait, place))
                    for setup in (step.setup, step.pinned)
                    if setup
                ]
            except SetupError as error:
                raise SetupError(f"step {place + 1}: {error.key}", error.reason) from None
            results.append((finals[0], finals[1] if step.pinned else None))
    with theme.printing(scale=1):
        blocks = [_step_block(lesson, place, *pair) for place, pair in enumerate(results)]
        return pdf_bytes(lesson.title or "Handout", blocks)


def _final(step: Step, setup: Setup, pool: Pool, on_wait: Callable[[], None]) -> Result:
    with closing(work_on(LABS[step.lab], setup, pool)) as work:
        for result in work:
            on_wait()
            if result and result.is_final:
                return result
    raise AssertionError("The last result is final.")


def _step_block(lesson: Lesson, place: int, result: Result, pinned: Result | None) -> Page:
    step, page, values = lesson.steps[place], block(), note_values(result, pinned)
    view = staged_view(step, result, pinned, _FIGURE)
    image, reading = figure_image(view, with_reading=False), view.compared_reading()
    note = page.note(filled(asked(step.question, step.note), values))
    parts = (
        paragraph(lesson.title, 2, bold=True) if lesson.title and not place else "",
        paragraph(f"{place + 1}. {step.title}", 1.4, bold=True),
        f'<p style="margin:0">{page.picture(image)}</p>',
        equation_html(reading, 0.7) if reading else "",
        f'<p style="margin:0; font-size:4px">&nbsp;</p>{note}',
        '<p style="margin:0; font-size:10px">&nbsp;</p>',
    )
    page.setHtml("".join(parts))
    return page
