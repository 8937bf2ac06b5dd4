"""What the Source list offers: each source's examples, and some with a model or lab settings to match."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from engine.data import DATA_KINDS
from engine.data.base import Data
from engine.data.simulated.formula import FormulaData
from engine.labs.base.setup import Setup
from engine.models.base import Model
from engine.models.families.boosting import Boosting
from engine.models.families.forest import Forest
from engine.models.families.knn import Neighbours
from engine.models.families.linear import Linear
from engine.models.families.network import Network
from engine.models.families.polynomial import Polynomial
from engine.models.families.tree import Tree
from engine.settings import keys_of


@dataclass(frozen=True)
class Preset:
    title: str
    data: Data
    model: Model | None = None
    lab_settings: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    only_in: str | None = None


_FORMULAS = FormulaData.examples()
OPENING_DATA = _FORMULAS["Sine, even inputs"]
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
# Each is listed after the example that it builds on.
_EXPERIMENTS = (
    Preset(
        "Chirp with 10-NN",
        _FORMULAS["Chirp"],
        Neighbours(k=10),
        {"learning-curve": {"metric": "rmse", "tolerance": 0.5}},
    ),
    Preset("Sine, seven models", FormulaData(), None, {"compare": {"models": _SEVEN}}, "compare"),
    Preset("Plateau, five models", _FORMULAS["Plateau"], None, {"compare": {"models": _FIVE}}, "compare"),
)


def all_presets() -> list[Preset]:
    return [preset for source in DATA_KINDS.values() for preset in _presets_of(source)]


def find_preset(title: str) -> Preset:
    return next(preset for preset in all_presets() if preset.title == title)


def presets_for(lab: str, setup: Setup) -> list[Preset]:
    """In the order in which they are offered."""
    presets = (preset for source in setup.data_kinds().values() for preset in _presets_of(source))
    return [p for p in presets if p.only_in in (None, lab) and (setup.shares_model or p.model is None)]


def preset_of(lab: str, setup: Setup) -> Preset | None:
    """The preset that a setup is closest to, if it is still about the same problem."""
    data = setup.data

    def extras(preset: Preset) -> dict[str, Any]:
        """What sets a preset apart from the plain one with the same data."""
        return {"model": preset.model} if preset.model else dict(preset.lab_settings.get(lab, {}))

    def closeness(preset: Preset) -> tuple[int, bool, bool]:
        choices = (name for name, key in keys_of(type(data)).items() if key.type == "choice")
        shared = sum(getattr(preset.data, name) == getattr(data, name) for name in choices)
        return shared, bool(extras(preset)), preset.data == data

    related = [
        preset
        for preset in presets_for(lab, setup)
        if data.resembles(preset.data)
        and all(setup.value(key) == value for key, value in extras(preset).items())
    ]
    return max(related, key=closeness, default=None)


@cache
def _presets_of(source: type[Data]) -> tuple[Preset, ...]:
    return tuple(
        preset
        for title, data in source.examples().items()
        for preset in (Preset(title, data), *(built for built in _EXPERIMENTS if built.data == data))
    )
