"""The Trade-off's test error, and its parts, against the swept setting."""

import numpy as np

from engine.labs.tradeoff.result import TradeoffResult
from engine.task import Floats
from gui.document import Document
from gui.plots.pens import DOTTED
from gui.views.base.sweep_plot import SweepPlot


class ComplexityPlot(SweepPlot):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.landmark = self.line("positive", 2, DOTTED)
        self._landmark_label = self.text("positive", (-0.02, 0), backed=True)

    def draw(self, result: TradeoffResult, shown_fit: int, is_log: bool) -> None:
        if result.is_blind:
            self._draw_training(result, shown_fit, is_log)
            return
        figures = {
            name: result.errors.value[name] for name in ("test_error", *result.errors.parts, "train_error")
        }
        # Noise around zero shows only on a log scale.
        is_lost = result.errors.is_unmeasured if is_log else result.errors.is_swamped
        unmeasured = {part: is_lost(part) for part in result.errors.parts}
        top = _top(result, figures["test_error"])
        self.show_sweep(result.axis, figures, result.problem.loss, is_log, unmeasured=unmeasured, top=top)
        self.mark_lowest(None if result.axis.sources else figures["test_error"], "best")
        self._mark_landmark(result)

    def _draw_training(self, result: TradeoffResult, fit: int, is_log: bool) -> None:
        figures = {"train_error": result.train_errors_of(fit)}
        self.show_sweep(
            result.axis, figures, result.problem.loss, is_log, 1.15, top=_top(result, figures["train_error"])
        )
        self.mark_lowest(None, "")
        self._mark_landmark(result)

    def _mark_landmark(self, result: TradeoffResult) -> None:
        value, name = result.landmark or (0, "")
        x, (bottom, top) = np.log10(value or 1) if result.axis.key.log else value, self.box.targetRange()[1]
        self.landmark.setData([x, x], [bottom, top])
        self._landmark_label.setText(name.replace(" ", "\n"))
        # On the side that has more room, and just below the marker's label.
        is_on_right = (x > np.mean(self.box.targetRange()[0])) != self.box.xInverted()
        self._landmark_label.setAnchor((1.04 if is_on_right else -0.04, -0.6))
        self._landmark_label.setPos(x, bottom + (top - bottom) * self.marker.label_height)
        for item in (self.landmark, self._landmark_label):
            item.setVisible(bool(name))


def _top(result: TradeoffResult, errors: Floats) -> float | None:
    """A sweep of the data has no U to frame, so its scale holds all but a peak or a runaway end."""
    if not result.axis.sources:
        return None
    steady = errors[~result.errors.is_unstable] if not result.errors.is_unstable.all() else errors
    return 1.2 * min(steady.max(), 2 * max(steady[0], steady[-1]), 25 * float(np.median(errors)))
