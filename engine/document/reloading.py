"""Noticing that a table's file has changed, and taking its new rows with the user's choice of columns."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from engine.data.base import Data
from engine.data.readers.snapshot import Snapshot
from engine.data.tables.file import DIALECT_KEYS, FileData
from engine.data.tables.missing import EVERY_COLUMN
from engine.data.tables.opening import guess_target
from engine.data.tables.scores import ScoresData
from engine.data.tables.sheet import Sheet
from engine.data.tables.table import TableData
from engine.document.state import DocumentState
from engine.files import file_digest
from engine.labs.base.setup import Setup
from engine.messages import SetupError, quoted
from engine.settings import keys_of

# These say how to take the target's values, and name no column.
_ABOUT_THE_TARGET = ("positive", "task")


class FileWatch:
    """Follows a snapshot's file. That is read only when its size or time has changed, and then held still."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        # The digest of the file if it is known to differ from the snapshot, or "" if it cannot be read.
        self.change: str | None = None
        self._last_seen: tuple[int, ...] | None = None
        self._last_read: tuple[int, ...] | None = None

    def look(self) -> None:
        """May take long, on a large file or a lost network."""
        file = Path(self.snapshot.path).expanduser()
        try:
            status = file.stat()
            seen: tuple[int, ...] = status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino
        except OSError:
            seen = ()
        # A file that differs from the last look may be half written.
        if seen == self._last_seen != self._last_read:
            digest, self._last_read = file_digest(file), seen
            self.change = None if digest == self.snapshot.digest else digest
        self._last_seen = seen


@dataclass(frozen=True)
class Reloaded:
    """`tables` maps old data to new. `losses` name the choices that no longer apply."""

    tables: Mapping[Data, FileData]
    losses: tuple[str, ...]

    def on_screen(self, state: DocumentState) -> DocumentState:
        workspace = state.workspace
        if (data := self.tables.get(workspace.setup.data)) is None:
            return state
        moved = workspace.with_setup(workspace.lab, workspace.setup.changed(data=data))
        if data.problem != workspace.setup.data.problem:
            workspace = replace(workspace.with_pins(()), ranges=())
        return replace(state, workspace=replace(workspace, setups=moved.setups, substitute_data=None))

    def in_every_step(self, state: DocumentState) -> DocumentState:
        steps = []
        for step in state.lesson.steps:
            setup = self._setup(step.setup)
            reloaded = replace(step, setup=setup, view_state=step.view_state.carried(step.setup, setup))
            steps.append(reloaded.with_pins(list(map(self._setup, step.pins))))
        return replace(
            state,
            lesson=replace(state.lesson, steps=tuple(steps)),
            workspace=self.on_screen(state).workspace.with_pins(list(map(self._setup, state.workspace.pins))),
        )

    def _setup(self, setup: Setup) -> Setup:
        return setup.changed(data=self.tables[setup.data]) if setup.data in self.tables else setup


def reload_tables(tables: Sequence[FileData], path: str = "") -> Reloaded:
    """They all take their rows from one file: their own, or that at `path`. Raises SetupError."""
    path = path or tables[0].path
    snapshot = Snapshot.of_file(path)
    new = {old: _for_new_rows(old.with_file("path", path, snapshot)) for old in dict.fromkeys(tables)}
    losses = (loss for old, data in new.items() for loss in _losses(old, data))
    return Reloaded(dict[Data, FileData](new.items()), tuple(dict.fromkeys(losses)))


def _for_new_rows(data: FileData) -> FileData:
    """Drops each choice that the table refuses. Any other fault is shown once the table is in use."""
    assert isinstance(data, TableData | ScoresData)
    dialect = {key: getattr(data, key) for key in DIALECT_KEYS}
    sheet = FileData(kind="", path=data.path, snapshot=data.snapshot, **dialect).read()
    while True:
        try:
            data.load()
            return data
        except SetupError as fault:
            mended = _without_refused(data, fault.key.removeprefix("data."), sheet)
        if mended == data:
            return data
        assert isinstance(mended, TableData | ScoresData)
        data = mended


def _without_refused(data: FileData, name: str, sheet: Sheet) -> FileData:
    key = keys_of(type(data)).get(name)
    if key is None or name in ("path", *DIALECT_KEYS):
        return data
    value = getattr(data, name)
    if name == "target":
        if value and _present([value], sheet):
            return data
        guessed = data.changed(target=guess_target(sheet))
        return guessed.follow(data)
    kept: Any
    if isinstance(value, tuple):
        kept = _present(value, sheet)
    elif isinstance(value, Mapping):
        kept = {column: value[column] for column in _present(value, sheet)}
    else:
        kept = value if name not in _ABOUT_THE_TARGET and value and _present([value], sheet) else None
    return data.changed(**{name: kept or key.default})


def _present(names: Iterable[Any], sheet: Sheet) -> tuple[Any, ...]:
    known = {name.casefold() for name in sheet.names} | {EVERY_COLUMN}
    return tuple(name for name in names if str(name).casefold() in known)


def _losses(old: FileData, new: FileData) -> Iterator[str]:
    for name, key in keys_of(type(old)).items():
        before, after = getattr(old, name), getattr(new, name)
        if before == after:
            continue
        if name == "target":
            yield f"the target is now {quoted(after)}"
        elif name in _ABOUT_THE_TARGET:
            yield f"{key.label} is no longer {quoted(before)}"
        else:
            gone = (each for each in _named(before) if each not in _named(after) and each != new.target)
            yield from (f"the column {quoted(str(each))} is gone" for each in gone)


def _named(value: Any) -> tuple[Any, ...]:
    """The columns in a setting that names one, or several."""
    return tuple(value) if isinstance(value, tuple | Mapping) else (value,) * (value is not None)
