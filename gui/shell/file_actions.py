"""New, Open, Save and the recent files, and asking before work is lost."""

from pathlib import Path

from PySide6.QtCore import QObject, QSettings, Signal
from PySide6.QtWidgets import QApplication

from engine.document.lesson import Lesson
from engine.document.lesson_file import SUFFIX, find_lesson, is_lesson, load_lesson, save_lesson
from engine.document.state import DocumentState
from engine.document.trimming import contents_notice
from engine.document.workspace import Workspace
from engine.files import file_digest
from engine.messages import SetupError
from gui.document import Document
from gui.panels.file_dialogs import Button, FileDialogs
from gui.panels.offers import Offers
from gui.stage import Stage

_MAX_RECENT = 8
_COPY_TOPIC = "saved table"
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
        # Of the file at `path`, when this window last opened or saved it.
        self._digest = ""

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

    def ask_for_table(self, title: str) -> str:
        return self._dialogs.ask_which(title, f"Tables ({_TABLES})")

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

    def open_built_in(self, name: str, place: int | None = None) -> None:
        self._open_lesson(find_lesson(name), None, place)

    def restore(self, lesson: Lesson) -> bool:
        """Opens work that was never saved."""
        if not self.may_discard():
            return False
        self._start(DocumentState(Workspace.opening()), None)
        self._document.turn(lambda state: state.opening(lesson))
        return True

    def save(self) -> bool:
        return self.settle_screen() and (self._save_to(self.path) if self.path else self.save_elsewhere())

    def save_as(self) -> bool:
        return self.settle_screen() and self.save_elsewhere()

    def may_discard(self) -> bool:
        _finish_typing()
        if not self._document.is_modified:
            return True
        answer = self._dialogs.ask(
            f"Save the changes to {self.name}?", Button.Save | Button.Discard | Button.Cancel
        )
        return answer == Button.Discard or (answer == Button.Save and self.save())

    def _open_lesson(self, file: Path, saves_to: Path | None, place: int | None = None) -> None:
        digest = file_digest(file)
        try:
            lesson = load_lesson(file)
        except SetupError as error:
            self._stage.show_banner(f"{file.name} was not opened: {error.reason}")
            return
        if not self.may_discard():
            return
        if file_digest(file) != digest:
            # The answer to the question has saved over this very file.
            self._open_lesson(file, saves_to)
            return
        self._start(self._document.state.opening(lesson, place), saves_to)
        self._digest = digest

    def _start(self, state: DocumentState, path: Path | None) -> None:
        self.path = path
        self._offers.withdraw(_COPY_TOPIC)
        self.replacing.emit()
        self._document.start(state)

    def save_elsewhere(self, title: str = "Save as", name: str = "") -> bool:
        path = self._dialogs.ask_where(
            title, name or self.name.removesuffix(SUFFIX), {SUFFIX: "Lessons and setups"}
        )
        return path is not None and self._save_to(path)

    def _save_to(self, path: Path) -> bool:
        if self._has_changed_elsewhere(path):
            answer = self._dialogs.ask(
                f"{path.name} has been changed elsewhere since this window opened or saved it. "
                "Replacing it loses those changes.",
                Button.Save | Button.Discard | Button.Cancel,
                {Button.Save: "Save &as…", Button.Discard: "&Replace it"},
            )
            if answer != Button.Discard:
                return answer == Button.Save and self.save_elsewhere()
        return self._write(path)

    def _has_changed_elsewhere(self, path: Path) -> bool:
        is_own_file = self.path is not None and path.resolve() == self.path.resolve()
        return is_own_file and file_digest(path) not in ("", self._digest)

    def settle_screen(self) -> bool:
        """Asks whether changes on screen belong to the step. Returns whether to go on saving."""
        _finish_typing()
        state = self._document.state
        if not state.has_strayed:
            return True
        answer = self._dialogs.ask(
            f"The screen differs from step {state.place + 1} as it is written. Keep the changes in the step?",
            Button.Yes | Button.No | Button.Cancel,
            {Button.Yes: "&Keep in step", Button.No: "Save &without them"},
        )
        if answer == Button.Yes:
            self._document.turn(lambda state: state.with_screen_kept(self._stage.view_state()))
        return answer in (Button.Yes, Button.No)

    def _write(self, path: Path) -> bool:
        state = self._document.state
        lesson = state.to_save(self._stage.view_state())
        try:
            save_lesson(lesson, path)
        except SetupError as error:
            self._stage.show_banner(f"{path.name} was not saved: {error.reason}")
            return False
        self.path, self._digest = path, file_digest(path)
        self._stage.banner.hide()
        self._remember(path)
        self._document.mark_saved()
        self.announced.emit(f"Saved {path}" + ", without the changes on screen" * state.has_strayed)
        self.tell_contents(lesson, path)
        return True

    def tell_contents(self, lesson: Lesson, path: Path) -> None:
        if contents := contents_notice(lesson):
            text = f"{path.name} {contents} Whoever gets it can read them."
            self._offers.offer(text, {"OK": lambda: None}, _COPY_TOPIC)

    def _remember(self, file: Path) -> None:
        self._dialogs.remember_folder(file)
        self._stored.setValue("recent", list(dict.fromkeys([str(file), *self.recent]))[:_MAX_RECENT])


def _finish_typing() -> None:
    """A field applies its text when it loses the focus, which a shortcut such as Ctrl+S does not take."""
    if field := QApplication.focusWidget():
        field.clearFocus()
        field.setFocus()
