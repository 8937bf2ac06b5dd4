"""Getting a table into the window: from the file dialog, a drop or the clipboard, through the preview."""

from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QApplication, QWidget

from engine.data.base import Data, FormHints
from engine.data.tables.preview import Preview
from engine.data.tables.table import TableData
from engine.messages import SetupError
from engine.models.base import Model
from gui.document import Document
from gui.panels.preview import PreviewDialog
from gui.session import Session
from gui.shell.file_actions import FileActions
from gui.stage import Stage
from gui.storage import kept_file


class Opener(QObject):
    """The file is read in another thread. A correction is applied only if the table then reads."""

    # Carries a line for the status bar.
    announced = Signal(str)

    def __init__(
        self, parent: QWidget, document: Document, session: Session, stage: Stage, file_actions: FileActions
    ) -> None:
        super().__init__(parent)
        self._document, self._session, self._runner = document, session, session.runner
        self._stage, self._file_actions = stage, file_actions
        self._data = self._document.setup.data
        self._awaits_preview = False
        self._first_model: Model | None = None
        self.dialog = PreviewDialog(parent)
        self.dialog.corrected.connect(lambda data, is_reread: self._preview(data, is_reread, True))
        self.dialog.diagnosis_wanted.connect(self._diagnose)
        self._runner.opened.connect(self._on_opened)
        self._runner.not_opened.connect(self._on_unopened)
        self._runner.previewed.connect(self._on_preview)
        self._document.changed.connect(self._follow_document)
        session.stopped.connect(self._on_stop)
        file_actions.table_chosen.connect(self.open)
        file_actions.replacing.connect(self.dialog.hide)

    def open(self, path: str, as_scores: bool = False) -> None:
        self.announced.emit(f"Reading {Path(path).name}…")
        self._runner.open_file(str(Path(path).absolute()), as_scores)

    def paste(self) -> None:
        copied = QApplication.clipboard().mimeData()
        urls, text = (copied.urls(), copied.text()) if copied else ([], "")
        if len(urls) == 1 and urls[0].isLocalFile():
            self._file_actions.open(urls[0].toLocalFile())
        elif len(text.strip().splitlines()) < 2:
            self._stage.show_banner("The clipboard holds no table. Copy the cells with their header row.")
        else:
            try:
                file = kept_file("pasted", text, ".txt")
                file.write_text(text, encoding="utf-8-sig", errors="replace", newline="")
                self.open(str(file))
            except OSError as error:
                self._stage.show_banner(f"The pasted table cannot be kept: {error.strerror}.")

    def use_test_file(self, path: str) -> None:
        if path and self.dialog.preview:
            self._preview(
                self.dialog.preview.data.with_file("test", str(Path(path).absolute()), None),
                is_correction=True,
            )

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
        self._preview(data)
        self.dialog.show()
        self.dialog.raise_()

    def _preview(self, data: TableData, is_reread: bool = False, is_correction: bool = False) -> None:
        self._awaits_preview = True
        self._runner.preview(data, is_reread, is_correction)

    def _on_stop(self) -> None:
        """The preview that the dialog is waiting for will not come."""
        if self._awaits_preview:
            self._awaits_preview = False
            self.dialog.hide()

    def _on_opened(self, data: Data, model: Model | None) -> None:
        self.dialog.hide()
        is_untouched = not (self._document.is_modified or self._file_actions.path)
        self._document.apply(lambda workspace: workspace.with_new_table(data, model, self._first_model))
        self._first_model = model or self._first_model
        if is_untouched:
            self._document.mark_repeatable()
        self.show_columns()

    def _on_unopened(self, path: str, error: SetupError, as_scores: bool) -> None:
        self._stage.show_banner(f"{Path(path).name} was not opened: {error.reason}")
        # Has the status bar replace its "Reading…" with the state of the simulation.
        self._session.state_changed.emit()
        if not as_scores and Path(path).is_file():
            self._show_dialog(TableData(path=path))

    def _on_preview(self, preview: Preview, is_correction: bool) -> None:
        self._awaits_preview = False
        self.dialog.show_preview(preview)
        if is_correction and preview.columns:
            self._data = preview.data
            self._document.apply(lambda workspace: workspace.with_data(preview.data))

    def _follow_document(self) -> None:
        data, before = self._document.setup.data, self._data
        self._data = data
        if data != before and self.dialog.isVisible():
            if isinstance(data, TableData):
                self._preview(data)
            else:
                self.dialog.hide()

    def _diagnose(self) -> None:
        assert self.dialog.preview is not None
        data = self.dialog.preview.data
        self.dialog.hide()
        self._document.apply(lambda workspace: workspace.with_data(data).in_lab("diagnose"))
