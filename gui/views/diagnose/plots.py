"""The three plots of a diagnosis, for the window and the report."""

import numpy as np
from PySide6.QtCore import Qt

from engine.evaluation.forecast import TIMES
from engine.labs.diagnose.findings import Change, Findings
from engine.labs.diagnose.result import Diagnosis
from engine.labs.diagnose.words import signed
from engine.messages import number, plain
from gui.plots.curves import Area, EndLabels, whiskers
from gui.plots.forecast import ForecastMarks
from gui.plots.handles import Handle
from gui.plots.masking import masked
from gui.plots.pens import DASHED, DOTTED, pen
from gui.plots.plot import Plot
from gui.plots.steady import SteadyRange, drawable, in_metric
from gui.theme import px, theme

_LONGEST_REMEDY = 270
_BEST = "model 6"


class PartsPlot(Plot):
    def __init__(self) -> None:
        help = "The split is measured on two halves of the rows, and carried to all of them by its trend."
        super().__init__("Where the error comes from", help, 72)
        self._baseline = self.bars("paper", 1)
        self.styled(lambda: self._baseline.setOpts(pen=pen("test", 1.5)))
        self.parts = {
            role: self.bars(role, 0.45 if role == "noise" else 0.9) for role in ("noise", "bias", "variance")
        }
        self._overflow = self.points("test", "t2", 13)
        self._totals = EndLabels(self)

    def draw(self, result: Diagnosis) -> None:
        found, means = result.findings, result.findings.means
        rest, variance = max(means["bias2_plus_noise"], 0), means["variance"]
        totals = np.array([means["baseline"], found.error, means["bias2_plus_noise"] + variance])
        view = 0, 1.03 * min(totals.max(), 4 * means["baseline"])
        trivial = "class shares only" if result.source.labels else "the mean only"
        full, half = (f"{found.study.size(halvings):,} rows" for halvings in (0, 1))
        rows = self.name_rows([trivial, f"{full}, estimated", f"{half}, measured"], view)
        self.name_axes(found.loss, "")
        squared = "Brier score" if result.source.labels else "squared error"
        self.title.setText(f"Where the {'error' if found.metric == found.squared else squared} comes from")
        self._baseline.setOpts(x0=0, width=totals[0], y0=-0.34, height=0.68)
        rests = np.array([found.error - found.verdict.carried_variance, rest])
        noises = np.minimum(rests, found.verdict.noise_ceiling if result.is_final else 0)
        edges = np.clip([np.zeros(2), noises, rests, [found.error, rest + variance]], *view)
        for bar, left, right in zip(self.parts.values(), edges, edges[1:], strict=False):
            bar.setOpts(x0=left, width=right - left, y0=rows[1:] - 0.34, height=0.68)
        beyond = rows[totals > view[1]]
        self._overflow.setData(np.full(len(beyond), view[1] * 0.985), beyond)
        self._totals.show(
            [("test", masked(self, number(total)), row) for total, row in zip(totals, rows, strict=True)]
        )
        bounds = [("noise", "■ noise, at most"), ("bias", "■ bias², at least")]
        self.set_legend(
            [*(bounds if result.is_final else [("bias", "■ bias² + noise")]), ("variance", "■ variance")]
        )


