"""Simulated tables, whose true bias² and variance show whether a verdict is right."""

import tempfile
import warnings
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import expit
from threadpoolctl import threadpool_limits

from engine import api
from engine.labs.base.result import Result
from engine.models.base import Model
from engine.models.families.forest import Forest
from engine.models.families.knn import Neighbours
from engine.models.families.linear import Linear
from engine.models.families.polynomial import Polynomial
from engine.models.families.tree import Tree
from engine.models.fitting import predict
from engine.stats.verdict import MARGIN, by_parts
from engine.task import Floats, Task

SIGNALS: dict[str, Callable[[Floats], Floats]] = {
    "linear": lambda x: x[:, 0] - 0.7 * x[:, 1] + 0.4 * x[:, 2],
    "curved": lambda x: 1.5 * np.sin(2 * x[:, 0]) + 0.5 * x[:, 1] ** 2 + 0.4 * x[:, 2],
    "product": lambda x: x[:, 0] * x[:, 1] + 0.5 * x[:, 2],
    "steps": lambda x: 2.0 * (x[:, 0] > 0.3) + 1.5 * ((x[:, 1] > 0) & (x[:, 2] < 1)),
    "none": lambda x: np.zeros(len(x)),
}
MODELS = (
    Linear(),
    Polynomial(degree=2),
    Neighbours(k=3),
    Neighbours(k=30),
    Tree(depth=2),
    Tree(depth=None),
    Forest(),
)
SIZES = (200, 500, 1000, 2000, 5000)
_TRUE_FITS = 40
_TRUE_POINTS = 5000
_BOOTSTRAP_ROUNDS = 50


@dataclass(frozen=True)
class Case:
    """`strength` is the signal's SD: in noise SDs, or for classes in units of 1.5 log-odds."""

    signal: str
    is_classes: bool
    model: Model
    rows: int
    features: int
    strength: float
    seed: int

    @property
    def task(self) -> Task:
        return Task(self.features, classes=2 * self.is_classes)

    def inputs(self, rng: np.random.Generator, n: int) -> Floats:
        return rng.uniform(-2, 2, (n, self.features))

    def mean(self, x: Floats) -> Floats:
        usual = SIGNALS[self.signal](self.inputs(np.random.default_rng(0), 2000))
        z = self.strength * (SIGNALS[self.signal](x) - usual.mean()) / (usual.std() or 1)
        return expit(1.5 * z) if self.is_classes else z

    def draw(self, rng: np.random.Generator, n: int) -> tuple[Floats, Floats]:
        x = self.inputs(rng, n)
        y = rng.random(n) < self.mean(x) if self.is_classes else self.mean(x) + rng.normal(size=n)
        return x, y.astype(float)

    def truth(self, n: int) -> dict[str, float]:
        """From fresh training sets. A two-class Brier score is twice the squared error of one probability."""
        rng = np.random.default_rng([self.seed, n])
        query = self.inputs(rng, _TRUE_POINTS)
        fits = np.array(
            [
                predict([self.model], self.task, *self.draw(rng, n), query, fit)[0, :, -1]
                for fit in range(_TRUE_FITS)
            ]
        )
        mean, factor = self.mean(query), 2 if self.is_classes else 1
        variance = factor * fits.var(axis=0, ddof=1).mean()
        bias2 = max(factor * np.square(fits.mean(axis=0) - mean).mean() - variance / _TRUE_FITS, 0)
        noise = 2 * np.mean(mean * (1 - mean)) if self.is_classes else 1
        return {"variance": variance, "bias2": bias2, "error": variance + bias2 + noise}

    def true_verdict(self) -> str:
        truth = self.truth(self.rows)
        if self.signal == "none":
            return "no-signal"
        if truth["variance"] + truth["bias2"] < MARGIN * truth["error"]:
            return "near-floor"
        return str(by_parts(truth["variance"], truth["bias2"]))


