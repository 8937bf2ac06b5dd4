"""Draws the gallery's thumbnails from its experiments: uv run python scripts/thumbnails.py"""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel

from engine import api
from engine.document.gallery import GALLERY
from gui.export.offscreen import need_application, staged_view
from gui.lessons.gallery import THUMBNAIL
from gui.theme import theme

_SHARPNESS = 2


def main() -> None:
    need_application()
    size = QSize(*THUMBNAIL)
    for experiment in GALLERY:
        step = experiment.step
        result, *pins = (api.run(step.lab, dict(setup)) for setup in (step.setup, *step.pins))
        for mode in ("light", "dark"):
            theme.set_mode(mode)
            view = staged_view(step, result, pins, size * 3)
            # At this size the titles cannot be read, and the card says what is shown.
            words = [*view.findChildren(QLabel), *view.findChildren(QAbstractButton)]
            shown = [widget for widget in words if widget.isVisibleTo(view)]
            for widget in shown:
                widget.hide()
            for _ in range(3):
                QApplication.processEvents()
                picture = view.grab().toImage()
            for widget in shown:
                widget.show()
            small = picture.scaled(size * _SHARPNESS, mode=Qt.TransformationMode.SmoothTransformation)
            small.convertToFormat(QImage.Format.Format_RGB888).save(str(experiment.thumbnail(theme.is_dark)))


if __name__ == "__main__":
    main()
