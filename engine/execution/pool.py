"""Worker processes for scikit-learn loops, which would hold the GIL and starve the window in a thread."""

import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from functools import cached_property
from multiprocessing import resource_tracker
from multiprocessing.context import SpawnContext, SpawnProcess
from types import ModuleType
from typing import Any

from engine.execution.memory import keep_memory_low

_MAX_WORKERS = 8
# An unwanted fit may run this long before its worker is killed: a new worker takes about as long to start.
_GRACE_SECONDS = 1.5
# The window lets its processes go after this long without work, as each holds 60 to 200 MB.
IDLE_SECONDS = 120.0
# The exit code that is reported for a worker that ended with 0. No real code is this large.
_QUIET_EXIT = 1 << 32


class Workers:
    """Fits on an executor that somebody else owns, `size` at a time."""

    # Whether they all draw on this machine's memory.
    is_local = False

    def __init__(self, executor: Any, size: int | None) -> None:
        self._size, self._executor = size, executor
        self._unfinished: set[Future] = set()

    @cached_property
    def size(self) -> int:
        return self._size or min(usable_cores(), _MAX_WORKERS)

    def start(self) -> None:
        pass

    @property
    def has_room(self) -> bool:
        """Abandoned work counts too, so that a dragged slider builds no backlog."""
        return len(self._unfinished) < 2 * self.size

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future:
        return self._counted(self._executor.submit(function, *arguments))

    def abandon(self, futures: Iterable[Future]) -> None:
        for future in futures:
            future.cancel()

    def close(self) -> None:
        self.abandon(self._unfinished.copy())

    def _counted(self, future: Future) -> Future:
        """Only until it is done, so that a result that nobody wants is freed."""
        self._unfinished.add(future)
        future.add_done_callback(self._unfinished.discard)
        return future


class Pool(Workers):
    """Our own processes. Starts on first use, and again after `close`."""

    is_local = True

    def __init__(self, size: int | None = None) -> None:
        super().__init__(None, size)

    def start(self) -> None:
        from pebble import ProcessPool

        if self._executor is None or not self._executor.active:
            context: Any = _WorkerContext()
            self._executor = ProcessPool(self.size, initializer=_prepare_worker, context=context)
            with ctrl_c_held():
                self._unfinished = set()
                self._counted(self._executor.schedule(os.getpid))

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future:
        import cloudpickle

        self.start()
        # A table's cells may be of classes that only the caller's script or notebook has.
        return self._counted(self._executor.schedule(_call, [cloudpickle.dumps((function, arguments))]))

    def abandon(self, futures: Iterable[Future]) -> None:
        for future in futures:
            _cancel_if_slow(future)

    def close(self) -> None:
        if self._executor is not None:
            for future in self._unfinished.copy():
                future.cancel()
            self._executor.stop()
            self._executor.join()
            self._executor, self._unfinished = None, set()


def ending_of(exit_code: int) -> str:
    return f"signal {-exit_code}" if exit_code < 0 else f"exit code {exit_code % _QUIET_EXIT}"


def usable_cores() -> int:
    """A container's quota, a cluster's scheduler or `taskset` may allow fewer than the machine has."""
    from joblib import cpu_count

    return int(cpu_count())


class _Worker(SpawnProcess):
    def start(self) -> None:
        """With the caller's script out of sight, so that the worker does not run it again."""
        script, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
        try:
            super().start()
        finally:
            sys.modules["__main__"] = script

    @property
    def exitcode(self) -> int | None:
        """pebble takes an exit with 0 for a planned one, and would wait for ever for the worker's fit."""
        code = super().exitcode
        return _QUIET_EXIT if code == 0 else code


class _WorkerContext(SpawnContext):
    Process = _Worker


def _call(pickled: bytes) -> Any:
    function, arguments = pickle.loads(pickled)
    return function(*arguments)


@contextmanager
def ctrl_c_held() -> Iterator[None]:
    """Blocks Ctrl+C. New workers inherit the block, which covers the time until they ignore the signal."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # Starting it later would let the signal through again.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _cancel_if_slow(future: Future) -> None:
    if future.done():
        return
    was_running = future.running()
    timer = threading.Timer(_GRACE_SECONDS, future.cancel if was_running else lambda: _cancel_if_slow(future))
    timer.daemon = True
    future.add_done_callback(lambda _: timer.cancel())
    timer.start()


def _prepare_worker() -> None:
    # Ctrl+C reaches the whole process group; the parent decides what stops.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # What a model prints must not land in the JSON on the standard output.
    sys.stdout = sys.stderr
    with suppress(OSError):  # A windowed executable has neither stream.
        os.dup2(2, 1)
    # A model may start processes of its own, which a daemon may not.
    multiprocessing.current_process().daemon = False
    os.environ.update(dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"))
    keep_memory_low()
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    if sys.platform != "win32":
        # There is a worker for each core, so the window must go first.
        os.nice(5)

    import sklearn.linear_model
    import sklearn.neighbors
    import sklearn.tree
    from threadpoolctl import threadpool_limits

    threadpool_limits(1)
    if getattr(sys, "frozen", False):
        from joblib.parallel import ThreadingBackend, register_parallel_backend

        # A model's n_jobs would have joblib start `python -m`, and the executable is no Python.
        register_parallel_backend("loky", ThreadingBackend)
    # Settings are checked before they get here, and on small fits checking again is much of the time.
    sklearn.set_config(skip_parameter_validation=True)


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    if parent is not None:
        parent.join()
        os._exit(0)