def cases(seed: int) -> list[Case]:
    rng = np.random.default_rng(seed)
    grid = list(product(SIGNALS, (False, True), MODELS))
    sizes = rng.permutation(np.resize(SIZES, len(grid))).tolist()
    return [
        Case(*case, rows, int(rng.choice([3, 5, 10])), float(rng.choice([1, 2])), int(rng.integers(2**31)))
        for case, rows in zip(grid, sizes, strict=True)
    ]


class _AsRegressor:
    """So that mlxtend splits the same squared error, also for a class's probability."""

    def __init__(self, case: Case) -> None:
        self._case = case

    def fit(self, x: Floats, y: Floats) -> "_AsRegressor":
        self._x, self._y = x, y
        return self

    def predict(self, query: Floats) -> Floats:
        seed = int(np.abs(self._x).sum() * 1000)
        return predict([self._case.model], self._case.task, self._x, self._y, query, seed)[0, :, -1]


def diagnose(case: Case, x: Floats, y: Floats) -> Result:
    with tempfile.TemporaryDirectory() as folder:
        path, names = Path(folder, "table.csv"), [*(f"x{place}" for place in range(case.features)), "y"]
        np.savetxt(path, np.column_stack([x, y]), "%.8g", ",", header=",".join(names), comments="")
        return api.run("diagnose", {"data.path": str(path), "data.target": "y", "model": case.model})


def measure(case: Case) -> dict[str, Any]:
    from mlxtend.evaluate import bias_variance_decomp

    threadpool_limits(1)
    warnings.simplefilter("ignore")
    x, y = case.draw(np.random.default_rng(case.seed), case.rows)
    result = diagnose(case, x, y)
    cut = case.rows * 7 // 10
    _, _, bootstrapped = bias_variance_decomp(
        _AsRegressor(case), x[:cut], y[:cut], x[cut:], y[cut:], "mse", _BOOTSTRAP_ROUNDS, random_seed=1
    )
    found = result.to_json()
    return {
        "case": case,
        "found": found,
        "verdict": case.true_verdict(),
        "change": case.truth(2 * case.rows)["error"] / case.truth(case.rows)["error"] - 1,
        "pairs": found["variance"] / case.truth(found["measured_at_n"])["variance"],
        "mlxtend": (2 if case.is_classes else 1) * bootstrapped / case.truth(cut)["variance"],
    }


def summarise(scores: list[dict[str, Any]]) -> None:
    given = [score for score in scores if score["found"]["verdict"] != "unclear"]
    wrong = [score for score in given if score["found"]["verdict"] != score["verdict"]]
    forecasts = [(score["found"]["forecasts"][0], score["change"]) for score in scores]
    covered = sum(ahead["interval"][0] <= truth <= ahead["interval"][1] for ahead, truth in forecasts)
    for name, count, total in (
        ("right among the verdicts given", len(given) - len(wrong), len(given)),
        ("unclear", len(scores) - len(given), len(scores)),
        ("forecast interval covers the truth", covered, len(scores)),
    ):
        print(f"{name}: {count} of {total} ({count / total:.0%})")
    print(f"forecast: median miss {np.median([abs(a['change'] - truth) for a, truth in forecasts]):.1%}")
    widths = [np.ptp(ahead["interval"]) / 2 for ahead, _ in forecasts]
    print(f"its interval: median half-width {np.median(widths):.1%}")
    for method in ("pairs", "mlxtend"):
        ratios = np.array([score[method] for score in scores])
        low, middle, high = np.quantile(ratios, [0.1, 0.5, 0.9])
        print(
            f"variance by {method}: median miss {np.median(np.abs(ratios - 1)):.0%}; "
            f"estimate / truth: median {middle:.2f}, middle 80% {low:.2f} to {high:.2f}"
        )
    for (truth, said), count in sorted(
        Counter((o["verdict"], o["found"]["verdict"]) for o in scores).items()
    ):
        print(f"{count:3} truly {truth}, said {said}")
    for score in wrong:
        case = score["case"]
        task = "classes" if case.is_classes else "regression"
        print(
            f"wrong: {case.signal} {task}, {case.rows} rows of {case.features}, {case.model.name}: "
            f"truly {score['verdict']}, said {score['found']['verdict']}"
        )
