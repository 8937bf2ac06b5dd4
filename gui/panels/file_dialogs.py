"""The dialogs that ask for a file. Each starts in the folder that was used last."""

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

Button = QMessageBox.StandardButton


def ask(parent: QWidget, question: str, buttons: Button, labels: Mapping[Button, str] | None = None) -> int:
    """The button that was pressed. `labels` rename some of them, and Return presses the first of those."""
    box = QMessageBox(QMessageBox.Icon.Question, "Bias-Variance Lab", question, buttons, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    for button, label in (labels or {}).items():
        box.button(button).setText(label)
    if labels:
        box.setDefaultButton(next(iter(labels)))
    return box.exec()


class FileDialogs:
    def __init__(self, parent: QWidget, stored: QSettings) -> None:
        self._parent, self._stored = parent, stored

    def ask_which(self, title: str, kinds: str) -> str:
        """The file to open, or "" if the user cancels."""
        return QFileDialog.getOpenFileName(self._parent, title, self._folder(), f"{kinds};;All files (*)")[0]

    def ask_where(self, title: str, name: str, kinds: dict[str, str]) -> Path | None:
        """`kinds` maps each suffix to its description. A name with none of them gets the chosen one."""
        filters = {f"{text} (*{suffix})": suffix for suffix, text in kinds.items()}
        offered = str(Path(self._folder(), name.replace("/", " ") + next(iter(kinds))))
        typed, chosen = QFileDialog.getSaveFileName(self._parent, title, offered, ";;".join(filters))
        if not typed:
            return None
        path = Path(typed)
        if path.suffix.lower() not in kinds:
            path = path.with_name(path.name + filters.get(chosen, next(iter(kinds))))
            question = f"{path.name} exists. Replace it?"
            if path.exists() and self.ask(question, Button.Yes | Button.No) != Button.Yes:
                return None
        self.remember_folder(path)
        return path

    def ask(self, question: str, buttons: Button, labels: Mapping[Button, str] | None = None) -> int:
        return ask(self._parent, question, buttons, labels)

    def remember_folder(self, file: Path) -> None:
        self._stored.setValue("folder", str(file.parent))

    def _folder(self) -> str:
        return str(self._stored.value("folder", str(Path.home())))
