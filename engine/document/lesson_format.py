"""The fields of a .bvlab file, its limits and its versions. docs/files.md describes them."""

import json
from collections.abc import Callable, Iterator
from typing import Annotated, Any

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, ValidationError

from engine.document.exercise import Exercise, Response
from engine.document.lesson import (
    MAX_NOTE_LENGTH,
    MAX_SHUFFLES,
    MAX_STEPS,
    MAX_TITLE_LENGTH,
    MAX_VARIANTS,
    Asking,
    Lesson,
    ViewState,
)
from engine.document.pins import MAX_PINS
from engine.document.zoom import MAX_RANGES, AxisRange

FORMAT = "bvlab-lesson"
VERSION = 3
_MAX_NAMES = 100


def _from_version_1(values: dict[str, Any]) -> dict[str, Any]:
    """Version 2 only adds fields, and their defaults mean what version 1 did."""
    return values | {"version": 2}


def _from_version_2(values: dict[str, Any]) -> dict[str, Any]:
    """Version 3 acts on what its checks of a table find, and gives students variants.

    An older step keeps the splits and plots that it showed, and an older student the data that they had.
    """
    steps = values.get("steps")
    for step in (step for step in (steps if isinstance(steps, list) else ()) if isinstance(step, dict)):
        pins = step.get("earlier_pins")
        for setup in (step.get("setup"), step.get("pinned"), *(pins if isinstance(pins, list) else ())):
            data = setup.get("data") if isinstance(setup, dict) else None
            if step.get("lab") == "compare" and isinstance(data, dict) and "path" in data:
                setup["view"] = "fits"  # type: ignore[index]
            if isinstance(data, dict) and "path" in data and not str(data["path"]).startswith("example:"):
                # Diagnose already kept copies together.
                copies = ["duplicate-rows"] * (step.get("lab") != "diagnose")
                data["ignore_checks"] = [*copies, "repeated-subjects", "time-order", "suspect-code"]
    return values | {"version": 3, "seeded_by_name": bool(values.get("assignment"))}


# Each turns a file of that version into one of the next.
_MIGRATIONS: dict[int, Callable[[dict[str, Any]], dict[str, Any]]] = {1: _from_version_1, 2: _from_version_2}


class _Stored(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)


class StoredStep(_Stored):
    title: str = ""
    note: str = ""
    question: str = ""
    asking: Asking = "hidden-truth"
    lab: str
    setup: dict[str, Any]
    pinned: dict[str, Any] | None = None
    earlier_pins: tuple[dict[str, Any], ...] = ()
    ranges: tuple[AxisRange, ...] = ()
    hide_truth: bool = False
    hidden_plots: tuple[str, ...] = ()
    controls: tuple[str, ...] = ()
    view_state: ViewState = Field(ViewState(), alias="marks")
    exercise: Exercise | None = None
    response: Response = Response()
    sealed: bool = False
    variants: tuple[Annotated[int, Field(ge=0, lt=MAX_VARIANTS)], ...] = ()


class StoredTable(_Stored):
    """A lesson has the bytes in `base64`. A recovery copy has them beside it, and the `path` they had."""

    name: str
    base64: str | None = None
    path: str | None = None


class StoredLesson(_Stored):
    format: str
    version: int
    title: str = ""
    assignment: str = ""
    student: str = ""
    student_id: Annotated[str, Field(coerce_numbers_to_str=True)] = ""
    seeded_by_name: bool = False
    # When a student last saved it, by which the latest attempt is known.
    saved: AwareDatetime | None = None
    steps: Annotated[list[StoredStep], Field(min_length=1)]
    tables: dict[str, StoredTable] = {}


def parsed(content: bytes) -> StoredLesson:
    """Brings an older file up to date. Raises ValueError, with the reason."""
    try:
        values = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"it is damaged, or is not a lesson ({error}).") from None
    if not isinstance(values, dict) or values.get("format") != FORMAT:
        raise ValueError("it is not a lesson.")
    version = values.get("version")
    if type(version) is not int or version < 1:
        raise ValueError("it is damaged: it has no version.")
    if version > VERSION:
        raise ValueError(
            f"it has version {version} of the format, and this program reads up to {VERSION}. Update it."
        )
    for old in range(version, VERSION):
        values = _MIGRATIONS[old](values)
    try:
        return StoredLesson.model_validate(values)
    except ValidationError as error:
        fault = error.errors()[0]
        if fault["type"] == "too_short" and fault["loc"] == ("steps",):
            raise ValueError("it has no steps.") from None
        raise ValueError(
            f"it is damaged at {'.'.join(map(str, fault['loc']))}: {fault['msg'].lower()}."
        ) from None


def check_limits(lesson: Lesson | StoredLesson) -> None:
    """Raises ValueError, which names the first limit that is passed."""
    for subject, size, unit, limit in _sizes(lesson):
        if size > limit:
            raise ValueError(f"{subject} has {size:,} {unit}, and the limit is {limit:,}.")


def _sizes(lesson: Lesson | StoredLesson) -> Iterator[tuple[str, int, str, int]]:
    yield "it", len(lesson.steps), "steps", MAX_STEPS
    yield "its title", len(lesson.title), "characters", MAX_TITLE_LENGTH
    yield "the student's name", len(lesson.student), "characters", MAX_TITLE_LENGTH
    yield "the student's ID", len(lesson.student_id), "characters", MAX_TITLE_LENGTH
    for place in range(len(lesson.steps)):
        step, name = lesson.steps[place], f"step {place + 1}"
        yield f"the title of {name}", len(step.title), "characters", MAX_TITLE_LENGTH
        yield f"the note of {name}", len(step.note), "characters", MAX_NOTE_LENGTH
        yield f"the question of {name}", len(step.question), "characters", MAX_NOTE_LENGTH
        yield name, len(step.view_state.shuffles), "earlier shuffles", MAX_SHUFFLES
        yield name, len(step.earlier_pins), "earlier pins", MAX_PINS - 1
        yield name, len(step.ranges), "axis ranges", MAX_RANGES
        for noun, names in (("hidden plot", step.hidden_plots), ("control", step.controls)):
            yield name, len(names), f"{noun}s", _MAX_NAMES
            longest = max(map(len, names), default=0)
            yield f"the name of a {noun} in {name}", longest, "characters", MAX_TITLE_LENGTH
