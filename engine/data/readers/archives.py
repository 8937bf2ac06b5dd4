"""The table inside a compressed file, held to the same size limit as a plain one."""

import bz2
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from engine.data.readers import rows
from engine.data.readers.progress import report_progress
from engine.data.readers.rows import refusal
from engine.messages import listed, quoted

_STREAMS: dict[bytes, Callable[[io.BytesIO], Any]] = {
    rb"\x1f\x8b\x08": gzip.open,
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ\0": lzma.open,
}
_WORKBOOK_PARTS = ("[Content_Types].xml", "content.xml", "workbook.xml", "workbook.bin")
_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods", ".parquet")
_NOTES = re.compile(r"read.?me|licen[cs]e|.*\.(pdf|md|docx?|html?|names)$", re.IGNORECASE)
_BLOCK = 2**22


def unpacked(content: bytes) -> bytes:
    """Any other file, a workbook included, is returned as it is."""
    opener = _opener(content)
    if opener is None:
        return content
    try:
        with opener(io.BytesIO(content)) as stream:
            table = _read_within_limit(stream)
    except (OSError, EOFError, ValueError, NotImplementedError, BadZipFile, zlib.error, lzma.LZMAError):
        raise refusal("the compressed file is damaged or cut off.") from None
    if _opener(table) or table[257:263] in (b"ustar\0", b"ustar "):
        raise refusal("the compressed file holds another archive. Unpack it, and open the table.")
    return table


def _opener(content: bytes) -> Callable[[io.BytesIO], Any] | None:
    if not content.startswith(b"PK\x03\x04"):
        return next((opener for start, opener in _STREAMS.items() if re.match(start, content)), None)
    try:
        names = ZipFile(io.BytesIO(content)).namelist()
    except (BadZipFile, ValueError, NotImplementedError):
        # The reader of workbooks explains what is wrong.
        return None
    return None if any(name.endswith(_WORKBOOK_PARTS) for name in names) else _open_zipped


def _open_zipped(file: io.BytesIO) -> Any:
    archive = ZipFile(file)
    member = _only_table(archive.infolist())
    if member.flag_bits & 1:
        raise refusal("the zip file has a password. Unpack it, and open the table.")
    # Python unpacks the other methods in one piece, so the size limit could not stop them.
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise refusal("the zip file is compressed in an unusual way. Unpack it, and open the table.")
    _check_size(member.file_size)
    return archive.open(member)


def _only_table(members: list[ZipInfo]) -> ZipInfo:
    """Folders, hidden files such as those that macOS adds, and notes on the table do not count."""
    names = {member: PurePosixPath(member.filename).name for member in members if member.file_size}
    files = [m for m, name in names.items() if not (name.startswith((".", "~$")) or _NOTES.match(name))]
    tables = [member for member in files if names[member].lower().endswith(_TABLE_SUFFIXES)] or files
    if not tables:
        raise refusal("the zip file holds no table.")
    if len(tables) > 1:
        found = listed((quoted(member.filename) for member in tables), 4)
        raise refusal(f"the zip file holds several tables: {found}. Unpack it, and open one.")
    return tables[0]


def _read_within_limit(stream: Any) -> bytes:
    table = io.BytesIO()
    while block := stream.read(_BLOCK):
        report_progress(0)
        _check_size(table.tell() + len(block))
        table.write(block)
    return table.getvalue()


def _check_size(size: int) -> None:
    if size > rows.MAX_BYTES:
        raise refusal(f"the file unpacks to more than the limit of {rows.MAX_BYTES // 10**6} MB.")
