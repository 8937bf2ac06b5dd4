"""The .bvlab format. docs/files.md describes it."""

import base64
import json
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from engine.api import find_lab
from engine.data.readers.snapshot import Snapshot
from engine.data.tables.file import FileData
from engine.document.lesson import (
    MAX_NOTE_LENGTH,
    MAX_STEPS,
    MAX_TITLE_LENGTH,
    Asking,
    Lesson,
    Step,
    ViewState,
)
from engine.files import write_whole
from engine.labs.base.setup import Setup
from engine.messages import SetupError, counted, quoted, suggestion
from resources import FOLDER

SUFFIX = ".bvlab"
VERSION = 1
MAX_BYTES = 300_000_000
BUILT_IN = ("bias-variance", "remedies", "estimating-error", "judging-a-classifier")
_FORMAT = "bvlab-lesson"
_EMBEDDED = "embedded:"
# Each turns a file of that version into one of the next.
_MIGRATIONS: dict[int, Callable[[dict[str, Any]], dict[str, Any]]] = {}
_Title = Annotated[str, Field(max_length=MAX_TITLE_LENGTH)]
_Note = Annotated[str, Field(max_length=MAX_NOTE_LENGTH)]
_Names = Annotated[tuple[_Title, ...], Field(max_length=100)]


class _Stored(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)


class _StoredStep(_Stored):
    title: _Title = ""
    note: _Note = ""
    question: _Note = ""
    asking: Asking = "hidden-truth"
    lab: str
    setup: dict[str, Any]
    pinned: dict[str, Any] | None = None
    hide_truth: bool = False
    hidden_plots: _Names = ()
    controls: _Names = ()
    view_state: ViewState = Field(ViewState(), alias="marks")


class _StoredTable(_Stored):
    name: _Title
    base64: str


class _StoredLesson(_Stored):
    format: str
    version: int
    title: _Title = ""
    steps: Annotated[list[_StoredStep], Field(min_length=1, max_length=MAX_STEPS)]
    tables: dict[str, _StoredTable] = {}


def is_lesson(path: str) -> bool:
    return path.lower().endswith(SUFFIX)


def find_lesson(name: str) -> Path:
    """The file of a built-in lesson, or of the path given."""
    if name in BUILT_IN:
        return FOLDER / "lessons" / f"{name}{SUFFIX}"
    if is_lesson(name) or Path(name).is_file():
        return Path(name)
    raise SetupError("lesson", f"there is no lesson {quoted(name)}. {suggestion(name, BUILT_IN)}")


def find_step(name: str, number: int | None, settings: Mapping[str, Any]) -> Step:
    """A lab, or a step of a lesson's file, with `settings` in place of its own."""
    if not is_lesson(name):
        if number is not None:
            raise SetupError("--step", f"applies to a {SUFFIX} file.")
        return Step(name, find_lab(name).setup.build(settings))
    steps = load_lesson(Path(name)).steps
    if number is not None and not 1 <= number <= len(steps):
        raise SetupError("--step", f"the file has {counted(len(steps), 'step')}.")
    step = steps[(number or 1) - 1]
    return replace(step, setup=step.setup.overridden(settings))


def tables_of(lesson: Lesson) -> list[FileData]:
    """The data that come from the user's files, once for each content."""
    setups = (setup for step in lesson.steps for setup in (step.setup, step.pinned) if setup)
    return list({(data.path, data.snapshot): data for data in filter(None, map(_file_data, setups))}.values())


def table_files(lesson: Lesson) -> list[Path]:
    return list(dict.fromkeys(Path(data.path).expanduser() for data in tables_of(lesson)))


def is_embedded(data: FileData) -> bool:
    """Whether the table came out of a lesson, and so is no file on this machine."""
    return data.path.startswith(_EMBEDDED)


def _file_data(setup: Setup) -> FileData | None:
    return (
        setup.data
        if isinstance(setup.data, FileData) and setup.data.path and not setup.data.is_example
        else None
    )


