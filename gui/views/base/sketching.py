"""Lets a step's curve be drawn on the plot that will show it."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QObject

from engine.document.exercise import SKETCH_POINTS, curve_of
from engine.homework.judging import quantity_label, true_sketch
from engine.labs.base.result import Result
from engine.task import Floats
from gui.document import Document
from gui.plots.plot import Plot
from gui.plots.sketch import Heights, Sketch


class Easel(NamedTuple):
    """The plot for a curve, where the curve's points stand on it, and whether it shows that curve itself."""

    plot: Plot
    x: Floats
    has_curve: bool


class Sketching(QObject):
    def __init__(self, parent: QObject, document: Document) -> None:
        super().__init__(parent)
        self._document = document
        self._sketches: dict[Plot, Sketch] = {}
        self.sketch: Sketch | None = None

    @property
    def is_alone(self) -> bool:
        """Whether the question comes with no plots, and so with empty axes."""
        state = self._document.state
        return bool(self.sketch and state.is_asking and state.step and state.step.asking == "blank")

    def prepare(self, easel: Easel | None) -> None:
        """To be called before the plots are drawn."""
        exercise = self._document.state.sketch
        if self.sketch and not (easel and easel.plot is self.sketch.plot):
            self.sketch.plot.fixed_y = None
            self.sketch.clear()
            self.sketch = None
        if easel and exercise:
            if easel.plot not in self._sketches:
                self._sketches[easel.plot] = Sketch(easel.plot)
                self._sketches[easel.plot].drawn.connect(self._keep)
            self.sketch = self._sketches[easel.plot]
            easel.plot.fixed_y = 0, exercise.top

    def show(self, easel: Easel | None, result: Result) -> None:
        """`result` has its truth."""
        state, sketch = self._document.state, self.sketch
        if not (easel and sketch and state.step and (exercise := state.sketch)):
            return
        places = np.arange(len(easel.x))
        x = np.interp(np.linspace(0, places[-1], SKETCH_POINTS), places, easel.x)
        is_covered = self.is_alone or not (easel.has_curve or state.is_asking)
        values = result.to_json() if is_covered and not state.is_asking else None
        sketch.x, sketch.top = x, exercise.top
        sketch.cover(
            is_covered, true_sketch(exercise, values) if curve_of(values, exercise.quantity) else None
        )
        sketch.show(x, exercise.top, state.step.response.sketch, state.is_asking)
        label = quantity_label(exercise.quantity)
        if is_covered or state.is_asking:
            easel.plot.title.setText(f"Draw the {label}" if state.is_asking else f"The {label}")
        if not easel.has_curve and is_covered:
            easel.plot.name_axes(easel.plot.quantity("x"), label)

    def _keep(self, heights: Heights) -> None:
        if step := self._document.state.step:
            self._document.turn(lambda state: state.with_response(step.response.changed(sketch=heights)))
