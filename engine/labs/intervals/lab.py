"""Intervals: what does 80 right out of 100 tell me?"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from engine.labs.base.lab import Lab
from engine.labs.base.reading import Reading, Term
from engine.labs.base.result import Result
from engine.labs.intervals.setup import IntervalsSetup
from engine.messages import Notice, SetupError, percent
from engine.stats.draws import Stream, uniform
from engine.stats.proportions import (
    METHOD_NAMES,
    METHODS,
    are_apart,
    binomial_quantiles,
    cases_needed,
    error_difference,
    exact_coverage,
    expected_best,
    half_width,
    hoeffding_margin,
    interval,
)
from engine.studies.base import Progress, SingleRun
from engine.studies.pacing import ONE_QUICK_RUN
from engine.task import Floats

ACCURACIES = np.linspace(0, 1, 502)[1:-1]


@dataclass(frozen=True)
class CoverageStudy(SingleRun[dict[str, Floats]]):
    total: int
    level: float
    tried: int
    pace = ONE_QUICK_RUN

    def trial(self, runs: range) -> dict[str, Floats]:
        return {
            method: exact_coverage(method, self.total, self.level, ACCURACIES, self.tried)
            for method in METHODS
        }


@dataclass(frozen=True, eq=False)
class IntervalsResult(Result[IntervalsSetup]):
    """`coverage` is exact, at each of ACCURACIES. `repeated` has the accuracy, low and high of each."""

    coverage: dict[str, Floats]
    intervals: dict[str, tuple[float, float]]
    needed: dict[str, int | None]
    sizes: Floats
    half_widths: dict[str, Floats]
    truth: float
    true_coverage: dict[str, float]
    repeated: Floats
    difference: tuple[float, float, float] | None

    @property
    def knows_truth(self) -> bool:
        return True

    @property
    def status(self) -> str:
        return f"{self.setup.correct:,} right of {self.setup.total:,}"

    @property
    def accuracy(self) -> float:
        return self.setup.correct / self.setup.total

    @property
    def hits(self) -> Any:
        return (self.repeated[1] <= self.truth) & (self.truth <= self.repeated[2])

    def expected_best(self, tried: Any) -> Floats:
        return expected_best(self.setup.total, self.truth, np.atleast_1d(tried))

    def hoeffding_margin(self, tried: Any) -> Any:
        return hoeffding_margin(self.setup.total, self.setup.level, tried)

    @cached_property
    def reading(self) -> Reading:
        setup, name = self.setup, METHOD_NAMES[self.setup.method]
        low, high = self.intervals[setup.method]
        decimals = max(1, 1 - int(np.log10(high - low or 1) + 1.5))
        terms = (
            Term(
                f"{self.accuracy:.{decimals}%}",
                "accuracy",
                workings=(f"{setup.correct:,} / {setup.total:,}",),
            ),
            Term(
                f"{low:.{decimals}%} – {high:.{decimals}%}",
                f"{percent(setup.level)} {name} interval",
                "variance",
            ),
        )
        if setup.tried > 1:
            return self._read_winner(*terms, decimals)
        needed = self.needed[setup.method] or self.needed["wilson"]
        sentences = [
            f"For ±{percent(setup.margin)} at this accuracy, test {needed:,} cases.",
            f"If the truth is {percent(self.truth)}, {name} intervals hold it "
            f"{self.true_coverage[setup.method]:.1%} of the time.",
        ]
        return Reading(terms, (*self._verdict(), *sentences[: 1 if self.is_blind else 2]))

    def _read_winner(self, score: Term, alone: Term, decimals: int) -> Reading:
        setup, margin = self.setup, self.hoeffding_margin(self.setup.tried)
        ends = max(self.accuracy - margin, 0), min(self.accuracy + margin, 1)
        bound = Term(
            " – ".join(f"{end:.{decimals}%}" for end in ends),
            "Hoeffding's bound",
            "estimate",
            workings=(f"± {margin:.{decimals}%}, for the best of {setup.tried:,}",),
        )
        sentences = (
            f"If all {setup.tried:,} models are truly {percent(self.truth)} right, the winner scores "
            f"{self.expected_best(setup.tried)[0]:.{decimals}%} on average, and its "
            f"{METHOD_NAMES[setup.method]} interval holds the truth "
            f"{self.true_coverage[setup.method]:.1%} of the time.",
            f"Hoeffding's bound holds it at least {percent(setup.level)} of the time, however the models are "
            "related.",
        )
        terms = score, bound, replace(alone, workings=("had it been the only one",))
        return Reading(terms, (*self._verdict(), *sentences[self.is_blind :]))

    def _verdict(self) -> list[str]:
        if self.difference is None:
            return []
        _, low, high = self.difference
        first, second = _counts(self.setup).values()
        span = f"{low:+.1%} to {high:+.1%}".replace("-", "−")
        if low <= 0 <= high:
            return [f"These tests cannot tell the two models apart: the difference in error is {span}."]
        if self.warnings and not are_apart(first, second, self.setup.level_for_each):
            return [f"There are too few cases to trust the difference in error, {span}."]
        return [f"{'This' if high < 0 else 'The other'} model is better: the difference in error is {span}."]

    def figures(self) -> dict[str, Any]:
        difference = self.difference and {"estimate": self.difference[0], "interval": self.difference[1:]}
        return {
            "accuracy": self.accuracy,
            **self.intervals,
            "cases_needed": self.needed,
            "true_accuracy": self.truth,
            "exact_coverage": self.true_coverage,
            "repeats_covering": float(self.hits.mean()),
            "difference": difference,
            "expected_best": self.expected_best(self.setup.tried)[0],
            "hoeffding_margin": self.hoeffding_margin(self.setup.tried),
        }

    def table(self) -> list[list[str]]:
        rows = (
            [
                *(f"{end:.4f}" for end in self.intervals[m]),
                f"{self.true_coverage[m]:.1%}",
                f"{self.needed[m] or '–'}",
                name,
            ]
            for m, name in METHOD_NAMES.items()
        )
        return [
            ["low", "high", "exact coverage", f"cases for ±{percent(self.setup.margin)}", "method"],
            *rows,
        ]


class Intervals(Lab[IntervalsSetup, CoverageStudy]):
    setup = IntervalsSetup

    def plan(self, setup: IntervalsSetup) -> CoverageStudy:
        for prefix, (correct, total) in _counts(setup).items():
            if correct > total:
                raise SetupError(f"{prefix}correct", f"{correct:,} is more than the {total:,} test cases.")
        return CoverageStudy(setup.total, setup.level, setup.tried)

    def report(self, setup: IntervalsSetup, progress: Progress[CoverageStudy]) -> IntervalsResult:
        level, accuracy, counts = setup.level, setup.correct / setup.total, list(_counts(setup).values())
        truth = accuracy if setup.true_accuracy is None else setup.true_accuracy
        # By inversion, so that each repeat moves smoothly as the truth or the size changes.
        draws = binomial_quantiles(
            uniform(setup.seed, Stream.LABEL, range(1), setup.runs)[0] ** (1 / setup.tried),
            setup.total,
            truth,
        )
        needed = {method: cases_needed(method, accuracy, setup.margin, level) for method in METHODS}
        sizes = np.geomspace(
            min(5, setup.total), max(1e5, 2 * setup.total, 2 * (needed["clopper_pearson"] or 0)), 80
        )
        is_thin = len(counts) > 1 and any(min(correct, total - correct) < 5 for correct, total in counts)
        thin = Notice(
            "few-cases",
            "With under five right or wrong answers, the interval for the difference is too narrow.",
        )
        return IntervalsResult(
            setup,
            1,
            1,
            (thin,) * is_thin,
            progress.summary,
            {method: interval(method, setup.correct, setup.total, level) for method in METHODS},
            needed,
            sizes,
            {method: half_width(method, accuracy, sizes, level) for method in METHODS},
            truth,
            {
                method: exact_coverage(method, setup.total, level, np.array([truth]), setup.tried).item()
                for method in METHODS
            },
            np.array([draws / setup.total, *METHODS[setup.method](draws, setup.total, level)]),
            error_difference(counts[0], counts[1], setup.level_for_each) if len(counts) > 1 else None,
        )

    def follow(self, old: IntervalsSetup, new: IntervalsSetup) -> IntervalsSetup:
        if new.total != old.total and new.correct == old.correct <= old.total:
            new = new.changed(correct=round(old.correct / old.total * new.total))
        if new.other.correct != old.other.correct:
            total = None if new.other.correct is None else new.other.total or new.total
            new = new.edited({"other.total": total})
        return new


def _counts(setup: IntervalsSetup) -> dict[str, tuple[int, int]]:
    """(correct, total) for each model, under the prefix of its keys."""
    other, first = setup.other, {"": (setup.correct, setup.total)}
    if other.correct is None and other.total is None:
        return first
    if other.correct is None or other.total is None:
        raise SetupError(
            "other.correct" if other.correct is None else "other.total", "a second model needs both counts."
        )
    return first | {"other.": (other.correct, other.total)}
