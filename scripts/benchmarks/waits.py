"""The waits of a lecturer and of a practitioner: the slowest built-in step, and a diagnosis beside 0.1's."""

import json
import subprocess
import sys
import tarfile
import tempfile
from functools import partial
from io import BytesIO
from pathlib import Path

from benchmarks.diagnoses import settings, write_table
from benchmarks.table import Line, Table
from benchmarks.timing import cpu_seconds, duration, warm_up
from engine import api
from engine.document.lesson import Step
from engine.document.lesson_file import BUILT_IN, find_lesson, load_lesson

_ROOT = Path(__file__).parents[2]
_RELEASE = "61e5407"
_MAX_UNITS = 3
# Run in either version's folder. What both import is loaded before the clock starts.
_DIAGNOSE = """
import json, sys, time
import sklearn.compose, sklearn.ensemble, sklearn.kernel_ridge, sklearn.neighbors
from engine.api import run
started = time.process_time()
run("diagnose", json.loads(sys.argv[1])).to_json()
print(time.process_time() - started)
"""


def _unit() -> float:
    from sklearn.datasets import make_friedman1
    from sklearn.ensemble import RandomForestRegressor

    forest, table = RandomForestRegressor(200, random_state=0), make_friedman1(1000, noise=1, random_state=0)
    return cpu_seconds(partial(forest.fit, *table))


def _compute(step: Step) -> None:
    for setup in (*step.pins, step.setup):
        api.run(step.lab, dict(setup)).to_json()


def step_seconds() -> dict[str, float]:
    warm_up(
        partial(api.run, "tradeoff", {"data.path": "example:diabetes", "model.kind": "boosting", "runs": 2})
    )
    return {
        f"{name} {number}": cpu_seconds(partial(_compute, step), repeats=1)
        for name in BUILT_IN
        for number, step in enumerate(load_lesson(find_lesson(name)).steps, 1)
    }


def _slowest_step() -> Line:
    before, seconds, after = _unit(), step_seconds(), _unit()
    name, unit = max(seconds, key=seconds.__getitem__), (before + after) / 2
    return _line(f"{name}, with its pins, beside one forest", seconds[name], unit, _MAX_UNITS)


def _beside_the_release(rows: int, has_classes: bool) -> Line:
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", _RELEASE], cwd=_ROOT)
        with tarfile.open(fileobj=BytesIO(archive)) as files:
            files.extractall(folder, filter="data")
        write_table(table := Path(folder, "table.csv"), rows, has_classes)
        command = [sys.executable, "-c", _DIAGNOSE, json.dumps(settings(table))]
        # In turn, and the better of two, so that a busy moment does not count against one side.
        times = [float(subprocess.check_output(command, cwd=at)) for at in (_ROOT, folder) * 2]
        ours, theirs = min(times[::2]), min(times[1::2])
    return _line(
        f"{rows:,} rows, {'two classes' if has_classes else 'a quantity'}, beside 0.1", ours, theirs, 1
    )


def _line(title: str, ours: float, theirs: float, most: float) -> Line:
    cells = title, duration(ours), duration(theirs), f"{ours / theirs:.2f}x", f"{most:g}x"
    return Line(cells, ours <= most * theirs)


TABLE = Table(
    "Processor time on one thread. The forest is scikit-learn's, of 200 trees on 1,000 rows of Friedman 1.\n"
    "The diagnoses are of 5-NN on 19 features.",
    ("Wait", "bvlab", "The other", "Ratio", "At most"),
    {
        "slowest-step": _slowest_step,
        **{
            f"release-{'classes-' * has_classes}{rows}": partial(_beside_the_release, rows, has_classes)
            for has_classes in (False, True)
            for rows in (1000, 10_000)
        },
    },
)
