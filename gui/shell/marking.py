"""The actions of marking: a folder or a zip, the roster, and what is saved from the marks."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFileDialog, QWidget

from engine.files import is_same_file, write_whole
from engine.messages import SetupError, counted
from gui.actions import action
from gui.document import Document
from gui.export.progress import Cancelled, progress
from gui.panels.file_dialogs import FileDialogs
from gui.shell.file_actions import FileActions
from gui.stage import Stage

if TYPE_CHECKING:
    from gui.shell.marks_window import MarksWindow


class Marking(QObject):
    """What it needs is imported on first use, off the path to the first paint."""

    def __init__(
        self,
        parent: QWidget,
        document: Document,
        stage: Stage,
        file_actions: FileActions,
        dialogs: FileDialogs,
    ) -> None:
        super().__init__(parent)
        self._parent, self._document, self._stage = parent, document, stage
        self._file_actions, self._dialogs = file_actions, dialogs
        self._roster_file: Path | None = None
        self.folder = action(parent, "&Mark a folder…", self._mark_folder)
        self.zip = action(parent, "Mark a &zip file…", self._mark_zip)

    @cached_property
    def window(self) -> "MarksWindow":
        from gui.shell.marks_window import MarksWindow

        window = MarksWindow(self._parent)
        window.roster.clicked.connect(self._open_roster)
        window.save.clicked.connect(lambda: self._save("marks", window.book.csv()))
        window.save_import.clicked.connect(lambda: self._save("grade book", window.book.import_csv()))
        window.save_feedback.clicked.connect(self._save_feedback)
        return window

    def _mark_folder(self) -> None:
        self._mark(QFileDialog.getExistingDirectory(self._parent, "The folder of files that were handed in"))

    def _mark_zip(self) -> None:
        self._mark(self._dialogs.ask_which("The zip of files that were handed in", "Zip files (*.zip)"))

    def _mark(self, source: str) -> None:
        from engine.homework.decisions import Decisions, decisions_file
        from engine.homework.gradebook import Gradebook
        from engine.homework.marking import mark_files

        if not source:
            return
        lesson = self._document.state.lesson
        try:
            decisions = Decisions(decisions_file(self._file_actions.path, Path(source)))
            with progress(self._parent, "Marking…") as on_wait:
                rows = mark_files(lesson, Path(source), on_wait)
            self.window.show_marks(Gradebook(lesson, tuple(rows), decisions))
        except Cancelled:
            pass
        except SetupError as error:
            self._stage.show_banner(f"Nothing was marked. {error}")

    def _open_roster(self) -> None:
        from engine.homework.roster import Roster

        if path := self._dialogs.ask_which("Open the class list", "Tables (*.csv *.xlsx *.ods *.txt)"):
            try:
                self.window.show_marks(replace(self.window.book, roster=Roster.read(Path(path))))
                self._roster_file = Path(path)
            except SetupError as error:
                self.window.status.setText(f"The roster was not opened: {error.reason}")

    def _save(self, name: str, content: bytes) -> None:
        if path := self._dialogs.ask_where("Save the marks", name, {".csv": "CSV"}):
            try:
                if self._roster_file and is_same_file(path, self._roster_file):
                    raise OSError(0, "it is the roster")
                write_whole(path, content)
                self.window.status.setText(f"Saved {path}")
            except OSError as error:
                self.window.status.setText(f"{path.name} was not saved: {error.strerror}.")

    def _save_feedback(self) -> None:
        from engine.homework.feedback import save_feedback

        if folder := QFileDialog.getExistingDirectory(self.window, "The folder for the feedback"):
            try:
                save_feedback(self.window.book, Path(folder))
                self.window.status.setText(
                    f"Saved {counted(len(self.window.book.counted), 'page')} in {folder}"
                )
            except OSError as error:
                self.window.status.setText(f"The feedback was not saved: {error.strerror}.")
