"""The settings that a step may offer as controls, and the values that each can be given."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from engine import api
from engine.data.base import FormHints
from engine.labs.base.setup import Setup
from engine.settings import Key

_SLIDER_STEPS = 100


def settings_of(lab: str, setup: Setup) -> dict[str, Key]:
    groups = api.keys(lab)
    of_model = api.model_keys(setup.value("model")) if hasattr(setup, "model") else []
    keys = (*groups.get(f"data.kind={setup.data.kind}", ()), *of_model, *groups[""])
    return {key.name: replace(key, rare=False) for key in keys if key.editor != "none"}


def stops_of(path: str, key: Key, hints: FormHints) -> list[Any]:
    """What its slider, list or tick box offers, in order. None, for no limit, is last. Empty for a field."""
    if key.type == "boolean":
        return [False, True]
    if not key.slider:
        return list(hints.options.get(path) or key.choices) * (key.type != "list")
    top = hints.slider_tops.get(path, math.inf)
    return [stop for stop in hints.slider_stops.get(path) or _stops(key) if stop is None or stop <= top]


def _stops(key: Key) -> list[Any]:
    assert key.slider is not None
    if key.log:
        values = [float(f"{v:.2g}") for v in np.geomspace(*key.slider, _SLIDER_STEPS + 1)]
    else:
        step = 10 ** math.floor(math.log10((key.slider[1] - key.slider[0]) / (_SLIDER_STEPS / 2)))
        values = np.arange(key.slider[0], key.slider[1] + step / 2, step).round(10).tolist()
    stops: list[Any] = [round(v) for v in values] if key.type == "integer" else values
    has_none = key.nullable and key.unset != "auto"
    return list(dict.fromkeys([*[0] * (key.low == 0), *stops, *[None] * has_none]))
