"""A step as one student has it: with a seed of their own, and the settings that they may change."""

import unicodedata
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from hashlib import sha256
from typing import Any

from engine.document.lesson import Lesson, Step
from engine.document.workspace import Workspace
from engine.labs.base.setup import Setup
from engine.messages import SetupError

# These would let a file that is handed in name another file, or code.
_NEVER_PERMITTED = ("path", "test", "source", "kind", "data", "model", "models")


def name_key(name: str) -> str:
    """Case and spacing do not make another student."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def in_variant(step: Step, variant: int | str) -> Step:
    """With other seeds, but for variant 0. Setups that shared one still do, so a pin stays comparable."""
    if not variant:
        return step

    def reseeded(setup: Setup) -> Setup:
        return setup.changed(seed=_number(f"{setup.seed} {variant}") >> 1)

    step = replace(step, setup=reseeded(step.setup), view_state=step.view_state.changed(shuffles=()))
    return step.with_pins([reseeded(pin) for pin in step.pins])


def variant_for(copy: Lesson, place: int, variants: Sequence[int]) -> int | str:
    """The one that the copy's student has of a step."""
    if copy.seeded_by_name:
        return name_key(copy.student)
    who = name_key(copy.student_id) or name_key(copy.student)
    return variants[_number(f"{who} {place}") % len(variants)] if variants else 0


def seeded(lesson: Lesson, place: int) -> Step:
    step = lesson.steps[place]
    return in_variant(step, variant_for(lesson, place, step.variants))


def _number(text: str) -> int:
    return int.from_bytes(sha256(text.encode(errors="backslashreplace")).digest()[:4])


def students_step(lesson: Lesson, place: int) -> Step:
    """With the student's seed and settings. Outside a students' copy, it is the step as written."""
    step = seeded(lesson, place)
    if step.sealed:
        # Settings that are refused leave the step as it was set.
        with suppress(SetupError, TypeError):
            return replace(step, setup=setup_with(step, step.response.settings))
    return step


def permitted_values(step: Step, setup: Setup) -> dict[str, Any]:
    """What `setup` has for each of the step's controls that is a setting."""
    dumped, found = setup.model_dump(mode="json"), {}
    for key in step.controls:
        group, _, name = key.rpartition(".")
        values = dumped.get(group) if group else dumped
        if isinstance(values, dict) and name in values and name not in _NEVER_PERMITTED:
            found[key] = values[name]
    return found


def changed_settings(step: Step, setup: Setup) -> dict[str, Any]:
    start = permitted_values(step, step.asked_setup)
    return {key: value for key, value in permitted_values(step, setup).items() if start.get(key) != value}


def setup_with(step: Step, settings: Mapping[str, Any]) -> Setup:
    """The setup that the question opens on, with those `settings` that it permits. Raises SetupError."""
    setup = step.asked_setup
    changes = {key: settings[key] for key in permitted_values(step, setup) if key in settings}
    return Workspace(step.lab, {step.lab: setup}).edited(changes).setup if changes else setup
