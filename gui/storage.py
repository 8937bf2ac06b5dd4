"""Files that the program keeps for the user: pasted tables, rows for copied scripts, and unsaved work."""

from hashlib import sha256
from pathlib import Path

from PySide6.QtCore import QStandardPaths


def kept_folder() -> Path:
    return Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation), "bvlab")


def kept_file(stem: str, identity: str, suffix: str) -> Path:
    """One path for each `identity`, so that nothing kept earlier is overwritten."""
    kept_folder().mkdir(parents=True, exist_ok=True)
    return kept_folder() / f"{stem}-{sha256(identity.encode(errors='replace')).hexdigest()[:8]}{suffix}"
