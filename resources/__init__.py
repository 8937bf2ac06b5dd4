"""The version, and the files that ship with the program."""

from pathlib import Path

VERSION = "0.2.0"
FOLDER = Path(__file__).parent
MANUAL = FOLDER.parent / "docs"
ICON = FOLDER / "icon.svg"
