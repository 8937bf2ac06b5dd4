"""Telling whoever asked for a file how far its reading is, which is also their chance to stop it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

# A context variable, so that the readers need not pass a callback through every function.
_watcher: ContextVar[Callable[[float], None] | None] = ContextVar("watcher", default=None)


class Interrupted(BaseException):
    """Raised by a watcher to end the reading. No Exception, so that no reader takes it for a bad file."""


@contextmanager
def watched(watcher: Callable[[float], None]) -> Iterator[None]:
    """In this block and this thread, `watcher` is told the share that is done, from 0 to 1."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


@contextmanager
def phase(start: float, end: float) -> Iterator[None]:
    """What this block reports as 0 to 1 is that part of the whole."""
    outer = _watcher.get()
    with watched(lambda share: outer(start + share * (end - start)) if outer else None):
        yield


def report_progress(share: float) -> None:
    """May raise Interrupted."""
    if watcher := _watcher.get():
        watcher(share)