class ForecastPlot(Plot):
    def __init__(self) -> None:
        super().__init__(
            "What more rows would buy",
            "The cross forecasts the full size from half of it. Click to set the tolerance; Up "
            "and Down move it.",
            72,
        )
        self._result: Diagnosis | None = None
        self._range = SteadyRange()
        self.axes["bottom"].set_scale(log=True)
        self._band = Area(self, "test", 0.1)
        self.train, self.test = self.line("train", 2.5, DASHED), self.line("test", 3)
        self._measured = self.points("test", size=8)
        self.forecast, self.best_forecast = ForecastMarks(self, "estimate"), ForecastMarks(self, _BEST, 0.08)
        self.best, self.check = self.line(_BEST, 2), self.points("estimate", "x", 13)
        self.tolerance = Handle(self, False, "warning")
        self._labels = EndLabels(self)
        self.describe = self._describe

    def draw(self, result: Diagnosis, is_held: bool = False) -> None:
        self._result, found = result, result.findings
        curve, shown, tolerance = found.metric_curve, found.in_metric, result.setup.tolerance
        ahead, check = found.forecasts(curve)[TIMES[-1]], curve.check
        x, end = np.log10(curve.sizes), np.log10(ahead.n)
        test, (low, high) = shown(curve.test), np.sort(shown(np.array(ahead.interval)))
        # The scale is chosen for errors, and for a score on how far it falls short.
        falls, worst = found.metric.shown(test), max(found.metric.shown(np.array([low, high])))
        goal = 0 if tolerance is None else found.metric.shown(tolerance)
        reach = 1.1 * max(
            falls[falls <= max(6 * falls[-1], np.median(falls))].max(), min(worst, 3 * falls[-1]), goal
        )
        view = in_metric(found.metric, self._range.follow((result.source, found.metric), 0, reach, is_held))
        self.set_ranges((x[0] - 0.04, end + 0.06), view)
        self.name_axes(
            "training rows" + ", newest first" * (result.source.times is not None), found.metric.short
        )
        self._band.show(x, shown(curve.test - curve.margins), shown(curve.test + curve.margins))
        self.test.setData(x, drawable(test, view))
        self._measured.setData(x, test)
        self.train.setData(x, drawable(shown(curve.train), view))
        self.forecast.show(curve.trend, found.forecasts(curve).values(), shown)
        ends = [("estimate", ahead.error)]
        self.best_forecast.clear()
        self.best.setData([], [])
        if found.leader:
            best = found.leader_curve(found.metric)
            self.best.setData(np.log10(best.sizes), drawable(shown(best.test), view))
            self.best_forecast.show(best.trend, found.forecasts(best).values(), shown)
            ends.append((_BEST, found.forecasts(best)[TIMES[-1]].error))
        self.check.setData(x[-1:] if check else [], [shown(check.error)] if check else [])
        self.tolerance.line.setVisible(tolerance is not None)
        self.tolerance.place(tolerance or 0, "" if tolerance is None else f"ε = {plain(tolerance, 4)}")
        self._labels.show(
            [
                (role, masked(self, number(float(shown(loss)))), float(np.clip(shown(loss), *view)))
                for role, loss in ends
            ]
        )
        self.set_legend(
            [
                ("test", "— test"),
                ("train", "- - train"),
                ("estimate", "◆ 2, 5, 10 × rows"),
                *[(_BEST, "— best tried")] * (found.leader is not None),
                *([("estimate", "× trial forecast")] if check else []),
            ]
        )

    def _describe(self, x: float, _: float) -> str:
        assert self._result is not None
        found = self._result.findings
        curve, ahead = found.metric_curve, found.forecasts(found.metric_curve)
        at = int(np.abs(np.log10([*curve.sizes, *(each.n for each in ahead.values())]) - x).argmin())
        if at < len(curve.sizes):
            test, train = map(number, found.in_metric(np.array([curve.test[at], curve.train[at]])))
            return f"{curve.sizes[at]:,} rows\ntest: {test}\ntrain: {train}"
        times, curves = TIMES[at - len(curve.sizes)], {"forecast": curve}
        if found.leader:
            curves[found.leader.title] = found.leader_curve(found.metric)
        lines = [f"{ahead[times].n:,} rows, with 90% intervals"]
        for name, each in curves.items():
            likely, *ends = found.in_metric(each.trend.errors(ahead[times].n)).tolist()
            lines.append(f"{name}: {number(likely)} ({' to '.join(map(number, sorted(ends)))})")
        return "\n".join(lines)


