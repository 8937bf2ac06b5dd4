"""Keeps the runner working on the document, and passes on only what is still wanted."""

from collections.abc import Callable

from PySide6.QtCore import QCoreApplication, QEvent, QObject, QTimer, Signal

from engine.data.base import FormHints
from engine.execution.reader import ReadProgress
from engine.execution.runner import SECONDS_OF_REST, Request, Runner
from engine.labs import LABS
from engine.labs.base.result import Result
from engine.labs.base.setup import Setup
from gui.document import Document
from gui.prefetch import Prefetcher


class Session(QObject):
    hinted = Signal(object)
    result_ready = Signal(object)
    failed = Signal(object)
    state_changed = Signal()
    stopped = Signal()
    # A run has started after one that failed.
    retried = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.runner = Runner()
        self.result: Result | None = None
        # The results of the workspace's pins, as far as they have been run.
        self.pins: tuple[Result, ...] = ()
        self.fault: Exception | None = None
        # True from the start, so that the status bar shows progress before the first submit.
        self.is_running = True
        self.reading: ReadProgress | None = None
        self._document = document
        self._request: Request | None = None
        self._is_for_pin = False
        self._undrawn: tuple[Request, Result] | None = None
        # Results are cumulative, so of those that arrive between two frames only the last is drawn.
        self._frame = QTimer(self, singleShot=True, interval=0)
        self._frame.timeout.connect(self._pass_on)
        self.prefetcher = Prefetcher(document)
        self.prefetcher.answered.connect(self._on_prefetched)
        # Runs while the hand is shown results that were fitted ahead. The runner takes over when it rests.
        self._rest = QTimer(self, singleShot=True, interval=round(1000 * SECONDS_OF_REST))
        self._rest.timeout.connect(lambda: self._submit(document.setup))
        self.runner.hinted.connect(self._on_hints)
        self.runner.paced.connect(self._on_pace)
        self.runner.produced.connect(self._on_result)
        self.runner.failed.connect(self._on_failure)
        self.runner.was_read.connect(self._call)
        self.runner.reading.connect(self._on_reading)
        document.changed.connect(self.restart)
        document.drag_ended.connect(self._on_release)
        self.runner.start()

    @property
    def pinned(self) -> Result | None:
        """The newest pin's result."""
        return self.pins[-1] if self.pins else None

    @property
    def is_settled(self) -> bool:
        """Whether the final result of the current setup has been passed on."""
        return self.result is not None and self.result.is_final

    @property
    def is_following_a_drag(self) -> bool:
        return self.is_running and self._document.is_dragging

    def restart(self) -> None:
        """A pinned setup that has no result yet, as in a lesson, is run first."""
        workspace, last = self._document.workspace, self.result
        at_hand = (
            [*self.pins, last] if last and (last.is_final or last.setup == workspace.setup) else self.pins
        )
        found = [next((each for each in at_hand if each.setup == pin), None) for pin in workspace.pins]
        self.pins = tuple(filter(None, found))
        self._is_for_pin = None in found
        setup = workspace.pins[found.index(None)] if self._is_for_pin else workspace.setup
        if self._document.is_dragging and not self._is_for_pin and self.prefetcher.expects(setup):
            if self._request:
                self.runner.withdraw()
            self._request = self._undrawn = None
            self._rest.start()
        else:
            self._submit(setup, self._document.is_dragging)
        self.result, self.fault, fault = None, None, self.fault
        self._set_running(True)
        if fault:
            self.retried.emit()

    def keep_up(self) -> None:
        """Draws a quick move's result before the next move is taken.

        Fitting and drawing share the GIL, so doing both at once would only leave the picture a move behind.
        """
        if self._rest.isActive():
            self.prefetcher.answer()
        elif self._document.is_dragging and self._request and self.runner.wait_if_quick(self._request):
            QCoreApplication.sendPostedEvents(self, QEvent.Type.MetaCall)
            self._pass_on()

    def warm_up(self) -> None:
        """Starts the processes, which takes a second or two, before they are needed."""
        self.prefetcher.warm_up()
        self.runner.warm_up()

    def shut_down(self, milliseconds: int) -> None:
        self.stop()
        self.prefetcher.close()
        self.runner.shut_down(milliseconds)

    def stop(self) -> None:
        self._rest.stop()
        self.prefetcher.forget_moves()
        self.runner.stop()
        self.reading = None
        self._set_running(False)
        self.stopped.emit()

    def _submit(self, setup: Setup, is_dragged: bool = False) -> None:
        self._rest.stop()
        self.prefetcher.forget_moves()
        self._request = self.runner.submit(LABS[self._document.workspace.lab], setup, is_dragged)

    def _on_release(self) -> None:
        if self._rest.isActive():
            self._submit(self._document.setup)
        self.state_changed.emit()

    def _on_prefetched(self, result: Result) -> None:
        if result.setup is self._document.setup:
            self.result = result
        self.result_ready.emit(result)
        self.state_changed.emit()

    def _set_running(self, is_running: bool) -> None:
        self.is_running = is_running
        self.state_changed.emit()

    def _call(self, sequel: Callable[[], None]) -> None:
        sequel()

    def _on_reading(self, progress: ReadProgress | None) -> None:
        self.reading = progress
        self.state_changed.emit()

    def _on_hints(self, request: Request, hints: FormHints) -> None:
        if request is self._request and not self._is_for_pin:
            self.hinted.emit(hints)

    def _on_pace(self, request: Request, is_quick: bool) -> None:
        if request is self._request:
            self.prefetcher.set_useful(is_quick)

    def _on_result(self, request: Request, result: Result) -> None:
        self._undrawn = request, result
        self._frame.start()

    def _pass_on(self) -> None:
        if self._undrawn is None or self._request is None:
            return
        (request, result), self._undrawn = self._undrawn, None
        if not self.is_running:
            return
        if self._is_for_pin:
            if request is self._request and result.is_final:
                self.pins += (result,)
                self.restart()
        elif request is self._request:
            self.result = result
            self.result_ready.emit(result)
            self._set_running(not result.is_final)
        elif self._document.is_dragging and request.lab is self._request.lab:
            # In a drag each result is for an earlier move. Dropping them would show nothing until it ends.
            self.result_ready.emit(result)

    def _on_failure(self, request: Request, error: Exception) -> None:
        if request is self._request:
            self.fault = error
            self._set_running(False)
            self.failed.emit(error)
