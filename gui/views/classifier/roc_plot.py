"""The ROC of each set of scores, between a random guesser and a perfect classifier."""

from collections.abc import Sequence
from itertools import cycle

import numpy as np

from engine.labs.classifier.result import ClassifierResult
from engine.stats.roc import Roc
from engine.task import Floats, Integers
from gui.plots.curves import Area
from gui.plots.handles import Knob
from gui.plots.masking import masked
from gui.plots.pens import DASHED, DOTTED, MODEL_DASHES
from gui.plots.plot import Plot
from gui.views.classifier.score_plot import short

_MAX_CORNERS = 1500
# The purple of the positive class is kept for the scores in focus. Every rival is dashed as well.
RIVALS = tuple(zip((f"model {n}" for n in (8, 2, 3, 6, 7, 5, 1)), cycle(MODEL_DASHES[4:])))


def thinned(progress: Floats) -> Integers:
    """Which corners to draw, of perhaps a million, given how far along the curve (0 to 1) each lies."""
    places = progress.searchsorted(np.linspace(0, 1, _MAX_CORNERS))
    return np.unique(np.clip(np.r_[places - 1, places], 0, len(progress) - 1))


class UnitSquare(Plot):
    """A curve for each set of scores, with the one in focus drawn thickest."""

    def __init__(self, name: str, help: str, x: str, y: str, is_square: bool = False) -> None:
        super().__init__(name, help)
        self.name_axes(x, y)
        self.set_ranges((-0.04, 1.04), (-0.04, 1.04), is_square)
        self.reference = self.line("noise", 1.5, DOTTED)
        self.rivals = [self.line(role, 2.5, dashes) for role, dashes in RIVALS]
        self.curve = self.line("positive", 3)

    def show_each(
        self, result: ClassifierResult, curves: Sequence[tuple[Floats, Floats]], notes: Sequence[str]
    ) -> list[tuple[str, str]]:
        """Returns the entries for the legend."""
        order = sorted(range(len(curves)), key=lambda place: place != result.place)
        legend = []
        for line in self.rivals[len(curves) - 1 :]:
            line.setData([], [])
        for place, line, role in zip(
            order, (self.curve, *self.rivals), ("positive", *dict(RIVALS)), strict=False
        ):
            line.setData(*curves[place])
            name = ", ".join(filter(None, (short(result.names[place]), notes[place])))
            legend.append((role, f"{'—' if line is self.curve else '╌'} {name}"))
        return legend


class RocPlot(UnitSquare):
    def __init__(self) -> None:
        help = "Drag the dot, click, or press the arrow keys to move the threshold."
        super().__init__("ROC curve", help, "false positive rate", "true positive rate", is_square=True)
        self.reference.setData([0, 1], [0, 1])
        self._perfect = self.line("border", 2)
        self._perfect.setData([0, 0, 1], [0, 1, 1])
        self.curve.setZValue(2)
        self._area = Area(self, "positive", 0.1)
        self.best = self.line("test", 2, DASHED)
        self._guesser = self.text("noise", (-0.05, -0.1))
        self._guesser.setText("random\nguesser")
        self._guesser.setPos(0.5, 0.5)
        self.cheapest = self.points("warning", "star", 24)
        self.cheapest.setZValue(16)
        self.knob = Knob(self)

    def draw(self, result: ClassifierResult, drawn: int | None, has_landmarks: bool) -> None:
        """The curve in focus stops after `drawn` points, or is whole if that is None.

        The landmarks are the random and the perfect classifier, which a question may be about.
        """
        self.title.setText("ROC curve")
        for landmark in (self.reference, self._perfect, self._guesser):
            landmark.setVisible(has_landmarks)
        roc, best = result.scored.roc, result.scored.best_roc
        curves = [_corners(scored.roc) for scored in result.everyone]
        if drawn is not None:
            curves[result.place] = _corners(roc, drawn)
        areas = ["AUC " + masked(self, f"{scored.roc.auc:.3f}") for scored in result.everyone]
        legend = self.show_each(result, curves, areas)
        fpr, tpr = curves[result.place]
        self._area.show(fpr, np.zeros(len(fpr)), tpr)
        self.best.setVisible(best is not None)
        if best:
            self.best.setData(*_corners(best))
            legend.append(("test", "- - best possible, " + masked(self, f"{best.auc:.3f}")))
        self.cheapest.setData(roc.fpr[[result.cheapest]], roc.tpr[[result.cheapest]])
        self.knob.place(result.confusion.fpr or 0, result.confusion.recall or 0)
        self.set_legend(
            [
                *legend,
                *[("noise", "┌ perfect")] * has_landmarks,
                *[("warning", "★ cheapest")] * self.cheapest.isVisible(),
            ]
        )


def _corners(roc: Roc, points: int | None = None) -> tuple[Floats, Floats]:
    kept = thinned((roc.fpr + roc.tpr)[:points] / 2)
    return roc.fpr[kept], roc.tpr[kept]