def save_lesson(lesson: Lesson, path: Path, keeps_paths: bool = False) -> None:
    """Raises SetupError. With `keeps_paths`, tables on this machine are named and not embedded."""
    tables, places = {}, {}
    for data in (data for data in tables_of(lesson) if is_embedded(data) or not keeps_paths):
        try:
            snapshot = data.snapshot or Snapshot.of_file(data.path)
        except SetupError as error:
            raise SetupError(path.name, f"its table cannot be copied: {error.reason}") from None
        key = sha256(ascii((snapshot.digest, data.label)).encode()).hexdigest()[:12]
        tables[key] = {
            "name": data.label[-MAX_TITLE_LENGTH:],
            "base64": base64.b64encode(snapshot.content).decode(),
        }
        places[data.path, data.snapshot] = _EMBEDDED + key

    def dumped(setup: Setup | None) -> dict[str, Any] | None:
        values = setup.model_dump(mode="json") if setup else None
        if setup and values and (data := _file_data(setup)):
            values["data"]["path"] = places.get((data.path, data.snapshot), data.path)
        return values

    steps = [
        {name: value for name, value in vars(step).items() if name != "view_state"}
        | {"setup": dumped(step.setup), "pinned": dumped(step.pinned), "marks": dict(step.view_state)}
        for step in lesson.steps
    ]
    stored = {"format": _FORMAT, "version": VERSION, "title": lesson.title, "steps": steps, "tables": tables}
    content = json.dumps(stored, indent=1, ensure_ascii=False).encode(errors="backslashreplace") + b"\n"
    if len(content) > MAX_BYTES:
        raise SetupError(path.name, f"with its tables it is past the limit of {MAX_BYTES // 10**6} MB.")
    try:
        write_whole(path, content)
    except OSError as error:
        raise SetupError(path.name, f"it cannot be written: {error.strerror}.") from None


def load_lesson(path: Path, trusts_paths: bool = False) -> Lesson:
    """Raises SetupError, which names the file. Only with `trusts_paths` may it name other files."""
    try:
        if not path.is_file():
            raise ValueError("there is no such file.")
        if path.stat().st_size > MAX_BYTES:
            raise ValueError(f"it is past the limit of {MAX_BYTES // 10**6} MB.")
        return _lesson(_parsed(path.read_bytes()), trusts_paths)
    except OSError as error:
        raise SetupError(path.name, f"it cannot be read: {error.strerror}.") from None
    except ValueError as error:
        raise SetupError(path.name, str(error)) from None


def _parsed(content: bytes) -> _StoredLesson:
    try:
        values = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"it is damaged, or is not a lesson ({error}).") from None
    if not isinstance(values, dict) or values.get("format") != _FORMAT:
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
        return _StoredLesson.model_validate(values)
    except ValidationError as error:
        fault = error.errors()[0]
        raise ValueError(
            f"it is damaged at {'.'.join(map(str, fault['loc']))}: {fault['msg'].lower()}."
        ) from None


def _lesson(stored: _StoredLesson, trusts_paths: bool) -> Lesson:
    unpack = cache(lambda key: _unpacked(key, stored.tables[key]))

    read = cache(Snapshot.of_file)

    def built(lab: str, values: dict[str, Any]) -> Setup:
        setup = find_lab(lab).setup.build(values)
        data = _file_data(setup)
        if data is None:
            return setup
        if is_embedded(data) and (key := data.path.removeprefix(_EMBEDDED)) in stored.tables:
            return setup.changed(data=data.changed(path=unpack(key).path, snapshot=unpack(key)))
        if not trusts_paths:
            raise SetupError(
                "data.path", f"{quoted(data.path)} is not in the lesson, and no other file is read."
            )
        # A file that has gone is reported when its step is shown, and the other steps still open.
        with suppress(SetupError):
            return setup.changed(data=data.changed(snapshot=read(data.path)))
        return setup

    steps = []
    for number, step in enumerate(stored.steps, 1):
        try:
            pinned = None if step.pinned is None else built(step.lab, step.pinned)
            steps.append(Step(**{**dict(step), "setup": built(step.lab, step.setup), "pinned": pinned}))
        except (SetupError, TypeError, RecursionError) as error:
            raise ValueError(f"step {number} is damaged: {error}") from None
    return Lesson(stored.title, tuple(steps))


def _unpacked(key: str, table: _StoredTable) -> Snapshot:
    try:
        content = base64.b64decode(table.base64, validate=True)
    except ValueError:
        raise ValueError(f"its table {quoted(table.name)} is damaged.") from None
    # The name may become that of a file, when a copied command needs one.
    name = re.sub(r"[^\w .()+-]", "_", table.name).strip(". ")[-60:] or "table"
    return Snapshot.of_bytes(f"{_EMBEDDED}{key}/{name}", content)
