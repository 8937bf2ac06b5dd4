"""What the window has open: a setup for each lab, and the rules by which data and model carry over."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from engine.data import Data
from engine.labs import LABS
from engine.labs.base import Setup
from engine.presets import OPENING, Preset

_SHARED = ("data", "model", "seed", "runs")


@dataclass(frozen=True)
class Workspace:
    """A lab that cannot use the current data shows its own, the `stand_in`. The data of `origin` then
    comes back on leaving, unless the stand-in has been edited.
    """

    lab: str
    setups: Mapping[str, Setup]
    origin: str | None = None
    stand_in: Data | None = None

    @classmethod
    def opening(cls) -> "Workspace":
        setups = {name: lab.setup.build({}) for name, lab in LABS.items()}
        # A smooth score and a large hold-out make the first ROC easy to read.
        setups["classifier"] = setups["classifier"].edited({"data.n": 600, "model": {"kind": "linear"}})
        return cls("tradeoff", setups).edited({"data": OPENING.data, "model.degree": 4})

    @property
    def setup(self) -> Setup:
        return self.setups[self.lab]

    def edited(self, changes: Mapping[str, Any]) -> "Workspace":
        """Raises SetupError if a value is refused."""
        old = self.setup
        new = old.edited(changes)
        new = new.changed(data=new.data.follow(old.data))
        return replace(self, setups={**self.setups, self.lab: LABS[self.lab].follow(old, new)})

    def in_lab(self, lab: str) -> "Workspace":
        source = self.origin if self.origin and self.setup.data == self.stand_in else self.lab
        carried, old = self.setups[source], self.setups[lab]
        if carried.data.kind not in old.data_kinds:
            return Workspace(lab, self.setups, source, old.data)
        shared = {
            name: value for name, value in carried if name in _SHARED and name in type(old).model_fields
        }
        new = old.edited(_defaults_for(carried.data, old) | shared)
        return Workspace(lab, {**self.setups, lab: LABS[lab].follow(old, new)})

    def with_data(self, data: Data) -> "Workspace":
        """Moves to the first lab that can use the data, if this one cannot."""
        lab = next(name for name in (self.lab, *LABS) if data.kind in self.setups[name].data_kinds)
        moved = Workspace(lab, self.in_lab(lab).setups)
        return moved.edited({"data": data, **_defaults_for(data, moved.setup)})

    def with_preset(self, preset: Preset) -> "Workspace":
        workspace = self.with_data(preset.data)
        if preset.model:
            workspace = workspace.edited({"model": preset.model})
        setups = dict(workspace.setups)
        for lab, settings in preset.lab_settings.items():
            setups[lab] = workspace.in_lab(lab).setup.edited(settings)
        return replace(workspace, setups=setups)


def _defaults_for(data: Data, setup: Setup) -> dict[str, Any]:
    """Another kind of data brings its own number of runs, and its own model unless the user chose one."""
    if data.kind == setup.data.kind:
        return {}
    changes: dict[str, Any] = {"runs": data.default_runs} if "runs" in type(setup).model_fields else {}
    if setup.model.kind == setup.data.default_model["kind"] != data.default_model["kind"]:
        changes["model"] = data.default_model
    return changes
