"""Takes the pictures in docs/images from the real window: uv run python scripts/screenshots.py"""

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEventLoop, QSettings, QStandardPaths, QTimer
from PySide6.QtWidgets import QApplication

from engine.document.presets import find_preset
from gui.shell.window import MainWindow
from gui.theme import dress, theme

IMAGES = Path(__file__).parent.parent / "docs" / "images"
SIZE = 1366, 800
Scene = Callable[[MainWindow], None]


def _lab(name: str, preset: str = "", changes: dict[str, object] | None = None) -> Scene:
    def show(window: MainWindow) -> None:
        window.document.apply(lambda workspace: workspace.in_lab(name))
        if preset:
            window.document.apply(lambda workspace: workspace.with_preset(find_preset(preset)))
        window.document.edit(changes or {})

    return show


def _presented(window: MainWindow) -> None:
    window.file_actions.open_built_in("bias-variance")
    window.document.turn(lambda state: state.at(11, asks=False))
    window.presenter.enter()
    window.showNormal()
    window.resize(*SIZE)


SCENES: dict[str, Scene] = {
    "dartboard": _lab("dartboard"),
    "tradeoff": _lab("tradeoff"),
    "compare": _lab("compare", "Sine, seven models"),
    "compare-table": _lab("compare", "Diabetes"),
    "learning-curve": _lab("learning-curve", "Chirp with 10-NN"),
    "validation": _lab("validation", changes={"model": {"kind": "knn"}}),
    "estimators": _lab("estimators"),
    "bootstrap": _lab("bootstrap"),
    "intervals": _lab("intervals"),
    "classifier": _lab("classifier"),
    "diagnose": _lab("diagnose"),
    "present": _presented,
    "gallery": lambda window: window.menus.experiments.trigger(),
}


def _wait(milliseconds: int) -> None:
    """QTest.qWait would keep the GIL from the engine's thread."""
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def main() -> None:
    app = QApplication(sys.argv[:1])
    dress(app)
    # So that these windows leave no unsaved work for the user's own.
    QStandardPaths.setTestModeEnabled(True)
    windows = []
    with tempfile.TemporaryDirectory() as folder:
        for name, scene in SCENES.items():
            window = MainWindow(QSettings(f"{folder}/{name}.ini", QSettings.Format.IniFormat))
            windows.append(window)
            theme.set_mode("light")
            window.resize(*SIZE)
            window.show()
            scene(window)
            while window.session.is_running:
                _wait(50)
            _wait(500)
            (window.menus.gallery if name == "gallery" else window).grab().save(str(IMAGES / f"{name}.png"))
            window.document.mark_saved()
            window.close()


if __name__ == "__main__":
    main()
