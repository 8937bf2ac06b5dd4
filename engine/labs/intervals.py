"""Intervals: what does 80 right out of 100 tell me?"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from engine.data.base import NoData
from engine.labs.base.lab import Lab
from engine.labs.base.reading import Reading, Term
from engine.labs.base.result import Result
from engine.labs.base.setup import Setup, level_setting
from engine.messages import Notice, SetupError, percent
from engine.settings import Settings, setting
from engine.stats.draws import Stream, uniform
from engine.stats.proportions import (
    METHOD_NAMES,
    METHODS,
    are_apart,
    binomial_quantiles,
    cases_needed,
    error_difference,
    exact_coverage,
    half_width,
    interval,
)
from engine.studies.base import Progress, SingleRun
from engine.studies.pacing import ONE_QUICK_RUN
from engine.task import Floats

_MAX_CASES = 100_000_000
ACCURACIES = np.linspace(0, 1, 502)[1:-1]


class OtherModel(Settings):
    correct: int | None = setting(
        None,
        "Other correct",
        "Right answers of a second model, on its own test set",
        low=0,
        high=_MAX_CASES,
        unset="none",
    )
    total: int | None = setting(
        None, "Other total", "Test cases of the second model", low=1, high=_MAX_CASES, unset="none"
    )


class IntervalsSetup(Setup):
    takes = (NoData,)

    correct: int = setting(80, "Correct", "Right answers", low=0, high=_MAX_CASES, order=-1)
    total: int = setting(
        100,
        "Test cases",
        "Size of the test set",
        low=1,
        high=_MAX_CASES,
        slider=(5, 100_000),
        log=True,
        order=-1,
    )
    level: float = level_setting()
    margin: float = setting(
        0.01,
        "Margin ±",
        "The half-width wanted; 0.01 is ±1%",
        low=1e-4,
        high=0.5,
        slider=(0.001, 0.2),
        log=True,
    )
    method: Literal["wald", "wilson", "clopper_pearson"] = setting(
        "wilson", "Method", "The interval that is repeated, and quoted in the reading", choices=METHOD_NAMES
    )
    true_accuracy: float | None = setting(
        None,
        "True accuracy",
        "Around which the repeated intervals fall",
        low=0,
        high=1,
        unset="as observed",
        reveals_truth=True,
    )
    other: OtherModel = OtherModel()
    runs: int = setting(
        100,
        "Repeats",
        "Test sets drawn at the true accuracy",
        low=1,
        high=100_000,
        slider=(10, 1000),
        log=True,
        rare=True,
    )


@dataclass(frozen=True)
class CoverageStudy(SingleRun[dict[str, Floats]]):
    total: int
    level: float
    pace = ONE_QUICK_RUN

    def trial(self, runs: range) -> dict[str, Floats]:
        return {method: exact_coverage(method, self.total, self.level, ACCURACIES) for method in METHODS}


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
        needed = self.needed[setup.method] or self.needed["wilson"]
        sentences = [
            f"For ±{percent(setup.margin)} at this accuracy, test {needed:,} cases.",
            f"If the truth is {percent(self.truth)}, {name} intervals hold it "
            f"{self.true_coverage[setup.method]:.1%} of the time.",
        ]
        return Reading(terms, (*self._verdict(), *sentences[: 1 if self.is_blind else 2]))

    def _verdict(self) -> list[str]:
        if self.difference is None:
            return []
        _, low, high = self.difference
        first, second = _counts(self.setup).values()
        span = f"{low:+.1%} to {high:+.1%}".replace("-", "−")
        if low <= 0 <= high:
            return [f"These tests cannot tell the two models apart: the difference in error is {span}."]
        if self.warnings and not are_apart(first, second, self.setup.level):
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
    title = "Intervals"
    question = "What does 80 right out of 100 tell me?"
    setup = IntervalsSetup

    def plan(self, setup: IntervalsSetup) -> CoverageStudy:
        for prefix, (correct, total) in _counts(setup).items():
            if correct > total:
                raise SetupError(f"{prefix}correct", f"{correct:,} is more than the {total:,} test cases.")
        return CoverageStudy(setup.total, setup.level)

    def report(self, setup: IntervalsSetup, progress: Progress[CoverageStudy]) -> IntervalsResult:
        level, accuracy, counts = setup.level, setup.correct / setup.total, list(_counts(setup).values())
        truth = accuracy if setup.true_accuracy is None else setup.true_accuracy
        # By inversion, so that each repeat moves smoothly as the truth or the size changes.
        draws = binomial_quantiles(
            uniform(setup.seed, Stream.LABEL, range(1), setup.runs)[0], setup.total, truth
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
                method: exact_coverage(method, setup.total, level, np.array([truth])).item()
                for method in METHODS
            },
            np.array([draws / setup.total, *METHODS[setup.method](draws, setup.total, level)]),
            error_difference(counts[0], counts[1], level) if len(counts) > 1 else None,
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
