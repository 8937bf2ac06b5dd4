"""Keeping unsaved work on disk while the window is open, and offering it back after a crash."""

import logging
import secrets
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer

from engine.document.lesson import Lesson
from engine.document.lesson_file import SUFFIX, load_lesson, save_lesson
from engine.document.lesson_tables import TableFolder
from engine.messages import SetupError
from gui.document import Document
from gui.lessons.editor import StepEditor
from gui.panels.offers import Offers
from gui.shell.file_actions import FileActions
from gui.stage import Stage
from gui.storage import UNSAVED, kept_folder

_DELAY_MS = 2000
_TOPIC = "no recovery"


class Recovery(QObject):
    """Each window has its own file, and holds a lock on it so that other windows leave it alone."""

    def __init__(
        self,
        parent: QObject,
        document: Document,
        stage: Stage,
        editor: StepEditor,
        file_actions: FileActions,
        offers: Offers,
    ) -> None:
        super().__init__(parent)
        self._document, self._stage, self._editor = document, stage, editor
        self._file_actions, self._offers = file_actions, offers
        self.file = kept_folder() / f"{UNSAVED}{secrets.token_hex(4)}{SUFFIX}"
        self._lock = _lock_of(self.file)
        self._is_failing = False
        self.timer = QTimer(self, singleShot=True, interval=_DELAY_MS)
        self.timer.timeout.connect(self._write_between_drags)
        for signal in (document.changed, document.zoomed, document.saved, editor.edited):
            signal.connect(self._schedule)

    def write(self) -> bool:
        """Returns whether all the work is now on disk."""
        draft = self._editor.draft
        if not (draft or self._document.is_modified):
            _discard(self.file)
            return True
        try:
            self._save((draft or self._document.state).to_save(self._stage.view_state()))
        except (OSError, SetupError) as error:
            self._warn(f"{error.strerror}." if isinstance(error, OSError) else error.reason)
            return False
        self._is_failing = False
        self._offers.withdraw(_TOPIC)
        return True

    def close(self, keeps_work: bool) -> None:
        self.timer.stop()
        if keeps_work:
            self.write()
        else:
            _discard(self.file)
        self._lock.unlock()

    def offer_leftover(self) -> bool:
        """Offers the newest work that a crashed window left. Returns whether there was any."""
        for file in sorted(kept_folder().glob(f"{UNSAVED}*{SUFFIX}"), key=lambda left: -left.stat().st_mtime):
            lock = _lock_of(file)
            if lock.tryLock(0):
                lock.unlock()
                choices = {
                    "Restore it": lambda left=file: self._restore(left),
                    "Discard it": lambda left=file: _discard(left),
                }
                self._offers.offer("The program stopped with unsaved work.", choices)
                return True
        return False

    def _save(self, lesson: Lesson) -> None:
        """Raises OSError or SetupError."""
        self.file.parent.mkdir(parents=True, exist_ok=True)
        if not (self._lock.isLocked() or self._lock.tryLock(0)):
            raise OSError(0, "the folder cannot be written to")
        save_lesson(lesson, self.file, _tables_of(self.file))

    def _warn(self, reason: str) -> None:
        """Once for each spell of failure, since every edit tries again."""
        if not self._is_failing:
            self._is_failing = True
            logging.getLogger(__name__).warning(
                "Unsaved work is not kept in %s: %s", self.file.parent, reason
            )
            text = f"A crash would lose unsaved work. No copy can be kept in {self.file.parent}: {reason}"
            self._offers.offer(text, {"Save now": self._file_actions.save, "OK": lambda: None}, _TOPIC)

    def _schedule(self) -> None:
        # Restarting the timer at each edit would put off the write for as long as edits keep coming.
        if not self.timer.isActive():
            self.timer.start()

    def _write_between_drags(self) -> None:
        if self._document.is_dragging:
            self.timer.start()
        else:
            self.write()

    def _restore(self, file: Path) -> None:
        try:
            lesson = load_lesson(file, _tables_of(file))
        except SetupError as error:
            self._stage.show_banner(f"{file} was not restored: {error.reason}")
            return
        if not self._file_actions.restore(lesson):
            self.offer_leftover()
        elif self.write():
            _discard(file)


def _tables_of(file: Path) -> TableFolder:
    return TableFolder(file.with_suffix(".tables"))


def _lock_of(file: Path) -> QLockFile:
    lock = QLockFile(str(file.with_suffix(".lock")))
    # A lock is stale only when its process is gone, however old it is.
    lock.setStaleLockTime(0)
    return lock


def _discard(file: Path) -> None:
    with suppress(OSError):
        file.unlink()
    _tables_of(file).delete()
