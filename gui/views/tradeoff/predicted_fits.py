"""With many inputs, what the fits predict against what is true, at some of the test inputs."""

import numpy as np

from engine.labs.tradeoff.result import TradeoffResult
from engine.messages import number
from engine.studies.pictures import CurvePicture, Predictions
from gui.document import Document
from gui.plots.pens import DASHED
from gui.plots.plot import Plot
from gui.plots.steady import SteadyRange, drawable
from gui.views.tradeoff.fits import Fits, Showing


class PredictedFits(Fits):
    max_drawn = 200
    names = "predicted", "error-sources"

    def __init__(self, document: Document) -> None:
        help = "Bias is the gap from the average to the diagonal. Press Up or Down to see a single fit."
        super().__init__(document, Plot("Predicted against true", help), Plot("", ""))
        self.below.hide()
        self.spread = self.plot.line("variance", 1.5, opacity=0.45)
        self._diagonal = self.plot.line("test", 2.5, DASHED)
        self.average = self.plot.points("bias", size=8)
        self.highlight = self.plot.points("variance", "d", 10)
        self._range = SteadyRange()
        self.plot.describe = self._describe

    @property
    def _predictions(self) -> Predictions:
        assert (
            self.result and isinstance(self.result.picture, CurvePicture) and self.result.picture.predictions
        )
        return self.result.picture.predictions

    def has_below(self, result: TradeoffResult) -> bool:
        return False

    def draw(self, result: TradeoffResult, showing: Showing, is_held: bool) -> None:
        super().draw(result, showing, is_held)
        truth, fits = self._predictions.truth, self._predictions.fits[result.pictured]
        is_classes, marked = bool(result.problem.task.classes), showing.highlighted
        low, high = (0, 1) if is_classes else (truth.min(), truth.max())
        room = 0.03 if is_classes else 0.15 * (high - low) or 1
        view = self._range.follow(result.setup.data.subject, low - room, high + room, is_held)
        self.plot.set_ranges(view, view)
        self.plot.name_axes(
            *(("true P(positive)", "predicted P(positive)") if is_classes else ("true f", "predicted"))
        )
        self._diagonal.setData(view, view)
        ends = drawable(np.quantile(fits[: showing.drawn], [0.05, 0.95], axis=0), view)
        self.spread.setData(truth.repeat(3), np.vstack([ends, np.full(len(truth), np.nan)]).T.ravel())
        has_others = showing.drawn != 1
        self.average.setData(*((truth, drawable(self._average(), view)) if has_others else ((), ())))
        self.highlight.setData(*(((), ()) if marked is None else (truth, drawable(fits[marked], view))))
        self.plot.title.setText(f"Predicted against true, at {len(truth)} test inputs")
        self.plot.set_legend(
            [("test", "- - perfect")]
            + [("bias", "● average fit"), ("variance", "| middle 90% of fits")] * has_others
            + ([] if marked is None else [("variance", f"◆ fit {marked + 1}")])
        )

    def _average(self) -> np.ndarray:
        assert self.result is not None
        case, drawn = self.result.pictured, self.showing.drawn
        return self._predictions.fits[case, :drawn].mean(axis=0) if drawn else self._predictions.average[case]

    def _describe(self, x: float, y: float) -> str:
        truth, average = self._predictions.truth, self._average()
        at = int(np.hypot(truth - x, average - y).argmin())
        return f"true: {number(truth[at])}\naverage fit: {number(average[at])}"
