"""Pinned setups: how long they last, and what tells one from another."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self, cast

from engine.data.base import Data
from engine.data.simulated.base import Simulated
from engine.labs.base.setup import Setup
from engine.messages import counted, plain
from engine.models.base import Model
from engine.settings import Key, Settings, keys_of

MAX_PINS = 4
# Which model the form shows changes no curve.
_UNSEEN = {"editing"}


class Pinning:
    """For a dataclass with these two fields. `pinned` is the newest pin, which notes and readings quote."""

    if TYPE_CHECKING:

        @property
        def pinned(self) -> Setup | None: ...

        @property
        def earlier_pins(self) -> tuple[Setup, ...]: ...

    @property
    def pins(self) -> tuple[Setup, ...]:
        """The oldest first."""
        return (*self.earlier_pins, self.pinned) if self.pinned else self.earlier_pins

    def with_pins(self, pins: Sequence[Setup]) -> Self:
        """Past the limit, the oldest are dropped."""
        fields = {"pinned": pins[-1] if pins else None, "earlier_pins": tuple(pins[-MAX_PINS:-1])}
        return replace(cast(Any, self), **fields)


def keeps_pins(old: Data, new: Data) -> bool:
    """Whether errors on the two are in the same units, as they are under two formulas."""
    if isinstance(old, Simulated) and isinstance(new, Simulated):
        return old.kind == new.kind and old.learning_task.classes == new.learning_task.classes
    return old.problem == new.problem


def differences(pins: Sequence[Setup], current: Setup, hides_truth: bool = False) -> list[str]:
    """How each pin differs from the current setup, and then that setup's values of all those settings."""
    setups = *pins, current
    described = [_described(setup) for setup in setups]
    keys = dict.fromkeys(key for each in described for key in each)
    # A setting that only some have comes with their kind of data or model, which is named anyway.
    varied = [key for key in keys if len({each[key] for each in described if key in each}) > 1]
    if "model" in varied:
        varied = [key for key in varied if not _is_told_by_name(key, described)]
    secret = {key for setup in setups for key in setup.truth_keys} if hides_truth else set()
    labels, now = [], described[-1]
    for setup, each in zip(setups, described, strict=True):
        named = (key for key in varied if key in each and (each is now or each[key] != now.get(key)))
        texts = ["hidden truth" if key in secret else each[key] for key in named]
        # A table that was reloaded has the same settings, and other rows.
        is_reloaded = not texts and setup.data != current.data
        labels.append("earlier rows" if is_reloaded else ", ".join(dict.fromkeys(texts)))
    return labels


def _is_told_by_name(key: str, described: list[dict[str, str]]) -> bool:
    """Whether it is a model's setting, and models that differ in it also differ in name."""
    pairs = {(each["model"], each[key]) for each in described if key in each and "model" in each}
    return key.startswith("model.") and len(pairs) == len(dict(pairs))


def _described(setup: Setup) -> dict[str, str]:
    """Each setting as a few words, by its dotted key."""
    texts = {}
    for name, value in setup:
        if isinstance(value, Model):
            texts[name] = value.name
        elif name == "models":
            texts["models"] = counted(len(value), "model")
            texts |= {f"models.{place}": model.name for place, model in enumerate(value)}
        elif name == "points":
            texts[name] = f"{len(value)} edited points" if value else "points as drawn"
        elif name in keys_of(type(setup)) and name not in _UNSEEN:
            texts[name] = _text(keys_of(type(setup))[name], value)
        if isinstance(value, Settings):
            keys = (value.settings() if isinstance(value, Model) else keys_of(type(value))).values()
            texts |= {f"{name}.{key.name}": _text(key, getattr(value, key.name)) for key in keys}
    return texts


def _text(key: Key, value: Any) -> str:
    # A label such as "Noise σ" ends in the symbol that the field uses.
    last = key.label.rpartition(" ")[2]
    name = last if len(last) == 1 else key.label[:1].lower() + key.label[1:]
    if isinstance(value, bool):
        return f"{name}: {'yes' if value else 'no'}"
    if value is None or (isinstance(value, str) and value in key.choices):
        return f"{name}: {key.unset if value is None else key.choices[value].lower()}"
    return f"{name} = {_value_text(value)}"


def _value_text(value: Any) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(_value_text, value))}]"
    return plain(value, 4) if isinstance(value, float) else str(value)
