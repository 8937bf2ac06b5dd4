"""Getting a table into the window: from the file dialog, a drop or the clipboard, through the preview."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication

from engine.data import Data, TableData
from engine.data.base import FormHints
from engine.data.tables.preview import Preview
from engine.messages import SetupError
from gui.panels.preview import PreviewDialog
from gui.storage import kept_file

if TYPE_CHECKING:
    from gui.shell.window import MainWindow


class Opener(QObject):
    """The file is read in the runner's thread. A correction that cannot be read changes no plot."""

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window = window
        self._document, self._runner = window.document, window.session.runner
        self._data = self._document.setup.data
        self.dialog = PreviewDialog(window)
        self.dialog.corrected.connect(lambda data, is_reread: self._runner.preview(data, is_reread, True))
        self.dialog.diagnosis_wanted.connect(self._diagnose)
        self._runner.opened.connect(self._on_opened)
        self._runner.not_opened.connect(self._on_unopened)
        self._runner.previewed.connect(self._on_preview)
        self._document.changed.connect(self._follow_document)

    def open(self, path: str, as_scores: bool = False) -> None:
        self._window.status.text.setText(f"Reading {Path(path).name}…")
        self._runner.open_file(str(Path(path).absolute()), as_scores)

    def paste(self) -> None:
        copied = QApplication.clipboard().mimeData()
        urls, text = (copied.urls(), copied.text()) if copied else ([], "")
        if len(urls) == 1 and urls[0].isLocalFile():
            self._window.file_actions.open(urls[0].toLocalFile())
        elif len(text.strip().splitlines()) < 2:
            self._window.stage.show_banner(
                "The clipboard holds no table. Copy the cells with their header row."
            )
        else:
            try:
                file = kept_file("pasted", text, ".txt")
                file.write_text(text, encoding="utf-8-sig", errors="replace", newline="")
                self.open(str(file))
            except OSError as error:
                self._window.stage.show_banner(f"The pasted table cannot be kept: {error.strerror}.")

    def show_columns(self) -> None:
        data = self._document.setup.data
        if isinstance(data, TableData):
            self._show_dialog(data)

    def _show_dialog(self, data: TableData) -> None:
        if not (self.dialog.preview and self.dialog.preview.data == data):
            self.dialog.show_preview(
                Preview(data, FormHints(hidden=frozenset(f"data.{name}" for name in self.dialog.editors)))
            )
            self.dialog.summary.setText(f"Reading {Path(data.path).name}…")
        self._runner.preview(data, False, False)
        self.dialog.show()
        self.dialog.raise_()

    def _on_opened(self, data: Data) -> None:
        self.dialog.hide()
        is_untouched = not (self._document.is_modified or self._window.file_actions.path)
        self._document.apply(lambda workspace: workspace.with_data(data))
        if is_untouched:
            # Opening a table is not yet work that could be lost.
            self._document.mark_saved()
        self.show_columns()

    def _on_unopened(self, path: str, error: SetupError, as_scores: bool) -> None:
        self._window.stage.show_banner(f"{Path(path).name} was not opened: {error.reason}")
        self._window.session.state_changed.emit()
        if not as_scores and Path(path).is_file():
            self._show_dialog(TableData(path=path))

    def _on_preview(self, preview: Preview, is_correction: bool) -> None:
        self.dialog.show_preview(preview)
        if is_correction and preview.columns:
            self._data = preview.data
            self._document.apply(lambda workspace: workspace.with_data(preview.data))

    def _follow_document(self) -> None:
        data, before = self._document.setup.data, self._data
        self._data = data
        if data != before and self.dialog.isVisible():
            if isinstance(data, TableData):
                self._runner.preview(data, False, False)
            else:
                self.dialog.hide()

    def _diagnose(self) -> None:
        assert self.dialog.preview is not None
        data = self.dialog.preview.data
        self.dialog.hide()
        self._document.apply(lambda workspace: workspace.with_data(data).in_lab("diagnose"))
