"""Times a diagnosis on tables of growing size, and against plain scikit-learn. See docs/diagnosis.md.

uv run python scripts/diagnosis_size.py
"""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import psutil

import engine
from engine.models.base import Model
from engine.studies.tuning import inner_count

FEATURES = 19
SIZES = (10_000, 100_000, 1_000_000)
COMPARED_SIZES = (1_000, 10_000)


def write_table(path: Path, rows: int) -> None:
    rng = np.random.default_rng(0)
    x = rng.normal(size=(rows, FEATURES))
    y = np.sin(2 * x[:, 0]) + x[:, 1] * x[:, 2] + x[:, 3] + rng.normal(size=rows)
    header = ",".join([*(f"x{place}" for place in range(FEATURES)), "y"])
    np.savetxt(path, np.column_stack([x, y]), "%.5f", ",", header=header, comments="")


def diagnose(path: str) -> Any:
    """Prints the seconds to the first picture and to the verdict, from before the file is read."""
    started, first = time.perf_counter(), 0.0
    for result in engine.stream("diagnose", {"data.path": path, "data.target": "y"}, parallel=True):  # noqa: B007
        first = first or time.perf_counter() - started
    used = result.to_json()["rows_used"]
    print(
        f"{used:,} used; first picture {first:.1f} s, verdict {time.perf_counter() - started:.1f} s", end=""
    )
    return result


def peak_memory(path: Path) -> float:
    """Of a diagnosis in a new process together with its workers, in MB."""
    process, peak = psutil.Popen([sys.executable, __file__, str(path)]), 0
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(
                peak, sum(member.memory_info().rss for member in (process, *process.children(recursive=True)))
            )
        time.sleep(0.1)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, "diagnose")
    return peak / 1e6


def plain_seconds(result: Any) -> float:
    """The same fits on the same folds, by scikit-learn's own calls with their defaults.

    Both sides pay for importing it, so call this in a process that has not done so yet.
    """
    started = time.perf_counter()
    from sklearn.base import clone
    from sklearn.dummy import DummyRegressor
    from sklearn.ensemble import BaggingRegressor
    from sklearn.model_selection import GridSearchCV, KFold, ShuffleSplit, cross_val_score, learning_curve
    from sklearn.pipeline import Pipeline

    study = result.findings.study
    x, y, splits = study.folds.x, study.folds.y, [(fold.train, fold.test) for fold in study.folds.each]
    options = {"scoring": "neg_mean_squared_error"}
    estimator = study.model.estimator(study.task, 0)
    shares = [0.5**halvings for halvings in range(study.halvings + 1)]
    learning_curve(estimator, x, y, train_sizes=shares, cv=splits, **options)
    for train, test in splits:
        for half in np.array_split(train, 2):
            clone(estimator).fit(x[half], y[half]).predict(x[test])
    cross_val_score(DummyRegressor(), x, y, cv=splits, **options)

    def plain(model: Model) -> Any:
        fitted = model.estimator(study.task, 0)
        return BaggingRegressor(fitted, model.bags) if model.bags else fitted

    for remedy in study.remedies:
        tuned, count = plain(remedy.model), inner_count(remedy.model, study.task, study.size(0))
        if len(remedy.candidates) > 1:
            inner = KFold(count) if count > 1 else ShuffleSplit(1, test_size=0.25, random_state=0)
            grid = {"model": list(map(plain, remedy.candidates))}
            tuned = GridSearchCV(Pipeline([("model", tuned)]), grid, cv=inner, **options)
        cross_val_score(tuned, x, y, cv=splits, **options)
    if leader := result.findings.leader:
        learning_curve(plain(leader.model), x, y, train_sizes=[0.25, 0.5], cv=splits * 2, **options)
    return time.perf_counter() - started


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for rows in SIZES:
            write_table(path, rows)
            print(f"{rows:,} rows, {path.stat().st_size / 1e6:.0f} MB: ", end="", flush=True)
            print(f", peak memory {peak_memory(path):,.0f} MB")
        for rows in COMPARED_SIZES:
            write_table(path, rows)
            print(f"{rows:,} rows: ", end="", flush=True)
            subprocess.run([sys.executable, __file__, str(path), "compare"], check=True)


if __name__ == "__main__":
    if sys.argv[2:]:
        print(f"; plain scikit-learn {plain_seconds(diagnose(sys.argv[1])):.1f} s")
    elif sys.argv[1:]:
        diagnose(sys.argv[1])
    else:
        main()
