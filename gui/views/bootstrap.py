"""The Bootstrap view: one resample, the histogram that resamples build, their intervals and their spread."""

from collections.abc import Hashable

import numpy as np
from PySide6.QtWidgets import QWidget

from engine.document.lesson import ViewState
from engine.labs.bootstrap.result import BootstrapResult
from engine.messages import counted, number, percent
from engine.stats.bootstrap import INTERVAL_NAMES
from engine.task import Floats, Integers
from gui.document import Document
from gui.plots.curves import EndLabels, step_outline, whiskers
from gui.plots.masking import masked
from gui.plots.pens import DASHED
from gui.plots.plot import Plot
from gui.plots.points import PointEditor
from gui.plots.steady import SteadyRange
from gui.views.base.player import Player
from gui.views.base.view import View

_MAX_ROWS = 300
_BINS = 50
_MARGIN = 92


class BootstrapView(View[BootstrapResult]):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._ranges = SteadyRange(), SteadyRange()
        self.resample = ResamplePlot(document)
        self.histogram = plot = Plot("Resamples", "The statistic of each resample.", _MARGIN)
        self.bars = plot.bars("variance", 0.55)
        self.sampling = plot.line("test", 2)
        self._newest = plot.points("variance", "t", 14)
        plot.axes["left"].set_scale(whole=True)
        self.intervals = Plot("Intervals", "Coverage is how often such an interval holds the truth.", _MARGIN)
        self.spans = self.intervals.line("variance", 3)
        self._coverage = EndLabels(self.intervals)
        self._marks = [
            (owner.line("bias", 2.5), owner.line("test", 2, DASHED)) for owner in (plot, self.intervals)
        ]
        self.spread = Plot("Standard error against B", "The estimate settles as resamples are added.")
        self.spread.axes["bottom"].set_scale(log=True)
        self.spread.name_axes("resamples B", "standard error")
        self._true_error = self.spread.line("test", 2, DASHED)
        self.running = self.spread.line("variance", 2.5)
        for row, plots in enumerate(((self.resample, plot), (self.spread, self.intervals))):
            for column, panel in enumerate(plots):
                self.grid.addWidget(panel, row, column)
            self.grid.setRowStretch(row, (56, 44)[row])
            self.grid.setColumnStretch(row, (43, 57)[row])
        self.player = Player(
            self, "resample", lambda: len(self.result.found.replicates) if self.result else 0
        )
        self.player.moved.connect(self.redraw)

    def state_for(self, result: BootstrapResult) -> ViewState:
        return ViewState(drawn=self.player.drawn_of(len(result.found.replicates)))

    def draw(self, result: BootstrapResult, state: ViewState) -> None:
        drawn = state.drawn
        shown = result.found.replicates[:drawn]
        self.resample.draw(result, (drawn or 1) - 1)
        ends = [end for interval in result.intervals.values() for end in interval or ()]
        everything = [result.replicates, result.found.sampling]
        limits = np.concatenate(
            [ends, *(np.quantile(values, [0.002, 0.998]) for values in everything if len(values))]
        )
        room = np.ptp(limits) * 0.06 or abs(limits[0]) / 10 or 1
        subject = result.setup.data.subject, result.setup.statistic, result.study.sample.names
        view = self._ranges[0].follow(
            subject, limits.min() - room, limits.max() + room, self.document.is_dragging
        )
        self._draw_intervals(result, view)
        self._draw_histogram(result, shown[~np.isnan(shown)], view)
        self._newest.setData(
            *(
                ([shown[-1]], [self.histogram.box.targetRange()[1][1] * 0.96])
                if drawn and not np.isnan(shown[-1])
                else ([], [])
            )
        )
        for (estimate, truth), plot in zip(self._marks, (self.histogram, self.intervals), strict=True):
            for line, value in ((estimate, result.estimate), (truth, result.truth)):
                line.setData(*(([], []) if value is None else ([value] * 2, plot.box.targetRange()[1])))
        self._draw_spread(result, max(int((~np.isnan(shown)).sum()), 1), subject)

    def plots(self) -> dict[str, QWidget]:
        return {
            "resample": self.resample,
            "histogram": self.histogram,
            "standard-error": self.spread,
            "intervals": self.intervals,
        }

    def view_state(self) -> ViewState:
        return ViewState(drawn=self.player.drawn)

    def restore(self, view_state: ViewState) -> None:
        self.player.reset(view_state.drawn)
        self.redraw()

    def _draw_histogram(self, result: BootstrapResult, shown: Floats, view: tuple[float, float]) -> None:
        counts, edges = np.histogram(shown, _BINS, view)
        self.bars.setOpts(x0=edges[:-1], width=edges[1] - edges[0], y0=0, height=counts)
        sampling = result.found.sampling
        expected = np.histogram(sampling, edges)[0] * len(shown) / max(len(sampling), 1)
        # A bin may reach past the largest value that the statistic can take.
        reached = np.clip(edges, sampling.min(), sampling.max()) if len(sampling) else edges
        self.sampling.setData(*step_outline(reached, expected))
        self.sampling.setVisible(len(sampling) > 0)
        self.histogram.set_ranges(view, (0, 1.1 * max(counts.max(), expected.max(), 5)))
        is_alone = "intervals" in self.document.workspace.hidden_plots
        # Alone, it needs no room for the names and labels of the intervals.
        self.histogram.set_margin(14 if is_alone else _MARGIN)
        if is_alone:
            self.histogram.fit_row_names()
        else:
            self.histogram.align_with(self.intervals)
        self.histogram.name_axes(result.name * is_alone, "resamples")
        self.histogram.title.setText(f"The {result.name} of {counted(len(shown), 'resample')}")
        legend = [("bias", "| the sample's")]
        legend += [("test", "¦ the population's")] if result.truth is not None else []
        self.histogram.set_legend(
            legend + ([("test", "— true sampling distribution")] if len(sampling) else [])
        )

    def _draw_intervals(self, result: BootstrapResult, view: tuple[float, float]) -> None:
        rows = self.intervals.name_rows(list(INTERVAL_NAMES.values()), view)
        low, high = np.array([ends or (np.nan, np.nan) for ends in result.intervals.values()]).T
        self.spans.setData(*whiskers(low, high, rows, 0.2))
        coverage = result.coverage or {}
        notes = (
            "covers " + masked(self, f"{coverage[kind]:.0%}") if coverage else "" if ends else "undefined"
            for kind, ends in result.intervals.items()
        )
        self._coverage.show([("test", note, row) for note, row in zip(notes, rows, strict=True)])
        self.intervals.name_axes(f"{result.name} of {' and '.join(result.study.sample.names)}", "")
        self.intervals.title.setText(
            f"{percent(result.setup.level)} intervals from all {len(result.replicates):,} resamples"
        )

    def _draw_spread(self, result: BootstrapResult, count: int, subject: Hashable) -> None:
        errors, truth = result.standard_errors, result.true_standard_error
        counts = np.unique(np.geomspace(1, count, 300).round().astype(int))[1:]
        top = 1.6 * max(errors[-1], truth or 0)
        span = np.log10(2), np.log10(max(result.setup.resamples, 4))
        self.spread.set_ranges(span, self._ranges[1].follow(subject, 0, top, self.document.is_dragging))
        self.running.setData(np.log10(counts), errors[counts - 1])
        self._true_error.setData(*(([], []) if truth is None else (list(span), [truth] * 2)))
        legend = [("variance", f"— bootstrap {masked(self, number(errors[count - 1], errors[-1]))}")]
        legend += [] if truth is None else [("test", f"- - true {masked(self, number(truth))}")]
        self.spread.set_legend(legend)


