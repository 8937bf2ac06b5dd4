"""The About box, with the licence notices of what ships with the program."""

from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QListWidget,
    QPlainTextEdit,
    QVBoxLayout,
    QWidget,
)

from gui.theme import px, typeset
from resources import FOLDER, ICON, VERSION

_TITLE = "Bias-Variance Lab"


def notices() -> dict[str, Path]:
    """Each part's notice. The executable's build adds those of the libraries that it holds."""
    found = {file.stem: file for file in FOLDER.glob("notices/*.txt")}
    found["Inter font"] = FOLDER / "fonts" / "OFL.txt"
    return {name: found[name] for name in sorted(found, key=lambda part: (part != _TITLE, part.casefold()))}


def show_about(window: QWidget) -> None:
    box = window.findChild(About) or About(window)
    box.show()
    box.activateWindow()


class About(QDialog):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setWindowTitle(f"About {_TITLE}")
        self._notices = notices()
        picture = QLabel(pixmap=QIcon(str(ICON)).pixmap(px(64)))
        heading = QGridLayout()
        heading.addWidget(picture, 0, 0, 2, 1)
        heading.addWidget(typeset(QLabel(f"{_TITLE} {VERSION}"), 1.4, bold=True), 0, 1)
        heading.addWidget(QLabel("Free software under the MIT licence. It works offline."), 1, 1)
        heading.setColumnStretch(1, 1)

        self.parts = QListWidget()
        self.text = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        for widget, name in ((self.parts, "What ships with the program"), (self.text, "Its licence notice")):
            widget.setAccessibleName(name)
            widget.setToolTip(name)
        self.parts.addItems(list(self._notices))
        self.parts.currentTextChanged.connect(self._show_notice)
        self.parts.setCurrentRow(0)
        panes = QHBoxLayout()
        panes.addWidget(self.parts, 1)
        panes.addWidget(self.text, 3)

        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.close)
        column = QVBoxLayout(self)
        column.addLayout(heading)
        column.addLayout(panes, 1)
        column.addWidget(buttons)
        self.resize(self.screen().availableSize().boundedTo(QSize(px(880), px(540))))

    def _show_notice(self, name: str) -> None:
        self.text.setPlainText(self._notices[name].read_text(encoding="utf-8"))
