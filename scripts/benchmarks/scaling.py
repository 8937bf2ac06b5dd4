"""What ten times the runs, rows or inputs cost in time and in memory."""

import time
import tracemalloc
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from benchmarks.cases import CASES, RUNS, STACKED_CASES, Case
from benchmarks.table import Line, Table
from benchmarks.timing import duration, warm_up

_MAX_TIME = 11
_MAX_MEMORY = 1.2
_ROUNDS = 5
_SIZED_RUNS = 32
# From 200 to 2,000, n log n grows 14 times.
_SORTING = 15
_ALL = CASES | STACKED_CASES

_Work = Callable[[], object]


def measure_runs(case: Case) -> Line:
    return _compare(partial(case.run, RUNS), partial(case.run, 10 * RUNS), _MAX_TIME, _MAX_MEMORY)


def measure_size(case: Case, setting: str, most_time: float) -> Line:
    small, large = (replace(case, data=case.data.changed(**{setting: size})) for size in (200, 2000))
    line = _compare(partial(small.run, _SIZED_RUNS), partial(large.run, _SIZED_RUNS), most_time, _MAX_TIME)
    return Line((*line.cells, f"{most_time}x"), line.holds)


def _compare(less: _Work, more: _Work, most_time: float, most_memory: float) -> Line:
    warm_up(more)
    few, many = sorted((_timed_pair(less, more) for _ in range(_ROUNDS)), key=lambda t: t[1] / t[0])[
        _ROUNDS // 2
    ]
    small, large = _peak_megabytes(less), _peak_megabytes(more)
    cells = (
        f"{duration(few)} → {duration(many)}",
        f"{many / few:.1f}x",
        f"{small:.1f} → {large:.1f} MB",
        f"{large / small:.2f}x",
    )
    return Line(cells, many <= most_time * few and large <= most_memory * small)


def _timed_pair(less: _Work, more: _Work) -> tuple[float, float]:
    """The short work is timed on both sides of the long, so a drift in the machine's speed meets both."""
    before, many, after = (_seconds(work, times) for work, times in ((less, 3), (more, 1), (less, 3)))
    return (before + after) / 2, many


def _seconds(work: _Work, times: int) -> float:
    started = time.process_time()
    for _ in range(times):
        work()
    return (time.process_time() - started) / times


def _peak_megabytes(work: _Work) -> float:
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


TABLE = Table(
    f"From {RUNS} runs to {10 * RUNS:,}: at most {_MAX_TIME}x the time and {_MAX_MEMORY}x the memory.\n"
    "Memory is what the run itself allocates, without the interpreter and its libraries.",
    ("Time", "Ratio", "Peak memory", "Ratio"),
    {
        f"runs-{name}": partial(measure_runs, _ALL[name])
        for name in (
            "polynomial",
            "knn",
            "forest",
            "learning-curve",
            "estimators-knn",
            "classes-tree",
            "inputs-ridge",
        )
    },
)
SIZE_TABLE = Table(
    f"From 200 rows or inputs to 2,000, over {_SIZED_RUNS} runs: at most {_MAX_TIME}x the memory.\n"
    f"The time may grow {_MAX_TIME}x, or {_SORTING}x where the method sorts.",
    ("Time", "Ratio", "Peak memory", "Ratio", "At most"),
    {
        row: partial(measure_size, _ALL[name], setting, most)
        for row, name, setting, most in (
            ("rows-polynomial", "polynomial", "n", _MAX_TIME),
            ("rows-knn", "knn", "n", _SORTING),
            ("rows-classes-knn", "classes-knn", "n", _SORTING),
            ("rows-classes-logistic", "classes-logistic", "n", _MAX_TIME),
            ("rows-classes-tree", "classes-tree", "n", _SORTING),
            ("rows-ridge", "inputs-ridge", "n", _MAX_TIME),
            ("rows-lasso", "inputs-lasso", "n", _MAX_TIME),
            ("width-ridge", "inputs-ridge", "p", _MAX_TIME),
            ("width-lasso", "inputs-lasso", "p", _MAX_TIME),
        )
    },
)
