"""Measuring how long the fits of the user's own model take."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_log: ContextVar[list[float] | None] = ContextVar("fit_seconds", default=None)


@contextmanager
def fit_log() -> Iterator[list[float]]:
    """Collects the seconds of each `timed_fit` in this block and this thread."""
    seconds: list[float] = []
    token = _log.set(seconds)
    try:
        yield seconds
    finally:
        _log.reset(token)


@contextmanager
def timed_fit() -> Iterator[None]:
    started = time.perf_counter()
    yield
    if (seconds := _log.get()) is not None:
        seconds.append(time.perf_counter() - started)
