"""The three steps from a new target to a fit, as arrows at the probe."""

import numpy as np

from engine.stats.expansion import Stops
from gui.plots.plot import Plot
from gui.plots.steady import drawable
from gui.theme import typeset

# As in h − y = a + b + c. They lead from the target to the fit, so that a positive step points up.
_STEPS = ("a", "variance"), ("b", "bias"), ("c", "noise")
# The arrows stand side by side, this share of the x axis apart, since they may overlap in height.
_APART = 0.06


class StepArrows:
    def __init__(self, plot: Plot) -> None:
        self._plot = plot
        self._levels = plot.line("test", 1)
        self.shafts = [plot.line(role, 5) for _, role in _STEPS]
        self._heads = [plot.points(role, "t", 17) for _, role in _STEPS]
        self.labels = [plot.text(role, (-0.25, 0.5), backed=True) for _, role in _STEPS]
        self._target = plot.points("test", "d", 16)
        self._target_label = plot.text("test", (1.15, 0.5), backed=True)
        self._target_label.setText("new y")
        for label, (name, _) in zip(self.labels, _STEPS, strict=True):
            typeset(label, 1.5, bold=True).setText(name)
        for item in (*self.shafts, *self._heads, self._target):
            item.setZValue(12)

    def show(self, x: float, stops: Stops | None) -> None:
        for label in (*self.labels, self._target_label):
            label.setVisible(stops is not None)
        if stops is None:
            for item in (self._levels, *self.shafts, *self._heads, self._target):
                item.setData([], [])
            return
        (left, right), view = self._plot.box.targetRange()
        apart = _APART * (right - left) * (1 if x < left + 0.75 * (right - left) else -1)
        heights = drawable(np.array(stops), view)
        for step, (shaft, head, label) in enumerate(zip(self.shafts, self._heads, self.labels, strict=True)):
            place, (end, start) = x + (step + 1) * apart, heights[step : step + 2]
            shaft.setData([place, place], [start, end])
            head.setData([place], [end], symbol="t1" if end > start else "t")
            label.setPos(place, (start + end) / 2)
        # A line from each stop at the probe to the last arrow that meets it.
        ends = x + apart * np.array([1, 2, 3, 3])
        self._levels.setData(np.column_stack([[x] * 4, ends, [np.nan] * 4]).ravel(), heights.repeat(3))
        self._target.setData([x], [heights[-1]])
        self._target_label.setAnchor((1.2 if apart > 0 else -0.2, 0.5))
        self._target_label.setPos(x, heights[-1])
