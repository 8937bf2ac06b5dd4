"""What ten times the runs cost in time and in memory."""

import tracemalloc
from functools import partial

from benchmarks.cases import CASES, RUNS, Case
from benchmarks.table import Line, Table
from benchmarks.timing import cpu_seconds, duration, warm_up

_MAX_TIME = 11
_MAX_MEMORY = 1.2


def measure(case: Case) -> Line:
    warm_up(partial(case.run, 2))
    few, many = (cpu_seconds(partial(case.run, runs)) for runs in (RUNS, 10 * RUNS))
    small, large = (_peak_megabytes(case, runs) for runs in (RUNS, 10 * RUNS))
    cells = (
        f"{duration(few)} → {duration(many)}",
        f"{many / few:.1f}x",
        f"{small:.1f} → {large:.1f} MB",
        f"{large / small:.2f}x",
    )
    return Line(cells, many <= _MAX_TIME * few and large <= _MAX_MEMORY * small)


def _peak_megabytes(case: Case, runs: int) -> float:
    tracemalloc.start()
    try:
        case.run(runs)
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


TABLE = Table(
    f"From {RUNS} runs to {10 * RUNS:,}: at most {_MAX_TIME}x the time and {_MAX_MEMORY}x the memory.\n"
    "Memory is what the run itself allocates, without the interpreter and its libraries.",
    ("Time", "Ratio", "Peak memory", "Ratio"),
    {
        f"runs-{name}": partial(measure, CASES[name])
        for name in ("polynomial", "knn", "forest", "learning-curve", "estimators-knn")
    },
)
