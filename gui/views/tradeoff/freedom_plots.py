"""The errors against degrees of freedom, and the optimism that those predict."""

from engine.labs.base.freedom_axis import FreedomAxis
from engine.labs.base.sweep import SweepAxis
from engine.labs.tradeoff.result import TradeoffResult
from gui.document import Document
from gui.plots.curves import EndLabels
from gui.plots.pens import DASHED
from gui.plots.steady import SteadyRange, drawable
from gui.views.base.sweep_plot import SweepPlot
from gui.views.tradeoff.linked_plot import LinkedPlot


class FreedomPlot(SweepPlot):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.setAccessibleName("Error against degrees of freedom")
        self._span = SteadyRange()

    def draw(self, result: TradeoffResult, is_log: bool) -> None:
        axis, errors = FreedomAxis.along(result.axis, result.errors), result.errors
        order, is_lost = list(axis.order), errors.is_unmeasured if is_log else errors.is_swamped
        figures = {name: errors.value[name][order] for name in ("test_error", *errors.parts, "train_error")}
        unmeasured = {part: is_lost(part)[order] for part in errors.parts}
        self.show_sweep(axis, figures, result.problem.loss, is_log, unmeasured=unmeasured)
        # The positions are estimates, which move a little with every run.
        ends = min(axis.positions[0], 0) - 0.06, axis.positions[-1] + 0.06
        span = self._span.follow((result.setup.data.subject, axis.path), *ends, self._document.is_dragging)
        self.set_ranges(
            (min(span[0], ends[0] + 0.04), max(span[1], ends[1] - 0.04)), self.zoom.automatic["y"]
        )
        self.axes["bottom"].set_scale(log=True)
        self.title.setText("Error against degrees of freedom")
        self.mark_lowest(figures["test_error"], "best")


class OptimismPlot(LinkedPlot):
    def __init__(self, document: Document, above: SweepPlot) -> None:
        help = "2σ²·df/n is the gap at the training inputs. The test error is at new ones."
        super().__init__(document, above, "Optimism of the training error", help)
        self.gap = self.line("test", 3)
        self.predicted = self.line("estimate", 2.5, DASHED)
        self._labels = EndLabels(self)

    def draw(self, result: TradeoffResult) -> None:
        axis, value = FreedomAxis.along(result.axis, result.errors), result.errors.value
        order = list(axis.order)
        gap, predicted = (value["test_error"] - value["train_error"])[order], result.optimism[order]
        top = min(gap.max(), 3 * predicted.max())
        self.frame(axis, "test − training", 0, 1.15 * max(top, predicted.max()))
        view = self.box.targetRange()[1]
        self.gap.setData(axis.positions, drawable(gap, view))
        self.predicted.setData(axis.positions, predicted)
        self._labels.show(
            [("test", "measured", min(gap[-1], view[1])), ("estimate", "2σ²·df/n", predicted[-1])]
        )

    def name_ticks(self, axis: SweepAxis) -> None:
        self.axes["bottom"].set_scale(log=True)
