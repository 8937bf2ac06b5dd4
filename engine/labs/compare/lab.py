"""The Compare lab: what it fits, and how that becomes a result."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from engine.data.base import FormHints, Table
from engine.evaluation.folds import Folds
from engine.evaluation.metrics import Metric, squared_metric
from engine.labs.base.along import along_hints, is_along_outdated
from engine.labs.base.costs import check_data_sweep, check_fit, check_run, checked
from engine.labs.base.data_sweep import data_options, data_sweep_hints, measures_freedom
from engine.labs.base.folds import check_defined, halvings_for, usable_folds
from engine.labs.base.lab import Lab, Side, model_hints
from engine.labs.base.model_sweeps import ModelSweep, axes_of, swept_model
from engine.labs.base.result import Result
from engine.labs.base.sweep import SweepAxis, follow_sweep
from engine.labs.compare.contest import Contest
from engine.labs.compare.result import CompareResult, CompareSetup
from engine.labs.diagnose.findings import Findings
from engine.labs.tradeoff.reading import unstable_notice
from engine.messages import Notice, SetupError, counted, listed
from engine.models.base import Model
from engine.studies.base import Progress, Study
from engine.studies.comparison import ComparisonStudy
from engine.studies.edited_fit import EditedFitStudy
from engine.studies.entry import EntryStudy
from engine.studies.errors import Problem
from engine.studies.problems import problem_of

# A forecast rests on a quarter, a half and all of the training rows.
_HALVINGS = 2


class Compare(Lab[CompareSetup, ComparisonStudy]):
    setup = CompareSetup

    def plan(self, setup: CompareSetup) -> ComparisonStudy:
        problem = problem_of(setup.data, setup.along)
        try:
            setup.check_models(problem.task, problem.n)
        except SetupError as error:
            if not (setup.has_contest and f"{problem.n:,}" in error.reason):
                raise
            raise SetupError(
                error.key, f"{error.reason} Variance is measured on halves of the rows."
            ) from None
        return _checked(ComparisonStudy(problem, setup.models, setup.seed, setup.runs), setup)

    def plan_with_gaps(self, setup: CompareSetup) -> ComparisonStudy:
        problem = problem_of(setup.data, setup.along)
        reasons = (_refusal(model, problem, setup) for model in setup.models)
        refusals = tuple((place, reason) for place, reason in enumerate(reasons) if reason)
        if len(refusals) == len(setup.models):
            return self.plan(setup)
        study = ComparisonStudy(problem, setup.models, setup.seed, setup.runs, refusals, allows_gaps=True)
        return _checked(study, setup)

    def plan_edited_fit(self, setup: CompareSetup, study: ComparisonStudy) -> EditedFitStudy | None:
        edited, models = setup.edited_set(), tuple(setup.models[place] for place in study.parts)
        if not edited:
            return None
        return replace(EditedFitStudy.of(edited, models, models, setup.seed), models=setup.models)

    def plan_sides(self, setup: CompareSetup) -> tuple[Study[Any, Any] | str, ...]:
        """On a table, one for each model."""
        if not isinstance(setup.data, Table) and (setup.metric or setup.scorer):
            raise SetupError(
                "metric", "applies to a table. On simulated data, the error is split into its parts."
            )
        if not (isinstance(setup.data, Table) and setup.has_contest):
            return ()
        table = setup.data.load()
        metric = setup.chosen_metric(table.task, squared_metric)
        try:
            folds = usable_folds(table, table.rows, setup.seed, "that")
        except SetupError as error:
            return (error.reason,) * len(setup.models)
        check_defined(metric, folds)
        return tuple(_entry(model, folds, metric, setup) for model in setup.models)

    def with_sides(self, result: Result[CompareSetup], sides: Sequence[Side]) -> CompareResult:
        assert isinstance(result, CompareResult)
        names, found, unscored = result.setup.names, {}, dict[str, list[str]]()
        for place, side in enumerate(sides):
            if not isinstance(side, str) and side.study.metrics[-1] in side.summary.means:
                found[place] = Findings(side.study, side.summary, side.study.metrics[-1])
            elif place not in result.reasons:
                reason = side if isinstance(side, str) else "the metric is undefined on every fold."
                unscored.setdefault(reason, []).append(names[place])
        contest = Contest(tuple(found), tuple(names[place] for place in found), tuple(found.values()))
        if found and len(contest.scored_folds) < 2:
            unscored["they fail on different folds."], found = list(contest.names), {}
        warnings = (
            *result.warnings,
            *(
                Notice("model-left-out", f"{listed(left)}: not scored on all the rows, as {why}")
                for why, left in unscored.items()
            ),
        )
        if not found:
            return replace(result, warnings=warnings)
        if left_out := len(contest.entries[0].study.folds.each) - len(contest.scored_folds):
            text = f"Left out, as a fit failed or the metric is undefined: {counted(left_out, 'fold')}."
            warnings += (Notice("failed-fits", text),)
        # That one is about the fits to halves of the table, which are not shown.
        warnings = tuple(notice for notice in warnings if notice.code != "unstable-variance")
        return replace(result, warnings=warnings, contest=contest)

    def report(self, setup: CompareSetup, progress: Progress[ComparisonStudy]) -> CompareResult:
        problem, found, names = progress.study.problem, progress.summary, setup.names
        errors, places = found.errors, found.places
        warnings = (
            *(Notice("model-left-out", f"{names[p]} is left out: {why}") for p, why in found.reasons.items()),
            *unstable_notice(
                [names[p] for p, shaky in zip(places, errors.is_unstable, strict=True) if shaky]
            ),
            *dict.fromkeys(
                notice for p in places for notice in setup.models[p].notices(problem.task, problem.n)
            ),
            *progress.notices,
            *problem.notices,
        )
        axes = _axes(progress.study, setup)
        sweeps = tuple(ModelSweep(axes[place], own) for place, own in zip(places, found.sweeps, strict=False))
        return CompareResult(
            setup, progress.done, progress.runs, warnings, problem, errors, places, found.reasons, sweeps
        )

    def lab_hints(self, setup: CompareSetup) -> FormHints:
        problem = problem_of(setup.data)
        options = data_options(setup.data)
        applies = {
            "view": isinstance(setup.data, Table),
            "metric": setup.has_contest,
            **dict.fromkeys(("panels", "runs"), not setup.has_contest),
            "drawn": setup.panels == "models" and not setup.has_contest,
            "show": measures_freedom(setup.data, setup.sweep),
            "sweep.parameter": bool(options),
            "sweep.values": bool(setup.sweep.parameter),
        }
        hints = FormHints(
            {"sweep.parameter": options}, hidden=frozenset(k for k in applies if not applies[k])
        )
        if setup.has_contest:
            hints |= setup.metric_hints(problem.task, squared_metric) | FormHints(hidden=frozenset({"along"}))
        hints |= data_sweep_hints(setup.sweep, setup.data, setup.models)
        return along_hints(problem) | model_hints(setup.model, problem.task, problem.n) | hints

    def follow(self, old: CompareSetup, new: CompareSetup) -> CompareSetup:
        new = follow_sweep(old, new)
        if old.data.problem != new.data.problem and old.metric == new.metric:
            new = new.changed(metric=None)
        return new.changed(along=None) if is_along_outdated(new.along, old.data, new.data) else new


def _checked(study: ComparisonStudy, setup: CompareSetup) -> ComparisonStudy:
    """With the sweeps that the setup asks for."""
    problem, axes = study.problem, _axes(study, setup)
    if setup.sweep.values and not setup.sweep.parameter:
        raise SetupError("sweep.parameter", "is needed with sweep.values. Name a setting such as data.n.")
    if not axes:
        checked(study.whole, setup.data, "fewer models")
        return study
    if sources := next(iter(axes.values())).sources:
        check_data_sweep(sources, [setup.models[place] for place in axes])
    else:
        check_run(setup.data, problem.task, [(a.models, problem.n, 1) for a in axes.values()], "fewer models")
    swept = (
        (place, swept_model(axis, setup.models[place], problem, setup.along, setup.seed, setup.runs))
        for place, axis in axes.items()
    )
    return replace(study, swept=tuple(swept))


def _entry(model: Model, folds: Folds, metric: Metric, setup: CompareSetup) -> EntryStudy | str:
    """Or why the model cannot be fitted to these folds."""
    task, n = folds.table.task, max(len(fold.train) for fold in folds.each)
    try:
        check_fit(model, task, n)
        check_run(setup.data, task, [((model,), n, 3)], "fewer rows")
        halvings = min(halvings_for(model, folds), _HALVINGS)
    except SetupError as error:
        return error.reason
    metrics = tuple(dict.fromkeys((squared_metric(task.classes), metric)))
    return EntryStudy(folds, task, model, halvings, (), setup.seed, metrics)


def _axes(study: ComparisonStudy, setup: CompareSetup) -> dict[int, SweepAxis]:
    tried = {place: setup.models[place] for place in study.parts}
    return axes_of(setup.sweep, setup.data, tried, study.problem) if setup.is_swept else {}


def _refusal(model: Model, problem: Problem, setup: CompareSetup) -> str:
    """Why the model cannot be fitted, if it cannot."""
    try:
        check_fit(model, problem.task, problem.n)
    except SetupError as error:
        return error.reason
    edited = setup.edited_set()
    if edited and not model.fits(problem.task, len(edited.points)):
        return f"{len(edited.points)} points are too few for it."
    return ""
