"""During an exercise, nothing that the window prints or gives on hover states a result."""

import re

import pytest
from PySide6.QtCore import QPointF
from PySide6.QtGui import QTextDocumentFragment
from PySide6.QtWidgets import QGraphicsTextItem, QLabel, QWidget

from engine.document.exercise import Exercise
from engine.document.lesson import Lesson, Step
from engine.document.lesson_file import find_lesson, load_lesson
from engine.document.notes import filled, note_values
from engine.homework.copies import students_copy
from engine.labs import LABS
from gui.plots.plot import Plot

# Settings and counts are whole, or have fewer decimals than this.
FIGURE = re.compile(r"\d\.\d{3}|\d\.\d%|covers \d")
VERDICT = re.compile(
    r"\bbest\b(?! (possible|at this|tried|first))|minimum|cheapest|high (bias|variance)", re.I
)


def shown_plots(app):
    return [plot for plot in app.window.stage.findChildren(Plot) if plot.isVisible()]


def printed(app):
    """The labels, tooltips and accessible text of the plots, the Reading dock and the status bar."""
    window = app.window
    parts = (window.stage, window.reading_dock, window.status)
    texts = [window.reading_dock.equation.text(), window.reading_dock.words.text()]
    for widget in (each for part in parts for each in part.findChildren(QWidget) if each.isVisible()):
        texts += [widget.text()] if isinstance(widget, QLabel) else []
        texts += [widget.toolTip(), widget.accessibleName(), widget.accessibleDescription()]
    for item in (each for plot in shown_plots(app) for each in plot.canvas.scene().items()):
        texts += [item.toPlainText()] if isinstance(item, QGraphicsTextItem) and item.isVisible() else []
    return [QTextDocumentFragment.fromHtml(text).toPlainText() for text in texts]


def hovered(app):
    tips = []
    for plot in shown_plots(app):
        frame = plot.box.sceneBoundingRect()
        for share in (0.05, 0.5, 0.95):
            plot.canvas.scene().sigMouseMoved.emit(
                frame.topLeft() + QPointF(share * frame.width(), share * frame.height())
            )
            tips.append(plot.box.toolTip())
    return tips


def stating(texts, pattern):
    return [text for text in texts if pattern.search(text)]


def sit(app, lesson):
    app.window.document.turn(lambda state: state.opening(students_copy(lesson)).with_student("Ada", "1"))
    app.settle()


@pytest.mark.parametrize("labs", [list(LABS)[:5], list(LABS)[5:]], ids=["first labs", "other labs"])
def test_no_lab_states_a_figure_when_a_number_is_asked_for(few_remedies, app, labs):
    app.shorten()
    document, setups = app.window.document, app.window.document.workspace.every_setup
    # Its errors have decimals, by which they are known here.
    setups = {**setups, "diagnose": setups["diagnose"].edited({"data.path": "example:iris"})}
    exercise = Exercise(kind="number", answer="1")
    steps = (Step(lab, setups[lab], question="?", asking="shown", exercise=exercise) for lab in labs)
    document.turn(lambda state: state.opening(Lesson("Figures", tuple(steps))))
    for lab in labs:
        app.settle()
        assert shown_plots(app) and app.window.document.workspace.lab == lab
        assert stating(printed(app), VERDICT) == []
        assert stating(printed(app) + hovered(app), FIGURE) == []
        app.press(app.window.lesson_dock.forward)
        app.settle()
        assert stating(printed(app), FIGURE) and (
            stating(hovered(app), FIGURE) or lab in ("bootstrap", "estimators")
        )
        app.press(app.window.lesson_dock.forward)


def test_the_problem_set_states_no_answer_and_leaves_enough_to_find_it(app):
    lesson = load_lesson(find_lesson("problem-set"))
    sit(app, lesson)
    assert not app.window.menus.plots.menuAction().isEnabled()
    for place, step in enumerate(lesson.steps):
        app.window.document.turn(lambda state, place=place: state.at(place))
        result = app.settle()
        assert any(not plot.is_covered for plot in shown_plots(app) if isinstance(plot, Plot)) == (
            step.asking != "blank"
        )
        assert stating(printed(app), FIGURE) + stating(printed(app), VERDICT) == [], step.title
        if step.exercise.kind == "number":
            answer = filled(step.exercise.answer, note_values(result, None))
            assert [text for text in printed(app) + hovered(app) if answer[:4] in text] == [], step.title
        elif "Hover" in step.question:
            assert stating(hovered(app), FIGURE)
        if step.lab == "classifier":
            assert not app.view.go_to_best.isEnabled()
