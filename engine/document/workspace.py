"""What the window has open: a setup for each lab, and the rules by which data and model carry over."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from engine.data.base import Data
from engine.document.pins import Pinning, keeps_pins
from engine.document.presets import OPENING_DATA, Preset
from engine.document.zoom import AxisRange
from engine.labs import LABS
from engine.labs.base.setup import Setup
from engine.models import MODELS
from engine.models.base import Model

_HOME = "tradeoff"
_FIRST_SETTINGS: dict[str, dict[str, Any]] = {
    # A smooth score and a large hold-out make the first ROC easy to read.
    "classifier": {"data.n": 600, "model": {"kind": "linear"}},
    # The first shuffle tests both ends together, and higher degrees then leave the chart.
    "validation": {"shuffle": 1, "sweep.values": list(range(11))},
    "diagnose": {"data.path": "example:diabetes"},
}


@dataclass(frozen=True)
class Workspace(Pinning):
    """Leaving a lab passes its data and model on to every lab that can use them.

    A lab that cannot shows `substitute_data` of its own, which is passed on only once it has been edited.
    """

    lab: str
    # Until a lab is left, it need be the only one here.
    setups: Mapping[str, Setup]
    substitute_data: Data | None = None
    pinned: Setup | None = None
    hide_truth: bool = False
    hidden_plots: tuple[str, ...] = ()
    earlier_pins: tuple[Setup, ...] = ()
    ranges: tuple[AxisRange, ...] = ()
    # Whether an exercise is open, so that the reading and the marks of what is best are left out.
    conceals: bool = False

    @classmethod
    def opening(cls) -> "Workspace":
        return cls(_HOME, {_HOME: _first_setup(_HOME)}).edited({"data": OPENING_DATA, "model.degree": 4})

    @property
    def setup(self) -> Setup:
        return self.setups[self.lab]

    @property
    def every_setup(self) -> dict[str, Setup]:
        return {name: self.setups.get(name) or _first_setup(name) for name in LABS}

    def edited(self, changes: Mapping[str, Any]) -> "Workspace":
        """Raises SetupError if a value is refused."""
        old = self.setup
        new = old.edited(changes)
        if (data := new.data.follow(old.data)) is not new.data:
            new = new.changed(data=data)
        setups = {**self.setups, self.lab: LABS[self.lab].follow(old, new)}
        edited = replace(self, setups=setups, ranges=self.ranges * (old.data.subject == new.data.subject))
        return edited if keeps_pins(old.data, new.data) else edited.with_pins(())

    def with_another_pin(self) -> "Workspace":
        return self if self.setup in self.pins else self.with_pins((*self.pins, self.setup))

    def with_setup(self, lab: str, setup: Setup) -> "Workspace":
        """Exactly this setup, whose data and model then carry over to the other labs."""
        return Workspace(lab, {**self.setups, lab: setup})

    def in_lab(self, lab: str) -> "Workspace":
        setups, current = self.every_setup, self.setup
        for name, old in setups.items():
            if current.data != self.substitute_data and current.data.kind in old.data_kinds():
                keys = _shared_keys(current) & _shared_keys(old)
                shared = {key: current.value(key) for key in keys}
                setups[name] = LABS[name].follow(old, old.edited(_defaults_for(current.data, old) | shared))
        # The home lab takes every kind of data that can be fitted, so it always holds the current one.
        data = setups[lab].data
        shown = self if lab == self.lab else replace(self.with_pins(()), hidden_plots=(), ranges=())
        return replace(
            shown, lab=lab, setups=setups, substitute_data=None if data == setups[_HOME].data else data
        )

    def with_data(self, data: Data) -> "Workspace":
        """Moves to a lab that can use the data, if this one cannot."""
        lab = next(name for name in (self.lab, _HOME, *LABS) if data.kind in LABS[name].setup.data_kinds())
        moved = replace(self.in_lab(lab), substitute_data=None)
        return moved.edited({"data": data, **_defaults_for(data, moved.setup)})

    def with_model(self, model: Model, lab: str) -> "Workspace":
        return self.in_lab(lab).edited({"model": model})

    def with_new_table(self, data: Data, model: Model | None, earlier: Model | None) -> "Workspace":
        """Takes `model` too, unless the user has chosen one, or has brought their own to another lab.

        `earlier` is the one that the last table brought.
        """
        moved = self.with_data(data)
        if model is None or not moved.setup.shares_model:
            return moved
        usual = [MODELS["knn"].build({"k": k}) for k in (5, 10)]
        is_unchosen = moved.setup.value("model") in (
            earlier,
            *usual,
            Workspace.opening().every_setup[moved.lab].value("model"),
        )
        own = self.setups[_HOME].user_models if self.setup.data == self.substitute_data else []
        return moved.edited({"model": own[0] if own else model}) if is_unchosen else moved

    def with_preset(self, preset: Preset) -> "Workspace":
        workspace = self.with_data(preset.data)
        if preset.model:
            workspace = workspace.edited({"model": preset.model})
        setups = dict(workspace.in_lab(workspace.lab).setups)
        for lab, settings in preset.lab_settings.items():
            setups[lab] = setups[lab].edited(settings)
        return replace(workspace, setups=setups)


@cache
def _first_setup(lab: str) -> Setup:
    return LABS[lab].setup.build({}).edited(_FIRST_SETTINGS.get(lab, {}))


def _shared_keys(setup: Setup) -> set[str]:
    return {"data", "seed", *["model"] * setup.shares_model, *["runs"] * setup.shares_runs}


def _defaults_for(data: Data, setup: Setup) -> dict[str, Any]:
    """Another kind of data brings its own number of runs, and its own model unless the user chose one."""
    if data.kind == setup.data.kind:
        return {}
    changes: dict[str, Any] = {"runs": data.default_runs} if setup.shares_runs else {}
    if (
        setup.shares_model
        and setup.value("model.kind") == setup.data.default_model["kind"] != data.default_model["kind"]
    ):
        changes["model"] = data.default_model
    return changes


def setup_with(workspace: Workspace, key: str, value: Any) -> Setup:
    return workspace.edited({key: value}).setup
