"""Where the error is: the rows that carry most of it, and the ranges of a column where it is higher."""

import numpy as np

from engine.labs.diagnose.hotspots import ratio_text
from engine.labs.diagnose.result import Diagnosis
from engine.messages import counted, number
from engine.task import Floats
from gui.plots.curves import EndLabels
from gui.plots.masking import masked
from gui.plots.pens import DOTTED
from gui.plots.plot import Plot

_LONGEST_NAME = 250
_MIN_LINES = 6
SLICES_HELP = (
    "Only ranges and categories that stand out after allowing for how many were searched. Each row counts "
    "once, at its first test, so the figure for all rows can differ from the mean over all splits."
)


class BarList(Plot):
    """Named bars from the top down, each with a figure at its right and a text on hover."""

    def __init__(self, title: str, help: str, role: str = "test") -> None:
        super().__init__(title, help, 62)
        self.axes["left"].longest_name = _LONGEST_NAME
        self.values = self.bars(role, 0.55)
        self._usual = self.line("test", 1.5, DOTTED)
        self._figures = EndLabels(self)
        self._hints: list[str] = []
        self.describe = lambda _, y: self._hints[round(-y)] if 0 <= round(-y) < len(self._hints) else ""

    @property
    def meaning(self) -> None:
        """None, so a pin draws no ghosts here."""

    def show_bars(
        self, names: list[str], values: Floats, figures: list[str], hints: list[str], usual: float
    ) -> None:
        view = 0, 1.04 * max(values.max(), usual) or 1
        rows = self.name_rows(names, view)
        # A short list keeps thin bars.
        self.set_ranges(view, (0.45 - max(len(rows), _MIN_LINES), 0.55))
        self.fit_row_names()
        self.values.setOpts(x0=0, width=values, y0=rows - 0.32, height=0.64)
        self._usual.setData([usual, usual], [1, -max(len(rows), _MIN_LINES)])
        self._figures.show(
            [("test", masked(self, figure), row) for figure, row in zip(figures, rows.tolist(), strict=True)]
        )
        self._hints = hints


class WorstRowsPlot(BarList):
    def __init__(self) -> None:
        super().__init__(
            "The rows with most error", "Rows count from 1, below the header. Each was predicted out of fold."
        )

    def draw(self, result: Diagnosis) -> None:
        spots = result.hotspots
        shares, names = np.array([row.share for row in spots.rows]), [row.text for row in spots.rows]
        tested = len(spots.found.rows)
        self.show_bars(names, 100 * shares, [f"{share:.1%}" for share in shares], names, 100 / tested)
        self.name_axes(f"% of the {spots.loss}", "")
        self.set_legend(
            [
                ("muted", f"these {len(shares)} of {tested:,} hold " + masked(self, f"{shares.sum():.0%}")),
                ("test", "┈ the average row"),
            ]
        )


class SlicesPlot(BarList):
    def __init__(self) -> None:
        super().__init__("Where the model is worse", SLICES_HELP)

    def draw(self, result: Diagnosis) -> None:
        spots, overall = result.hotspots, float(result.hotspots.found.losses.mean())
        names = [spots.name(found) for found in spots.slices]
        hints = [
            f"{name}\n{counted(found.rows, 'row')}\n{number(found.loss)}, {ratio_text(found)} that elsewhere"
            for name, found in zip(names, spots.slices, strict=True)
        ]
        values = np.array([*(found.loss for found in spots.slices), overall])
        named = [
            f"{name} ({counted(found.rows, 'row')})" for name, found in zip(names, spots.slices, strict=True)
        ]
        self.show_bars(
            [*named, "all rows, tested once"], values, list(map(number, values.tolist())), hints, overall
        )
        self.name_axes(result.findings.loss, "")
        searched = f"{spots.found.searched:,} ranges and categories"
        self.set_legend(
            [
                (
                    "muted",
                    f"clearly worse, of {searched} searched"
                    if names
                    else f"none of {searched} is clearly worse",
                )
            ]
        )
