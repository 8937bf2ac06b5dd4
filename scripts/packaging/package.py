"""Runs PyInstaller, finishes its folder for this system, and archives it. scripts/build starts this."""

import platform
import shutil
import sys
from pathlib import Path

import PyInstaller.__main__
from PySide6.QtGui import QImageReader

from resources import ICON, VERSION

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
WORK, DIST = ROOT / "build", ROOT / "dist"
_ICON_FORMATS = {"win32": "ico", "darwin": "icns"}


def main() -> None:
    shutil.rmtree(WORK, ignore_errors=True)
    WORK.mkdir()
    icon = WORK / f"icon.{_ICON_FORMATS.get(sys.platform, 'png')}"
    if not QImageReader(str(ICON)).read().save(str(icon)):
        raise SystemExit(f"{icon} could not be drawn.")
    places = ["--workpath", str(WORK), "--distpath", str(DIST)]
    PyInstaller.__main__.run([str(HERE / "bvlab.spec"), "--noconfirm", "--log-level=WARN", *places])

    folder = DIST / ("Bias-Variance Lab.app" if sys.platform == "darwin" else "bvlab")
    if sys.platform == "linux":
        for file in (*(HERE / "linux").iterdir(), ICON):
            shutil.copy(file, folder if file.name == "add-to-desktop" else folder / "_internal")
    name = f"bvlab-{VERSION}-{platform.system()}-{platform.machine()}".lower()
    kind = "zip" if sys.platform == "win32" else "gztar"
    archive = Path(shutil.make_archive(str(DIST / name), kind, DIST, folder.name))
    for made in (folder, archive):
        size = sum(path.lstat().st_size for path in (made, *made.rglob("*")))
        print(f"{made.relative_to(ROOT)}: {size / 2**20:.0f} MiB")


if __name__ == "__main__":
    main()
