"""Trade-off: how does complexity trade bias for variance?"""

import numpy as np

from engine.data.base import FormHints
from engine.labs.base.along import along_hints, is_along_outdated
from engine.labs.base.costs import check_data_sweep, checked
from engine.labs.base.data_sweep import data_axis, data_options, data_sweep_hints, data_sweep_study
from engine.labs.base.lab import Lab, model_hints
from engine.labs.base.sweep import SweepAxis, follow_sweep, sweep_hints
from engine.labs.tradeoff.reading import (
    unstable_notice,
)
from engine.labs.tradeoff.result import TradeoffResult
from engine.labs.tradeoff.setup import TradeoffSetup
from engine.studies.base import Progress
from engine.studies.data_sweep import DataSweepStudy
from engine.studies.edited_fit import EditedFitStudy
from engine.studies.errors import Case, ErrorStudy, Problem
from engine.studies.problems import problem_of

TradeoffStudy = ErrorStudy | DataSweepStudy


class Tradeoff(Lab[TradeoffSetup, TradeoffStudy]):
    setup = TradeoffSetup

    def plan(self, setup: TradeoffSetup) -> TradeoffStudy:
        problem = problem_of(setup.data, setup.along)
        axis = _axis(setup, problem)
        if axis.sources:
            check_data_sweep(axis.sources, [setup.model])
            return data_sweep_study(axis, setup.model, setup.along, setup.seed, setup.runs, setup.extras)
        cases = tuple(Case(model, problem.n) for model in axis.models)
        study = ErrorStudy(problem, cases, setup.seed, setup.runs, is_pictured=True, extras=setup.extras)
        return checked(study, setup.data, "fewer sweep values")

    def plan_edited_fit(self, setup: TradeoffSetup, study: TradeoffStudy) -> EditedFitStudy | None:
        edited, parts = setup.edited_set(), study.parts if isinstance(study, DataSweepStudy) else [study]
        models = tuple(case.model for part in parts for case in part.cases)
        return EditedFitStudy.of(edited, models, (setup.model,), setup.seed) if edited else None

    def report(self, setup: TradeoffSetup, progress: Progress[TradeoffStudy]) -> TradeoffResult:
        study, errors = progress.study, progress.summary
        if isinstance(study, DataSweepStudy):
            study = study.parts[data_axis(setup.sweep, setup.data, (setup.model,)).current]
        problem = study.problem
        axis = _axis(setup, problem)
        warnings = (
            *unstable_notice([axis.label(i) for i in np.flatnonzero(errors.is_unstable).tolist()]),
            *setup.model.notices(problem.task, problem.n),
            # Along the epochs, stopping early is the point.
            *(n for n in progress.notices if (n.code, axis.key.name) != ("not-converged", "epochs")),
            *problem.notices,
        )
        return TradeoffResult(setup, progress.done, progress.runs, warnings, problem, axis, errors)

    def lab_hints(self, setup: TradeoffSetup) -> FormHints:
        problem = problem_of(setup.data)
        hints = sweep_hints(setup.sweep, setup.model, problem.task, problem.n)
        plots = {"picture": setup.left_plots, "show": setup.right_plots}
        unused = {key for key, options in plots.items() if len(options) < 2}
        hints |= FormHints(
            {"sweep.parameter": hints.options["sweep.parameter"] | data_options(setup.data), **plots},
            {"picture": setup.left_plot},
            hidden=frozenset(unused | ({"along"} if setup.left_plot != "fits" else set())),
        )
        hints |= data_sweep_hints(setup.sweep, setup.data, (setup.model,))
        return hints | along_hints(problem) | model_hints(setup.model, problem.task, problem.n)

    def follow(self, old: TradeoffSetup, new: TradeoffSetup) -> TradeoffSetup:
        new = follow_sweep(old, new)
        # The forms list only the plots that apply.
        if new.picture and new.picture not in new.left_plots:
            new = new.changed(picture=None)
        if new.show not in new.right_plots and len(new.right_plots) > 1:
            new = new.changed(show="complexity")
        return new.changed(along=None) if is_along_outdated(new.along, old.data, new.data) else new


def _axis(setup: TradeoffSetup, problem: Problem) -> SweepAxis:
    if setup.sweep.is_of_data:
        return data_axis(setup.sweep, setup.data, (setup.model,))
    return SweepAxis.of(setup.sweep, setup.model, problem.task, problem.n)
