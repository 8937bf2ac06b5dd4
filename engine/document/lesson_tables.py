"""Where a lesson's tables are stored: inside its file, or beside a recovery copy."""

import base64
import re
import shutil
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from engine.data.readers.snapshot import EMBEDDED, Snapshot
from engine.data.tables.file import FileData
from engine.document.lesson import MAX_TITLE_LENGTH, Lesson
from engine.document.lesson_format import StoredTable
from engine.files import write_whole
from engine.labs.base.setup import Setup
from engine.messages import SetupError, quoted


def file_data(setup: Setup) -> FileData | None:
    """The setup's data, if it comes from one of the user's files."""
    data = setup.data
    return data if isinstance(data, FileData) and data.path and not data.is_example else None


def is_embedded(data: FileData) -> bool:
    """Whether the table came out of a lesson, and so is no file on this machine."""
    return data.path.startswith(EMBEDDED)


def all_file_data(lesson: Lesson) -> list[FileData]:
    setups = (setup for step in lesson.steps for setup in (step.setup, *step.pins))
    return list(filter(None, map(file_data, setups)))


def files_of(setup: Setup) -> dict[str, FileData]:
    """See FileData.files."""
    return setup.data.files if isinstance(setup.data, FileData) else {}


def tables_of(lesson: Lesson) -> list[FileData]:
    """The user's files, test files included, once for each content."""
    setups = (setup for step in lesson.steps for setup in (step.setup, *step.pins))
    return list(
        {(data.path, data.snapshot): data for setup in setups for data in files_of(setup).values()}.values()
    )


def embedded(data: FileData) -> tuple[str, StoredTable]:
    """The table's key and entry in a lesson."""
    snapshot = data.snapshot
    assert snapshot is not None
    content = base64.b64encode(snapshot.content).decode()
    return _key(snapshot, data.label), StoredTable(name=data.label[-MAX_TITLE_LENGTH:], base64=content)


def unpacked(key: str, table: StoredTable) -> Snapshot:
    """Raises ValueError."""
    if table.base64 is None:
        raise ValueError(f"its table {quoted(table.name)} is not in the file.")
    try:
        content = base64.b64decode(table.base64, validate=True)
    except ValueError:
        raise ValueError(f"its table {quoted(table.name)} is damaged.") from None
    # The name may become that of a file, when a copied command needs one.
    name = re.sub(r"[^\w .()+-]", "_", table.name).strip(". ")[-60:] or "table"
    try:
        return Snapshot.of_bytes(f"{EMBEDDED}{key}/{name}", content)
    except SetupError as error:
        raise ValueError(f"its table {quoted(table.name)} cannot be read: {error.reason}") from None


@dataclass(frozen=True)
class TableFolder:
    """The tables of a recovery copy. Each is written once, however often the copy is."""

    path: Path

    def put(self, snapshot: Snapshot, name: str) -> tuple[str, StoredTable]:
        """The table's key and entry in the copy. Raises OSError."""
        key = _key(snapshot, snapshot.path)
        if not (self.path / key).exists():
            self.path.mkdir(exist_ok=True)
            write_whole(self.path / key, snapshot.content)
        return key, StoredTable(name=name, path=snapshot.path)

    def get(self, key: str, path: str) -> Snapshot:
        """Raises SetupError if the table has been deleted from the folder."""
        kept = Snapshot.of_file(str(self.path / key))
        return Snapshot(path, kept.content, kept.digest)

    def keep_only(self, keys: set[str]) -> None:
        with suppress(OSError):
            for file in self.path.iterdir():
                if file.name not in keys:
                    file.unlink()

    def delete(self) -> None:
        shutil.rmtree(self.path, ignore_errors=True)


def _key(snapshot: Snapshot, name: str) -> str:
    return sha256(ascii((snapshot.digest, name)).encode()).hexdigest()[:12]
