"""The six terms of the expanded squared error, as their averages settle."""

import numpy as np

from engine.labs.tradeoff.result import TradeoffResult
from engine.messages import number
from engine.stats.expansion import CROSS_TERMS
from gui.plots.curves import EndLabels
from gui.plots.plot import DOTTED, Plot
from gui.plots.steady import drawable

_SQUARES = {
    "bias2": ("bias", "(h̄ − f)²"),
    "variance": ("variance", "(h − h̄)²"),
    "noise": ("noise", "(f − y)²"),
}


class TermsPlot(Plot):
    def __init__(self) -> None:
        super().__init__("Each term, averaged so far", "Every fit is tested on 20 fresh points.", 100)
        self.name_axes("training sets", "average")
        self.axes["bottom"].set_scale(log=True)
        self._zero = self.line("test", 1.2, DOTTED)
        self.lines = {name: self.line(role, 3) for name, (role, _) in _SQUARES.items()}
        self.lines |= {name: self.line("positive", 1.8) for name in CROSS_TERMS}
        self._labels = EndLabels(self)
        self.set_legend(
            [*((role, f"— {text}") for role, text in _SQUARES.values()), ("positive", "— cross terms")]
        )

    def draw(self, result: TradeoffResult, drawn: int | None) -> None:
        terms = result.expansion
        assert terms is not None
        x = np.log10(np.arange(1, len(terms["noise"]) + 1))
        top = 1.7 * max(terms[name][-1] for name in _SQUARES) or 1
        view = -0.5 * top, top
        self.set_ranges((0, max(x[-1], 0.5)), view)
        self._zero.setData([0, 3], [0, 0])
        for name, line in self.lines.items():
            line.setData(x[:drawn], drawable(terms[name][:drawn], view))
        last = {name: float(means[:drawn][-1]) for name, means in terms.items()}
        roles = {name: _SQUARES[name][0] if name in _SQUARES else "positive" for name in terms}
        self._labels.show([(roles[n], number(v, top), float(np.clip(v, *view))) for n, v in last.items()])
