"""Holds Compare's winner and intervals to the truth. docs/comparing.md has the figures.

uv run --group study python scripts/compare_study.py
"""

import warnings
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace

import numpy as np
from real_tables import TEST, Problem
from scipy.signal import lfilter
from threadpoolctl import threadpool_limits

from engine.data.dataset import Dataset
from engine.data.labels import Labels
from engine.evaluation.folds import make_folds
from engine.evaluation.metrics import METRICS, Metric, squared_metric
from engine.evaluation.paired import Paired
from engine.evaluation.scoring import fit_and_score
from engine.evaluation.splitters import Split
from engine.models.base import Model
from engine.models.families.knn import Neighbours
from engine.models.families.linear import Linear
from engine.models.families.tree import Tree
from engine.task import Task

_SIMULATED_SAMPLES, _REAL_SAMPLES, _REAL_ROWS = 600, 15, 600
_LINE = Linear(alpha=1)
# Each has the rows' kind, their number, the model, how many copies of it compete, and the metric.
_EQUALS = (
    ("plain", 120, _LINE, 2, "mse"),
    ("plain", 120, _LINE, 5, "mae"),
    ("plain", 300, Neighbours(k=1), 2, "mse"),
    ("classes", 150, _LINE, 2, "auc"),
    ("classes", 150, Neighbours(k=5), 2, "error"),
    ("rare", 200, _LINE, 2, "auc"),
    ("noise", 200, _LINE, 2, "auc"),
    ("groups", 240, _LINE, 2, "mse"),
    ("time", 400, _LINE, 2, "mse"),
)
_ON_REAL = Linear(alpha=30), Neighbours(k=15), Tree(depth=4)


def _paired(entries: Sequence[tuple[Model, Dataset]], metric: Metric, seed: int) -> Paired:
    """As the lab scores them, without the fits that only its curves need."""
    folds = make_folds(entries[0][1], entries[0][1].rows, seed)
    splits = [Split(fold.train, fold.test) for fold in folds.each]
    losses = [
        [fit_and_score([model], table, split, [metric], seed).losses[metric][0] for split in splits]
        for model, table in entries
    ]
    return Paired.of(folds, folds.each, losses, metric)


def _judged(paired: Paired, truth: Sequence[float]) -> tuple[bool, bool, bool]:
    """Whether a winner is named, whether it is false, and whether every interval holds."""
    gaps = [paired.difference(at, 0) for at in range(1, len(truth))]
    covers = all(
        abs(change - true + truth[0]) <= margin
        for (change, margin), true in zip(gaps, truth[1:], strict=True)
    )
    is_true = truth[paired.best] < np.delete(truth, paired.best).min()
    return not paired.rivals, not paired.rivals and not is_true, covers


def equal_models(case: tuple[str, int, Model, int, str]) -> str:
    """Each copy gets a column of its own, and the columns matter alike."""
    kind, rows, model, copies, metric = case
    found = []
    for seed in range(1000, 1000 + _SIMULATED_SAMPLES):
        draws, groups = np.random.default_rng(seed).normal(size=(rows, copies + 1)), np.arange(rows) // 10
        if kind == "groups":
            draws = 0.9 * draws[groups * 10] + 0.45 * draws[::-1]
        if kind == "time":
            draws = lfilter([0.6], [1, -0.8], draws, axis=0)
        y, classes = draws.sum(axis=1), 2 * (kind in ("classes", "rare", "noise"))
        if kind == "noise":
            # One model has a column that says nothing, and the other a constant.
            y, draws = draws[:, -1], draws * [1, 0, 0]
        y = y - np.quantile(y, 0.94) * (kind in ("rare", "noise"))
        labels = Labels((y > 0).astype(np.intp), ("no", "yes")) if classes else None
        task = Task(classes=classes, origin="table")
        table = Dataset(
            draws[:, :1], 1.0 * (y > 0) if classes else y, ("x",), (None,), "y", task, labels, 1, ()
        )
        table = replace(
            table,
            groups=groups if kind == "groups" else None,
            times=np.arange(rows) if kind == "time" else None,
        )
        entries = [(model, replace(table, x=draws[:, [at]])) for at in range(copies)]
        found.append(_judged(_paired(entries, METRICS[metric], seed), [0] * copies))
    return _line(f"{copies} × {model.name}, {rows} rows, {kind}, {metric}", np.array(found))


def real_table(problem: Problem) -> list[tuple[bool, bool, bool]]:
    truth = [problem.true_errors(model, [_REAL_ROWS])[0] for model in _ON_REAL]
    tables = (problem.sample(_REAL_ROWS, seed).load() for seed in range(_REAL_SAMPLES))
    # The truth is about rows that are drawn one by one, so subjects may be in both parts.
    tables = (replace(table, groups=None, duplicates=None) for table in tables)
    return [
        _judged(_paired([(model, table) for model in _ON_REAL], squared_metric(table.labels), seed), truth)
        for seed, table in enumerate(tables)
    ]


def _line(name: str, found: np.ndarray) -> str:
    named, false, covers = found.mean(axis=0)
    return f"{name}: winner {named:.1%}, false {false:.1%}, intervals hold {covers:.1%}"


def _prepare() -> None:
    threadpool_limits(1)
    warnings.simplefilter("ignore")


def main() -> None:
    with ProcessPoolExecutor(initializer=_prepare) as pool:
        print(*pool.map(equal_models, _EQUALS), sep="\n", flush=True)
        found = np.array(list(pool.map(real_table, TEST)))
    for problem, each in zip(TEST, found, strict=True):
        print(_line(problem.name, each))
    print(_line("All real tables", found.reshape(-1, 3)))


if __name__ == "__main__":
    main()
