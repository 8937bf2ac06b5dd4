"""The files that a class has handed in: a folder, or the zip that a course site gives."""

import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path, PurePosixPath
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from engine.document.lesson_file import MAX_BYTES, is_lesson
from engine.document.lesson_format import StoredLesson, check_limits, parsed
from engine.messages import SetupError

MAX_FILES, MAX_UNPACKED_BYTES = 20_000, 5_000_000_000


@dataclass(frozen=True)
class Submitted:
    """`name` is its place in the folder or the zip."""

    name: str
    size: int
    modified: datetime
    content: Callable[[], bytes]
    is_linked_folder: bool = False

    def stored(self) -> StoredLesson:
        """Raises ValueError, with the reason."""
        if self.size > MAX_BYTES:
            raise ValueError(f"it is past the limit of {MAX_BYTES // 10**6} MB.")
        try:
            stored = parsed(self.content())
        except (OSError, BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            raise ValueError(f"it cannot be read: {getattr(error, 'strerror', None) or error}.") from None
        check_limits(stored)
        return stored


@contextmanager
def submitted(source: Path) -> Iterator[list[Submitted]]:
    """In order of name, without hidden files. Raises SetupError."""
    if source.is_dir():
        yield _checked(
            source,
            [_on_disk(path, source) for path in source.rglob("*") if path.is_symlink() or not path.is_dir()],
        )
        return
    try:
        archive = ZipFile(source)
    except (OSError, BadZipFile, ValueError, NotImplementedError):
        raise SetupError("folder", f"{source} is neither a folder nor a whole zip file.") from None
    with archive:
        if (
            sum(member.file_size for member in archive.infolist() if is_lesson(member.filename))
            > MAX_UNPACKED_BYTES
        ):
            raise SetupError(
                "folder", f"it unpacks to more than the limit of {MAX_UNPACKED_BYTES // 10**9} GB."
            )
        yield _checked(
            source, [_in_zip(archive, member) for member in archive.infolist() if not member.is_dir()]
        )


def _checked(source: Path, files: list[Submitted]) -> list[Submitted]:
    files = [
        f for f in files if not any(p.startswith((".", "__MACOSX")) for p in PurePosixPath(f.name).parts)
    ]
    if len(files) > MAX_FILES:
        raise SetupError("folder", f"{source} holds more than the limit of {MAX_FILES:,} files.")
    if not any(is_lesson(file.name) for file in files):
        raise SetupError("folder", f"{source} holds no .bvlab file.")
    return sorted(files, key=lambda file: file.name)


def _on_disk(path: Path, folder: Path) -> Submitted:
    status = path.stat() if path.exists() else path.lstat()
    content = path.read_bytes if path.is_file() else bytes
    modified = datetime.fromtimestamp(status.st_mtime, UTC)
    return Submitted(path.relative_to(folder).as_posix(), status.st_size, modified, content, path.is_dir())


def _in_zip(archive: ZipFile, member: ZipInfo) -> Submitted:
    try:
        modified = datetime(*member.date_time).astimezone()
    except ValueError:
        modified = datetime.fromtimestamp(0, UTC)
    return Submitted(member.filename, member.file_size, modified, partial(_unpacked, archive, member))


def _unpacked(archive: ZipFile, member: ZipInfo) -> bytes:
    # Python unpacks the other methods in one piece, so the size that is claimed could not stop them.
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) or member.flag_bits & 1:
        raise ValueError("it has a password, or is compressed in an unusual way. Unpack the zip first.")
    with archive.open(member) as file:
        return file.read(member.file_size)
