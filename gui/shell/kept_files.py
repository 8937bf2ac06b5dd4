"""The tables that the program has kept in its own folder, to see and to delete."""

from datetime import datetime

from PySide6.QtCore import QLocale, Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QLabel,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from gui.storage import kept_folder, kept_tables
from gui.theme import px

_ABOUT = (
    "These are pasted tables, and the rows that copied scripts and commands read. Such a script stops "
    "working once its rows are deleted. Lessons hold their own copies."
)


class KeptFiles(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Kept tables")
        self.about = QLabel(wordWrap=True, textFormat=Qt.TextFormat.PlainText)
        self.about.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.files = QTreeWidget()
        self.files.setRootIsDecorated(False)
        self.files.setHeaderLabels(["File", "Size", "Kept since"])
        self.files.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        self.files.setAccessibleName("Kept tables")
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        self.select_all = buttons.addButton("Select &all", QDialogButtonBox.ButtonRole.ActionRole)
        self.delete = buttons.addButton("&Delete", QDialogButtonBox.ButtonRole.ActionRole)
        self.select_all.clicked.connect(self.files.selectAll)
        self.delete.clicked.connect(self._delete)
        self.files.itemSelectionChanged.connect(
            lambda: self.delete.setEnabled(bool(self.files.selectedItems()))
        )
        buttons.rejected.connect(self.reject)
        column = QVBoxLayout(self)
        for widget in (self.about, self.files, buttons):
            column.addWidget(widget)
        self.resize(px(620), px(380))

    def show_files(self, fault: str = "") -> None:
        self.files.clear()
        for path in kept_tables():
            status = path.stat()
            size, since = QLocale().formattedDataSize(status.st_size), datetime.fromtimestamp(status.st_mtime)
            self.files.addTopLevelItem(QTreeWidgetItem([path.name, size, f"{since:%Y-%m-%d %H:%M}"]))
        self.files.resizeColumnToContents(0)
        self.about.setText(f"{_ABOUT}\n\n{fault or f'The folder is {kept_folder()}'}")
        self.delete.setEnabled(False)
        self.show()

    def _delete(self) -> None:
        try:
            for item in self.files.selectedItems():
                (kept_folder() / item.text(0)).unlink(missing_ok=True)
        except OSError as error:
            self.show_files(f"A file was not deleted: {error.strerror}.")
        else:
            self.show_files()
