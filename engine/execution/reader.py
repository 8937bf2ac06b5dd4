"""A thread for the jobs that read a file, so that no simulation waits for one."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from queue import SimpleQueue
from threading import Event, Thread

from engine.data.readers.progress import Interrupted, watched

# Done in the runner's thread, with what a job has read.
Sequel = Callable[[], None]


@dataclass(frozen=True)
class ReadProgress:
    name: str
    percent: int


class Reader:
    """Jobs on one subject run in turn. A job on another subject interrupts them, and does not wait for them.

    `post` hands a sequel to the runner's thread, in which `on_progress` is called too.
    """

    def __init__(self, post: Callable[[Sequel], None], on_progress: Callable[[], None]) -> None:
        self._post, self._on_progress = post, on_progress
        self._lane: _Lane | None = None

    @property
    def progress(self) -> ReadProgress | None:
        """None unless a file is being parsed."""
        lane = self._lane
        return lane.progress if lane else None

    def submit(self, subject: Hashable, name: str, job: Callable[[], Sequel]) -> None:
        if self._lane is None or self._lane.subject != subject:
            self.stop()
            self._lane = _Lane(subject, name, self._post, self._on_progress)
        self._lane.jobs.put(job)

    def stop(self) -> None:
        lane, self._lane = self._lane, None
        if lane:
            lane.stopped.set()
            lane.jobs.put(None)
            self._post(self._on_progress)


class _Lane:
    def __init__(
        self, subject: Hashable, name: str, post: Callable[[Sequel], None], on_progress: Callable[[], None]
    ) -> None:
        self.subject, self._name, self._post, self._on_progress = subject, name, post, on_progress
        self.jobs: SimpleQueue[Callable[[], Sequel] | None] = SimpleQueue()
        self.stopped = Event()
        self.progress: ReadProgress | None = None
        # A daemon, so that quitting never waits for a library that is deep in a large file.
        Thread(target=self._run, name="reader", daemon=True).start()

    def _run(self) -> None:
        with suppress(Interrupted), watched(self._watch):
            while (job := self.jobs.get()) and not self.stopped.is_set():
                try:
                    sequel = job()
                except Exception as error:  # The runner reports it.
                    sequel = partial(_raise, error)
                self._set_progress(None)
                self._post(partial(self._unless_stopped, sequel))

    def _watch(self, share: float) -> None:
        if self.stopped.is_set():
            raise Interrupted
        # A file that is gone through twice must not send the bar backwards.
        percent = max(int(100 * share), self.progress.percent if self.progress else 0)
        self._set_progress(ReadProgress(self._name, percent))

    def _set_progress(self, progress: ReadProgress | None) -> None:
        if progress != self.progress:
            self.progress = progress
            self._post(self._on_progress)

    def _unless_stopped(self, sequel: Sequel) -> None:
        if not self.stopped.is_set():
            sequel()


def _raise(error: Exception) -> None:
    raise error
