"""The thread in which the window's simulations run. The newest setup wins."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Event

from PySide6.QtCore import QThread, Signal

from engine.data.base import FormHints
from engine.data.tables.opening import guess_data
from engine.data.tables.preview import preview
from engine.data.tables.table import TableData
from engine.execution.pool import IDLE_SECONDS, Pool
from engine.execution.reader import Reader, ReadProgress, Sequel
from engine.execution.work import Plan, Work
from engine.labs.base.lab import AnyLab
from engine.labs.base.setup import Setup
from engine.messages import SetupError, SimulationError
from engine.models.remedies import first_model

_SECONDS_BETWEEN_RESULTS = 0.1
_SECONDS_FOR_FIRST_RESULT = 0.3
# A drag that pauses for this long has come to rest.
SECONDS_OF_REST = 0.12
Setups = list[tuple[AnyLab, Setup]]


@dataclass(frozen=True)
class Request:
    ticket: int
    lab: AnyLab
    setup: Setup
    is_dragged: bool = False
    # Set once there is a first result, or once it is clear that none will come quickly.
    answered: Event = field(default_factory=Event)


class Runner(QThread):
    """Its public methods are for the window's thread, and queue jobs for this one.

    Each signal about a request carries it, because signals already queued outlive a newer request.
    """

    hinted = Signal(object, object)
    # Whether the request's first result is fitted in this thread, and not by the workers.
    paced = Signal(object, bool)
    produced = Signal(object, object)
    failed = Signal(object, object)
    prepared = Signal(object)
    # The data, and a model that suits it, or None.
    opened = Signal(object, object)
    not_opened = Signal(str, object, bool)
    previewed = Signal(object, bool)
    # What a job given to `read` returned.
    was_read = Signal(object)
    # A ReadProgress, or None once no file is being read.
    reading = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.pool = Pool()
        self._jobs: SimpleQueue[Sequel] = SimpleQueue()
        self._work = Work()
        self._tickets = 0
        self._is_quick = True
        self._submitted = Event()
        self._request: Request | None = None
        self._next_result = 0.0
        # One for each purpose, so that opening a large file holds up no edit of the table in use.
        self._readers = tuple(Reader(self._jobs.put, self._show_reading) for _ in range(5))
        self._opener, self._loader, self._previewer, self._planner, self._ahead_planner = self._readers
        self._shown_reading: ReadProgress | None = None
        self._planned_ahead: tuple[Setups, list[Plan]] = [], []
        self._ahead: list[Plan] = []
        self._in_preparation: Plan | None = None

    def submit(self, lab: AnyLab, setup: Setup, is_dragged: bool = False) -> Request:
        self._tickets += 1
        request = Request(self._tickets, lab, setup, is_dragged)
        self._plan_with(self._planner, [setup], partial(self._plan, request))
        self._submitted.set()
        return request

    def wait_if_quick(self, request: Request) -> bool:
        """Waits for a first result, unless the fits are left to the workers."""
        return self._is_quick and request.answered.wait(_SECONDS_FOR_FIRST_RESULT)

    def withdraw(self) -> None:
        """Gives up the request in hand, without a new one."""
        self._tickets += 1
        self._jobs.put(self._give_up)
        self._submitted.set()

    def stop(self) -> None:
        """Stops the simulation, and the reading of any file."""
        self._tickets += 1
        for reader in self._readers:
            reader.stop()
        self._jobs.put(self._give_up)

    def prepare(self, setups: Setups) -> None:
        """Works on these whenever nothing else is wanted, so that they are ready when they are."""
        self._plan_with(
            self._ahead_planner, [setup for _, setup in setups], partial(self._plan_ahead, setups)
        )

    def open_file(self, path: str, as_scores: bool) -> None:
        self._opener.submit(object(), Path(path).name, partial(self._open, path, as_scores))

    def read(self, name: str, job: Callable[[], object]) -> None:
        """Runs a job that reads the file `name`, with its progress shown as when one is opened."""
        self._opener.submit(object(), name, lambda: partial(self.was_read.emit, job()))

    def load(self, name: str, job: Callable[[], object]) -> None:
        """As `read`, for a model's file, so that opening it and opening a table do not cancel each other."""
        self._loader.submit(object(), name, lambda: partial(self.was_read.emit, job()))

    def preview(self, data: TableData, is_reread: bool, is_correction: bool) -> None:
        """`is_correction` comes back with the preview."""

        def job() -> Sequel:
            return partial(self.previewed.emit, preview(data, is_reread), is_correction)

        self._previewer.submit(data.file_key, data.label, job)

    def warm_up(self) -> None:
        self._jobs.put(self.pool.start)

    def shut_down(self, milliseconds: int) -> bool:
        """Returns whether the thread ended in time."""
        self.requestInterruption()
        self.stop()
        return self.wait(milliseconds)

    def run(self) -> None:
        while not self.isInterruptionRequested():
            try:
                if not self._jobs.empty() or not (self._work.is_busy or self._ahead):
                    self._next_job()()
                elif self._work.is_busy and not self._in_preparation:
                    self._advance()
                else:
                    self._work_ahead()
            except Exception as error:  # Whatever went wrong, the next edit must still work.
                self._fail(self._request, error)
        self._give_up()
        self.pool.close()

    def _next_job(self) -> Sequel:
        try:
            return self._jobs.get(timeout=IDLE_SECONDS)
        except Empty:
            return self.pool.close

    def _plan_with(self, reader: Reader, setups: list[Setup], job: Callable[[], Sequel]) -> None:
        """Planning that needs no file stays in this thread, which spares each move of a drag a handover."""
        files = [setup.data for setup in setups if setup.data.file_key]
        if files:
            reader.submit(frozenset(data.file_key for data in files), files[0].label, job)
        else:
            reader.stop()
            self._jobs.put(lambda: job()())

    def _plan(self, request: Request) -> Sequel:
        """May run in a reader's thread."""
        if request.ticket != self._tickets:
            return lambda: None
        lab, setup = request.lab, request.setup
        try:
            with suppress(SetupError):
                setup = setup.for_fitting()
            hints = lab.hints(setup)
            try:
                plan = replace(Plan.of(lab, setup, allows_gaps=True), setup=request.setup)
            except SetupError as error:
                return partial(self._refuse, request, hints, error)
            return partial(self._begin, request, hints, plan)
        except Exception as error:
            return partial(self._fail, request, error)

    def _refuse(self, request: Request, hints: FormHints, error: SetupError) -> None:
        self.hinted.emit(request, hints)
        self._fail(request, error)

    def _begin(self, request: Request, hints: FormHints, plan: Plan) -> None:
        self._request, self._in_preparation = request, None
        self.hinted.emit(request, hints)
        self._answer(request, plan)
        self._submitted.clear()
        request.answered.set()
        if request.is_dragged and self._is_quick and request.ticket == self._tickets:
            # Fitting on would take the GIL from the window, which is drawing. Its next move ends the wait.
            self._submitted.wait(SECONDS_OF_REST)

    def _answer(self, request: Request, plan: Plan) -> None:
        work = self._work
        work.begin(plan, self.pool)
        self._is_quick, self._next_result = work.is_quick, 0
        if work.is_busy:
            self.paced.emit(request, self._is_quick)
        if not self._is_quick:
            request.answered.set()
        if work.has_result:
            self._report()
        # Newer requests wait a moment for a first result, or a steady drag would never show anything.
        deadline = time.monotonic() + _SECONDS_FOR_FIRST_RESULT
        while not self._next_result and time.monotonic() < deadline:
            self._advance()

    def _advance(self) -> None:
        if self._work.advance() and (not self._work.is_busy or time.monotonic() >= self._next_result):
            self._report()

    def _report(self) -> None:
        self.produced.emit(self._request, self._work.result())
        self._next_result = time.monotonic() + _SECONDS_BETWEEN_RESULTS

    def _fail(self, request: Request | None, error: Exception) -> None:
        if not isinstance(error, SetupError | SimulationError):
            logging.getLogger(__name__).error("A simulation failed", exc_info=error)
        self._give_up()
        self.failed.emit(request, error)
        if request:
            request.answered.set()

    def _give_up(self) -> None:
        self._work.close()
        self._ahead, self._in_preparation = [], None

    def _plan_ahead(self, setups: Setups) -> Sequel:
        """May run in a reader's thread. The same steps are asked for at every edit, and planned once."""
        planned, plans = self._planned_ahead
        if planned != setups:
            plans = []
            for lab, setup in setups:
                # A fault is reported when its step is reached.
                with suppress(SetupError):
                    plans.append(Plan.of(lab, setup, allows_gaps=True))
            self._planned_ahead = setups, plans
        return partial(self._set_ahead, list(plans))

    def _set_ahead(self, plans: list[Plan]) -> None:
        self._ahead = plans

    def _work_ahead(self) -> None:
        plan = self._in_preparation or self._ahead[0]
        try:
            if self._in_preparation:
                self._work.advance()
            else:
                self._in_preparation = plan
                self._work.begin(plan, self.pool)
            if self._work.is_busy:
                return
            self.prepared.emit(plan.setup)
        except SimulationError:
            self._work.close()
        self._ahead, self._in_preparation = [other for other in self._ahead if other is not plan], None

    def _open(self, path: str, as_scores: bool) -> Sequel:
        """Runs in a reader's thread."""
        try:
            data = guess_data(path, as_scores)
        except SetupError as error:
            return partial(self.not_opened.emit, path, error, as_scores)
        with suppress(SetupError):
            if isinstance(data, TableData):
                table = data.load()
                return partial(self.opened.emit, data, first_model(table.task, table.rows))
        return partial(self.opened.emit, data, None)

    def _show_reading(self) -> None:
        if self._planner.progress:
            # The simulation in hand is of an earlier setup, and would only slow the reading down.
            self._give_up()
        watched = self._opener, self._loader, self._planner, self._previewer
        progress = next(filter(None, (reader.progress for reader in watched)), None)
        if progress != self._shown_reading:
            self._shown_reading = progress
            self.reading.emit(progress)
