"""Compare: how do model families differ on the same training sets?"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from pydantic import SerializeAsAny

from engine.data.base import FormHints
from engine.evaluation.metrics import ERROR_RATE
from engine.labs.base.along import along_hints, along_setting, is_along_outdated
from engine.labs.base.costs import check_data_sweep, check_fit, check_run, checked
from engine.labs.base.data_sweep import data_options, data_sweep_hints, measures_freedom
from engine.labs.base.lab import Lab, model_hints
from engine.labs.base.model_list import ModelListSetup, models_setting
from engine.labs.base.model_sweeps import DataSweep, ModelSweep, axes_of, read_sweeps, swept_model
from engine.labs.base.points import PointsSetup
from engine.labs.base.reading import FIGURES, Reading, part_text, sum_of
from engine.labs.base.result import Result
from engine.labs.base.setup import SimulatedSetup
from engine.labs.base.sweep import SweepAxis, follow_sweep
from engine.labs.tradeoff.reading import about_pairs, read_blind, unstable_notice
from engine.messages import Notice, SetupError
from engine.models.base import Model
from engine.models.families.knn import Neighbours
from engine.models.families.linear import Linear
from engine.models.families.polynomial import Polynomial
from engine.models.families.tree import Tree
from engine.settings import setting
from engine.studies.base import Progress
from engine.studies.comparison import ComparisonStudy
from engine.studies.edited_fit import EditedFitStudy
from engine.studies.errors import Errors, Problem
from engine.studies.problems import DECOMPOSABLE, problem_of
from engine.task import Floats


class CompareSetup(ModelListSetup, PointsSetup, SimulatedSetup):
    takes = DECOMPOSABLE

    models: tuple[SerializeAsAny[Model], ...] = models_setting(
        Linear(), Polynomial(degree=2), Neighbours(), Tree(depth=None)
    )
    panels: Literal["models", "training-sets"] = setting(
        "models",
        "Panels",
        "One panel for each model, or one for each training set with every model's fit",
        choices={"models": "By model", "training-sets": "By training set"},
    )
    drawn: int = setting(9, "Fits drawn", "Single fits in each model's panel", low=1, high=60, slider=(1, 60))
    along: str | None = along_setting()
    show: Literal["bars", "freedom"] = setting(
        "bars",
        "Errors",
        "A bar for each model or, in simulated regression, each family's curve against degrees of freedom",
        choices={"bars": "As bars", "freedom": "Degrees of freedom"},
        rare=True,
    )
    sweep: DataSweep = DataSweep()

    @property
    def is_swept(self) -> bool:
        """Whether each model gets a curve, along the data's setting or its own degrees of freedom."""
        return bool(self.sweep.parameter) or (
            self.show == "freedom" and measures_freedom(self.data, self.sweep)
        )


