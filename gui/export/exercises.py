"""The pictures of a printed step, where an exercise changes them."""

from typing import Any

from PySide6.QtCore import QPoint
from PySide6.QtGui import QImage, QPainter, QRegion
from PySide6.QtWidgets import QWidget

from engine.document.lesson import Step
from gui.lessons.note import Page
from gui.lessons.sketch import SketchPad
from gui.theme import theme

_SKETCH_WIDTH = 420
_SHARPNESS = 3


def step_pictures(page: Page, step: Step, plots: QImage, values: dict[str, Any] | None) -> str:
    """The plots, unless the question is to be answered without them, and the box for a sketch."""
    images = [] if step.sealed and step.asking == "blank" else [plots]
    if step.exercise and step.exercise.kind == "sketch":
        pad = SketchPad()
        pad.show_sketch(step.exercise, step.response.sketch, values, shows_truth=not step.sealed)
        pad.resize(_SKETCH_WIDTH, pad.height())
        image = QImage(pad.size() * _SHARPNESS, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(_SHARPNESS)
        image.fill(theme.colour("paper"))
        with QPainter(image) as painter:
            pad.render(painter, QPoint(), QRegion(), QWidget.RenderFlag.DrawChildren)
        images.append(image)
    return "<br>".join(map(page.picture, images))
