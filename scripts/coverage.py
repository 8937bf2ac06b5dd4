"""How often each interval holds the truth, as tables for docs/coverage.md: uv run python scripts/coverage.py

Every case is seeded, and calls the code that the labs call. Name some sections to run only those.
"""

import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import expit
from scipy.stats import binom, norm

from engine import api
from engine.evaluation.estimates import Scores, SplitScore
from engine.evaluation.rows import Rows
from engine.evaluation.splitters import Method, ResamplingPlan
from engine.models.families.knn import Neighbours
from engine.models.families.linear import Linear
from engine.models.fitting import predict
from engine.stats.auc import auc_interval, delong_p, placements
from engine.stats.clusters import OVERLAP, lingers
from engine.stats.judging import Calibration, mcnemar_p, share_interval
from engine.stats.proportions import METHOD_NAMES, error_difference, exact_coverage
from engine.stats.roc import roc_curve
from engine.task import Floats, Integers

Table = Iterator[list[Any]]
# Each layout's rows, rows in a group, and the correlation of neighbours in time.
LAYOUTS = {
    "100 rows": (100, 1, 0.0),
    "40 groups of 2": (80, 2, 0.0),
    "24 groups of 10": (240, 10, 0.0),
    "80 groups of 10": (800, 10, 0.0),
    "300 in time, ρ = 0.7": (300, 1, 0.7),
    "300 in time, ρ = 0.9": (300, 1, 0.9),
    "300 in time, ρ = 0.97": (300, 1, 0.97),
}


def _holds(ends: Any, truth: float) -> float:
    """NaN where no interval is given."""
    return np.nan if ends is None or np.isnan(ends[0]) else float(ends[0] <= truth <= ends[1])


def _share(hits: Any) -> str:
    """Of the samples that have an interval, and how many have none. If most have none, of them all."""
    shown = np.isfinite(hits).mean()
    if shown < 0.25:
        return f"none for {1 - shown:.0%}; misses in {np.mean(np.equal(hits, 0)):.0%}" if shown else "none"
    return f"{np.nanmean(hits):.0%}" + (f"; none for {1 - shown:.0%}" if shown < 0.95 else "")


