"""The scores of each true class, above and below one axis, cut by the threshold."""

import math

import numpy as np
import pyqtgraph as pg

from engine.labs.classifier.result import ClassifierResult
from engine.stats.roc import threshold_text
from gui.plots.handles import Handle
from gui.plots.marks import Bars
from gui.plots.plot import Plot
from gui.theme import theme

_BINS = 30


def short(name: str) -> str:
    return name if len(name) <= 18 else name[:17] + "…"


class ScorePlot(Plot):
    def __init__(self) -> None:
        super().__init__("Scores by true class", "Drag the threshold, click, or press Left or Right.")
        self._edges = np.array([0.0, 1.0])
        self._counts = np.zeros((2, 1), dtype=int)
        # Each cell of the confusion matrix: its true class, and whether its rows are called positive.
        self._cells = {"tp": (True, True), "fn": (True, False), "fp": (False, True), "tn": (False, False)}
        self.cells = {name: Bars(self.box) for name in self._cells}
        self.labels = {
            name: self.text("positive" if truth else "negative", (float(called), float(not truth)))
            for name, (truth, called) in self._cells.items()
        }
        self._baseline = self.line("muted", 1)
        self.handle = Handle(self)
        self.axes["left"].set_scale(whole=True, absolute=True)
        self.describe = self._describe
        self.styled(self._style)
        self.box.sigResized.connect(self._clear_the_counts)

    def draw(self, result: ClassifierResult) -> None:
        scored = result.scored
        low, high = scored.scores.min(), scored.scores.max()
        if low >= 0 and high <= 1 and (high - low > 0.02 or high == low):
            low, high = 0, 1
        width = (high - low) / _BINS or max(abs(low), 1) / _BINS
        # Bins are centred on round fractions, where the scores of a vote pile up.
        self._edges = edges = low + width * (np.arange(_BINS + 2) - 0.5)
        is_called = scored.scores >= result.threshold
        counts = {
            name: np.histogram(scored.scores[(scored.is_positive == truth) & (is_called == called)], edges)[0]
            for name, (truth, called) in self._cells.items()
        }
        self._counts = np.array([counts["tp"] + counts["fn"], counts["tn"] + counts["fp"]])
        tallest = self._counts.max(axis=1)
        top, depth = np.maximum(tallest, 0.35 * tallest.max()) + 0.32 * tallest.max()
        span = edges[0] - width / 2, edges[-1] + width / 2
        self.set_ranges(span, (-depth, top))
        self.name_axes(scored.score_name, "rows")
        self._baseline.setData(list(span), [0, 0])
        for name, base, sign in (
            ("fn", 0, 1),
            ("tp", counts["fn"], 1),
            ("fp", 0, -1),
            ("tn", counts["fp"], -1),
        ):
            truth, called = self._cells[name]
            bar = {"x0": edges[:-1] + width * 0.06, "width": width * 0.88}
            self.cells[name].setOpts(**bar, y0=sign * base, height=sign * counts[name])
            self.labels[name].setText(f"{name.upper()} {getattr(result.confusion, name):,}")
            self.labels[name].setPos(span[called], top if truth else -depth)
        threshold = threshold_text(result.threshold, result.scored.scores, 4)
        self.handle.place(float(np.clip(result.threshold, *span)), f"threshold {threshold}")
        self._clear_the_counts()
        self.set_legend(
            [
                ("positive", f"↑ truly {short(scored.positive)}"),
                ("negative", f"↓ truly {short(scored.negative)}"),
                ("muted", "solid bars are mistakes"),
            ]
        )

    def rounded(self, score: float) -> float:
        """A dragged threshold needs no more digits than a pixel is worth."""
        return round(score, 1 - math.floor(math.log10(np.ptp(self._edges) / 2)))

    def _clear_the_counts(self) -> None:
        """Drops the threshold's label by a line if it would cover the count in either top corner."""
        (left, right), size = self.box.viewRange()[0], self.handle.label.textItem.boundingRect()
        corner = max(self.labels[name].textItem.boundingRect().width() for name in ("fn", "tp"))
        near, far = sorted(abs(self.handle.value - end) / (right - left) for end in (left, right))
        is_clear = min(near * self.box.width(), far * self.box.width() - 1.03 * size.width()) > corner
        line = size.height() / max(self.box.height() - size.height(), size.height(), 1)
        self.handle.raise_label(1 if is_clear else 1 - line)

    def _style(self) -> None:
        for name, (truth, called) in self._cells.items():
            colour = theme.colour("positive" if truth else "negative", 0.4 if truth == called else 1)
            self.cells[name].setOpts(brush=colour, pen=pg.mkPen(None))

    def _describe(self, score: float, _: float) -> str:
        at = int(np.clip(self._edges.searchsorted(score) - 1, 0, self._counts.shape[1] - 1))
        positives, negatives = self._counts[:, at]
        low, high = self._edges[at : at + 2]
        return f"scores {low:.3g} to {high:.3g}\n{positives} positive, {negatives} negative"
