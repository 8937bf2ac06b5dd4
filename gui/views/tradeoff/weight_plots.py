"""A linear model's weights: their spread over training sets, how often each is kept, and their paths."""

import numpy as np

from engine.labs.tradeoff.result import TradeoffResult
from engine.messages import counted, number
from engine.task import Floats
from gui.document import Document
from gui.plots.curves import bundle
from gui.plots.pens import DASHED
from gui.plots.plot import Plot
from gui.plots.steady import SteadyRange, drawable
from gui.views.base.sweep_plot import SweepPlot
from gui.views.tradeoff.fits import Fits, Showing
from gui.views.tradeoff.linked_plot import LinkedPlot

_BAR_WIDTH = 0.62
# A normal's middle 90% lies within this many SDs of its mean.
_REACH = 1.645


class WeightFits(Fits):
    max_drawn = 200
    names = "weights", "selection"

    def __init__(self, document: Document) -> None:
        help = (
            "Bias is the gap from the average to the truth. Press Up or Down to see a single fit's weights."
        )
        below = Plot("How often each input is selected", "The share of fits that give the input a weight.")
        super().__init__(document, Plot("Weights", help), below)
        plot = self.plot
        self._zero = plot.line("noise", 1)
        self.spreads = plot.bars("variance", 0.28), plot.bars("variance", 0.5)
        self.truth = plot.line("test", 2.5, DASHED)
        self.average = plot.line("bias", 3.5)
        self.highlight = plot.points("variance", "d", 12)
        self.shares = below.bars("variance", 0.6)
        self._range = SteadyRange()
        plot.describe = below.describe = self._describe

    @property
    def _weights(self) -> Floats:
        assert self.result is not None
        return self.result.of_inputs("weights")[: self.showing.drawn]

    def has_below(self, result: TradeoffResult) -> bool:
        return "selected" in result.errors.by_input and not result.is_blind

    def draw(self, result: TradeoffResult, showing: Showing, is_held: bool) -> None:
        super().draw(result, showing, is_held)
        weights, truth, marked = self._weights, _truth(result), showing.highlighted
        places = np.arange(1.0, weights.shape[1] + 1)
        fit = result.of_inputs("weights")[marked or 0]
        self._frame(result, places, is_held)
        view, has_others = self.plot.box.targetRange()[1], not result.is_blind and len(weights) > 1
        for bars, share in zip(self.spreads, (0.05, 0.25), strict=True):
            low, high = drawable(np.quantile(weights, [share, 1 - share], axis=0), view)
            bars.setOpts(x0=places - _BAR_WIDTH / 2, width=_BAR_WIDTH, y0=low, height=high - low)
            bars.setVisible(has_others)
        ticks = places[:, None] + np.array([-0.5, 0.5, np.nan]) * _BAR_WIDTH
        self.average.setData(ticks.ravel(), drawable(weights.mean(axis=0), view).repeat(3))
        self.average.setVisible(has_others)
        steps = (places[:, None] + [-0.5, 0.5]).ravel()
        self.truth.setData(*(([], []) if truth is None else (steps, truth[: len(places)].repeat(2))))
        is_marked = marked is not None or not has_others
        self.highlight.setData(*((places, drawable(fit, view)) if is_marked else ((), ())))
        count = 1 if result.is_blind else len(weights)
        self.plot.title.setText(f"The weights learnt from {counted(count, 'training set')}")
        self.plot.set_legend(
            [("test", "- - true weight")] * (truth is not None)
            + [("bias", "— average"), ("variance", "■ middle 50% and 90% of fits")] * has_others
            + [("variance", f"◆ fit {(marked or 0) + 1}")] * is_marked
        )
        if self.has_below(result):
            self.shares.setOpts(x0=places - _BAR_WIDTH / 2, width=_BAR_WIDTH, y0=0, height=self._shares())

    def _shares(self) -> Floats:
        assert self.result is not None
        return 100 * self.result.of_inputs("selected")[: self.showing.drawn].mean(axis=0)

    def _frame(self, result: TradeoffResult, places: Floats, is_held: bool) -> None:
        span, inputs = (0.3, len(places) + 0.7), result.problem.task.numeric
        subject = result.setup.data.subject, result.is_blind
        self.plot.set_ranges(span, self._range.follow(subject, *_extent(result, self.showing), is_held))
        self.below.set_ranges(span, (0, 104))
        self._zero.setData(span, [0, 0])
        name = "input" + f" (the first {len(places)} of {inputs:,})" * (inputs > len(places))
        self.plot.name_axes(name, "weight")
        self.below.name_axes(name, "% of fits")
        step = 1 if len(places) <= 20 else 5
        for plot in (self.plot, self.below):
            plot.axes["bottom"].set_scale(names={x: f"{x:.0f}" for x in places if x == 1 or not x % step})
        self.plot.align_with(self.below)

    def _describe(self, x: float, _: float) -> str:
        result, weights = self.result, self._weights
        assert result is not None
        at, truth = int(np.clip(round(x) - 1, 0, weights.shape[1] - 1)), _truth(result)
        lines = [result.setup.value("data").input_names[at]]
        if result.is_blind:
            fit = result.of_inputs("weights")[self.showing.highlighted or 0]
            return f"{lines[0]}\nweight: {number(fit[at])}"
        lines += [] if truth is None else [f"true weight: {number(truth[at])}"]
        lines += [f"average: {number(weights[:, at].mean())}", f"SD: {number(weights[:, at].std())}"]
        lines += [f"selected by {self._shares()[at]:.0f}% of fits"] if self.has_below(result) else []
        return "\n".join(lines)


