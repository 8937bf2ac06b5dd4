"""One position of a step's controls, as the pictures and words that a web page shows for it."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from html import escape, unescape
from typing import Any

import numpy as np
from markupsafe import Markup
from PySide6.QtCore import QPoint, QRect, QSize
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QWidget

from engine.document.exercise import SKETCH_POINTS
from engine.document.lesson import Step
from engine.document.notes import MISTAKE, filled, note_values
from engine.document.pins import differences
from engine.export.markup import macro, web_html
from engine.homework.judging import goal_status
from engine.labs import TABS
from engine.labs.base.result import Result
from engine.labs.classifier.result import ClassifierResult
from engine.labs.diagnose.result import Diagnosis
from engine.messages import folded
from gui.export.describing import description, plots_in, visible_plots
from gui.export.figure import image_as_themed
from gui.export.offscreen import staged_view
from gui.glossary import Entry, about_legend, define, entries, mentions
from gui.plots.headings import Legend
from gui.plots.tables import Table, table_of
from gui.theme import theme
from gui.views.base.view import View

# Plots that stand side by side are stacked on a phone, so each is about half of this.
_WIDE = QSize(960, 500)
_NARROW_WIDTH, _ROW_HEIGHT = 500, 190
_TABLE_ROWS, _SKETCH_LEVELS = 20, 101
_TEMPLATE = "lesson-parts.html"


@dataclass(frozen=True)
class Shown:
    """`written` has the live numbers of the step as it was written."""

    step: Step
    asks: bool
    result: Result
    pins: list[Result]
    written: dict[str, Any] | None


class Framer:
    """`keep` stores a picture, and gives its number."""

    def __init__(self, keep: Callable[[QImage], int]) -> None:
        self._keep = keep
        self._sizes: dict[object, QSize] = {}

    def frame(self, shown: Shown) -> dict[str, str]:
        """The HTML of each part of the page that a control can change."""
        step, view = shown.step, self._view(shown)
        state, lab = view.document.state, TABS[step.lab].title
        is_open = not state.workspace.conceals
        now = note_values(shown.result, *shown.pins[-1:])
        question = filled(
            step.question if shown.asks else step.revealed_question, now if step.sealed else shown.written
        )
        note = "" if shown.asks else filled(step.note, shown.written, now)
        terms: list[Entry] = []
        parts = {
            name: _with_terms(web_html(text), lab, terms) if is_open else web_html(text)
            for name, text in (("question", question), ("note", note))
        }
        parts = {name: MISTAKE.sub(r'<span class="error">[\1]</span>', html) for name, html in parts.items()}
        is_goal = shown.asks and step.exercise is not None and step.exercise.kind == "goal"
        parts["status"] = escape(goal_status(step.exercise, now)) if is_goal and step.exercise else ""
        if state.cover:
            return parts | {"picture": "" if state.is_question_alone else f"<p>{escape(state.cover)}</p>"}
        reading = view.compared_reading()
        for term in reading.terms if reading else ():
            terms += filter(None, [define(term.about or term.caption, lab)])
        for legend in (each for each in view.findChildren(Legend) if each.isVisibleTo(view)):
            terms += [term for entry in legend.entries for term in about_legend(*entry, lab)]
        result = view.result
        is_diagnosis = isinstance(result, Diagnosis)
        verdict = (result.headline, result.advice) if isinstance(result, Diagnosis) and is_open else ()
        warnings = [n.shared.text for n in folded(view.warnings()) if is_open and n.code != "not-converged"]
        # On hover, a diagnosis tells more about a row than its picture does.
        tables = [
            each for name, plot in visible_plots(view) for each in _tables(name, plot, view, not is_diagnosis)
        ]
        return parts | {
            "picture": macro(_TEMPLATE, "picture", verdict, _pin_labels(view), *self._figures(view)),
            "reading": macro(_TEMPLATE, "reading", reading.terms if reading else (), warnings),
            "numbers": macro(_TEMPLATE, "numbers", reading.sentences if reading else (), tables),
            "terms": macro(_TEMPLATE, "terms", list(dict.fromkeys(terms)) * is_open),
        }

    def _view(self, shown: Shown) -> View:
        step = shown.step
        key = step.lab, step.title, step.question, step.hidden_plots, shown.asks

        def stage(size: QSize) -> View:
            return staged_view(step, shown.result, shown.pins, size, shown.asks)

        if key not in self._sizes:
            view = stage(_WIDE)
            QApplication.sendPostedEvents()
            places = [_place(view, plot) for _, plot in visible_plots(view)]
            is_column = all(
                one.left() < other.center().x() < one.right() for one in places for other in places
            )
            self._sizes = {key: QSize(_NARROW_WIDTH, _ROW_HEIGHT * (1 + len(places))) if is_column else _WIDE}
        return stage(self._sizes[key])

    def _figures(self, view: View) -> tuple[list[dict[str, Any]], QSize]:
        """Each plot, with its place among them in percent, and the size of them all."""
        image, plots = image_as_themed(view), visible_plots(view)
        places, whole = [_place(view, plot) for _, plot in plots], QRect()
        for place in places:
            whole = whole.united(place)
        figures = []
        for (name, plot), place in zip(plots, places, strict=True):
            box = np.array(place.translated(-whole.topLeft()).getRect()) / np.tile(whole.size().toTuple(), 2)
            pixels = QRect(*(round(side * theme.density) for side in place.getRect()))  # type: ignore[attr-defined]
            figures.append(
                {
                    "image": self._keep(image.copy(pixels)),
                    "box": (100 * box).round(2).tolist(),
                    "size": place.size(),
                    "description": description(name, plot),
                    "sketch": _sketch(view, plot),
                }
            )
        return figures, whole.size()


def _place(view: View, widget: QWidget) -> QRect:
    return QRect(widget.mapTo(view, QPoint()), widget.size())


def _pin_labels(view: View) -> list[str]:
    if view.pin_strip.isHidden() or view.result is None:
        return []
    *pins, now = differences(
        [pin.setup for pin in view.pins], view.result.setup, view.document.workspace.hide_truth
    )
    named = (f"Pin{f' {at}' * (len(pins) > 1)}: {text or 'as now'}" for at, text in enumerate(pins, 1))
    return [*named, *[f"Now: {now}"] * bool(now)]


def _tables(name: str, widget: QWidget, view: View, with_hover: bool) -> list[tuple[str, Table]]:
    if name == "confusion" and isinstance(view.result, ClassifierResult):
        return [("Confusion matrix", [row[:-1] for row in view.result.table()])]
    plots = plots_in(widget)
    rows = _TABLE_ROWS if len(plots) == 1 else _TABLE_ROWS // 2
    return [(plot.title.text(), table) for plot in plots if (table := table_of(plot, rows, with_hover))]


def _sketch(view: View, widget: QWidget) -> dict[str, Any] | None:
    """Where a drawn curve's points, and each hundredth of its height, lie in the picture."""
    sketch = view.sketching.sketch
    if sketch is None or sketch.plot not in plots_in(widget):
        return None
    corner = sketch.plot.canvas.viewport().mapTo(widget, QPoint()).toPointF()
    return {
        "x": [round((sketch.pixel_at(at, 0) + corner).x(), 1) for at in range(SKETCH_POINTS)],
        "y": [round((sketch.pixel_at(0, h) + corner).y(), 1) for h in np.linspace(0, 1, _SKETCH_LEVELS)],
    }


def _with_terms(html: str, lab: str, found: list[Entry]) -> str:
    """Marks the first mention of each term of the glossary, outside maths and code. It joins `found`."""

    def marked(match: re.Match[str]) -> str:
        if not match["text"]:
            return match[0]
        text, pieces, done = unescape(match[0]), [], 0
        for span, entry in mentions(text, lab):
            if entry not in found:
                found.append(entry)
                tag = Markup('<span class="term" data-term="{}">{}</span>')
                pieces += [
                    escape(text[done : span.start]),
                    tag.format(entries().index(entry), text[span.start : span.stop]),
                ]
                done = span.stop
        return "".join([*map(str, pieces), escape(text[done:])])

    return re.sub(r"<(math|code).*?</\1>|<[^>]*>|(?P<text>[^<]+)", marked, html, flags=re.DOTALL)
