"""Running a study a little at a time, in this thread or in the pool."""

import time
import warnings
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import Future, wait
from dataclasses import dataclass, replace
from typing import Any, Generic

from engine.execution.pool import Pool
from engine.messages import Notice, NoticeWarning, SimulationError
from engine.models.batch import UnconvergedWarning
from engine.studies.base import Progress, Study, StudyT_co

_CHUNK_SECONDS = 0.05
_PATIENCE_SECONDS = 0.01


@dataclass(frozen=True)
class Outcome:
    runs: range
    trial: Any = None
    failure: str | None = None
    unconverged: int = 0
    notices: tuple[Notice, ...] = ()


class Simulation(Generic[StudyT_co]):
    """Runs are added up in order and in fixed batches, so no result depends on timing or on the workers."""

    def __init__(self, study: StudyT_co, pool: Pool | None = None) -> None:
        self.study = study
        self.done = 0
        self._failed = 0
        self._failure = ""
        self._unconverged = 0
        self._accumulator = study.accumulator()
        self._notices: dict[Notice, None] = {}
        self._outcomes = _pooled(study, pool) if pool and not study.pace.is_quick else _inline(study)

    @property
    def is_finished(self) -> bool:
        return self.done == self.study.runs

    @property
    def has_result(self) -> bool:
        return self.done - self._failed >= (1 if self.is_finished else 2)

    def advance(self) -> bool:
        """Work or wait briefly. Returns whether any run arrived."""
        outcomes = next(self._outcomes)
        for outcome in outcomes:
            self.done += len(outcome.runs)
            if outcome.failure is None:
                self._accumulator.add(outcome.runs, outcome.trial)
                self._unconverged += outcome.unconverged
                self._notices |= dict.fromkeys(outcome.notices)
            else:
                self._failed += len(outcome.runs)
                self._failure = self._failure or outcome.failure
        if self._failed == self.study.runs:
            raise SimulationError(f"The model could not be fitted: {self._failure}")
        return bool(outcomes)

    def progress(self) -> Progress[StudyT_co]:
        notices = list(self._notices)
        if self._failed:
            text = f"{self._failed:,} of {self.done:,} training sets are left out. Their fit failed: "
            notices.append(Notice("failed-fits", text + self._failure))
        if self._unconverged:
            text = (
                f"On {self._unconverged:,} of {self.done:,} training sets, an iterative fit stopped early. "
            )
            notices.append(Notice("not-converged", text + "A larger α, or more epochs for a network, helps."))
        return Progress(self.study, self.done, tuple(notices), self._accumulator.summary())

    def close(self) -> None:
        self._outcomes.close()


def _attempt(study: Study, runs: range) -> list[Outcome]:
    try:
        return [Outcome(runs, study.trial(runs))]
    except Exception as error:  # A model may fail in any way; the failure is counted and reported.
        if len(runs) > 1:
            return [outcome for run in runs for outcome in _attempt(study, range(run, run + 1))]
        return [Outcome(runs, failure=(str(error) or type(error).__name__).splitlines()[0])]


def _batches(runs: range, size: int) -> Iterator[range]:
    return (runs[start : start + size] for start in range(0, len(runs), size))


def _watch(study: Study, runs: range) -> list[Outcome]:
    """As `_attempt`, with what the fits warn of. Catching warnings is not safe beside other threads."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        outcomes = _attempt(study, runs)
    stopped: set[int] = set()
    notices: dict[Notice, None] = {}
    for warning in caught or ():
        if isinstance(warning.message, UnconvergedWarning):
            stopped |= warning.message.runs if len(runs) > 1 else {runs[0]}
        elif isinstance(warning.message, NoticeWarning):
            notices[warning.message.notice] = None
        elif warning.category.__name__ == "ConvergenceWarning":
            stopped.add(runs[0])
    return [
        replace(outcome, unconverged=len(stopped.intersection(outcome.runs)), notices=tuple(notices))
        for outcome in outcomes
    ]


def _loop(study: Study, runs: range) -> tuple[list[Outcome], float]:
    """One batch or one run at a time, and the seconds that each took."""
    started, batches = time.perf_counter(), list(_batches(runs, study.pace.batch or 1))
    outcomes = [outcome for batch in batches for outcome in _watch(study, batch)]
    return outcomes, (time.perf_counter() - started) / len(batches)


def _inline(study: Study) -> Generator[list[Outcome], None, None]:
    for runs in _batches(range(study.runs), study.pace.batch or 1):
        yield _attempt(study, runs) if study.pace.is_quick else _watch(study, runs)


def _pooled(study: Study, pool: Pool) -> Generator[list[Outcome], None, None]:
    pending: deque[Future] = deque()
    start = 0
    step = batch = study.pace.batch or 1
    max_pending = study.pace.max_at_once or 4 * pool.size
    try:
        while start < study.runs or pending:
            while start < study.runs and len(pending) < max_pending and pool.has_room:
                pending.append(pool.submit(_loop, study, range(start, min(start + step, study.runs))))
                start += step
            if not pending:
                time.sleep(_PATIENCE_SECONDS)
            if not pending or not wait([pending[0]], _PATIENCE_SECONDS).done:
                yield []
                continue
            try:
                outcomes, seconds = pending.popleft().result()
            except Exception as error:
                pool.close()
                raise SimulationError(
                    f"A worker process stopped ({error}). It may have run out of memory."
                ) from None
            step = batch * max(1, int(_CHUNK_SECONDS / seconds))
            yield outcomes
    finally:
        pool.abandon(pending)
