"""What a ridge sweep costs on tables whose categories make hundreds of columns."""

import csv
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.table import Line, Table
from benchmarks.timing import cpu_seconds, duration, warm_up
from engine import api

_FIRST_RUNS = 2
_MAX_RATIO = 2
_MAX_SECONDS = 3


def measure(rows: int, columns: int, values: int) -> Line:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "categories.csv"
        _write(path, rows, columns, values)
        settings = {"data": {"path": str(path), "target": "y"}, "model": {"kind": "linear", "alpha": 1}}
        sweep, single = (
            partial(api.run, "tradeoff", {**settings, "runs": _FIRST_RUNS, **only})
            for only in ({}, {"sweep.values": [1]})
        )
        warm_up(sweep)
        whole, one = cpu_seconds(sweep), cpu_seconds(single)
    cells = (
        f"{rows:,} rows, {columns} × {values} values",
        duration(one),
        duration(whole),
        f"{whole / one:.1f}x",
    )
    return Line(cells, whole <= min(_MAX_RATIO * one, _MAX_SECONDS))


def _write(path: Path, rows: int, columns: int, values: int) -> None:
    draw = np.random.default_rng(0)
    codes = draw.integers(values, size=(rows, columns))
    targets = np.sin(codes).sum(axis=1) + draw.standard_normal(rows)
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow([*(f"c{column}" for column in range(columns)), "y"])
        writer.writerows([*(f"v{code}" for code in row), y] for row, y in zip(codes, targets, strict=True))


TABLE = Table(
    f"Processor time on one thread for Trade-off's first picture, of {_FIRST_RUNS} runs.\n"
    f"A sweep of every penalty may take {_MAX_RATIO}x as long as one, and {_MAX_SECONDS} s.",
    ("Categories", "One penalty", "Sweep", "Ratio"),
    {"one-category": partial(measure, 20_000, 1, 200), "many-categories": partial(measure, 2_000, 30, 30)},
)
