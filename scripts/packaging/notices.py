"""Gathers the licence notices of everything in the executable, from the installed packages and licences/."""

import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from importlib.metadata import Distribution, distribution, packages_distributions
from importlib.resources import files
from pathlib import Path

from crates import crates_of, described
from trimming import Entry
from ziafont import Font

# Texts that the wheels lack. gather_licences.py copied them here.
_KEPT = Path(__file__).parent / "licences"
_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
_FIELDS = ("Author", "Author-email", "License-Expression", "Home-page", "Project-URL")
_QT = (
    "Qt and Qt for Python are copyright The Qt Company Ltd. and other contributors. They are used here, "
    "unchanged, under version 3 of the GNU Lesser General Public License, as separate libraries in the "
    "folders PySide6 and shiboken6, which you may replace.\n\n"
    "Their source: https://download.qt.io/official_releases/\n"
    'The code by others that they include is under "Qt third-party code" and "ICU".'
)


def write_notices(folder: Path, modules: list[Entry], binaries: list[Entry], licence: Path) -> list[Path]:
    """One file for each part, named as the About box lists it."""
    owners = packages_distributions()
    names = {name for module, _, _ in modules for name in owners.get(module.partition(".")[0], ())}
    python = (Path(place, "LICENSE.txt") for place in (sysconfig.get_path("stdlib"), sys.base_prefix))
    kept = {file.stem: _read(file) for file in _KEPT.glob("*.txt")}
    texts = {
        "Bias-Variance Lab": _read(licence),
        f"Python {platform.python_version()}": _read(next(filter(Path.exists, python))),
        **kept,
        "Qt": f"{_QT}\n\n{kept['Qt']}",
        **dict(map(_package, sorted(names - {"bvlab"} | {"pyinstaller"}, key=str.lower))),
        **dict(_fonts()),
        **dict(_system_libraries(binaries)),
    }
    folder.mkdir()
    for name, text in texts.items():
        (folder / f"{name}.txt").write_text(text, encoding="utf-8")
    return sorted(folder.iterdir())


def _package(name: str) -> tuple[str, str]:
    package = distribution(name)
    texts = _licence_texts(package)
    fields = _FIELDS if texts else (*_FIELDS, "License")
    facts = (f"{field}: {value}" for field in fields for value in package.metadata.get_all(field, ()))
    crates = sorted(set(map(described, crates_of(package))))
    inside = ["", 'It holds these crates. Their licence texts are under "Rust crates".', *crates]
    lines = [*facts, "", texts or _stand_in(package), *(inside if crates else ())]
    return f"{package.name} {package.version}", "\n".join(lines)


def _stand_in(package: Distribution) -> str:
    """For a wheel that names the Apache licence and leaves out its text, as arro3's do."""
    if "Apache-2.0" not in package.metadata.get_all("License-Expression", [""])[0]:
        return ""
    # PyInstaller depends on `packaging`, which has the text.
    apache = next(file for file in distribution("packaging").files or () if file.name == "LICENSE.APACHE")
    return _read(Path(apache.locate()))


def _licence_texts(package: Distribution) -> str:
    listed = (file for file in package.files or () if file.parts[0].endswith(".dist-info"))
    return "\n\n".join(_read(Path(file.locate())) for file in listed if _LICENCE_FILE.search(str(file)))


def _fonts() -> Iterator[tuple[str, str]]:
    for package in ("ziamath", "ziafont"):
        for file in Path(str(files(package)), "fonts").glob("*.ttf"):
            names = Font(file).info.names
            yield f"{names.family} font", f"{names.copyright}\n\n{names.license}"


def _system_libraries(binaries: list[Entry]) -> Iterator[tuple[str, str]]:
    """Debian and Ubuntu keep each package's notice in a known place. Other systems have no such rule."""
    if not shutil.which("dpkg"):
        return
    patterns = [
        f"*/{Path(source).name}" for _, source, _ in binaries if source.startswith(("/lib", "/usr/lib"))
    ]
    found = subprocess.run(["dpkg", "--search", *patterns], capture_output=True, text=True, check=False)
    for package in set(re.findall(r"^([\w.+-]+)[:,]", found.stdout, re.MULTILINE)):
        for notice in Path("/usr/share/doc", package).glob("copyright"):
            text = _read(notice)
            cited = (path for path in Path("/usr/share/common-licenses").iterdir() if str(path) in text)
            yield package, "\n\n".join([text, *map(_read, sorted(cited))])


def _read(file: Path) -> str:
    return file.read_text(encoding="utf-8", errors="replace")
