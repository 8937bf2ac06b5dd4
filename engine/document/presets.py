"""Ready-made data, some with the model and lab settings that go with it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import pi
from typing import Any

from engine.data import ClassesData, Data, FormulaData, PopulationData, TableData
from engine.data.tables.sheet import EXAMPLE_PREFIX, EXAMPLE_TARGETS
from engine.labs.base.lab import Setup
from engine.models import Boosting, Forest, Linear, Model, Neighbours, Network, Polynomial, Tree
from engine.settings import keys_of


@dataclass(frozen=True)
class Preset:
    title: str
    data: Data
    model: Model | None = None
    lab_settings: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    only_in: str | None = None


_CHIRP = FormulaData(f="x*sin(x^2)", low=0, high=2 * pi, n=200)
_PLATEAU = FormulaData(f="min(0.1*x^2, 3)", low=-5, high=10, sigma=1, n=10)
_SEVEN = (
    Linear(),
    Polynomial(degree=2),
    Polynomial(degree=3),
    Neighbours(k=3),
    Network(),
    Tree(depth=None),
    Boosting(),
)
_FIVE = (*(Polynomial(degree=degree, alpha=0.1) for degree in (1, 2, 3)), Tree(depth=None), Forest(trees=10))

# Evenly spaced inputs keep the variance finite, which gives a clean U.
OPENING = Preset("Sine, even inputs", FormulaData(n=40, sigma=0.5, design="even"))

PRESETS = (
    OPENING,
    Preset("Sine, 20 points", FormulaData()),
    Preset("Chirp", _CHIRP),
    Preset(
        "Chirp with 10-NN", _CHIRP, Neighbours(k=10), {"learning-curve": {"metric": "rmse", "tolerance": 0.5}}
    ),
    Preset("Plateau", _PLATEAU),
    Preset(
        "Sine, seven models", FormulaData(), lab_settings={"compare": {"models": _SEVEN}}, only_in="compare"
    ),
    Preset("Plateau, five models", _PLATEAU, lab_settings={"compare": {"models": _FIVE}}, only_in="compare"),
    Preset("Step", FormulaData(f="step(x)", low=-1, high=1, sigma=0.2, n=40)),
    Preset("Line", FormulaData(f="1 + 0.5*x", low=-3, high=3, sigma=0.5, n=30)),
    Preset("Two Gaussians", ClassesData()),
    Preset("Two moons", ClassesData(shape="moons", separation=2.5)),
    Preset("Two rings", ClassesData(shape="rings", separation=3)),
    *(
        Preset(title, PopulationData.build({"shape": shape}))
        for shape, title in keys_of(PopulationData)["shape"].choices.items()
    ),
    *(
        Preset(name.replace("-", " ").capitalize(), TableData(path=EXAMPLE_PREFIX + name, target=target))
        for name, target in EXAMPLE_TARGETS.items()
    ),
)


def presets_for(lab: str, setup: Setup) -> list[Preset]:
    """In the order in which they are offered."""
    offered = [p for p in PRESETS if p.only_in in (None, lab) and (setup.shares_model or p.model is None)]
    return [preset for kind in setup.data_kinds for preset in offered if preset.data.kind == kind]


def preset_of(lab: str, setup: Setup) -> Preset | None:
    """The preset that a setup is closest to, if it is still about the same problem."""

    def shares(preset: Preset, *names: str) -> bool:
        return all(getattr(preset.data, name, None) == getattr(setup.data, name, None) for name in names)

    def extras(preset: Preset) -> dict[str, Any]:
        """What sets a preset apart from the plain one with the same data."""
        return {"model": preset.model} if preset.model else dict(preset.lab_settings.get(lab, {}))

    related = [
        preset
        for preset in presets_for(lab, setup)
        if shares(preset, "kind", "f", "shape", "path")
        and all(setup.value(key) == value for key, value in extras(preset).items())
    ]
    return max(related, key=lambda preset: (shares(preset, "design"), bool(extras(preset))), default=None)
