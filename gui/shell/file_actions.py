"""New, Open, Save and the recent files, and asking before work is lost."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QSettings
from PySide6.QtWidgets import QFileDialog, QMessageBox

from engine.document.lesson import Lesson
from engine.document.lesson_file import SUFFIX, find_lesson, is_lesson, load_lesson, save_lesson, table_files
from engine.document.state import DocumentState
from engine.document.workspace import Workspace
from engine.messages import SetupError, listed

if TYPE_CHECKING:
    from gui.shell.window import MainWindow

_MAX_RECENT = 8
_TABLES = "*.csv *.tsv *.txt *.xlsx *.xlsm *.xls *.ods"
_Button = QMessageBox.StandardButton


class FileActions(QObject):
    def __init__(self, window: "MainWindow", stored: QSettings) -> None:
        super().__init__(window)
        self._window, self._stored, self._document = window, stored, window.document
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
        path, _ = QFileDialog.getOpenFileName(self._window, title, self._folder(), f"{kinds};;All files (*)")
        if path:
            self.open(path, as_scores)

    def ask_where(self, title: str, name: str, kinds: dict[str, str]) -> Path | None:
        """`kinds` maps each suffix to its description. A name with none of them gets the chosen one."""
        filters = {f"{text} (*{suffix})": suffix for suffix, text in kinds.items()}
        offered = str(Path(self._folder(), name.replace("/", " ") + next(iter(kinds))))
        typed, chosen = QFileDialog.getSaveFileName(self._window, title, offered, ";;".join(filters))
        if not typed:
            return None
        path = Path(typed)
        if path.suffix.lower() not in kinds:
            path = path.with_name(path.name + filters.get(chosen, next(iter(kinds))))
            question = f"{path.name} exists. Replace it?"
            if path.exists() and self._ask(question, _Button.Yes | _Button.No) != _Button.Yes:
                return None
        self._stored.setValue("folder", str(path.parent))
        return path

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
            self._window.opener.open(path, as_scores)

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
        path = self.ask_where("Save as", self.name.removesuffix(SUFFIX), {SUFFIX: "Lessons and setups"})
        return path is not None and self._save_to(path)

    def may_discard(self) -> bool:
        if not self._document.is_modified:
            return True
        answer = self._ask(
            f"Save the changes to {self.name}?", _Button.Save | _Button.Discard | _Button.Cancel
        )
        return answer == _Button.Discard or (answer == _Button.Save and self.save())

    def _ask(self, question: str, buttons: _Button) -> int:
        box = QMessageBox(QMessageBox.Icon.Question, "Bias-Variance Lab", question, buttons, self._window)
        box.setTextFormat(box.textFormat().PlainText)
        return box.exec()

    def _open_lesson(self, file: Path, saves_to: Path | None) -> None:
        try:
            lesson = load_lesson(file)
        except SetupError as error:
            self._window.stage.show_banner(f"{file.name} was not opened: {error.reason}")
            return
        if self.may_discard():
            self._start(self._document.state.opening(lesson), saves_to)

    def _start(self, state: DocumentState, path: Path | None) -> None:
        self.path = path
        self._window.opener.dialog.hide()
        self._document.start(state)

    def _save_to(self, path: Path) -> bool:
        lesson = self._document.state.to_save(self._window.view.view_state())
        try:
            save_lesson(lesson, path)
        except SetupError as error:
            self._window.stage.show_banner(f"{path.name} was not saved: {error.reason}")
            return False
        self.path = path
        self._remember(path)
        self._document.mark_saved()
        self._window.status.text.setText(f"Saved {path}")
        if tables := table_files(lesson):
            names = listed(file.name for file in tables)
            text = f"{path.name} holds a whole copy of {names}. Whoever gets it can read that."
            self._window.offers.offer(text, {"OK": lambda: None})
        return True

    def _folder(self) -> str:
        return str(self._stored.value("folder", str(Path.home())))

    def _remember(self, file: Path) -> None:
        self._stored.setValue("folder", str(file.parent))
        self._stored.setValue("recent", list(dict.fromkeys([str(file), *self.recent]))[:_MAX_RECENT])
