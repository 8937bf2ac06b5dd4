"""The thread in which the window's work is done. The newest setup wins."""

import logging
import time
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from queue import SimpleQueue
from threading import Event
from typing import Any

from PySide6.QtCore import QThread, Signal

from engine.data import TableData
from engine.data.tables.opening import guess_data
from engine.data.tables.preview import preview
from engine.execution.pool import Pool
from engine.execution.simulation import Progress, Simulation, Study
from engine.labs.base.lab import Lab, Setup
from engine.messages import SetupError, SimulationError

_REMEMBERED_STUDIES = 8
_SECONDS_BETWEEN_RESULTS = 0.1
_SECONDS_FOR_FIRST_RESULT = 0.3
_SECONDS_OF_A_STILL_HAND = 0.12


@dataclass(frozen=True)
class Request:
    ticket: int
    lab: Lab[Any]
    setup: Setup
    is_dragged: bool = False
    answered: Event = field(default_factory=Event)


class Runner(QThread):
    """Each signal about a request carries it, because signals already queued outlive a newer request."""

    hinted = Signal(object, object)
    produced = Signal(object, object)
    failed = Signal(object, object)
    prepared = Signal(object)
    opened = Signal(object)
    not_opened = Signal(str, object, bool)
    previewed = Signal(object, bool)

    def __init__(self) -> None:
        super().__init__()
        self.pool = Pool()
        self._jobs: SimpleQueue[Callable[[], None]] = SimpleQueue()
        self._tickets = 0
        self._is_quick = True
        self._submitted = Event()
        self._request: Request | None = None
        self._simulation: Simulation | None = None
        self._remembered: OrderedDict[Study, Progress] = OrderedDict()
        self._next_result = 0.0
        self._ahead: list[tuple[Lab[Any], Setup]] = []
        self._is_ahead = False
        self._setup_ahead: Setup | None = None

    def submit(self, lab: Lab[Any], setup: Setup, is_dragged: bool = False) -> Request:
        self._tickets += 1
        request = Request(self._tickets, lab, setup, is_dragged)
        self._jobs.put(partial(self._begin, request))
        self._submitted.set()
        return request

    def wait_if_quick(self, request: Request) -> bool:
        """Waits for a first result, unless the fits are left to the workers."""
        return self._is_quick and request.answered.wait(_SECONDS_FOR_FIRST_RESULT)

    def stop(self) -> None:
        self.prepare([])
        self._jobs.put(self._drop_simulation)

    def prepare(self, setups: list[tuple[Lab[Any], Setup]]) -> None:
        """Works on these whenever nothing else is wanted, so that they are ready when they are."""
        self._jobs.put(partial(setattr, self, "_ahead", list(setups)))

    def open_file(self, path: str, as_scores: bool) -> None:
        self._jobs.put(partial(self._open, path, as_scores))

    def preview(self, data: TableData, is_reread: bool, is_correction: bool) -> None:
        """`is_correction` comes back with the preview."""
        self._jobs.put(lambda: self.previewed.emit(preview(data, is_reread), is_correction))

    def warm_up(self) -> None:
        self._jobs.put(self.pool.start)

    def shut_down(self, milliseconds: int) -> bool:
        """Returns whether the thread ended in time; it may be deep in a large file."""
        self.requestInterruption()
        self.stop()
        return self.wait(milliseconds)

    def run(self) -> None:
        while not self.isInterruptionRequested():
            try:
                if not self._jobs.empty() or not (self._simulation or self._ahead):
                    self._jobs.get()()
                elif self._simulation and not self._is_ahead:
                    self._advance(self._simulation)
                else:
                    self._work_ahead()
            except Exception as error:  # Whatever went wrong, the next edit must still work.
                if not isinstance(error, SetupError | SimulationError):
                    logging.getLogger(__name__).exception("A simulation failed")
                self._drop_simulation()
                self._ahead = []
                self.failed.emit(self._request, error)
        self._drop_simulation()
        self.pool.close()

    def _begin(self, request: Request) -> None:
        if request.ticket != self._tickets:
            return
        self._request = request
        try:
            self._answer(request)
        finally:
            self._submitted.clear()
            request.answered.set()
        if request.is_dragged and self._is_quick and request.ticket == self._tickets:
            # The window needs the GIL to draw this result, and the next move shows that it has.
            self._submitted.wait(_SECONDS_OF_A_STILL_HAND)

    def _answer(self, request: Request) -> None:
        self.hinted.emit(request, request.lab.hints(request.setup))
        study = request.lab.plan(request.setup)
        self._is_ahead = False
        if self._simulation and self._simulation.study == study:
            if self._simulation.has_result:
                self._report(study, self._simulation.progress())
            return
        self._drop_simulation()
        if study in self._remembered:
            self._remembered.move_to_end(study)
            self._is_quick = True
            self._report(study, self._remembered[study])
            return
        self._simulation = Simulation(study, self.pool)
        self._is_quick, self._next_result = self._simulation.is_quick, 0
        if not self._is_quick:
            request.answered.set()
        # Newer requests wait a moment for a first result, or a steady drag would never show anything.
        deadline = time.monotonic() + _SECONDS_FOR_FIRST_RESULT
        while self._simulation and not self._next_result and time.monotonic() < deadline:
            self._advance(self._simulation)

    def _advance(self, simulation: Simulation) -> None:
        if not (simulation.advance() and simulation.has_result):
            return
        if simulation.is_finished:
            self._report(simulation.study, self._remember(simulation))
        elif time.monotonic() >= self._next_result:
            self._report(simulation.study, simulation.progress())

    def _work_ahead(self) -> None:
        self._is_ahead = True
        try:
            if self._simulation is None:
                lab, self._setup_ahead = self._ahead[0]
                study = lab.plan(self._setup_ahead)
                if study in self._remembered:
                    self._remembered.move_to_end(study)
                    del self._ahead[0]
                    self.prepared.emit(self._setup_ahead)
                else:
                    self._simulation = Simulation(study, self.pool)
            elif self._simulation.advance() and self._simulation.is_finished:
                self._remember(self._simulation)
                self._ahead = [waiting for waiting in self._ahead if waiting[1] is not self._setup_ahead]
                self.prepared.emit(self._setup_ahead)
        except (SetupError, SimulationError):
            # The fault is reported when the setup's turn comes.
            self._drop_simulation()
            del self._ahead[:1]

    def _remember(self, simulation: Simulation) -> Progress:
        self._drop_simulation()
        progress = self._remembered[simulation.study] = simulation.progress()
        if len(self._remembered) > _REMEMBERED_STUDIES:
            self._remembered.popitem(last=False)
        return progress

    def _report(self, study: Study, progress: Progress) -> None:
        assert self._request is not None
        self.produced.emit(self._request, self._request.lab.report(self._request.setup, study, progress))
        self._next_result = time.monotonic() + _SECONDS_BETWEEN_RESULTS

    def _drop_simulation(self) -> None:
        if self._simulation:
            self._simulation.close()
        self._simulation = None

    def _open(self, path: str, as_scores: bool) -> None:
        try:
            self.opened.emit(guess_data(path, as_scores))
        except SetupError as error:
            self.not_opened.emit(path, error, as_scores)
