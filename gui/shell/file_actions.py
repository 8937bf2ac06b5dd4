"""New, Open, Save and the recent files, and asking before work is lost."""

from pathlib import Path

from PySide6.QtCore import QObject, QSettings, Signal

from engine.document.lesson import Lesson
from engine.document.lesson_file import SUFFIX, find_lesson, is_lesson, load_lesson, save_lesson, table_files
from engine.document.state import DocumentState
from engine.document.workspace import Workspace
from engine.messages import SetupError, listed
from gui.document import Document
from gui.panels.file_dialogs import Button, FileDialogs
from gui.panels.offers import Offers
from gui.stage import Stage

_MAX_RECENT = 8
_TABLES = "*.csv *.tsv *.txt *.xlsx *.xlsm *.xls *.ods *.parquet *.gz *.bz2 *.xz *.zip"


class FileActions(QObject):
    # Carries a line for the status bar.
    announced = Signal(str)
    # Carries a table's path, and whether it holds labels and scores.
    # The path is an object because Qt's strings would alter a name that is not valid Unicode.
    table_chosen = Signal(object, bool)
    # Emitted just before another document takes the place of this one.
    replacing = Signal()

    def __init__(
        self,
        parent: QObject,
        stored: QSettings,
        document: Document,
        stage: Stage,
        dialogs: FileDialogs,
        offers: Offers,
    ) -> None:
        super().__init__(parent)
        self._stored, self._document, self._stage = stored, document, stage
        self._dialogs, self._offers = dialogs, offers
        self.path: Path | None = None

    @property
    def name(self) -> str:
        return self.path.name if self.path else self._document.state.lesson.title or "Untitled"

    @property
    def recent(self) -> list[str]:
        paths = self._stored.value("recent")
        return [path for path in (paths if isinstance(paths, list) else [paths]) if isinstance(path, str)]

    def choose(self, as_scores: bool = False) -> None:
        kinds = f"Tables ({_TABLES})" if as_scores else f"Lessons and tables (*{SUFFIX} {_TABLES})"
        title = "Open labels and scores" if as_scores else "Open"
        if path := self._dialogs.ask_which(title, kinds):
            self.open(path, as_scores)

    def new(self) -> None:
        if self.may_discard():
            self._start(DocumentState(Workspace.opening(), visit=self._document.state.visit + 1), None)

    def open(self, path: str, as_scores: bool = False) -> None:
        file = Path(path).absolute()
        if file.is_file():
            self._remember(file)
        if is_lesson(path):
            self._open_lesson(file, file)
        else:
            self.table_chosen.emit(path, as_scores)

    def open_built_in(self, name: str) -> None:
        self._open_lesson(find_lesson(name), None)

    def restore(self, lesson: Lesson) -> bool:
        """Opens work that was never saved."""
        if not self.may_discard():
            return False
        self._start(DocumentState(Workspace.opening()), None)
        self._document.turn(lambda state: state.opening(lesson))
        return True

    def save(self) -> bool:
        return self._save_to(self.path) if self.path else self.save_as()

    def save_as(self) -> bool:
        path = self._dialogs.ask_where(
            "Save as", self.name.removesuffix(SUFFIX), {SUFFIX: "Lessons and setups"}
        )
        return path is not None and self._save_to(path)

    def may_discard(self) -> bool:
        if not self._document.is_modified:
            return True
        answer = self._dialogs.ask(
            f"Save the changes to {self.name}?", Button.Save | Button.Discard | Button.Cancel
        )
        return answer == Button.Discard or (answer == Button.Save and self.save())

    def _open_lesson(self, file: Path, saves_to: Path | None) -> None:
        try:
            lesson = load_lesson(file)
        except SetupError as error:
            self._stage.show_banner(f"{file.name} was not opened: {error.reason}")
            return
        if self.may_discard():
            self._start(self._document.state.opening(lesson), saves_to)

    def _start(self, state: DocumentState, path: Path | None) -> None:
        self.path = path
        self.replacing.emit()
        self._document.start(state)

    def _save_to(self, path: Path) -> bool:
        lesson = self._document.state.to_save(self._stage.current_view.view_state())
        try:
            save_lesson(lesson, path)
        except SetupError as error:
            self._stage.show_banner(f"{path.name} was not saved: {error.reason}")
            return False
        self.path = path
        self._remember(path)
        self._document.mark_saved()
        self.announced.emit(f"Saved {path}")
        if tables := table_files(lesson):
            names = listed(file.name for file in tables)
            text = f"{path.name} holds a whole copy of {names}. Whoever gets it can read that."
            self._offers.offer(text, {"OK": lambda: None})
        return True

    def _remember(self, file: Path) -> None:
        self._dialogs.remember_folder(file)
        self._stored.setValue("recent", list(dict.fromkeys([str(file), *self.recent]))[:_MAX_RECENT])