def _noise(rng: np.random.Generator, rows: int, size: int, memory: float) -> Floats:
    """Standard normal. Rows of a group share 70% of their variance."""
    from scipy.signal import lfilter

    if memory:
        return lfilter([np.sqrt(1 - memory**2)], [1, -memory], rng.normal(size=rows + 300))[300:]
    return 0.7**0.5 * rng.normal(size=rows // size).repeat(size) + 0.3**0.5 * rng.normal(size=rows)


def _rows(count: int, size: int, memory: float) -> Rows:
    everyone = np.arange(count)
    return Rows(count, groups=everyone // size if size > 1 else None, times=everyone if memory else None)


def auc() -> Table:
    yield ["Positives, of 200 rows", "AUC 0.7", "0.95", "0.99", "0.95, wider positives", "0.95, 10% hidden"]
    rng = np.random.default_rng(0)
    for positives in (12, 20, 100):
        truth, found = np.arange(200) < positives, []
        for area, spread, hidden in ((0.7, 1, 0), (0.95, 1, 0), (0.99, 1, 0), (0.95, 2, 0), (0.95, 1, 0.1)):
            # A hidden positive scores as a negative does, and the others then stand clear.
            shift = 20 if hidden else norm.ppf(area) * np.hypot(1, spread)
            hits = []
            for _ in range(1000):
                noise, stands_out = rng.normal(size=200), truth & (rng.random(200) >= hidden)
                hits.append(
                    _holds(auc_interval(np.where(stands_out, shift + spread * noise, noise), truth), area)
                )
            found.append(np.nanmean(hits))
        yield [str(positives), *found]


def classifier() -> Table:
    yield ["Judged on", "AUC", "Accuracy", "Calibration", "DeLong p ≥ 0.05", "McNemar p ≥ 0.05"]
    rng = np.random.default_rng(1)
    for name, layout in LAYOUTS.items():
        clusters, hits = _rows(*layout).clusters(np.arange(layout[0])), list[Any]()
        for _ in range(500):
            truth = _noise(rng, *layout) > 0
            # These are the true log odds, so their logistic is calibrated.
            first, second = (1.5 * (_noise(rng, *layout) + 1.5 * truth) - 1.125 for _ in range(2))
            if not np.ptp(truth.astype(int)):
                continue
            is_right = (first > 0) == truth, (second > 0) == truth
            bins, p = Calibration.of(expit(first), truth, clusters), delong_p(first, second, truth, clusters)
            found = [
                _holds(auc_interval(first, truth, clusters), norm.cdf(1.5 / 2**0.5)),
                _holds(share_interval(is_right[0], clusters), norm.cdf(0.75)),
                np.mean((bins.intervals[0] <= bins.score) & (bins.score <= bins.intervals[1])),
                p is None or p >= 0.05,
                mcnemar_p(*is_right, clusters) >= 0.05,
            ]
            is_hidden = layout[2] and lingers(placements(first, truth), clusters)
            hits.append([np.nan] * len(found) if is_hidden else found)
        yield [name, *map(_share, np.transpose(hits))]


def out_of_fold() -> Table:
    yield ["Every row scored out of fold", "AUC"]
    rng = np.random.default_rng(2)
    for count, inputs, shift in ((100, 2, 1.5), (100, 10, 0.5), (400, 10, 1.0)):
        hits, truth = [], np.arange(count) % 2 == 0
        for _ in range(500):
            x, scores, areas = rng.normal(size=(count, inputs)), np.zeros(count), []
            x[:, 0] += shift * (truth - 0.5)
            for train, test in map(Rows(count, truth * 1).k_fold(5, rng), range(5)):
                weights = np.linalg.lstsq(x[train], truth[train] - 0.5)[0]
                scores[test] = x[test] @ weights
                areas.append(norm.cdf(shift * weights[0] / np.linalg.norm(weights) / 2**0.5))
            hits.append(_holds(auc_interval(scores, truth, widening=OVERLAP), np.mean(areas).item()))
        yield [f"{count} rows, {inputs} inputs, classes {shift} SD apart", np.mean(hits)]


def real_table() -> Table:
    """Samples of the scores that a model gives to a real table, whose own AUC is then the truth."""
    yield ["Breast cancer scores, 150 rows", "12 positives", "20", "60"]
    rng = np.random.default_rng(3)
    for name, model in (
        ("Logistic", {"kind": "linear", "alpha": 1}),
        ("5-NN", {"k": 5}),
        ("Tree", {"kind": "tree"}),
    ):
        result: Any = api.run(
            "classifier", {"data.path": "example:breast-cancer", "method": "kfold", "model": model}
        )
        scores, truth = result.scored.scores, result.scored.is_positive
        area, found = roc_curve(scores, truth).auc, []
        for positives in (12, 20, 60):
            drawn = (
                np.r_[rng.choice(scores[truth], positives), rng.choice(scores[~truth], 150 - positives)]
                for _ in range(500)
            )
            found.append(
                np.nanmean([_holds(auc_interval(s, np.arange(150) < positives), area) for s in drawn])
            )
        yield [f"{name}, AUC {area:.3f}", *found]


def validation() -> Table:
    """A line through noise of variance 1. The truth is the error of the fit to all rows."""
    plans: dict[Method, tuple[int, int, float]] = {
        "holdout": (0, 1, 0.3),
        "kfold": (5, 1, 0),
        "subsampling": (0, 20, 0.3),
        "oob": (0, 20, 0),
    }
    yield ["Validation's interval", *(f"`{method}`" for method in plans)]
    rng = np.random.default_rng(4)
    for name, layout in LAYOUTS.items():
        rows, found = _rows(*layout), list[Any]()
        for method, settings in plans.items():
            if layout[2] and settings[1] > 1:
                found.append("refused")
                continue
            plan = ResamplingPlan(method, *settings)
            splits = list(plan.splits(rows, (0,), range(plan.count(rows))))
            found.append(_share([_validated(rng, layout, rows, plan, splits) for _ in range(400)]))
        yield [name, *found]


def _validated(rng: np.random.Generator, layout: Any, rows: Rows, plan: ResamplingPlan, splits: Any) -> float:
    x, y = np.column_stack([np.ones(rows.count), _noise(rng, *layout)]), _noise(rng, *layout)

    def fit(train: Integers) -> Floats:
        return np.linalg.solve(x[train].T @ x[train], x[train].T @ y[train])

    scores = Scores(plan, rows)
    for split in splits:
        losses = np.square(x[split.test] @ fit(split.train) - y[split.test])
        scores.add(SplitScore(split.test, len(split.train), losses[None]))
    found, truth = scores.assess(np.zeros(1), np.zeros(1)), 1 + np.square(fit(np.arange(rows.count))).sum()
    return _holds(np.ravel(found.each.interval()), truth)


def models() -> Table:
    """Through the lab, with five folds on 100 rows. The truth is that of the fit to them all."""
    yield ["Validation's interval, 300 seeds", "Holds", "Width over error"]
    cases: dict[str, dict[str, Any]] = {
        "5-NN": {"model.k": 5, "sweep.values": [5]},
        "5-NN, 30 rows": {"model.k": 5, "sweep.values": [5], "data.n": 30},
        "Cubic": {"model.degree": 3, "sweep.values": [3]},
        "Tree, depth 8": {"model.kind": "tree", "model.depth": 8, "sweep.values": [8]},
        "5-NN, two classes": {"data.kind": "classes", "model.k": 5, "sweep.values": [5]},
        "The same, AUC": {"data.kind": "classes", "model.k": 5, "sweep.values": [5], "metric": "auc"},
        "5-NN, two folds": {"model.k": 5, "sweep.values": [5], "folds": 2},
        "5-NN, hold-out": {"model.k": 5, "sweep.values": [5], "method": "holdout"},
        "5-NN, out of bag": {"model.k": 5, "sweep.values": [5], "method": "oob"},
        "Neighbours, nested": {"model.k": 5, "sweep.values": [1, 5, 25], "method": "nested"},
    }
    for name, setup in cases.items():
        found = [api.run("validation", {"data.n": 100, **setup, "seed": s}).to_json() for s in range(300)]
        widths = [np.ptp(each["interval"]) / each["true_error"] for each in found if each["interval"]]
        hits = [_holds(each["interval"], each["true_error"]) for each in found]
        yield [name, _share(hits), f"{np.mean(widths):.2f}"]


def compare() -> Table:
    """The truth is the gap between two models' errors at the size of a half, over fresh training sets."""
    yield ["Linear against 10-NN, on 120 rows", "The margin holds the gap"]
    rng, models = np.random.default_rng(5), [Linear(), Neighbours(k=10)]

    def draw(count: int) -> tuple[Floats, Floats]:
        x = rng.normal(size=(count, 2))
        return x, x[:, 0] + 0.3 * x[:, 1] ** 2 + rng.normal(size=count)

    gaps, margins = [], []
    with tempfile.TemporaryDirectory() as folder:
        for index in range(60):
            path = Path(folder, f"{index}.csv")
            np.savetxt(path, np.column_stack(draw(120)), delimiter=",", header="a,b,y", comments="")
            result: Any = api.run(
                "compare", {"data.path": str(path), "data.target": "y", "models": models, "runs": 30}
            )
            gaps.append(np.diff(result.errors.value["test_error"]).item())
            margins.append(result.errors.table_margin(0, 1))
    errors = []
    for _ in range(300):
        x, y = draw(1000)
        fitted = predict(models, result.problem.task, *draw(result.problem.n), x, 0)
        errors.append(np.square(fitted[..., 0] - y).mean(axis=1))
    yield ["60 tables", np.mean(np.abs(gaps - np.diff(np.mean(errors, axis=0))) <= margins)]


def monte_carlo() -> Table:
    """The truth is from 100,000 runs."""
    names = ("test_error", "bias2", "variance")
    yield ["200 runs, ± 2 standard errors", *(f"`{name}`" for name in names)]
    for name, key, value, n in (
        ("3-NN, 20 points", "k", 3, 20),
        ("Degree 1, 20 points", "degree", 1, 20),
        ("Degree 3, 20 points", "degree", 3, 20),
        ("Degree 4, 20 points", "degree", 4, 20),
        ("Degree 4, 45 points", "degree", 4, 45),
        ("Degree 6, 115 points", "degree", 6, 115),
    ):
        setup = {f"model.{key}": value, "sweep.values": [value], "data.n": n}
        truth, hits = api.run("tradeoff", setup | {"runs": 100_000}).to_json(), []
        for seed in range(1, 401):
            found: Any = api.run("tradeoff", setup | {"runs": 200, "seed": seed})
            shown = {n: (found.errors.value[n][0], found.errors.shown_error(n, 0)) for n in names}
            hits.append([abs(v - truth[n]) <= 2 * e if e else np.nan for n, (v, e) in shown.items()])
        yield [name, *map(_share, np.transpose(hits))]


def bootstrap() -> Table:
    yield ["Bootstrap", "Normal", "Basic", "Percentile", "BCa"]
    for statistic, shape, n in (
        ("mean", "normal", 15),
        ("mean", "skewed", 15),
        ("mean", "skewed", 50),
        ("median", "skewed", 50),
        ("sd", "skewed", 50),
        ("sd", "skewed", 500),
        ("correlation", "pair", 50),
    ):
        setup = {"statistic": statistic, "data.shape": shape, "data.n": n, "runs": 400, "resamples": 500}
        yield [
            f"{statistic}, {shape}, n = {n}",
            *api.run("bootstrap", setup).to_json()["coverage"].values(),
        ]


def proportions() -> Table:
    """Exact sums over the binomial distribution."""
    yield ["Accuracy", *METHOD_NAMES.values(), "Difference of two"]
    for total, truth in ((20, 0.8), (100, 0.8), (100, 0.97)):
        counts = range(total + 1)
        chances = binom.pmf(counts, total, truth)
        holds = [
            [_holds(error_difference((a, total), (b, total), 0.95)[1:], 0) for a in counts] for b in counts
        ]
        single = (exact_coverage(method, total, 0.95, np.array([truth])).item() for method in METHOD_NAMES)
        yield [f"{truth} on {total} cases", *single, chances @ holds @ chances]


SECTIONS: tuple[Callable[[], Table], ...] = (
    auc,
    real_table,
    out_of_fold,
    classifier,
    validation,
    models,
    compare,
    monte_carlo,
    bootstrap,
    proportions,
)


def main() -> None:
    for section in SECTIONS:
        if section.__name__ in sys.argv[1:] or not sys.argv[1:]:
            header, *rows = ([c if isinstance(c, str) else f"{c:.0%}" for c in row] for row in section())
            lines = [f"| {' | '.join(row)} |" for row in (header, *rows)]
            print(lines[0], "|---" * len(header) + "|", *lines[1:], "", sep="\n", flush=True)


if __name__ == "__main__":
    main()
