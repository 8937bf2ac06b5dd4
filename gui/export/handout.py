"""A lesson as a PDF: each step's title, figure, equation and note."""

import gc
from collections.abc import Callable, Generator
from contextlib import closing
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize

from engine.api import work_on
from engine.document.lesson import Lesson, Step
from engine.document.notes import asked, filled, note_values
from engine.execution.pool import Pool
from engine.files import writing_whole
from engine.labs import LABS
from engine.labs.base.result import Result
from engine.labs.base.setup import Setup
from engine.messages import SetupError
from gui.export.figure import figure_image
from gui.export.offscreen import staged_view
from gui.export.pages import PAGE_WIDTH, block, paragraph, write_pdf
from gui.lessons.note import Page
from gui.panels.reading_dock import equation_html
from gui.theme import theme

_FIGURE = QSize(PAGE_WIDTH + 230, 450)
# Changing to print colours restyles the whole window, which is too slow to do for each step.
_STEPS_AT_ONCE = 8


def save_handout(lesson: Lesson, on_wait: Callable[[int], None], path: Path) -> None:
    """`on_wait` is called often with the index of the step being computed, and may raise to cancel."""
    with (
        closing(Pool()) as pool,
        closing(_blocks(lesson, pool, on_wait)) as blocks,
        writing_whole(path) as file,
    ):
        write_pdf(lesson.title or "Handout", blocks, file)


def _blocks(lesson: Lesson, pool: Pool, on_wait: Callable[[int], None]) -> Generator[Page, None, None]:
    """Each block is written and freed before the next is drawn, so that memory stays level."""
    for first in range(0, len(lesson.steps), _STEPS_AT_ONCE):
        places = range(len(lesson.steps))[first : first + _STEPS_AT_ONCE]
        results = {place: _results(lesson, place, pool, partial(on_wait, place)) for place in places}
        with theme.printing(scale=1):
            for place in places:
                yield _step_block(lesson, place, *results.pop(place))
                # Automatic collection is off, because it could free a Qt object on another thread.
                gc.collect(1)


def _results(
    lesson: Lesson, place: int, pool: Pool, on_wait: Callable[[], None]
) -> tuple[Result, list[Result]]:
    """Of the step's setup, and of its pins."""
    step = lesson.steps[place]
    try:
        result = _final(step, step.setup, pool, on_wait)
        return result, [_final(step, pin, pool, on_wait) for pin in step.pins]
    except SetupError as error:
        raise SetupError(f"step {place + 1}: {error.key}", error.reason) from None


def _final(step: Step, setup: Setup, pool: Pool, on_wait: Callable[[], None]) -> Result:
    with closing(work_on(LABS[step.lab], setup, pool)) as work:
        for result in work:
            on_wait()
            if result and result.is_final:
                return result
    raise AssertionError("The last result is final.")


def _step_block(lesson: Lesson, place: int, result: Result, pins: list[Result]) -> Page:
    step, page, values = lesson.steps[place], block(), note_values(result, *pins[-1:])
    view = staged_view(step, result, pins, _FIGURE)
    image, reading = figure_image(view, with_reading=False), view.compared_reading()
    note = page.note(filled(asked(step.revealed_question, step.note), values))
    parts = (
        paragraph(lesson.title, 2, bold=True) if lesson.title and not place else "",
        paragraph(f"{place + 1}. {step.title}", 1.4, bold=True),
        f'<p style="margin:0">{page.picture(image)}</p>' * (not view.document.state.cover),
        equation_html(reading, 0.7) if reading else "",
        f'<p style="margin:0; font-size:4px">&nbsp;</p>{note}',
        '<p style="margin:0; font-size:10px">&nbsp;</p>',
    )
    page.setHtml("".join(parts))
    return page
