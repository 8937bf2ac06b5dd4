"""Trade-off: how does complexity trade bias for variance?"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from engine.data.base import Outline
from engine.labs.along import along_outline, along_setting, is_along_outdated
from engine.labs.base import Lab, ModelSetup, Result, SimulatedSetup, model_outline
from engine.labs.reading import FIGURES, Reading, part_text
from engine.labs.sweep import Sweep, SweepAxis, follow_sweep, sweep_outline
from engine.labs.tradeoff_reading import read_all_fits, read_one_fit, unstable_notice
from engine.studies.errors import Case, Errors, ErrorStudy, Problem
from engine.studies.problems import PROBLEMS, problem_of
from engine.studies.simulation import Progress


class TradeoffSetup(SimulatedSetup, ModelSetup):
    data_kinds = tuple(PROBLEMS)

    sweep: Sweep = Sweep()
    along: str | None = along_setting()


@dataclass(frozen=True, eq=False)
class TradeoffResult(Result[TradeoffSetup]):
    problem: Problem
    axis: SweepAxis
    errors: Errors

    @property
    def best(self) -> int:
        return int(np.argmin(self.errors.value["test_error"]))

    @property
    def landmark(self) -> tuple[float, str] | None:
        return self.setup.model.landmark(self.axis.key.name, self.problem.n)

    @cached_property
    def reading(self) -> Reading:
        return read_all_fits(self.problem, self.axis, self.errors, self.best, self.landmark)

    def reading_of_fit(self, fit: int) -> Reading:
        """The split of one fitted model's own error."""
        return read_one_fit(self.errors, self.axis.current, fit)

    def figures(self) -> dict[str, Any]:
        names = (
            "test_error",
            "train_error",
            *self.problem.reported,
            *(self.problem.error_rate_figures or ()),
        )
        sweep = [{"value": self.axis.values[i], **self.errors.of_case(i, names)} for i in self.axis.listed]
        return {
            **self.errors.of_case(self.axis.current, names),
            "loss": self.problem.loss,
            "measured_at_n": self.problem.n,
            "parameter": self.axis.key.name,
            "best_value": self.axis.values[self.best],
            "landmark": self.landmark and dict(zip(("value", "name"), self.landmark, strict=True)),
            "sweep": sweep,
        }

    def table(self) -> list[list[str]]:
        names = ("test_error", *self.errors.parts, "train_error")
        rows = [[self.axis.name, *(FIGURES[name][0] for name in names), ""]]
        for i in range(len(self.axis.values)):
            marks = [mark for mark, at in (("as set", self.axis.current), ("best", self.best)) if at == i]
            total = self.errors.value["test_error"][i]
            figures = (part_text(self.errors.value[name][i], total) for name in names)
            rows.append([self.axis.text(i), *figures, ", ".join(marks)])
        return rows


class Tradeoff(Lab[TradeoffSetup]):
    title = "Trade-off"
    question = "How does complexity trade bias for variance?"
    setup = TradeoffSetup

    def plan(self, setup: TradeoffSetup) -> ErrorStudy:
        problem = problem_of(setup.data, setup.along)
        axis = SweepAxis.of(setup.sweep, setup.model, problem.task, problem.n)
        cases = tuple(Case(model, problem.n) for model in axis.models)
        return ErrorStudy(problem, cases, setup.seed, setup.runs, is_pictured=True)

    def report(self, setup: TradeoffSetup, study: ErrorStudy, progress: Progress) -> TradeoffResult:
        problem, errors = study.problem, progress.summary
        axis = SweepAxis.of(setup.sweep, setup.model, problem.task, problem.n)
        warnings = (
            *unstable_notice([axis.label(i) for i in np.flatnonzero(errors.is_unstable).tolist()]),
            *setup.model.notices(problem.task, problem.n),
            *progress.notices,
            *problem.notices,
        )
        return TradeoffResult(setup, progress.done, progress.runs, warnings, problem, axis, errors)

    def own_outline(self, setup: TradeoffSetup) -> Outline:
        problem = problem_of(setup.data)
        outline = sweep_outline(setup.sweep, setup.model, problem.task, problem.n)
        return outline | along_outline(problem) | model_outline(setup.model, problem.task, problem.n)

    def follow(self, old: TradeoffSetup, new: TradeoffSetup) -> TradeoffSetup:
        new = follow_sweep(old, new)
        return new.changed(along=None) if is_along_outdated(new.along, old.data, new.data) else new
