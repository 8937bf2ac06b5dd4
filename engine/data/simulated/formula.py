"""Simulated regression data: y = f(x) + Gaussian noise."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import field_validator

from engine.data.base import Data
from engine.data.simulated.expression import evaluate, parse
from engine.messages import SetupError
from engine.settings import setting
from engine.stats import draws
from engine.stats.draws import Stream
from engine.task import Floats

MAX_POINTS = 10_000
_LARGEST_VALUE = 1e12
_GRID_SIZES = (256, 512, 1024, 2048, 4096)

_CHECK_POINTS = 32_768


@dataclass(frozen=True, eq=False)
class EvaluationGrid:
    """Points and weights for averaging over x, with f at each."""

    x: Floats
    weights: Floats
    truth: Floats


class FormulaData(Data):
    kind: Literal["formula"] = "formula"
    noun = "a formula"
    default_runs = 500
    default_model: ClassVar[dict[str, Any]] = {"kind": "polynomial"}

    f: str = setting("sin(x)", "f(x)", "The true function of x, such as x*sin(x^2) or min(0.1*x^2, 3)")
    n: int = setting(
        20, "Points n", "Points in each training set", low=1, high=MAX_POINTS, slider=(2, 1000), log=True
    )
    sigma: float = setting(0.3, "Noise σ", "Standard deviation of the noise", low=0, high=1e9, slider=(0, 2))
    design: Literal["random", "even"] = setting(
        "random",
        "Inputs",
        "Draw x afresh for each training set, or fix it at evenly spaced points",
        choices={"random": "Random", "even": "Evenly spaced"},
    )
    low: float = setting(-np.pi, "x from", "Lower end of x, such as -pi", low=-1e9, high=1e9, rare=True)
    high: float = setting(2 * np.pi, "x to", "Upper end of x, such as 2*pi", low=-1e9, high=1e9, rare=True)

    @field_validator("f")
    @classmethod
    def _is_formula(cls, text: str) -> str:
        parse(text)
        return text

    @field_validator("low", "high", mode="before")
    @classmethod
    def _may_be_formula(cls, value: Any) -> Any:
        return float(evaluate(value, np.array(np.nan))) if isinstance(value, str) else value

    def grid(self) -> EvaluationGrid:
        """Raises SetupError unless f is usable over the whole range."""
        if self.high - self.low <= 1e-9 * max(abs(self.low), abs(self.high), 1e-3):
            raise SetupError("data.high", f"must be above the lower end, {self.low:g}.")
        return _grid(self.f, self.low, self.high)

    def sample(self, seed: int, runs: range, n: int) -> tuple[Floats, Floats]:
        """Training sets, one a row."""
        if self.design == "even":
            places = np.tile(_midpoints(0, 1, n), (len(runs), 1))
        else:
            places = draws.uniform(seed, Stream.INPUT, runs, n)
        x = self.low + (self.high - self.low) * places
        return x, evaluate(self.f, x) + self.sigma * draws.normal(seed, Stream.NOISE, runs, n)


def _midpoints(low: float, high: float, count: int) -> Floats:
    return low + (high - low) * (np.arange(count) + 0.5) / count


@lru_cache(maxsize=16)
def _grid(f: str, low: float, high: float) -> EvaluationGrid:
    dense = _midpoints(low, high, _CHECK_POINTS)
    exact = _finite_values(f, dense)
    spread = exact.var() + 1e-24 * np.square(exact).mean()
    for size in _GRID_SIZES:
        # Cells narrow towards the ends, where a polynomial's variance shoots up.
        edges = (1 - np.cos(np.linspace(0, np.pi, size + 1))) / 2
        x = low + (high - low) * (edges[1:] + edges[:-1]) / 2
        truth = _finite_values(f, x)
        missed = np.square(np.interp(dense, x, truth) - exact).mean()
        if missed <= (1e-3 if size < _GRID_SIZES[-1] else 2e-2) * spread:
            return EvaluationGrid(x, np.diff(edges), truth)
    raise SetupError("data.f", f"has a pole, or swings too fast to follow, between {low:g} and {high:g}.")


def _finite_values(f: str, x: Floats) -> Floats:
    values = evaluate(f, x)
    for is_bad, fault in (
        (np.isnan(values), "is undefined"),
        (np.abs(values) > _LARGEST_VALUE, f"is larger than {_LARGEST_VALUE:g}"),
    ):
        if is_bad.any():
            raise SetupError("data.f", f"{fault} at x = {x[is_bad][0]:.3g}. Change it or the range of x.")
    return values