class RemedyPlot(Plot):
    def __init__(self) -> None:
        help = "Click a remedy to apply it. Up and Down choose one for Apply."
        super().__init__("Remedies, best first", help, 72)
        self.changes: list[Change] = []
        self._found: Findings | None = None
        self.canvas.setCursor(Qt.CursorShape.PointingHandCursor)
        self.axes["left"].longest_name = _LONGEST_REMEDY
        self._highlight = self.bars("header", 0.7)
        self._highlight.setZValue(-3)
        self._zero = self.line("test", 1.5, DOTTED)
        self.intervals = {role: self.line(role, 2) for role in ("estimate", "noise")}
        self.dots = {role: self.points(role, size=12) for role in self.intervals}
        self._labels = EndLabels(self)
        self.describe = self._describe

    @property
    def meaning(self) -> None:
        """None, so a pin draws no ghosts here: each model has different remedies in a different order."""

    def draw(self, result: Diagnosis, selected: int | None = None) -> None:
        found = result.findings
        self.changes, self._found = found.metric_changes, found
        values, lows, highs = np.array([found.shown_change(change) for change in self.changes]).T
        # The scale is chosen for errors, which fall. For a score it is then mirrored.
        sign, ends = -1 if found.metric.is_score else 1, np.r_[lows, highs]
        scale = float(np.abs(found.in_metric(found.metric_scale) - found.in_metric(0)))
        gain = 1.08 * max(min((sign * ends).min(), -0.05 * scale), -1.3 * scale)
        harm = float(np.clip(1.08 * (sign * ends).max(), -gain / 5, max(-gain, 0.25 * scale)))
        view = (-harm, -gain) if found.metric.is_score else (gain, harm)
        rows = self.name_rows([change.name for change in self.changes], view)
        # Room for the remedies still to come, so that rows do not shrink as they arrive.
        self.set_ranges(
            view, (-(len(rows) if result.is_final else len(found.study.remedies) + 1) + 0.45, 0.55)
        )
        self.axes["left"].setWidth(self.axes["left"].widest_tick(rows[-1], 1) + px(26))
        self.name_axes(f"change in {found.metric.short}", "")
        self._zero.setData([0, 0], [1, -len(found.study.remedies) - 1])
        self._highlight.setVisible(selected is not None)
        self._highlight.setOpts(x0=view[0], width=view[1] - view[0], y0=-(selected or 0) - 0.5, height=1)
        roles = np.array(["estimate" if change.is_gain else "noise" for change in self.changes])
        symbols = np.where(
            sign * values > harm,
            "t3" if found.metric.is_score else "t2",
            ["o" if change.model else "d" for change in self.changes],
        )
        for role, line in self.intervals.items():
            in_role = roles == role
            line.setData(
                *whiskers(drawable(lows, view)[in_role], drawable(highs, view)[in_role], rows[in_role], 0.14)
            )
            inside = sign * np.minimum(sign * values[in_role], harm - np.ptp(view) / 40)
            self.dots[role].setData(inside, rows[in_role], symbol=symbols[in_role].tolist())
        texts = (masked(self, signed(value, found.value)) for value in values)
        self._labels.show(list(zip(roles.tolist(), texts, rows.tolist(), strict=True)))
        legend = [("estimate", "● clear gain"), ("noise", "● no clear gain"), ("muted", "⊢⊣ 90% interval")]
        is_live = selected is not None and not theme.is_printing
        self.set_legend(legend + [("muted", "click a model to apply it")] * is_live)

    def row_at(self, y: float) -> int | None:
        return round(-y) if 0 <= round(-y) < len(self.changes) else None

    def _describe(self, _: float, y: float) -> str:
        row, found = self.row_at(y), self._found
        if row is None or found is None:
            return ""
        change = found.shown_change(self.changes[row])
        middle, low, high = (signed(value, found.value) for value in change)
        reached = f"{found.noun}: {number(found.value + change[0], found.value)}\n" * bool(
            self.changes[row].model
        )
        return f"{self.changes[row].name}\n{reached}change: {middle} ({low} to {high})"
