"""Views that are never on screen, for drawing a step that the window is not showing."""

import os
from collections.abc import Sequence
from functools import cache

from PySide6.QtCore import QSize, Qt, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from engine.document.lesson import Lesson, Step
from engine.document.state import DocumentState
from engine.document.workspace import Workspace
from engine.labs.base.result import Result
from gui.document import Document
from gui.stage import Stage
from gui.theme import dress, theme
from gui.views.base.view import View

FIGURE_SIZE = QSize(1200, 640)


def need_application() -> None:
    """Starts Qt with no display, if it is not running."""
    if QApplication.instance() is None:
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
        # Silences Qt's warnings about the window features that the offscreen platform lacks.
        qInstallMessageHandler(lambda *_: None)
        dress(QApplication([]))


def staged_view(
    step: Step, result: Result, pins: Sequence[Result] | None, size: QSize = FIGURE_SIZE, asks: bool = False
) -> View:
    """With `asks`, or in a students' copy, it is the picture that stands beside the step's question."""
    document, stage = _offscreen_stage()
    document.start(DocumentState(Workspace.opening(), Lesson(steps=(step,))).at(0, asks))
    stage.resize(size)
    stage.show_view(step.lab)
    view = stage.view(step.lab)
    view.show_controls(False)
    view.pins = tuple(pins or ())
    view.show_result(result)
    view.restore(step.view_state)
    return view


@cache
def _offscreen_stage() -> tuple[Document, Stage]:
    document = Document()
    stage = Stage(document)
    stage.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    stage.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
    theme.changed.connect(lambda: stage.setStyleSheet(theme.style_sheet()))
    stage.show()
    return document, stage
