"""Running a comparison one model at a time, and keeping each model's fits for the next."""

from collections.abc import Callable, MutableMapping

from engine.execution.simulation import Simulation, UnfittedError
from engine.messages import SimulationError
from engine.studies.base import Progress
from engine.studies.comparison import ComparisonStudy, ModelProgress, Part, shared_runs


class ComparisonSimulation:
    """Works as a Simulation does. It takes over from `earlier` the models that are still being fitted."""

    def __init__(
        self,
        study: ComparisonStudy,
        start: Callable[[Part], Simulation[Part]],
        remembered: MutableMapping[Part, ModelProgress],
        earlier: "ComparisonSimulation | None" = None,
    ) -> None:
        self.study, self._remembered = study, remembered
        wanted = dict.fromkeys(study.parts.values())
        self._finished = {part: remembered[part] for part in wanted if part in remembered}
        self._failures: dict[Part, str] = {}
        self._running: dict[Part, Simulation[Part]] = {
            part: (earlier and earlier._running.pop(part, None)) or start(part)
            for part in wanted
            if part not in self._finished
        }

    @property
    def is_finished(self) -> bool:
        return not self._running

    @property
    def is_quick(self) -> bool:
        return all(simulation.is_quick for simulation in self._running.values())

    @property
    def has_result(self) -> bool:
        running = self._running.values()
        if not all(simulation.has_result for simulation in running):
            return False
        # Until more runs have come, two models may have failed on each other's only ones.
        return not any(simulation.failed_runs for simulation in running) or self._has_picture(self._found())

    def advance(self) -> bool:
        """Works on the model that is furthest behind. Returns whether the comparison has moved on."""
        before = self._done
        simulation = min(self._running.values(), key=lambda each: each.done)
        part = simulation.study
        try:
            simulation.advance()
            if simulation.is_finished:
                self._remembered[part] = self._finished[part] = _progress_of(simulation)
                self._running.pop(part).close()
        except UnfittedError as error:
            self._running.pop(part).close()
            if not (self.study.allows_gaps and (self._running or self._finished)):
                place = next(place for place, each in self.study.parts.items() if each == part)
                name = f"{self.study.models[place].name}: " * (len(self.study.models) > 1)
                raise UnfittedError(name + error.reason) from error
            self._failures[part] = f"it could not be fitted: {error.reason}"
            return True
        return self._done > before

    def progress(self) -> Progress[ComparisonStudy]:
        found, parts = self._found(), self.study.parts.items()
        if not self._has_picture(found):
            raise SimulationError("The models fail on different training sets, and have none in common.")
        return self.study.joined(
            found, {place: self._failures[part] for place, part in parts if part in self._failures}
        )

    def close(self) -> None:
        for simulation in self._running.values():
            simulation.close()

    @property
    def _done(self) -> int:
        return min((simulation.done for simulation in self._running.values()), default=self.study.runs)

    def _found(self) -> dict[int, ModelProgress]:
        found = self._finished | {part: _progress_of(each) for part, each in self._running.items()}
        return {place: found[part] for place, part in self.study.parts.items() if part in found}

    def _has_picture(self, found: dict[int, ModelProgress]) -> bool:
        """Whether there is a training set on which every model has kept its fit."""
        parts = list(found.values())
        return all(
            len(columns) and columns[0] < part.progress.summary.picture.fits.shape[1]
            for part, columns in zip(parts, shared_runs(parts), strict=True)
        )


def _progress_of(simulation: Simulation[Part]) -> ModelProgress:
    return ModelProgress(simulation.progress(), simulation.fitted_runs)
