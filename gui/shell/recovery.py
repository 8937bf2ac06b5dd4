"""Keeping unsaved work on disk while the window is open, and offering it back after a crash."""

import logging
import secrets
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QLockFile, QObject, QTimer

from engine.document.lesson_file import SUFFIX, load_lesson, save_lesson
from engine.messages import SetupError
from gui.storage import kept_folder

if TYPE_CHECKING:
    from gui.shell.window import MainWindow

_DELAY_MS = 2000
_STEM = "unsaved"


class Recovery(QObject):
    """Each window has its own file, and a lock that says it is alive."""

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window = window
        self.file = kept_folder() / f"{_STEM}-{secrets.token_hex(4)}{SUFFIX}"
        self._lock = _lock_of(self.file)
        self._timer = QTimer(self, singleShot=True, interval=_DELAY_MS)
        self._timer.timeout.connect(self._write_between_drags)
        for signal in (window.document.changed, window.document.saved):
            signal.connect(self._schedule)

    def write(self) -> None:
        document = self._window.document
        try:
            if not document.is_modified:
                self.file.unlink(missing_ok=True)
                return
            self.file.parent.mkdir(parents=True, exist_ok=True)
            if self._lock.isLocked() or self._lock.tryLock(0):
                save_lesson(
                    document.state.to_save(self._window.view.view_state()), self.file, keeps_paths=True
                )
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
        """Offers the newest work that a dead window left. Returns whether there was any."""
        for file in sorted(kept_folder().glob(f"{_STEM}-*{SUFFIX}"), key=lambda left: -left.stat().st_mtime):
            lock = _lock_of(file)
            if lock.tryLock(0):
                lock.unlock()
                choices = {
                    "Restore it": lambda left=file: self._restore(left),
                    "Discard it": lambda left=file: _discard(left),
                }
                self._window.offers.offer("The program stopped with unsaved work.", choices)
                return True
        return False

    def _schedule(self) -> None:
        # Not restarted, so that steady work is still written.
        if not self._timer.isActive():
            self._timer.start()

    def _write_between_drags(self) -> None:
        if self._window.document.is_dragging:
            self._timer.start()
        else:
            self.write()

    def _restore(self, file: Path) -> None:
        try:
            lesson = load_lesson(file, trusts_paths=True)
        except SetupError as error:
            self._window.stage.show_banner(f"{file} was not restored: {error.reason}")
            return
        if self._window.file_actions.restore(lesson):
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
