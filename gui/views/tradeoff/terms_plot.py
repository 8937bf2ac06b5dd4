"""The six terms of the expanded squared error at the probe, as their averages settle."""

import numpy as np

from engine.messages import number
from engine.stats.expansion import CROSS_TERMS, TEST_POINTS, PointExpansion
from gui.plots.curves import EndLabels
from gui.plots.masking import masked
from gui.plots.pens import DASHED, DOTTED
from gui.plots.plot import Plot
from gui.plots.steady import drawable

# Each square's role, its name and its meaning.
_SQUARES = {
    "variance": ("variance", "a²", "(h − h̄)²"),
    "bias2": ("bias", "b²", "(h̄ − f)²"),
    "noise": ("noise", "c²", "(f − y)²"),
}
# The cross terms share a colour, so each has its own dashes.
_CROSS = dict(
    zip(CROSS_TERMS, (("2ab", "—", ()), ("2ac", "- -", DASHED), ("2bc", "···", DOTTED)), strict=True)
)


class TermsPlot(Plot):
    def __init__(self) -> None:
        help = f"Every fit is tested on {TEST_POINTS} fresh targets. The grey line on the fits sets x."
        super().__init__("Each term, averaged so far", help, 100)
        self.name_axes("training sets", "average")
        self.axes["bottom"].set_scale(log=True)
        self._zero = self.line("test", 1)
        self.lines = {name: self.line(role, 3) for name, (role, *_) in _SQUARES.items()}
        self.lines |= {name: self.line("positive", 2, dashes) for name, (*_, dashes) in _CROSS.items()}
        self._labels = EndLabels(self)
        squares = [(role, f"— {name} = {meaning}") for role, name, meaning in _SQUARES.values()]
        self.set_legend([*squares, *(("positive", f"{glyph} {name}") for name, glyph, _ in _CROSS.values())])

    def draw(self, point: PointExpansion, drawn: int | None) -> None:
        terms = point.terms
        self.title.setText(f"Each term at x = {number(point.x)}, averaged so far")
        x = np.log10(np.arange(1, len(terms["noise"]) + 1))
        top = 1.4 * max(terms[name][-1] for name in _SQUARES) or 1
        view = -0.6 * top, top
        self.set_ranges((0, max(x[-1], 0.5)), view)
        self._zero.setData([0, 3], [0, 0])
        labels = []
        for name, line in self.lines.items():
            means = terms[name][:drawn]
            line.setData(x[:drawn], drawable(means, view))
            role, text = _SQUARES[name][:2] if name in _SQUARES else ("positive", _CROSS[name][0])
            labels.append(
                (role, f"{text} {masked(self, number(means[-1], top))}", float(np.clip(means[-1], *view)))
            )
        self._labels.show(labels)
