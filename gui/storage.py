"""Files that the program keeps for the user: pasted tables, rows for copied scripts, and unsaved work."""

from hashlib import sha256
from pathlib import Path

from PySide6.QtCore import QStandardPaths

# How the names of recovery copies start.
UNSAVED = "unsaved-"


def kept_folder() -> Path:
    return Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation), "bvlab")


def kept_tables() -> list[Path]:
    """What `kept_file` has named, the newest first."""
    found = (
        path
        for path in kept_folder().glob(f"*-{'[0-9a-f]' * 8}*")
        if path.is_file() and not path.name.startswith(UNSAVED)
    )
    return sorted(found, key=lambda path: -path.stat().st_mtime)


def kept_file(stem: str, identity: str, suffix: str) -> Path:
    """One path for each `identity`, so that nothing kept earlier is overwritten."""
    kept_folder().mkdir(parents=True, exist_ok=True)
    return kept_folder() / f"{stem}-{sha256(identity.encode(errors='replace')).hexdigest()[:8]}{suffix}"
