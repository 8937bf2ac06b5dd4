"""Keeping unsaved work on disk while the window is open, and offering it back after a crash."""

import logging
import secrets
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer

from engine.document.lesson_file import SUFFIX, load_lesson, save_lesson
from engine.messages import SetupError
from gui.document import Document
from gui.panels.offers import Offers
from gui.shell.file_actions import FileActions
from gui.stage import Stage
from gui.storage import kept_folder

_DELAY_MS = 2000
_STEM = "unsaved"


class Recovery(QObject):
    """Each window has its own file, and holds a lock on it so that other windows leave it alone."""

    def __init__(
        self, parent: QObject, document: Document, stage: Stage, file_actions: FileActions, offers: Offers
    ) -> None:
        super().__init__(parent)
        self._document, self._stage = document, stage
        self._file_actions, self._offers = file_actions, offers
        self.file = kept_folder() / f"{_STEM}-{secrets.token_hex(4)}{SUFFIX}"
        self._lock = _lock_of(self.file)
        self._timer = QTimer(self, singleShot=True, interval=_DELAY_MS)
        self._timer.timeout.connect(self._write_between_drags)
        for signal in (document.changed, document.saved):
            signal.connect(self._schedule)

    def write(self) -> None:
        try:
            if not self._document.is_modified:
                self.file.unlink(missing_ok=True)
                return
            self.file.parent.mkdir(parents=True, exist_ok=True)
            if self._lock.isLocked() or self._lock.tryLock(0):
                lesson = self._document.state.to_save(self._stage.current_view.view_state())
                save_lesson(lesson, self.file, keeps_paths=True)
        except (OSError, SetupError) as error:
            logging.getLogger(__name__).warning("Unsaved work is not being kept: %s", error)

    def close(self, keeps_work: bool) -> None:
        self._timer.stop()
        if keeps_work:
            self.write()
        else:
            _discard(self.file)
        self._lock.unlock()

    def offer_leftover(self) -> bool:
        """Offers the newest work that a crashed window left. Returns whether there was any."""
        for file in sorted(kept_folder().glob(f"{_STEM}-*{SUFFIX}"), key=lambda left: -left.stat().st_mtime):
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

    def _schedule(self) -> None:
        # Restarting the timer at each edit would put off the write for as long as edits keep coming.
        if not self._timer.isActive():
            self._timer.start()

    def _write_between_drags(self) -> None:
        if self._document.is_dragging:
            self._timer.start()
        else:
            self.write()

    def _restore(self, file: Path) -> None:
        try:
            lesson = load_lesson(file, trusts_paths=True)
        except SetupError as error:
            self._stage.show_banner(f"{file} was not restored: {error.reason}")
            return
        if self._file_actions.restore(lesson):
            self.write()
            _discard(file)


def _lock_of(file: Path) -> QLockFile:
    lock = QLockFile(str(file.with_suffix(".lock")))
    # A lock is stale only when its process is gone, however old it is.
    lock.setStaleLockTime(0)
    return lock


def _discard(file: Path) -> None:
    with suppress(OSError):
        file.unlink()
