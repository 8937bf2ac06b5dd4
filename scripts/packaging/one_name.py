"""The wheel installs one name, `bvlab`, so that a user's own `engine`, `gui` and `resources` keep working.

The repository has those packages at its top. Here they move under `bvlab`, and what names them is rewritten,
as pip does for the libraries that it bundles. An editable install uses the repository as it is.
"""

import re
import shutil
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_MOVED = ("engine", "gui", "resources")
# In an import statement, and in a string such as "engine.models.families.knn:Neighbours".
_NAMED = re.compile(
    rf"""(^\s*from |")({"|".join(_MOVED)})(?=(?:\.\w+)* import |(?:\.\w+)+:\w+")""", re.MULTILINE
)
_PLAIN_IMPORT = re.compile(rf"^\s*import ({'|'.join(_MOVED)})\b", re.MULTILINE)


def moved(source: str) -> str:
    if found := _PLAIN_IMPORT.search(source):
        raise ValueError(f"{found[0].strip()!r} cannot be moved under bvlab. Write it as a from-import.")
    return _NAMED.sub(r"\1bvlab.\2", source)


class OneName(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._folder = Path(tempfile.mkdtemp())
        if version == "editable":
            return
        package, skipped = self._folder / "bvlab", shutil.ignore_patterns("__pycache__", ".*")
        shutil.copytree(Path(self.root, "bvlab"), package, ignore=skipped)
        for name in (*_MOVED, "docs"):
            shutil.copytree(Path(self.root, name), package / name, ignore=skipped)
        for file in package.rglob("*.py"):
            file.write_bytes(moved(file.read_bytes().decode()).encode())
        build_data["force_include"][str(package)] = "bvlab"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        shutil.rmtree(self._folder)
