"""Models on a table: their differences, their learning curves, and the parts of their errors."""

import numpy as np

from engine.evaluation.forecast import TIMES
from engine.labs.base.model_list import MAX_MODELS
from engine.labs.compare.contest import Contest, span
from engine.messages import number
from gui.plots.curves import EndLabels, whiskers
from gui.plots.forecast import ForecastMarks
from gui.plots.masking import masked
from gui.plots.pens import DOTTED, MODEL_DASHES
from gui.plots.plot import Plot
from gui.plots.steady import SteadyRange, drawable, in_metric

_ROLES = [f"model {place + 1}" for place in range(MAX_MODELS)]
# A wild model may be this many times as far out as a typical one before it leaves the scale.
_REACH = 5


class _ModelRows(Plot):
    """A row for each model."""

    def __init__(self, name: str, help: str) -> None:
        super().__init__(name, help, 72)
        self._contest: Contest | None = None
        self._range = SteadyRange()
        self._overflow = self.points("test", "t2", 13)
        self._labels = EndLabels(self)
        self.describe = self._describe

    def about(self, contest: Contest, at: int) -> list[str]:
        raise NotImplementedError

    def _describe(self, _: float, y: float) -> str:
        assert self._contest is not None
        at = int(np.clip(round(-y), 0, len(self._contest.names) - 1))
        return "\n".join([self._contest.names[at], *self.about(self._contest, at)])


class DifferencePlot(_ModelRows):
    def __init__(self) -> None:
        help = "The intervals all hold at once. One that leaves out 0 is a clear difference."
        super().__init__("Difference from the first model", help)
        self._zero = self.line("test", 1.5, DOTTED)
        self.intervals = {role: self.line(role, 2.5) for role in ("estimate", "noise")}
        self.dots = {role: self.points(role, size=12) for role in self.intervals}

    def draw(self, contest: Contest, is_held: bool) -> None:
        self._contest, found = contest, [contest.change(at) for at in range(len(contest.names))]
        values, lows, highs = np.array([(change, *ends) for change, ends in found]).T
        ends = np.nan_to_num(np.r_[values, lows, highs])
        scale = contest.paired.means.values
        limit = _REACH * max(np.median(scale), 1e-300) if len(scale) > 2 else np.inf
        low, high = np.clip([ends.min(), ends.max()], -limit, limit)
        room = 0.08 * (high - low) or 1
        view = self._range.follow(
            (contest.entries[0].study.folds, contest.metric), low - room, high + room, is_held
        )
        rows = self.name_rows(contest.names, view)
        better = "better →" if contest.metric.is_score else "← better"
        self.name_axes(f"change in {contest.metric.short} ({better})", "")
        self._zero.setData([0, 0], [1, -len(rows)])
        roles = np.where(lows * highs > 0, "estimate", "noise")
        for role, line in self.intervals.items():
            chosen = (roles == role) & (rows < 0)
            ranged = chosen & np.isfinite(lows)
            line.setData(
                *whiskers(drawable(lows, view)[ranged], drawable(highs, view)[ranged], rows[ranged], 0.14)
            )
            self.dots[role].setData(values[chosen], rows[chosen])
        beyond = rows[values > view[1]]
        self._overflow.setData(np.full(len(beyond), view[1] - 0.02 * (view[1] - view[0])), beyond)
        texts = [masked(self, contest.signed(value)) if at else "first" for at, value in enumerate(values)]
        self._labels.show(list(zip(roles.tolist(), texts, rows.tolist(), strict=True)))
        self.set_legend(
            [
                ("estimate", "● clear difference"),
                ("noise", "● no clear difference"),
                ("muted", "⊢⊣ 95% interval"),
            ]
        )

    def about(self, contest: Contest, at: int) -> list[str]:
        change, ends = contest.change(at)
        changes = [
            f"change: {contest.signed(change)}",
            f"95% interval: {span(ends, contest.signed) or 'none'}",
        ]
        return [f"{contest.metric.short}: {contest.text(contest.value(at))}", *changes * bool(at)]


