"""Trade-off: how does complexity trade bias for variance?"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from engine.data.base import FormHints
from engine.data.simulated.base import SimulatedCurve
from engine.labs.base.along import along_hints, along_setting, is_along_outdated
from engine.labs.base.costs import checked
from engine.labs.base.lab import Lab, model_hints
from engine.labs.base.points import PointsSetup
from engine.labs.base.reading import FIGURES, Reading, part_text
from engine.labs.base.result import Result
from engine.labs.base.setup import ModelSetup, SimulatedSetup
from engine.labs.base.sweep import Sweep, SweepAxis, follow_sweep, sweep_hints
from engine.labs.tradeoff.reading import (
    read_all_fits,
    read_blind,
    read_edited_fit,
    read_one_fit,
    unstable_notice,
)
from engine.settings import setting
from engine.stats.draws import Stream, generator
from engine.stats.expansion import running_terms
from engine.studies.base import Progress
from engine.studies.edited_fit import EditedFitStudy
from engine.studies.errors import Case, Errors, ErrorStudy, Problem
from engine.studies.pictures import CurvePicture
from engine.studies.problems import DECOMPOSABLE, problem_of
from engine.task import Floats

_OF_A_FIT = ("test_error", "train_error", "miss", "excess")


class TradeoffSetup(PointsSetup, SimulatedSetup, ModelSetup):
    takes = DECOMPOSABLE

    sweep: Sweep = Sweep()
    along: str | None = along_setting()
    show: Literal["complexity", "terms"] = setting(
        "complexity",
        "Right plot",
        "The error against complexity or, on a formula, the six terms of the expanded squared error",
        choices={"complexity": "Against complexity", "terms": "Terms of the square"},
        rare=True,
    )


@dataclass(frozen=True, eq=False)
class TradeoffResult(Result[TradeoffSetup]):
    problem: Problem
    axis: SweepAxis
    errors: Errors

    @property
    def knows_truth(self) -> bool:
        return "noise" in self.errors.parts

    @cached_property
    def expansion(self) -> dict[str, Floats] | None:
        data, picture, case = self.setup.data, self.errors.picture, self.axis.current
        if self.setup.show != "terms" or not isinstance(data, SimulatedCurve):
            return None
        assert isinstance(picture, CurvePicture)
        grid, rng = data.grid(), generator(self.setup.seed, Stream.TEST, 0)
        return running_terms(
            picture.fits[case], picture.average[case], grid.truth, grid.weights, data.sigma, rng
        )

    def train_errors_of(self, fit: int) -> Floats:
        """On the training set that is shown, for each value of the sweep."""
        return self.edited_fit.train_error if self.edited_fit else self.errors.singles["train_error"][:, fit]

    @property
    def best(self) -> int:
        return int(np.argmin(self.errors.value["test_error"]))

    @property
    def landmark(self) -> tuple[float, str] | None:
        return self.setup.model.landmark(self.axis.key.name, self.problem.n)

    @cached_property
    def reading(self) -> Reading:
        if self.is_blind or self.edited_fit:
            return self.reading_of_fit(0)
        return read_all_fits(self.problem, self.axis, self.errors, self.best, self.landmark)

    def reading_of_fit(self, fit: int) -> Reading:
        """The decomposition of one fitted model's own error."""
        case = self.axis.current
        if self.is_blind:
            return read_blind({"training error": self.train_errors_of(fit)[case]})
        if self.edited_fit:
            return read_edited_fit(self.errors, case, self.edited_fit)
        return read_one_fit(self.errors, case, fit)

    def plotted_records(self) -> dict[str, list[dict[str, Any]]]:
        picture, case = self.errors.picture, self.axis.current
        if not isinstance(picture, CurvePicture):
            return {}
        truth = {} if picture.truth is None else {"truth": picture.truth}
        tables = {
            "fits": {"x": picture.x, **truth, "average_fit": picture.average[case]},
            "parts": {"x": picture.layer_x, **picture.layers_of(case, None)},
        }
        return {
            name: [
                dict(zip(columns, row, strict=True))
                for row in np.column_stack(list(columns.values())).tolist()
            ]
            for name, columns in tables.items()
        }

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
            "first_fit": {
                name: values[self.axis.current, 0]
                for name, values in self.errors.singles.items()
                if name in _OF_A_FIT
            },
            "edited_fit": self.edited_fit
            and {name: getattr(self.edited_fit, name)[self.axis.current] for name in _OF_A_FIT[:2]},
            "terms": self.expansion and {name: means[-1] for name, means in self.expansion.items()},
        }

    def table(self) -> list[list[str]]:
        names = ("test_error", *self.errors.parts, "train_error")
        rows = [[self.axis.name, *(FIGURES[name][0] for name in names), ""]]
        is_unmeasured = self.errors.is_unmeasured(self.errors.parts[0])
        for i in range(len(self.axis.values)):
            marks = [mark for mark, at in (("as set", self.axis.current), ("best", self.best)) if at == i]
            total = self.errors.value["test_error"][i]
            marks += ["bias² not measurable"] * bool(is_unmeasured[i])
            figures = (part_text(self.errors.value[name][i], total) for name in names)
            rows.append([self.axis.text(i), *figures, ", ".join(marks)])
        return rows


class Tradeoff(Lab[TradeoffSetup, ErrorStudy]):
    title = "Trade-off"
    question = "How does complexity trade bias for variance?"
    setup = TradeoffSetup

    def plan(self, setup: TradeoffSetup) -> ErrorStudy:
        problem = problem_of(setup.data, setup.along)
        axis = SweepAxis.of(setup.sweep, setup.model, problem.task, problem.n)
        cases = tuple(Case(model, problem.n) for model in axis.models)
        study = ErrorStudy(problem, cases, setup.seed, setup.runs, is_pictured=True)
        return checked(study, setup.data, "fewer sweep values")

    def plan_edited_fit(self, setup: TradeoffSetup, study: ErrorStudy) -> EditedFitStudy | None:
        edited, models = setup.edited_set(), tuple(case.model for case in study.cases)
        return EditedFitStudy.of(edited, models, (setup.model,), setup.seed) if edited else None

    def report(self, setup: TradeoffSetup, progress: Progress[ErrorStudy]) -> TradeoffResult:
        problem, errors = progress.study.problem, progress.summary
        axis = SweepAxis.of(setup.sweep, setup.model, problem.task, problem.n)
        warnings = (
            *unstable_notice([axis.label(i) for i in np.flatnonzero(errors.is_unstable).tolist()]),
            *setup.model.notices(problem.task, problem.n),
            *progress.notices,
            *problem.notices,
        )
        return TradeoffResult(setup, progress.done, progress.runs, warnings, problem, axis, errors)

    def lab_hints(self, setup: TradeoffSetup) -> FormHints:
        problem = problem_of(setup.data)
        hints = sweep_hints(setup.sweep, setup.model, problem.task, problem.n)
        hints |= FormHints(hidden=frozenset(() if isinstance(setup.data, SimulatedCurve) else {"show"}))
        return hints | along_hints(problem) | model_hints(setup.model, problem.task, problem.n)

    def follow(self, old: TradeoffSetup, new: TradeoffSetup) -> TradeoffSetup:
        new = follow_sweep(old, new)
        return new.changed(along=None) if is_along_outdated(new.along, old.data, new.data) else new
