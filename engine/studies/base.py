"""What every study offers, and what its runs have come to so far."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar, cast

from engine.messages import Notice
from engine.studies.pacing import Pace

TrialT = TypeVar("TrialT")
SummaryT = TypeVar("SummaryT")
_TrialT_contra = TypeVar("_TrialT_contra", contravariant=True)
_SummaryT_co = TypeVar("_SummaryT_co", covariant=True)


class Accumulator(Protocol[_TrialT_contra, _SummaryT_co]):
    """Is given the trials in the order of their runs.

    One that may need more than two runs for a summary also has the property `is_ready`.
    """

    def add(self, runs: range, trial: _TrialT_contra) -> None: ...

    def summary(self) -> _SummaryT_co:
        """An immutable account of the runs added so far."""


class Study(Generic[TrialT, SummaryT]):
    """A frozen dataclass of all that the fitting depends on, tables included, and of nothing else."""

    # After this many failures in a row from the start, the rest are not tried.
    patience = 25

    # A field in some studies, and a property in others.
    if TYPE_CHECKING:

        @property
        def runs(self) -> int: ...

    @cached_property
    def pace(self) -> Pace:
        return Pace()

    @property
    def stages(self) -> tuple[int, ...]:
        """The runs at which later stages start. Each is fitted by the study that `continued` then gives."""
        return ()

    @property
    def head_start(self) -> int:
        """How many first runs are so quick that the simulation's thread fits them as the workers start."""
        return 0

    def continued(self, summary: SummaryT, stage: int) -> "Study[TrialT, SummaryT]":
        """`stage` counts the later ones from 0."""
        return self

    def trial(self, runs: range) -> TrialT:
        """Fits a batch of runs, perhaps in a worker process."""
        raise NotImplementedError

    def accumulator(self) -> Accumulator[TrialT, SummaryT]:
        raise NotImplementedError


class SingleRun(Study[TrialT, TrialT]):
    """A study of one run, whose trial is also its summary."""

    runs = 1

    def accumulator(self) -> Accumulator[TrialT, TrialT]:
        return _OnlyTrial()


class _OnlyTrial(Generic[TrialT]):
    def add(self, runs: range, trial: TrialT) -> None:
        self._trial = trial

    def summary(self) -> TrialT:
        return self._trial


StudyT_co = TypeVar("StudyT_co", bound=Study[Any, Any], covariant=True)


@dataclass(frozen=True)
class Progress(Generic[StudyT_co]):
    """A study after `done` of its runs."""

    study: StudyT_co
    done: int
    notices: tuple[Notice, ...]
    _summary: object
    # The longest fit so far of the user's own model, or 0.
    fit_seconds: float = 0

    @property
    def runs(self) -> int:
        return self.study.runs

    @property
    def summary(self: "Progress[Study[Any, SummaryT]]") -> SummaryT:
        """Of the type that the study declares."""
        return cast(SummaryT, self._summary)