class ContestParts(_ModelRows):
    def __init__(self) -> None:
        help = "The split is measured on two halves of the rows, and carried to all of them by its trend."
        super().__init__("Where the errors come from", help)
        self._rest, self._variance = self.bars("bias", 0.85), self.bars("variance", 0.85)
        self.set_legend([("bias", "■ bias² + noise"), ("variance", "■ variance")])

    def draw(self, contest: Contest, is_held: bool) -> None:
        self._contest, first = contest, contest.entries[0]
        rests, variances = np.array([contest.parts(at) for at in range(len(contest.names))]).T
        totals = rests + variances
        widest = 1.04 * min(totals.max(), _REACH * totals.min()) or 1
        view = self._range.follow(first.study.folds, 0, widest, is_held)
        rows = self.name_rows(contest.names, view)
        self.name_axes(f"{first.loss}, estimated parts", "")
        middles, ends = drawable(rests, view), drawable(totals, view)
        self._rest.setOpts(x0=0, width=middles, y0=rows - 0.32, height=0.64)
        self._variance.setOpts(x0=middles, width=ends - middles, y0=rows - 0.32, height=0.64)
        beyond = rows[totals > view[1]]
        self._overflow.setData(np.full(len(beyond), 0.98 * view[1]), beyond)
        self._labels.show(
            [("test", masked(self, number(total)), row) for total, row in zip(totals, rows, strict=True)]
        )

    def about(self, contest: Contest, at: int) -> list[str]:
        rest, variance = (number(part, contest.entries[at].error) for part in contest.parts(at))
        return [f"bias² + noise: {rest}", f"variance: {variance}"]


class ContestCurves(Plot):
    def __init__(self) -> None:
        super().__init__("With more rows", "Solid lines are measured, and dotted ones are forecasts.", 20)
        self._contest: Contest | None = None
        self._range = SteadyRange()
        self.axes["bottom"].set_scale(log=True)
        self._forecasts = [ForecastMarks(self, role, 0.07) for role in _ROLES]
        self.lines = [self.line(role, 2.8, dashes) for role, dashes in zip(_ROLES, MODEL_DASHES, strict=True)]
        self._dots = [self.points(role, size=8) for role in _ROLES]
        self.crossing = self.points("test", "x", 16)
        self.describe = self._describe

    def draw(self, contest: Contest, is_held: bool) -> None:
        self._contest, metric = contest, contest.metric
        curves, largest = [each.metric_curve for each in contest.entries], TIMES[-1] * contest.rows
        losses = np.concatenate([np.r_[curve.test, curve.trend.errors(largest)[0]] for curve in curves])
        lowest = float(losses.min())
        highest = float(losses[losses <= _REACH * max(np.median(losses), lowest)].max(initial=lowest))
        room = 0.12 * (highest - lowest) or 1
        subject = contest.entries[0].study.folds, metric
        view = self._range.follow(subject, max(lowest - room, min(lowest, 0)), highest + room, is_held)
        view = in_metric(metric, view)
        self.set_ranges((np.log10(min(c.sizes[0] for c in curves)) - 0.05, np.log10(largest) + 0.06), view)
        self.name_axes("training rows", metric.short)
        for marks, line, dots in zip(self._forecasts, self.lines, self._dots, strict=True):
            marks.clear()
            line.setData([], [])
            dots.setData([], [])
        for place, found, curve in zip(contest.places, contest.entries, curves, strict=True):
            self.lines[place].setData(np.log10(curve.sizes), drawable(metric.shown(curve.test), view))
            self._dots[place].setData(np.log10(curve.sizes), metric.shown(curve.test))
            self._forecasts[place].show(curve.trend, found.forecasts(curve).values(), found.in_metric)
        rows = contest.crossing(*contest.pair) if len(curves) > 1 else None
        crossing = (
            [(np.log10(rows), metric.shown(curves[contest.pair[0]].trend.errors(rows)[0]))] if rows else []
        )
        self.crossing.setData(*np.array(crossing).reshape(-1, 2).T)
        models = [
            (_ROLES[place], f"{'╌' if MODEL_DASHES[place] else '—'} {name}")
            for place, name in zip(contest.places, contest.names, strict=True)
        ]
        self.set_legend([*models, ("muted", "◆ 2, 5, 10 × rows"), *[("test", "× may cross")] * bool(rows)])

    def _describe(self, x: float, _: float) -> str:
        contest = self._contest
        assert contest is not None
        measured = {size for each in contest.entries for size in each.metric_curve.sizes}
        size = min(
            (*measured, *(times * contest.rows for times in TIMES)), key=lambda n: abs(np.log10(n) - x)
        )
        lines = [f"{size:,} rows" + ", forecast" * (size not in measured)]
        for name, found in zip(contest.names, contest.entries, strict=True):
            curve = found.metric_curve
            if size in curve.sizes or size not in measured:
                loss = (
                    curve.test[curve.sizes.index(size)] if size in measured else curve.trend.errors(size)[0]
                )
                lines.append(f"{name}: {contest.text(contest.metric.shown(float(loss)))}")
        return "\n".join(lines)
