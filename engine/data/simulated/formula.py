"""Simulated regression on a typed formula of one input."""

from functools import lru_cache, partial
from math import pi
from typing import Literal

from pydantic import field_validator

from engine.data.base import Data
from engine.data.simulated.base import SimulatedCurve, noise_setting, size_setting
from engine.data.simulated.ends import End, end_setting, require_range
from engine.data.simulated.expression import evaluate, parse
from engine.data.simulated.grids import EvaluationGrid, curve_grid
from engine.settings import setting
from engine.task import Floats


class FormulaData(SimulatedCurve):
    kind: Literal["formula"] = "formula"
    noun = "a formula"

    f: str = setting(
        "sin(x)",
        "f(x)",
        "The true function of x, such as x*sin(x^2) or min(0.1*x^2, 3)",
        defines="problem",
        reveals_truth=True,
    )
    n: int = size_setting(20)
    sigma: float = noise_setting(0.3)
    design: Literal["random", "even"] = setting(
        "random",
        "Inputs",
        "Draw x afresh for each training set, or fix it at evenly spaced points",
        choices={"random": "Random", "even": "Evenly spaced"},
    )
    low: End = end_setting(-pi, "x from", "Lower end of x, such as -pi")
    high: End = end_setting(2 * pi, "x to", "Upper end of x, such as 2*pi")

    @field_validator("f")
    @classmethod
    def _is_formula(cls, text: str) -> str:
        parse(text)
        return text

    @classmethod
    def examples(cls) -> dict[str, Data]:
        return {
            # Evenly spaced inputs keep the variance finite, which gives a clean U.
            "Sine, even inputs": cls(n=40, sigma=0.5, design="even"),
            "Sine, 20 points": cls(),
            "Chirp": cls(f="x*sin(x^2)", low=0, high=2 * pi, n=200),
            "Plateau": cls(f="min(0.1*x^2, 3)", low=-5, high=10, sigma=1, n=10),
            "Step": cls(f="step(x)", low=-1, high=1, sigma=0.2, n=40),
            "Line": cls(f="1 + 0.5*x", low=-3, high=3, sigma=0.5, n=30),
        }

    def resembles(self, example: Data) -> bool:
        return self.problem == example.problem

    @property
    def label(self) -> str:
        return "Your formula"

    @property
    def span(self) -> tuple[float, float]:
        return self.low, self.high

    @property
    def has_fixed_inputs(self) -> bool:
        return self.design == "even"

    def curve(self, x: Floats) -> Floats:
        return evaluate(self.f, x)

    def grid(self) -> EvaluationGrid:
        require_range(self.low, self.high)
        return _grid(self.f, self.low, self.high)


@lru_cache(maxsize=16)
def _grid(f: str, low: float, high: float) -> EvaluationGrid:
    """Kept by these three alone, so that dragging σ builds no new grid."""
    return curve_grid(partial(evaluate, f), low, high, "data.f")
