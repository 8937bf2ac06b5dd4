"""Ready-made data, some with the model and lab settings that go with it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import pi
from typing import Any

from engine.data import ClassesData, Data, FormulaData, TableData
from engine.data.sheet import EXAMPLE_PREFIX, EXAMPLE_TARGETS
from engine.models import Model, Neighbours


@dataclass(frozen=True)
class Preset:
    title: str
    data: Data
    model: Model | None = None
    lab_settings: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)


_CHIRP = FormulaData(f="x*sin(x^2)", low=0, high=2 * pi, n=200)

# Evenly spaced inputs keep the variance finite, which gives a clean U.
OPENING = Preset("Sine, even inputs", FormulaData(n=40, sigma=0.5, design="even"))

PRESETS = (
    OPENING,
    Preset("Sine, 20 points", FormulaData()),
    Preset("Chirp", _CHIRP),
    Preset(
        "Chirp with 10-NN", _CHIRP, Neighbours(k=10), {"learning-curve": {"metric": "rmse", "tolerance": 0.5}}
    ),
    Preset("Plateau", FormulaData(f="min(0.1*x^2, 3)", low=-5, high=10, sigma=1, n=10)),
    Preset("Step", FormulaData(f="step(x)", low=-1, high=1, sigma=0.2, n=40)),
    Preset("Line", FormulaData(f="1 + 0.5*x", low=-3, high=3, sigma=0.5, n=30)),
    Preset("Two Gaussians", ClassesData()),
    Preset("Two moons", ClassesData(shape="moons", separation=2.5)),
    Preset("Two rings", ClassesData(shape="rings", separation=3)),
    *(
        Preset(name.replace("-", " ").capitalize(), TableData(path=EXAMPLE_PREFIX + name, target=target))
        for name, target in EXAMPLE_TARGETS.items()
    ),
)


def preset_of(data: Data, model: Model) -> Preset | None:
    """The preset that these settings are closest to, if they are still about the same problem."""
    identity = ("kind", "f", "shape", "path")
    related = [
        p for p in PRESETS if all(getattr(p.data, n, None) == getattr(data, n, None) for n in identity)
    ]
    related = [preset for preset in related if preset.model in (None, model)]

    def likeness(preset: Preset) -> tuple[bool, bool]:
        return getattr(preset.data, "design", None) == getattr(data, "design", None), preset.model is not None

    return max(related, key=likeness, default=None)