@dataclass(frozen=True, eq=False)
class CompareResult(Result[CompareSetup]):
    """The cases of `errors` are the setup's models at `places`. `reasons` say why any others are left out."""

    problem: Problem
    errors: Errors
    places: tuple[int, ...]
    reasons: Mapping[int, str]
    # One for each of the `places`, if the setup is swept.
    sweeps: tuple[ModelSweep, ...] = ()

    @property
    def names(self) -> list[str]:
        """Of the models that were fitted."""
        names = self.setup.names
        return [names[place] for place in self.places]

    @property
    def knows_truth(self) -> bool:
        return "noise" in self.errors.parts

    @property
    def first_train_errors(self) -> Floats:
        if self.edited_fit:
            return self.edited_fit.train_error[list(self.places)]
        return self.errors.singles["train_error"][:, 0]

    @cached_property
    def reading(self) -> Reading:
        errors, names = self.errors, self.names
        if self.is_blind:
            lowest = int(self.first_train_errors.argmin())
            return read_blind({f"lowest training error: {names[lowest]}": self.first_train_errors[lowest]})
        order = np.argsort(errors.value["test_error"])
        best = order[0]
        captions = {**FIGURES, "test_error": (names[best], "test")}
        figures = ("test_error", *errors.parts)
        terms = sum_of(*((*captions[f], errors.value[f][best], errors.shown_error(f, best)) for f in figures))
        terms = (replace(terms[0], about="test error"), *terms[1:])
        if self.sweeps:
            verdict = self._verdict(order.tolist()) if len(names) > 1 else ""
            return Reading(terms, tuple(filter(None, (verdict, read_sweeps(self.sweeps, names)))))
        sentences = []
        if len(names) > 1:
            sentences.append(self._verdict(order.tolist()))
            for part in errors.parts[:2]:
                known = np.flatnonzero(~errors.is_swamped(part))
                ranked = known[np.argsort(errors.value[part][known])]
                if len(ranked) < 2 or not self._differ(part, ranked[0], ranked[-1]):
                    continue
                ends = (
                    f"{part_text(errors.value[part][i], errors.value['test_error'][i])} ({names[i]})"
                    for i in ranked[[0, -1]]
                )
                where = ", where it can be measured" * (len(known) < len(names))
                sentences.append(f"{FIGURES[part][0].capitalize()} runs from {' to '.join(ends)}{where}.")
        return Reading(terms, (*sentences, *about_pairs(self.problem, errors)))

    def _differ(self, part: str, low: int, high: int) -> bool:
        value, error = self.errors.value, self.errors.standard_error[part]
        # A wild variance has a standard error nearly as large as itself, and is no less real.
        noise = 0 if self.errors.is_unstable[high] else 2 * np.hypot(error[low], error[high])
        return bool(value[part][high] - value[part][low] > max(1e-3 * value["test_error"].min(), noise))

    def _verdict(self, order: list[int]) -> str:
        best, names = order[0], self.names
        lowest = "Lowest test error" + ", as set" * bool(self.sweeps)
        rivals = [names[other] for other in order[1:] if not self.errors.is_clearly_worse(other, best)]
        if not rivals:
            return f"{lowest}: {names[best]}."
        others = "; ".join(rivals[:2]) + (f" and {len(rivals) - 2} more" if rivals[2:] else "")
        if self.errors.influence is not None:
            return f"No clear winner: this table cannot tell {names[best]} from {others}."
        verb = "are" if rivals[1:] else "is"
        return f"{lowest}: {names[best]}, though {others} {verb} within Monte-Carlo error of it."

    def figures(self) -> dict[str, Any]:
        figures = (
            "test_error",
            "train_error",
            *self.problem.reported,
            *(self.problem.own_figures.get(ERROR_RATE, ())),
        )
        found = {place: self.errors.of_case(case, figures) for case, place in enumerate(self.places)}
        found |= {
            place: sweep.figures(figures) for place, sweep in zip(self.places, self.sweeps, strict=False)
        }
        # A model that is left out keeps its place, so that a note's numbers stay with their models.
        blank = {**dict.fromkeys(figures), "standard_error": dict.fromkeys(figures)}
        return {
            "loss": self.problem.loss,
            "measured_at_n": self.problem.n,
            "models": [{"name": name, **found.get(i, blank)} for i, name in enumerate(self.setup.names)],
        }

    def table(self) -> list[list[str]]:
        figures = ("test_error", *self.errors.parts, "train_error")
        rows = [[*(FIGURES[figure][0] for figure in figures), "model"]]
        cases = [(self.errors, i, name) for i, name in enumerate(self.names)] * (not self.sweeps)
        for sweep, name in zip(self.sweeps, self.names, strict=False):
            cases += [(sweep.errors, i, label) for i, label in enumerate(sweep.labels(name))]
        for errors, i, name in cases:
            scale = errors.value["test_error"][i]
            rows.append([*(part_text(errors.value[figure][i], scale) for figure in figures), name])
        return rows


class Compare(Lab[CompareSetup, ComparisonStudy]):
    title = "Compare"
    question = "How do model families differ on the same training sets?"
    setup = CompareSetup

    def plan(self, setup: CompareSetup) -> ComparisonStudy:
        problem = problem_of(setup.data, setup.along)
        setup.check_models(problem.task, problem.n)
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
            "drawn": setup.panels == "models",
            "show": measures_freedom(setup.data, setup.sweep),
            "sweep.parameter": bool(options),
            "sweep.values": bool(setup.sweep.parameter),
        }
        hints = FormHints(
            {"sweep.parameter": options}, hidden=frozenset(k for k in applies if not applies[k])
        )
        hints |= data_sweep_hints(setup.sweep, setup.data, setup.models)
        return along_hints(problem) | model_hints(setup.model, problem.task, problem.n) | hints

    def follow(self, old: CompareSetup, new: CompareSetup) -> CompareSetup:
        new = follow_sweep(old, new)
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
