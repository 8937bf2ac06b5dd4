"""Takes the pictures in docs/images from the real window: uv run python scripts/screenshots.py"""

import sys
import tempfile
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from engine.presets import PRESETS
from gui.theme import dress, theme
from gui.window import MainWindow

IMAGES = Path(__file__).parent.parent / "docs" / "images"
# Each lab, and the preset that it is shown with.
SCENES = {"tradeoff": None, "learning-curve": "Chirp with 10-NN", "classifier": None}


def main() -> None:
    app = QApplication(sys.argv[:1])
    dress(app)
    with tempfile.TemporaryDirectory() as folder:
        for lab, title in SCENES.items():
            window = MainWindow(QSettings(f"{folder}/{lab}.ini", QSettings.Format.IniFormat))
            theme.set_mode("light")
            window.resize(1440, 860)
            window.show()
            _photograph(window, lab, title)
            window.shut()


def _photograph(window: MainWindow, lab: str, title: str | None) -> None:
    window.document.apply(lambda workspace: workspace.in_lab(lab))
    for preset in (preset for preset in PRESETS if preset.title == title):
        window.document.apply(lambda workspace, preset=preset: workspace.with_preset(preset))  # type: ignore[misc]
    while window.session.is_running:
        QTest.qWait(50)
    QTest.qWait(200)
    window.grab().save(str(IMAGES / f"{lab}.png"))


if __name__ == "__main__":
    main()
