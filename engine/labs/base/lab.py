"""The shape of a lab: a setup becomes a study, and the study's progress becomes a result."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, ClassVar, Generic, TypeVar

from engine.data.base import FormHints
from engine.labs.base.result import Result
from engine.labs.base.setup import SetupT
from engine.messages import SetupError
from engine.models.base import Model
from engine.studies.base import Progress, Study
from engine.studies.edited_fit import EditedFitStudy
from engine.task import Task

StudyT = TypeVar("StudyT", bound=Study[Any, Any])
# What one of `Lab.plan_sides` came to, or why it came to nothing.
Side = Progress[Any] | str
_FOR_CLASSES = frozenset({"class_weight", "calibrate"})


class Lab(Generic[SetupT, StudyT]):
    # Whether its fits always go to the workers, which can then start while the file is read.
    always_pools: ClassVar[bool] = False
    # Whether nothing would be left to show with the truth hidden.
    needs_truth: ClassVar[bool] = False
    setup: type[SetupT]

    def plan(self, setup: SetupT) -> StudyT:
        """The fitting that a setup needs. May read its file. Raises SetupError if the settings conflict."""
        raise NotImplementedError

    def plan_with_gaps(self, setup: SetupT) -> StudyT:
        """As `plan`, for the window: a lab may leave out what it cannot fit, and say so in its result."""
        return self.plan(setup)

    def plan_edited_fit(self, setup: SetupT, study: StudyT) -> EditedFitStudy | None:
        """The fits to points that were moved by hand. A study apart, so that a move refits nothing else."""
        return None

    def plan_sides(self, setup: SetupT) -> tuple[Study[Any, Any] | str, ...]:
        """Further studies, which end before any result is shown. A text says why one cannot be run."""
        return ()

    def with_sides(self, result: Result[SetupT], sides: Sequence[Side]) -> Result[SetupT]:
        raise NotImplementedError

    def report(self, setup: SetupT, progress: Progress[StudyT]) -> Result[SetupT]:
        """Arithmetic alone: it reads no file and fits no model."""
        raise NotImplementedError

    def hints(self, setup: SetupT) -> FormHints:
        """As much as can be said for the forms, even of a setup that `plan` refuses. May read its file."""
        hints = FormHints()
        with suppress(SetupError):
            hints |= setup.data.hints()
            hints |= self.lab_hints(setup)
        return hints

    def lab_hints(self, setup: SetupT) -> FormHints:
        return FormHints()

    def follow(self, old: SetupT, new: SetupT) -> SetupT:
        """`new`, with those of the lab's own settings reset that the edit from `old` has outdated."""
        return new


# The registry and the code that runs labs handle them all alike.
AnyLab = Lab[Any, Any]


def model_hints(model: Model, task: Task, n: int) -> FormHints:
    return FormHints(
        slider_tops={f"model.{name}": top for name, top in model.slider_tops(task, n).items()},
        hidden=frozenset(
            f"model.{name}" for name in model.unused | (frozenset() if task.classes else _FOR_CLASSES)
        ),
    )