class ResamplePlot(Plot):
    def __init__(self, document: Document) -> None:
        super().__init__("One resample", "Each row of the sample is drawn some number of times.")
        self._document, self.editor = document, PointEditor(self, document)
        self.copies = self.points("variance", size=11, opacity=0.8)
        self.omitted = self.points("noise", "x", 11)

    def draw(self, result: BootstrapResult, resample: int) -> None:
        sample, rows = result.study.sample, result.study.rows_of(resample)
        copies: Integers = np.bincount(rows, minlength=len(rows))
        values, shown = sample.values[:, :_MAX_ROWS], copies[:_MAX_ROWS]
        is_pair, size = len(values) == 2, 11 if len(shown) <= 60 else 7
        spans = [
            (low - (high - low or 1) / 15, high + (high - low or 1) / 15)
            for low, high in zip(values.min(axis=1), values.max(axis=1), strict=True)
        ]
        self.axes["left"].set_scale(whole=not is_pair)
        if not (self._document.is_dragging and result.setup.points):
            self.set_ranges(spans[0], spans[1] if is_pair else (-0.5, max(shown.max(), 5) + 0.5))
        self.editor.offer(*(values if result.knows_truth and len(rows) <= _MAX_ROWS else ()))
        self.name_axes(sample.names[0], sample.names[1] if is_pair else "times drawn")
        if is_pair:
            self.copies.setData(*values[:, shown > 0], size=size * np.sqrt(shown[shown > 0]))
            self.omitted.setData(*values[:, shown == 0], size=size)
        else:
            self.copies.setData(
                values[0].repeat(shown), np.concatenate([np.arange(1, k + 1) for k in shown]), size=size
            )
            self.omitted.setData(values[0, shown == 0], np.zeros((shown == 0).sum()), size=size)
        statistic = masked(self, number(result.found.replicates[resample]))
        self.title.setText(f"Resample {resample + 1:,}: {result.name} {statistic}")
        left_out = masked(self, f"{(copies == 0).sum():,}")
        legend = [
            ("variance", f"● drawn{' (larger: repeated)' * is_pair}"),
            ("noise", f"× {left_out} of {len(rows):,} left out"),
        ]
        self.set_legend(
            legend + ([("muted", f"the first {_MAX_ROWS} rows")] if len(rows) > _MAX_ROWS else [])
        )
