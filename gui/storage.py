"""Files that the program keeps for the user: pasted tables, and the rows that copied scripts read."""

from hashlib import sha256
from pathlib import Path

from PySide6.QtCore import QStandardPaths


def kept_file(stem: str, identity: str, suffix: str) -> Path:
    """One path for each `identity`, so that nothing kept earlier is overwritten."""
    folder = Path(
        QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation), "bvlab"
    )
    folder.mkdir(parents=True, exist_ok=True)
    return folder / f"{stem}-{sha256(identity.encode(errors='replace')).hexdigest()[:8]}{suffix}"
