"""Each lab's time beside that of the plain scikit-learn loop, and of mlxtend."""

from collections.abc import Callable
from functools import partial

from benchmarks import loops
from benchmarks.cases import CASES, DATA, RUNS, STACKED_CASES, Case
from benchmarks.table import Line, Table
from benchmarks.timing import cpu_seconds, duration, warm_up

_BASELINE_RUNS = 50
_FEW_RUNS, _MANY_RUNS = 64, 320


def measure(case: Case) -> Line:
    make = loops.MAKERS[case.kind]
    warm_up(partial(case.run, 2))
    ours = cpu_seconds(partial(case.run, RUNS))
    if case.lab == "estimators":
        plain, theirs = _scaled(partial(loops.estimators, DATA, make, case.values[0])), None
    else:
        plain, theirs = (
            _scaled(partial(loop, DATA, make, case.values, case.sizes))
            for loop in (loops.sweep, loops.mlxtend_sweep)
        )
    cells = (
        case.title,
        duration(ours),
        duration(plain),
        f"{plain / ours:.0f}x",
        f"{case.least}x",
        f"{case.aim}x",
        f"{duration(theirs)}, {theirs / ours:.0f}x" if theirs else "",
    )
    return Line(cells, plain / ours >= case.least)


def measure_one_more(case: Case) -> Line:
    loop = partial(loops.pipeline_sweep, case.data, case.kind, case.values)
    warm_up(partial(case.run, 2))
    few, many = (cpu_seconds(partial(case.run, runs)) for runs in (_FEW_RUNS, _MANY_RUNS))
    ours, plain = (many - few) / (_MANY_RUNS - _FEW_RUNS), _scaled(loop) / RUNS
    cells = (
        f"{case.title}, n {case.data.n}",
        f"{ours * 1000:.2f} ms",
        duration(plain),
        f"{plain / ours:.0f}x",
        f"{case.least}x",
        f"{case.aim}x",
    )
    return Line(cells, plain / ours >= case.least)


def _scaled(loop: Callable[[int], object]) -> float:
    warm_up(partial(loop, 1))
    return cpu_seconds(partial(loop, _BASELINE_RUNS)) * RUNS / _BASELINE_RUNS


TABLE = Table(
    f"Processor time on one thread, for {RUNS} training sets of {DATA.n} points and {len(DATA.grid().x)} "
    f"query points.\nThe loop and mlxtend are timed on {_BASELINE_RUNS} training sets, and scaled to {RUNS}.",
    ("Sweep", "bvlab", "Loop", "Speed-up", "At least", "Aim", "mlxtend"),
    {name: partial(measure, case) for name, case in CASES.items()},
)
STACKED_TABLE = Table(
    f"Processor time on one thread for one more training set, between {_FEW_RUNS} and {_MANY_RUNS} of them.\n"
    f"The loop fits scaled pipelines, and predicts at {loops.QUERY_POINTS:,} points; bvlab at over 2,000.",
    ("Sweep", "bvlab", "Loop", "Speed-up", "At least", "Aim"),
    {name: partial(measure_one_more, case) for name, case in STACKED_CASES.items()},
)
