"""What the executable does without. `bvlab selftest` shows whether too much was left out."""

import subprocess
import sys
from fnmatch import fnmatch
from importlib.util import find_spec
from pathlib import Path

from engine.data.tables.dates import LANGUAGES

# As PyInstaller lists a file: its place in the bundle, its source and its kind.
Entry = tuple[str, str, str]

UNUSED_MODULES = [
    # The program never uses the network.
    *("ssl", "_ssl", "_hashlib", "PySide6.QtNetwork"),
    *("tkinter", "readline", "curses", "setuptools", "pydoc_data"),
    # Installed only to test users' own models and frames. scikit-learn would draw them in.
    *("polars", "pyarrow", "lightgbm", "xgboost", "dask", "distributed", "IPython", "ipykernel"),
    *("matplotlib", "tornado", "zmq", "psutil", "pytest", "yaml", "rich"),
    # Pillow only writes WebP, and reads the size of a PNG.
    *("PIL._avif", "PIL._imagingft", "PIL._imagingcms", "PIL._imagingtk", "PIL.ImageQt", "lxml.objectify"),
    *("PySide6.QtTest", "PySide6.QtDBus", "PySide6.QtUiTools", "pyqtgraph.opengl"),
]
# Of Python's own library, which a model file may otherwise use in full.
_NOT_FOR_MODELS = {
    *("antigravity", "ensurepip", "idlelib", "lib2to3", "test", "this", "turtle", "turtledemo", "venv"),
    *("crypt", "nis", "ossaudiodev", "spwd"),
}
_UNUSED_FILES = (
    "PySide6/*translations/*",
    "PySide6/opengl32sw.dll",
    "sklearn/*/tests/*",
    "sklearn/datasets/images/*",
    *(f"sklearn/*.{suffix}" for suffix in ("pyx", "pxd", "pxi", "tp", "build", "c", "cpp", "h")),
)


def standard_modules() -> list[str]:
    names = sys.stdlib_module_names - _NOT_FOR_MODELS - set(UNUSED_MODULES)
    return sorted(name for name in names if not name.startswith("_") and find_spec(name))


def is_public(module: str) -> bool:
    """The private ones that are needed come in through these."""
    return not any(part.startswith(("_", "test", "conftest")) for part in module.split("."))


def is_needed(entry: Entry) -> bool:
    place, _, kind = entry
    # Libraries find each other without the links, which a USB stick's file system cannot hold.
    if kind == "SYMLINK" and sys.platform == "linux":
        return False
    if Path(place).parent.name == "locale-data":
        # Babel's names of the months, in the languages that dates are read in, and those they inherit from.
        return Path(place).stem in ("root", "no", *LANGUAGES)
    return not any(fnmatch(Path(place).as_posix(), pattern) for pattern in _UNUSED_FILES)


def stripped(entry: Entry, folder: Path) -> Entry:
    """Python's own libraries without their debugging symbols. Stripping breaks some libraries of wheels."""
    place, source, kind = entry
    is_pythons = sys.platform == "linux" and place.startswith(("libpython", "python3"))
    if not (is_pythons and b".debug_info" in Path(source).read_bytes()):
        return entry
    copy = folder / place
    copy.parent.mkdir(parents=True, exist_ok=True)
    subprocess.run(["strip", "--strip-debug", "-o", copy, source], check=True)
    return place, str(copy), kind
