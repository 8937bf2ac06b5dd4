"""Reading a table beside pandas, and diagnosing it beside plain scikit-learn."""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.diagnoses import plain_fits, settings, write_table
from benchmarks.table import Line, Table
from benchmarks.timing import cpu_seconds, duration, warm_up
from engine import api
from engine.data.readers.rows import Dialect
from engine.data.tables import sheet

_MAX_OVER_PANDAS = 8
_MAX_SHARE_OF_PLAIN = 0.5


def reading(write: Callable[[Path], None], path: Path) -> Line:
    import pandas

    def read() -> None:
        sheet._read(path.read_bytes(), Dialect())

    write(path)
    warm_up(read)
    ours, theirs = cpu_seconds(read), cpu_seconds(partial(pandas.read_csv, path))
    return _line(f"{path.stat().st_size / 1e6:.0f} MB, beside pandas", ours, theirs, _MAX_OVER_PANDAS)


def on_one_core(rows: int, has_classes: bool, path: Path) -> Line:
    # Loaded before the threads are limited, and before the clock starts.
    for module in ("compose", "ensemble", "kernel_ridge", "neighbors"):
        import_module(f"sklearn.{module}")
    write_table(path, rows, has_classes)
    results: list[Any] = []
    ours = cpu_seconds(lambda: results.append(api.run("diagnose", settings(path))))
    found = results[0].findings
    theirs = cpu_seconds(partial(plain_fits, found.study.continued(found.evidence, 1)))
    title = f"{rows:,} rows{', two classes' * has_classes}, beside scikit-learn"
    return _line(title, ours, theirs, _MAX_SHARE_OF_PLAIN)


def on_every_core(rows: int, path: Path) -> Line:
    write_table(path, rows)
    (ours,), (theirs,) = (_cold_start(mode, path) for mode in ("bvlab", "plain"))
    return _line(f"{rows:,} rows, cold, beside scikit-learn with n_jobs", ours, theirs, _MAX_SHARE_OF_PLAIN)


def first_picture(rows: int, path: Path) -> Line:
    write_table(path, rows)
    ours, theirs = _cold_start("first", path)
    return _line(f"{rows:,} rows, cold, beside a worker's start", ours, theirs, 1)


def _write_full_precision(path: Path) -> None:
    import pandas

    pandas.DataFrame(np.random.default_rng(0).normal(size=(46_000, 20))).add_prefix("x").to_csv(
        path, index=False
    )


def _write_mixed(path: Path) -> None:
    """Decimals with some gaps, whole numbers and words."""
    import pandas

    rng, rows = np.random.default_rng(0), 244_000
    frame = pandas.DataFrame(rng.normal(size=(rows, 8)).round(4)).add_prefix("x")
    frame.loc[::50, "x1"] = np.nan
    words = {
        "region": rng.choice(["North East", "South", "West"], rows),
        "paid": rng.choice(["yes", "no"], rows),
    }
    frame.assign(count=rng.integers(900, size=rows), **words).to_csv(path, index=False)


def _cold_start(mode: str, path: Path) -> list[float]:
    command = [sys.executable, "-m", "benchmarks.diagnoses", mode, str(path)]
    printed = subprocess.check_output(command, cwd=Path(__file__).parents[1], text=True)
    return list(map(float, printed.split()))


def _line(title: str, ours: float, theirs: float, most: float) -> Line:
    return Line(
        (title, duration(ours), duration(theirs), f"{ours / theirs:.2f}x", f"{most:g}x"),
        ours <= most * theirs,
    )


def _with_file(measure: Callable[[Path], Line]) -> Line:
    with tempfile.TemporaryDirectory() as folder:
        return measure(Path(folder, "table.csv"))


_ROWS = {
    "csv-decimals": partial(reading, partial(write_table, rows=106_000)),
    "csv-full-precision": partial(reading, _write_full_precision),
    "csv-mixed": partial(reading, _write_mixed),
    "diagnose-1000": partial(on_one_core, 1000, False),
    "diagnose-10000": partial(on_one_core, 10_000, False),
    "diagnose-classes": partial(on_one_core, 1000, True),
    "diagnose-every-core": partial(on_every_core, 1000),
    "diagnose-first-picture": partial(first_picture, 1000),
}
TABLE = Table(
    "Processor time on one thread. Cold rows are by the clock, in a new process that uses every core.\n"
    "A diagnosis is of 5-NN on 19 features, with its tuned remedies.",
    ("Table", "bvlab", "The other", "Ratio", "At most"),
    {name: partial(_with_file, measure) for name, measure in _ROWS.items()},
)
