"""Processor time on one thread, which other programs' load hardly changes."""

import time
import warnings
from collections.abc import Callable
from statistics import median

_MAX_REPEATS = 7
_ENOUGH_SECONDS = 2


def warm_up(work: Callable[[], object]) -> None:
    """Loads the modules that the work needs, so that they are not timed."""
    with warnings.catch_warnings(action="ignore"):
        work()


def cpu_seconds(work: Callable[[], object], repeats: int = _MAX_REPEATS) -> float:
    """The median of a few repeats, or of one if it is long."""
    times: list[float] = []
    with warnings.catch_warnings(action="ignore"):
        while len(times) < repeats and sum(times) < _ENOUGH_SECONDS:
            started = time.process_time()
            work()
            times.append(time.process_time() - started)
    return median(times)


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.1f} s"
