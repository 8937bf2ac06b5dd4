"""More pictures of a classifier's scores: its boundary, precision and recall, calibration, and cost."""

from itertools import zip_longest

import numpy as np

from engine.labs.classifier.result import ClassifierResult
from engine.messages import number
from gui.plots.curves import whiskers
from gui.plots.masking import masked
from gui.plots.pens import DASHED
from gui.plots.plane import ClassPoints, Tint, boundaries, frame_plane
from gui.plots.plot import Plot
from gui.views.classifier.roc_plot import RIVALS, UnitSquare, thinned
from gui.views.classifier.score_plot import short


class BoundaryPlot(Plot):
    def __init__(self) -> None:
        super().__init__("Decision boundary and hold-out rows", "The shaded region is called positive.")
        self.title.hide()
        self._region = Tint(self, "positive")
        self.rows = ClassPoints(self)
        self._true = self.line("test", 2, DASHED)
        self.edge = self.line("positive", 2.5)
        self.rivals = [self.line(role, 2.5, dashes) for role, dashes in RIVALS]

    def draw(self, result: ClassifierResult) -> None:
        scored, surface = result.scored, result.scored.surface
        if surface is None:
            return
        axes = surface.xs, surface.ys
        frame_plane(self, *axes)
        self.name_axes(*surface.names)
        self._region.show(*axes, np.where(surface.scores >= result.threshold, 0.13, 0.0))
        # Just below the threshold, because a score equal to it is called positive.
        self.edge.setData(*boundaries(*axes, surface.scores, result.threshold - 1e-12))
        self.rows.show(surface.points, scored.is_positive)
        legend = [("negative", f"● {short(scored.negative)}"), ("positive", f"▲ {short(scored.positive)}")]
        others = [place for place in range(len(result.everyone)) if place != result.place]
        legend.append(("positive", f"— {short(result.names[result.place]) if others else 'this model'}"))
        for line, (role, _), place in zip_longest(self.rivals, RIVALS, others):
            rival = None if place is None else result.everyone[place].surface
            line.setData(*(boundaries(*axes, rival.scores, result.threshold - 1e-12) if rival else ((), ())))
            legend += [(role, f"╌ {short(result.names[place])}")] if rival else []
        self._true.setVisible(surface.true_probability is not None)
        if surface.true_probability is not None:
            self._true.setData(*boundaries(*axes, surface.true_probability, result.threshold))
            legend.append(("test", "- - best at this threshold"))
        self.set_legend(legend)


class PrecisionRecallPlot(UnitSquare):
    def __init__(self) -> None:
        super().__init__(
            "Precision against recall", "The dot is the current threshold.", "recall", "precision"
        )
        self.title.hide()
        self.dot = self.points("test", size=13)
        self.dot.setZValue(10)

    def draw(self, result: ClassifierResult) -> None:
        curves = [result.precision_recall(scored) for scored in result.everyone]
        steps = []
        for curve in curves:
            kept = thinned(np.arange(len(curve.recall)) / len(curve.recall))
            recall, precision = curve.recall[kept], curve.precision[kept]
            steps.append((np.r_[0, recall.repeat(2)[:-1]], precision.repeat(2)))
        averages = ["AP " + masked(self, f"{curve.average_precision:.3f}") for curve in curves]
        legend = self.show_each(result, steps, averages)
        self.reference.setData([0, 1], [result.scored.is_positive.mean()] * 2)
        counts = result.confusion
        self.dot.setData(*(([], []) if counts.precision is None else ([counts.recall], [counts.precision])))
        self.set_legend([*legend, ("noise", "··· random guesser")])


class CalibrationPlot(UnitSquare):
    def __init__(self) -> None:
        super().__init__(
            "Calibration", "A calibrated score lies on the diagonal.", "mean score", "share positive"
        )
        self.title.hide()
        self.reference.setData([0, 1], [0, 1])
        self._whiskers = self.line("muted", 1.2)
        self.dots = self.points("positive", size=9)

    def draw(self, result: ClassifierResult) -> None:
        tables = [result.calibration(scored) for scored in result.everyone]
        in_focus = tables[result.place]
        if in_focus is None:
            return
        points = [(bins.score, bins.share) if bins else (np.zeros(0), np.zeros(0)) for bins in tables]
        legend = self.show_each(result, points, [""] * len(tables))
        self.dots.setData(in_focus.score, in_focus.share)
        self._whiskers.setData(*whiskers(*in_focus.intervals, in_focus.score, 0.006)[::-1])
        self.set_legend([*legend, ("muted", "I 95% interval"), ("noise", "··· calibrated")])


class CostPlot(Plot):
    def __init__(self) -> None:
        super().__init__(
            "Cost against the threshold", "Click, or press Left or Right, to move the threshold."
        )
        self.title.hide()
        self.name_axes("threshold", "cost of a case")
        self.curve, self.dot = self.line("positive", 3), self.points("test", size=13)
        self.cheapest = self.points("warning", "star", 24)
        self.describe = self._describe

    def draw(self, result: ClassifierResult) -> None:
        # The ROC's first point calls nothing positive, and has no threshold of its own.
        roc, costs = result.scored.roc, result.costs
        x = np.r_[roc.threshold_at(0), roc.thresholds[1:]]
        low, high = (0, 1) if result.scored.are_probabilities else (x.min(), x.max())
        room = (high - low or 1) / 50
        self.set_ranges((low - room, high + room), (0, 1.1 * costs.max()))
        kept = thinned((roc.fpr + roc.tpr) / 2)
        self.curve.setData(x[kept], costs[kept])
        self.dot.setData([result.threshold], [costs[int((roc.thresholds >= result.threshold).sum()) - 1]])
        self.cheapest.setData(x[[result.cheapest]], costs[[result.cheapest]])
        star = [("warning", "★ cheapest")] * self.cheapest.isVisible()
        self.set_legend([("positive", "— cost on these rows"), ("test", "● this threshold"), *star])

    def _describe(self, threshold: float, _: float) -> str:
        x, costs = self.curve.getData()
        at = int(np.abs(x - threshold).argmin())
        return f"threshold {number(x[at])}\ncost: {number(costs[at])}"
