"""The Classifier view. The threshold moves every picture, and nothing is refitted."""

import numpy as np
from PySide6.QtWidgets import QVBoxLayout

from engine.labs.classifier import ClassifierResult
from gui.document import Document
from gui.plots.confusion import ConfusionTable
from gui.plots.curves import Area
from gui.plots.handles import Knob
from gui.plots.plane import ClassPoints, Tint, boundaries, frame_plane
from gui.plots.plot import DASHED, DOTTED, Plot
from gui.views.base import View
from gui.views.score_plot import ScorePlot, short

_MOST_ROC_POINTS = 1500


class ClassifierView(View[ClassifierResult]):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.scores = ScorePlot()
        self.roc = RocPlot()
        self.boundary = BoundaryPlot()
        self.confusion = ConfusionTable()
        left, right = QVBoxLayout(), QVBoxLayout()
        left.addWidget(self.scores, 1)
        left.addWidget(self.boundary, 1)
        right.addWidget(self.roc, 1)
        right.addWidget(self.confusion)
        self.grid.addLayout(left, 0, 0)
        self.grid.addLayout(right, 0, 1)
        self.grid.setColumnStretch(0, 57)
        self.grid.setColumnStretch(1, 43)

        self.scores.handle.dragged.connect(lambda x: document.drag({"threshold": self.scores.rounded(x)}))
        self.scores.clicked.connect(lambda x, _: document.edit({"threshold": self.scores.rounded(x)}))
        self.scores.nudged.connect(lambda right, _: self._step(-right))
        self.roc.knob.dragged.connect(lambda x, y: document.drag(self._threshold_near(x, y)))
        self.roc.clicked.connect(lambda x, y: document.edit(self._threshold_near(x, y)))
        self.roc.nudged.connect(lambda right, up: self._step(right + up))
        self.roc.describe = self._describe_roc
        for grip in (self.scores.handle, self.roc.knob):
            grip.released.connect(document.end_drag)

    def draw(self, result: ClassifierResult) -> None:
        self.scores.draw(result)
        self.roc.draw(result)
        self.boundary.draw(result)
        self.confusion.show_counts(
            result.confusion, short(result.scored.negative), short(result.scored.positive)
        )

    def _point_near(self, fpr: float, tpr: float) -> int:
        assert self.result is not None
        roc = self.result.scored.roc
        return int(np.hypot(roc.fpr - fpr, roc.tpr - tpr).argmin())

    def _threshold_near(self, fpr: float, tpr: float) -> dict[str, float]:
        assert self.result is not None
        return {"threshold": self.result.scored.roc.threshold_at(self._point_near(fpr, tpr))}

    def _step(self, direction: int) -> None:
        """Along the ROC, towards calling more rows positive."""
        if self.result is None or not direction:
            return
        roc, threshold = self.result.scored.roc, self.document.setup.value("threshold")
        point = int((roc.thresholds >= (self.result.threshold if threshold is None else threshold)).sum()) - 1
        point += direction * (len(roc.thresholds) // 100 + 1)
        self.document.edit({"threshold": roc.threshold_at(min(max(point, 0), len(roc.thresholds) - 1))})

    def _describe_roc(self, fpr: float, tpr: float) -> str:
        assert self.result is not None
        roc, point = self.result.scored.roc, self._point_near(fpr, tpr)
        return (
            f"threshold {roc.threshold_at(point):.4g}\nTPR: {roc.tpr[point]:.3f}\nFPR: {roc.fpr[point]:.3f}"
        )


class RocPlot(Plot):
    def __init__(self) -> None:
        super().__init__("ROC curve", "Drag the dot, click, or press the arrow keys to move the threshold.")
        self.name_axes("false positive rate", "true positive rate")
        self.set_ranges((-0.03, 1.03), (-0.04, 1.04))
        self.line("noise", 1.5, DOTTED).setData([0, 1], [0, 1])
        self._area = Area(self, "positive", 0.1)
        self.best = self.line("test", 2, DASHED)
        self.curve = self.line("positive", 3)
        self.auc = self.text("positive", (1, 1))
        self.auc.setPos(1, 0.02)
        self.knob = Knob(self)

    def draw(self, result: ClassifierResult) -> None:
        roc, best = result.scored.roc, result.scored.best_roc
        for line, curve in ((self.best, best), (self.curve, roc)):
            line.setVisible(curve is not None)
            if curve is not None:
                # Evenly along its length, to less than a pixel: the whole curve may have a million corners.
                places = (curve.fpr + curve.tpr).searchsorted(np.linspace(0, 2, _MOST_ROC_POINTS))
                corners = np.unique(np.clip(np.r_[places - 1, places], 0, len(curve.fpr) - 1))
                line.setData(curve.fpr[corners], curve.tpr[corners])
        fpr, tpr = self.curve.getData()
        self._area.show(fpr, np.zeros(len(fpr)), tpr)
        self.auc.setText(f"AUC {roc.auc:.3f}")
        self.knob.place(result.confusion.fpr or 0, result.confusion.recall or 0)
        possible = [("test", f"- - best possible, {best.auc:.3f}")] if best else []
        self.set_legend([("positive", "— these scores"), *possible, ("noise", "··· chance")])


class BoundaryPlot(Plot):
    def __init__(self) -> None:
        super().__init__("Decision boundary and hold-out rows", "The shaded region is called positive.")
        self._region = Tint(self, "positive")
        self.rows = ClassPoints(self)
        self._true = self.line("test", 2, DASHED)
        self.edge = self.line("positive", 2.5)

    def draw(self, result: ClassifierResult) -> None:
        scored, surface = result.scored, result.scored.surface
        self.setVisible(surface is not None)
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
        legend.append(("positive", "— this model"))
        self._true.setVisible(surface.true_probability is not None)
        if surface.true_probability is not None:
            self._true.setData(*boundaries(*axes, surface.true_probability, result.threshold))
            legend.append(("test", "- - best at this threshold"))
        self.set_legend(legend)