class PathsPlot(LinkedPlot):
    def __init__(self, document: Document, above: SweepPlot) -> None:
        super().__init__(document, above, "Coefficient paths", "One line for each input's weight.")
        self.others = self.line("noise", 1)
        self.active = {role: self.line(role, 1.6) for role in ("bias", "variance")}
        self.truth = self.line("test", 1.5, DASHED)

    def draw(self, result: TradeoffResult, showing: Showing) -> None:
        weights, truth = result.errors.by_input["weights"], _truth(result)
        fit = (showing.highlighted or 0) if result.is_blind else showing.highlighted
        paths = (weights.mean(axis=1) if fit is None else weights[:, fit]).T
        true = np.zeros(len(paths)) if truth is None else truth[: len(paths)]
        # A few values may give wild weights, which would flatten all the others.
        low = min(np.quantile(paths.min(axis=0), 0.15), true.min(), 0)
        high = max(np.quantile(paths.max(axis=0), 0.85), true.max(), 0)
        room = 0.12 * (high - low) or 1
        self.frame(result.axis, "weight", low - room, high + room, result.is_blind)
        x, view = result.axis.positions, self.box.targetRange()[1]
        is_active, role = (true != 0) | (truth is None), "bias" if fit is None else "variance"
        self.others.setData(*bundle(x, drawable(paths[~is_active], view)))
        for name, line in self.active.items():
            line.setData(*bundle(x, drawable(paths[is_active & (name == role)], view)))
        levels = np.unique(true[true != 0])
        self.truth.setData(*bundle(x[[0, -1]], levels[:, None].repeat(2, axis=1)))
        self.title.setText(f"Coefficient paths of {'the average fit' if fit is None else f'fit {fit + 1}'}")
        legend = [("test", "- - true weight"), (role, "— active inputs")] * bool(len(levels))
        self.set_legend(legend + [("noise", "— noise inputs")] * (not is_active.all()))


def _truth(result: TradeoffResult) -> Floats | None:
    return None if result.is_blind else result.setup.value("data").true_weights


def _extent(result: TradeoffResult, showing: Showing) -> tuple[float, float]:
    """Room for the truth, the model as set and most of the sweep, so that the marker moves no axis."""
    weights, truth, case = result.errors.by_input["weights"], _truth(result), result.axis.current
    if result.is_blind:
        weights = weights[:, [showing.highlighted or 0]]
    mean, reach = weights.mean(axis=1), _REACH * weights.std(axis=1)
    lows, highs = np.nanmin(mean - reach, axis=1), np.nanmax(mean + reach, axis=1)
    known = [0] if truth is None else [0, truth.min(), truth.max()]
    low, high = (
        min(np.quantile(lows, 0.2), lows[case], *known),
        max(np.quantile(highs, 0.8), highs[case], *known),
    )
    room = 0.1 * (high - low) or 1
    return low - room, high + room
