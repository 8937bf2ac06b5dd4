"""Saying that the open table's file has changed, and reloading it if the user wants that."""

from collections.abc import Callable
from functools import partial
from threading import Thread

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from engine.data.tables.file import FileData
from engine.document.lesson_tables import all_file_data, file_data, is_embedded
from engine.document.reloading import FileWatch, Reloaded, reload_tables
from engine.messages import SetupError, listed
from gui.actions import action
from gui.document import Document
from gui.panels.offers import Choices, Offers
from gui.session import Session
from gui.shell.file_actions import FileActions
from gui.stage import Stage

_LOOK_MS = 700
_TOPIC = "changed table"
# A file's path, the digest of the rows on screen, and that of the file.
_Change = tuple[str, str, str]


class TableWatcher(QObject):
    """The screen keeps the rows as they were opened. Only a reload, which can be undone, changes them."""

    # Carries a line for the status bar.
    announced = Signal(str)

    def __init__(
        self,
        parent: QWidget,
        document: Document,
        session: Session,
        stage: Stage,
        file_actions: FileActions,
        offers: Offers,
    ) -> None:
        super().__init__(parent)
        self._document, self._session, self._stage = document, session, stage
        self._file_actions, self._offers = file_actions, offers
        self._watch: FileWatch | None = None
        self._looking: Thread | None = None
        self._offered: _Change | None = None
        self._declined: set[_Change] = set()
        self.reload = action(parent, "Reload the &table", self._reload)
        self.reload.setEnabled(False)
        self.timer = QTimer(self, interval=_LOOK_MS)
        self.timer.timeout.connect(self._look)
        self.timer.start()
        document.changed.connect(self._follow_document)
        file_actions.replacing.connect(self._declined.clear)

    @property
    def _table(self) -> FileData | None:
        """The table on screen, if it was read from a file on this machine."""
        data = file_data(self._document.setup)
        return data if data and data.snapshot and not is_embedded(data) else None

    def _follow_document(self) -> None:
        """Other rows get a new watch, so that what is known of their file is never older than they are."""
        table = self._table
        snapshot = table.snapshot if table else None
        is_copy = bool(self._document.state.lesson.assignment)
        self.reload.setEnabled(file_data(self._document.setup) is not None and not is_copy)
        watched = self._watch.snapshot if self._watch else None
        if snapshot is not watched:
            self._watch, self._offered = FileWatch(snapshot) if snapshot else None, None
            self._offers.withdraw(_TOPIC)

    def _look(self) -> None:
        watch, table = self._watch, self._table
        if not (watch and table) or (self._looking and self._looking.is_alive()):
            return
        change = None if watch.change is None else (table.path, watch.snapshot.digest, watch.change)
        if change != self._offered:
            self._offered = change
            self._offers.withdraw(_TOPIC)
            if change and change not in self._declined:
                self._offer(table, change)
        # In a thread, because even asking for a file's size can hang on a network drive.
        self._looking = Thread(target=watch.look, name="watcher", daemon=True)
        self._looking.start()

    def _offer(self, table: FileData, change: _Change) -> None:
        decline = partial(self._declined.add, change)
        if not change[-1]:
            text = f"{table.label} has been moved or deleted, or cannot be read. The window keeps its rows."
            self._offers.offer(text, {"OK": decline}, _TOPIC)
            return
        text = f"{table.label} has changed on disk. The window still shows the earlier rows."
        reloads: Choices = (
            {"Reload on screen": self._reload, "Reload in every step": partial(self._reload, True)}
            if self._in_steps(table)
            else {"Reload": self._reload}
        )
        self._offers.offer(text, {**reloads, "Keep these rows": decline}, _TOPIC)

    def _in_steps(self, table: FileData) -> list[FileData]:
        return [data for data in all_file_data(self._document.state.lesson) if _is_of(data, table)]

    def _reload(self, in_every_step: bool = False) -> None:
        table = file_data(self._document.setup)
        if table is None:
            return
        path = table.path
        if is_embedded(table):
            # A lesson holds some columns of its table, and does not say where that was.
            path, in_every_step = self._file_actions.ask_for_table(f"Where is {table.label}?"), True
        if not path:
            return
        tables = [table, *(self._in_steps(table) if in_every_step else ())]

        def job() -> Callable[[], None]:
            try:
                return partial(self._apply, table, reload_tables(tables, path), in_every_step)
            except SetupError as error:
                return partial(self._refuse, table, error)

        self.announced.emit(f"Reading {table.label}…")
        self._session.runner.read(table.label, job)

    def _apply(self, table: FileData, reloaded: Reloaded, in_every_step: bool) -> None:
        if file_data(self._document.setup) != table:
            # The user chose other columns, or other data, while the file was being read.
            if self._table and self._table.path == table.path:
                self._reload(in_every_step)
            return
        before = self._document.state
        self._document.turn(reloaded.in_every_step if in_every_step else reloaded.on_screen)
        remarks = [f"In the new table, {listed(reloaded.losses, 3)}."] * bool(reloaded.losses)
        if (saved := self._file_actions.path) and self._document.state.differs_from(before):
            remarks.append(f"Saving will replace the rows kept in {saved.name}.")
        if remarks:
            text = " ".join([f"Reloaded {table.label}.", *remarks])
            self._offers.offer(text, {"OK": lambda: None}, _TOPIC)

    def _refuse(self, table: FileData, error: SetupError) -> None:
        self._stage.show_banner(f"{table.label} was not reloaded: {error.reason}")
        # Has the status bar replace its "Reading…" with the state of the simulation.
        self._session.state_changed.emit()


def _is_of(data: FileData, table: FileData) -> bool:
    """In a lesson's file, steps that read one table in different ways each have a copy under its name."""
    return data.path == table.path or (is_embedded(data) and is_embedded(table) and data.label == table.label)
