"""Writing a file so that a full disk or a kill leaves the old one whole, and telling if it has changed."""

import hashlib
import os
import secrets
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO


def write_whole(path: Path, content: bytes) -> None:
    """Raises OSError."""
    with writing_whole(path) as file:
        file.write(content)


@contextmanager
def writing_whole(path: Path) -> Iterator[BinaryIO]:
    """A new file, which takes the place of `path` only if the block ends well. Raises OSError."""
    target = path.resolve()
    if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
        raise PermissionError(0, "it is read-only, or not a file")
    _remove_dead_drafts(target.parent)
    draft = target.with_name(f".bvlab-{secrets.token_hex(4)}.tmp")
    try:
        with draft.open("xb") as file:
            _lock(file)
            yield file
            file.flush()
            os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _remove_dead_drafts(folder: Path) -> None:
    """Those that a kill left behind. One that is still being written is locked or, on Windows, open."""
    for draft in folder.glob(f".bvlab-{'[0-9a-f]' * 8}.tmp"):
        with suppress(OSError):
            with draft.open("rb") as file:
                is_dead = _lock(file) and not draft.is_symlink()
            if is_dead:
                draft.unlink()


def _lock(file: BinaryIO) -> bool:
    """Whether nobody else holds it. The lock ends when the file is closed, or its process does."""
    if sys.platform == "win32":
        return True
    import fcntl

    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        return False
    return True


def is_same_file(one: Path, other: Path) -> bool:
    """Under any name, and whether or not it exists yet."""
    return one.resolve() == other.resolve() or (one.exists() and other.exists() and one.samefile(other))


def portable(path: Path, folder: Path | None) -> str:
    """A path that names no user: from `folder`, or else from the home folder."""
    path, home = path.expanduser().resolve(), Path.home().resolve()
    if path.is_relative_to(home) and not (folder and folder.resolve().is_relative_to(home)):
        return f"~/{path.relative_to(home).as_posix()}"
    return Path(os.path.relpath(path, folder.resolve()) if folder else path).as_posix()


def file_digest(path: Path) -> str:
    """The SHA-256 of a file, or "" if there is none that can be read."""
    try:
        if not path.is_file():
            return ""
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""
