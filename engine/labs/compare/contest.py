"""Which model is better on a table, in the user's metric, and why."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from engine.evaluation.forecast import HORIZON, TIMES
from engine.evaluation.metrics import Metric
from engine.evaluation.paired import Paired
from engine.labs.base.reading import Reading, Term
from engine.labs.diagnose.findings import Findings
from engine.labs.diagnose.words import signed
from engine.messages import counted, listed, number
from engine.stats.verdict import WORTH
from engine.studies.entry import Entry
from engine.task import Floats

Interval = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Contest:
    """The models that could be scored, with their places in the setup. Changes are from the first."""

    places: tuple[int, ...]
    names: tuple[str, ...]
    entries: tuple[Findings, ...]

    @property
    def metric(self) -> Metric:
        return self.entries[0].metric

    @property
    def rows(self) -> int:
        return self.entries[0].table_size

    @cached_property
    def scored_folds(self) -> list[int]:
        """Those that every model was fitted to, and on which the metric is defined."""
        return [
            place
            for place in sorted(self._losses[0])
            if all(place in each and not np.isnan(each[place][self.metric]).any() for each in self._losses)
        ]

    @property
    def _losses(self) -> list[dict[int, dict[Metric, Floats]]]:
        return [each.evidence.row_losses for each in self.entries if isinstance(each.evidence, Entry)]

    @cached_property
    def paired(self) -> Paired:
        folds, places = self.entries[0].study.folds, self.scored_folds
        losses = [[each[place][self.metric] for place in places] for each in self._losses]
        return Paired.of(folds, [folds.each[place] for place in places], losses, self.metric)

    def value(self, at: int) -> float:
        return self.metric.shown(self.paired.means[at])

    def interval(self, at: int) -> Interval:
        loss, margin = self.paired.means[at], self.paired.margin(at)
        ends = np.clip([loss - margin, loss + margin], min(loss, 0), self.metric.worst_loss)
        low, high = np.sort(self.metric.shown(ends)).tolist()
        return low, high

    def change(self, at: int, other: int = 0) -> tuple[float, Interval]:
        """In the metric's own direction."""
        change, margin = self.paired.difference(at, other)
        change = -change if self.metric.is_score else change
        return change + 0.0, (change - margin, change + margin)

    @property
    def winner(self) -> int | None:
        return None if self.paired.rivals or len(self.names) < 2 else self.paired.best

    @property
    def pair(self) -> tuple[int, int]:
        """The best model, and the one to set it against: the first, or else the runner-up."""
        best, second = self.paired.means.values.argsort(kind="stable")[:2].tolist()
        return best, 0 if best else second

    def parts(self, at: int) -> tuple[float, float]:
        """Of the squared error: bias² + noise, and the variance."""
        found = self.entries[at]
        return found.error - found.verdict.carried_variance, found.verdict.carried_variance

    def crossing(self, at: int, other: int = 0) -> int | None:
        """The training rows, up to ten times the table's, at which their forecasts change places."""
        trends = [self.entries[each].metric_curve.trend for each in (at, other)]
        sizes = np.geomspace(trends[0].n, TIMES[-1] * self.rows, 200)
        gaps = trends[0].errors(sizes)[0] - trends[1].errors(sizes)[0]
        crossed = sizes[gaps * gaps[0] < 0]
        return int(float(f"{crossed[0]:.2g}")) if len(crossed) else None

    @property
    def status(self) -> str:
        table = self.entries[0].study.folds.table
        if table.has_test_file:
            return "Each model is tested on the rows of the test file"
        if table.splits:
            return f"Each model on your {counted(len(table.splits), 'split')}"
        kind = "folds" if table.times is None else "forward splits"
        return f"Each model on the same {len(self.scored_folds)} {kind} of {self.rows:,} rows"

    @property
    def headline(self) -> str:
        best, rivals = self.names[self.paired.best], [self.names[rival] for rival in self.paired.rivals]
        if len(self.names) < 2:
            return "Add a second model to compare."
        if rivals:
            return f"No clear winner: these rows cannot tell {best} from {listed(rivals, 2)}."
        return f"The winner is {best}."

    @property
    def reading(self) -> Reading:
        if len(self.names) < 2:
            return Reading((self._term(0),), (self.headline,))
        best, other = self.pair
        new, old = max(best, other), min(best, other)
        change, ends = self.change(new, old)
        gap = Term(self.signed(change), "difference", "estimate", "→", _workings(ends, self.signed))
        sentences = self.headline, self._about_doubt(), self._about_parts(new, old), self._about_rows()
        return Reading((self._term(old), self._term(new), gap), tuple(filter(None, sentences)))

    def text(self, value: float) -> str:
        return number(value, self._scale if abs(value) < 100 * self._scale else None)

    def signed(self, change: float) -> str:
        return signed(change, self._scale)

    @property
    def _scale(self) -> float:
        return abs(self.value(self.paired.best))

    def _term(self, at: int) -> Term:
        workings = self.metric.short, *_workings(self.interval(at), self.text)
        return Term(self.text(self.value(at)), self.names[at], "test", "", workings, about="test error")

    def _about_doubt(self) -> str:
        paired, needed = self.paired, self.paired.rows_to_tell(self.rows)
        if paired.has_rare_class:
            return (
                f"With only {counted(paired.rarest or 0, 'row')} of the rarest class, no interval would hold."
            )
        if not paired.has_intervals:
            return f"With only {paired.units} groups or periods tested, no interval would hold."
        if not paired.rivals:
            wins = ((at, paired.wins(at)) for at in range(len(self.names)) if at != paired.best)
            return " ".join(
                f"It beats {self.names[at]}, whose errors are wild, in {won[0]} of {won[1]} folds."
                for at, won in wins
                if won
            )
        if needed is None:
            return "They score exactly alike."
        if needed > HORIZON * self.rows:
            return f"If the gap is as measured, even {HORIZON} times the rows would hardly tell."
        return f"If the gap is as measured, about {needed:,} rows could tell."

    def _about_parts(self, new: int, old: int) -> str:
        """Both have the same noise, so what is not variance is bias²."""
        found = self.entries[self.paired.best]
        changes = np.subtract(self.parts(new), self.parts(old))
        if not np.abs(changes).max() > WORTH * found.error:
            return ""
        bias2, variance = (signed(change, found.error) for change in changes)
        return (
            f"In {found.squared.short}, going from {self.names[old]} to {self.names[new]} changes the "
            f"variance by about {variance}, and bias² by about {bias2}."
        )

    def _about_rows(self) -> str:
        best, other = self.pair
        if (rows := self.crossing(best, other)) is None:
            return ""
        return f"With more rows, {self.names[other]} may be ahead: the forecasts cross near {rows:,}."

    def of_model(self, at: int) -> dict[str, Any]:
        curve = self.entries[at].metric_curve
        points = zip(curve.sizes, self.metric.shown(curve.test).tolist(), strict=True)
        return {
            "value": self.value(at),
            "interval": _known(self.interval(at)),
            "curve": [{"n": n, "test": test} for n, test in points],
            "forecasts": curve.records(self.rows, self.metric),
        }

    def figures(self) -> dict[str, Any]:
        return {
            "metric": self.metric.name,
            "trained_on": self.entries[0].study.size(0),
            "differences": [
                {
                    "name": self.names[at],
                    "change": self.change(at)[0],
                    "interval": _known(self.change(at)[1]),
                    "bias2_change": self.parts(at)[0] - self.parts(0)[0],
                    "variance_change": self.parts(at)[1] - self.parts(0)[1],
                    "crossing": self.crossing(at),
                }
                for at in range(1, len(self.names))
            ],
            "winner": None if self.winner is None else self.names[self.winner],
            "rows_to_tell": self.paired.rows_to_tell(self.rows),
        }

    def table(self) -> list[list[str]]:
        rows = [[self.metric.short, "95% interval", "change", "95% interval of the change", "model"]]
        for at, name in enumerate(self.names):
            change, ends = self.change(at)
            changes = (self.signed(change), span(ends, self.signed)) if at else ("", "")
            rows.append([self.text(self.value(at)), span(self.interval(at), self.text), *changes, name])
        return rows


def span(ends: Interval, text: Callable[[float], str]) -> str:
    return " to ".join(map(text, _known(ends) or ()))


def _workings(ends: Interval, text: Callable[[float], str]) -> tuple[str, ...]:
    return (f"95%: {span(ends, text)}",) if _known(ends) else ()


def _known(ends: Interval) -> Interval | None:
    return None if np.isnan(ends).any() else ends
