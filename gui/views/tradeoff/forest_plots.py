"""A forest's variance in its two parts, and the correlation between its trees."""

import numpy as np

from engine.labs.tradeoff.result import TradeoffResult
from gui.document import Document
from gui.plots.curves import Area, whiskers
from gui.views.base.sweep_plot import SweepPlot
from gui.views.tradeoff.linked_plot import LinkedPlot


class ForestVariancePlot(SweepPlot):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.setAccessibleName("The forest's variance")
        self.log.hide()
        self.log.setProperty("unused", True)
        self.kept, self.removable = Area(self, "variance", 0.62), Area(self, "variance", 0.18)
        self.set_legend([("variance", "■ correlation keeps"), ("variance", "□ more trees remove")])

    def draw(self, result: TradeoffResult) -> None:
        value, x = result.errors.value, result.axis.positions
        total, kept = value["variance"], value["kept_variance"]
        figures = {"variance": total} | {name: value[name] for name in result.errors.parts if name == "bias2"}
        top = 1.25 * max(each.max() for each in figures.values())
        self.show_sweep(result.axis, figures, result.problem.loss, False, top=top)
        self.title.setText("The forest's variance" + ", and its bias²" * (len(figures) > 1))
        self.mark_lowest(None, "")
        self.kept.show(x, 0 * kept, kept)
        self.removable.show(x, kept, np.where(np.isnan(kept), np.nan, total))


class CorrelationPlot(LinkedPlot):
    def __init__(self, document: Document, above: SweepPlot) -> None:
        help = "Of two trees on the same training set, over training sets. Whiskers are two standard errors."
        super().__init__(document, above, "Correlation between trees", help)
        self._whiskers = self.line("muted", 1.2)
        self.curve = self.line("test", 3)

    def draw(self, result: TradeoffResult) -> None:
        x, correlation = result.axis.positions, result.errors.value["tree_correlation"]
        doubt = 2 * result.errors.standard_error["tree_correlation"]
        self.frame(result.axis, "ρ", 0, min(1.3 * np.nan_to_num(correlation).max(), 1.04))
        self.curve.setData(x, correlation)
        self._whiskers.setData(*whiskers(correlation - doubt, correlation + doubt, x, np.ptp(x) / 120)[::-1])
