"""The Bootstrap lab's setup and result."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, Self

from engine.data.simulated.base import Population
from engine.data.tables.table import TableData
from engine.labs.base.points import PointsSetup
from engine.labs.base.reading import Reading, Term
from engine.labs.base.result import Result
from engine.labs.base.setup import level_setting, runs_setting
from engine.messages import counted, number, percent
from engine.settings import setting
from engine.stats.bootstrap import INTERVAL_NAMES, Interval, intervals, running_standard_error
from engine.studies.bootstrap import BootstrapStudy, Resampled
from engine.task import Floats

STATISTIC_NAMES = {
    "mean": "Mean",
    "median": "Median",
    "sd": "SD",
    "maximum": "Maximum",
    "correlation": "Correlation",
}


class BootstrapSetup(PointsSetup):
    takes = (Population, TableData)

    runs: int = runs_setting(
        "Fresh samples", "Fresh samples from a known population, on which coverage is measured"
    )
    statistic: Literal["mean", "median", "sd", "maximum", "correlation"] = setting(
        "mean", "Statistic", "What is computed from the sample", choices=STATISTIC_NAMES, order=-1
    )
    columns: tuple[str, ...] | None = setting(
        None,
        "Columns",
        "A table's column, or two for the correlation",
        editor="options",
        unset="the first that fit",
        order=-1,
    )
    resamples: int = setting(
        2000,
        "Resamples B",
        "How many resamples are drawn",
        low=2,
        high=1_000_000,
        slider=(10, 20_000),
        log=True,
        order=-1,
    )
    level: float = level_setting()


@dataclass(frozen=True, eq=False)
class BootstrapResult(Result[BootstrapSetup]):
    """`replicates` leaves out the resamples on which the statistic is undefined."""

    study: BootstrapStudy
    found: Resampled
    estimate: float
    replicates: Floats
    truth: float | None

    @property
    def knows_truth(self) -> bool:
        return isinstance(self.setup.data, Population)

    def without_truth(self) -> Self:
        found = Resampled(self.found.replicates, self.found.skew)
        warnings = tuple(notice for notice in self.warnings if notice.code != "no-true-value")
        return replace(self, is_blind=True, found=found, truth=None, warnings=warnings)

    @property
    def status(self) -> str:
        checks = (
            f", {self.found.checked:,} of {self.study.checks:,} fresh samples" if self.study.checks else ""
        )
        return f"{len(self.found.replicates):,} of {self.study.resamples:,} resamples{checks}"

    @property
    def name(self) -> str:
        return "SD" if self.setup.statistic == "sd" else self.setup.statistic

    @cached_property
    def standard_errors(self) -> Floats:
        return running_standard_error(self.replicates)

    @property
    def true_standard_error(self) -> float | None:
        return float(self.found.sampling.std()) if len(self.found.sampling) else None

    @cached_property
    def intervals(self) -> dict[str, Interval | None]:
        return intervals(self.estimate, self.replicates, self.found.skew, self.setup.level)

    @property
    def coverage(self) -> dict[str, float] | None:
        checked = self.found.checked
        return (
            dict(zip(INTERVAL_NAMES, (self.found.covered / checked).tolist(), strict=True))
            if checked
            else None
        )

    @cached_property
    def reading(self) -> Reading:
        error, true_error = float(self.standard_errors[-1]), self.true_standard_error
        scale = min(abs(self.estimate), 30 * error) or None
        terms = [
            Term(number(self.estimate, scale), f"sample {self.name}"),
            Term(number(error, scale), "standard error", "variance", "±", ("by the bootstrap",)),
        ]
        if true_error is not None:
            terms.append(Term(number(true_error, scale), "true standard error", "noise"))
        kind = "bca" if self.intervals["bca"] else "percentile"
        low, high = (number(end, scale) for end in self.intervals[kind] or ())
        name = INTERVAL_NAMES[kind] if kind == "bca" else kind
        sentences = [f"The {percent(self.setup.level)} {name} interval is {low} to {high}."]
        if coverage := self.coverage:
            worst, best = (
                f"{coverage[k]:.0%} ({INTERVAL_NAMES[k]})"
                for k in (pick(coverage, key=coverage.__getitem__) for pick in (min, max))
            )
            sentences.append(
                f"Over {counted(self.found.checked, 'fresh sample')}, "
                f"intervals held the truth from {worst} to {best} of the time."
            )
        if self.setup.statistic == "maximum":
            tied = float((self.replicates == self.estimate).mean())
            sentences.append(
                f"The bootstrap fails here: no resample exceeds this maximum, and {tied:.0%} equal it."
            )
        return Reading(tuple(terms), tuple(sentences))

    def figures(self) -> dict[str, Any]:
        coverage, checked = self.coverage, self.found.checked
        return {
            "estimate": self.estimate,
            "se": float(self.standard_errors[-1]),
            "bias": float(self.replicates.mean()) - self.estimate,
            "intervals": self.intervals,
            "rows": self.study.sample.values.shape[1],
            "columns": self.study.sample.names,
            "true_value": self.truth,
            "true_se": self.true_standard_error,
            "coverage": coverage,
            "coverage_standard_error": coverage
            and {k: (p * (1 - p) / checked) ** 0.5 for k, p in coverage.items()},
        }

    def table(self) -> list[list[str]]:
        coverage = self.coverage or {}
        rows = (
            [
                *(number(end) for end in ends or (None, None)),
                f"{coverage[kind]:.1%}" if coverage else "–",
                INTERVAL_NAMES[kind],
            ]
            for kind, ends in self.intervals.items()
        )
        return [["low", "high", "coverage", "interval"], *rows]
