"""From a setup to its results: the studies that it needs, and those that are already done."""

from dataclasses import dataclass, replace
from typing import Any

from cachetools import LRUCache

from engine.execution.comparison import ComparisonSimulation
from engine.execution.pool import Workers
from engine.execution.simulation import Simulation, UnfittedError
from engine.labs.base.lab import AnyLab, Side
from engine.labs.base.result import Result
from engine.labs.base.setup import Setup
from engine.studies.base import Progress, Study, StudyT_co
from engine.studies.comparison import ComparisonStudy, ModelProgress, Part
from engine.studies.edited_fit import EditedFitStudy
from engine.studies.errors import Errors

# A study counts as one more for each so many bytes of the fits that it keeps to draw.
_REMEMBERED_STUDIES, _BYTES_A_STUDY = 8, 6_000_000
_REMEMBERED_MODELS = 16


@dataclass(frozen=True)
class Plan:
    """Holds all the rows that it needs, so that carrying it out reads no file."""

    lab: AnyLab
    setup: Setup
    study: Study[Any, Any]
    edited_fit: EditedFitStudy | None
    sides: tuple[Study[Any, Any] | str, ...]

    @classmethod
    def of(cls, lab: AnyLab, setup: Setup, allows_gaps: bool = False) -> "Plan":
        """Reads the setup's file, if need be. Raises SetupError. See `Lab.plan_with_gaps`."""
        fitted = setup.for_fitting()
        study = (lab.plan_with_gaps if allows_gaps else lab.plan)(fitted)
        return cls(lab, setup, study, lab.plan_edited_fit(setup, study), lab.plan_sides(fitted))


class Work:
    """Carries out one plan at a time. A new plan keeps whatever it shares with earlier ones."""

    def __init__(self) -> None:
        self._plan: Plan | None = None
        self._main: Simulation[Study[Any, Any]] | ComparisonSimulation | None = None
        self._edited_fit: Simulation[EditedFitStudy] | None = None
        self._remembered: LRUCache[Study[Any, Any], Progress[Any]] = LRUCache(_REMEMBERED_STUDIES, _weight)
        self._remembered_models: LRUCache[Part, ModelProgress] = LRUCache(_REMEMBERED_MODELS)
        self._sides: dict[Study[Any, Any], Simulation[Any]] = {}
        self._remembered_sides: LRUCache[Study[Any, Any], Side] = LRUCache(_REMEMBERED_MODELS)

    def begin(self, plan: Plan, pool: Workers | None) -> None:
        is_remembered = self._remembered.get(plan.study) is not None
        self._switch_main(None if is_remembered else plan.study, pool)
        self._edited_fit = _switched(self._edited_fit, plan.edited_fit, pool)
        self._switch_sides([side for side in plan.sides if not isinstance(side, str)], pool)
        self._plan = plan
        self._remember_if_finished()

    @property
    def is_busy(self) -> bool:
        return bool(self._unfinished)

    @property
    def is_quick(self) -> bool:
        """Whether all that is left runs in this thread, in short steps."""
        return all(simulation.is_quick for simulation in self._unfinished)

    @property
    def has_result(self) -> bool:
        return self._plan is not None and all(simulation.has_result for simulation in self._unfinished)

    def advance(self) -> bool:
        """Works or waits briefly. Returns whether there is a new result. Raises SimulationError."""
        simulation = self._unfinished[0]
        is_side = simulation in self._sides.values()
        has_news = self._advance_side(simulation.study) if is_side else simulation.advance()
        self._remember_if_finished()
        return has_news and self.has_result

    def result(self) -> Result:
        plan = self._plan
        assert plan is not None
        progress = self._main.progress() if self._main else self._remembered[plan.study]
        result = plan.lab.report(plan.setup, progress)
        if plan.sides:
            sides = [side if isinstance(side, str) else self._remembered_sides[side] for side in plan.sides]
            result = plan.lab.with_sides(result, sides)
        if progress.fit_seconds:
            result = replace(result, fit_seconds=progress.fit_seconds)
        return replace(result, edited_fit=self._edited_fit.progress().summary) if self._edited_fit else result

    def close(self) -> None:
        """Gives up the plan in hand. Finished studies stay remembered."""
        self._switch_main(None, None)
        self._edited_fit = _switched(self._edited_fit, None, None)
        self._switch_sides([], None)
        self._plan = None

    def _switch_sides(self, studies: list[Study[Any, Any]], pool: Workers | None) -> None:
        # Asking for one also keeps it from being forgotten.
        wanted = [study for study in dict.fromkeys(studies) if self._remembered_sides.get(study) is None]
        running = self._sides
        self._sides = {
            study: running.pop(study) if study in running else Simulation(study, pool) for study in wanted
        }
        for simulation in running.values():
            simulation.close()

    def _advance_side(self, study: Study[Any, Any]) -> bool:
        simulation = self._sides[study]
        try:
            simulation.advance()
            if not simulation.is_finished:
                return False
            self._remembered_sides[study] = simulation.progress()
        except UnfittedError as error:
            self._remembered_sides[study] = f"its fit failed: {error.reason}"
        self._sides.pop(study).close()
        return True

    def _switch_main(self, study: Study[Any, Any] | None, pool: Workers | None) -> None:
        running = self._main
        if running and running.study == study:
            return
        if isinstance(study, ComparisonStudy):
            earlier = running if isinstance(running, ComparisonSimulation) else None
            self._main = ComparisonSimulation(
                study, lambda part: Simulation(part, pool), self._remembered_models, earlier
            )
        else:
            self._main = None if study is None else Simulation(study, pool)
        if running:
            running.close()

    def _remember_if_finished(self) -> None:
        if self._main and self._main.is_finished:
            self._remembered[self._main.study] = self._main.progress()
            self._switch_main(None, None)

    @property
    def _unfinished(self) -> "list[Simulation[Any] | ComparisonSimulation]":
        """The main one comes last, because no result can be shown without the others."""
        in_order = self._edited_fit, *self._sides.values(), self._main
        return [each for each in in_order if each and not each.is_finished]


def _weight(progress: Progress[Any]) -> int:
    size = progress.summary.fit_bytes if isinstance(progress.summary, Errors) else 0
    return min(1 + size // _BYTES_A_STUDY, _REMEMBERED_STUDIES // 2)


def _switched(
    running: Simulation[StudyT_co] | None, study: StudyT_co | None, pool: Workers | None
) -> Simulation[StudyT_co] | None:
    if running and running.study == study:
        return running
    if running:
        running.close()
    return None if study is None else Simulation(study, pool)
