"""An unexpected exception is logged and shown, and the program goes on."""

import logging
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path
from types import TracebackType
from typing import TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from gui.stage import Stage
from gui.storage import kept_folder
from resources import VERSION

_MAX_LOG_BYTES = 1_000_000
T = TypeVar("T")


def log_file() -> Path:
    return kept_folder() / "faults.log"


def start_log() -> None:
    """Whatever is logged goes to the file, as well as to the terminal."""
    layout = f"%(asctime)s bvlab {VERSION} %(name)s: %(message)s"
    logging.basicConfig(format=layout)
    # The window must open even if the log file cannot be written.
    with suppress(OSError):
        kept_folder().mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(log_file(), "a", _MAX_LOG_BYTES, 1, "utf-8", errors="replace")
        handler.setFormatter(logging.Formatter(layout))
        logging.getLogger().addHandler(handler)


def shielded(work: Callable[[], T]) -> T:
    """Does Qt's work so that an exception in an overridden method, such as `sizeHint`, cannot crash PySide.

    PySide needs an exception object. For one raised from C, Python 3.11 makes that at once only while it is
    handling another.
    """
    try:
        raise RuntimeError("This is no fault: see gui.shell.exceptions.shielded.")
    except RuntimeError:
        return work()


class ExceptionHandler(QObject):
    """Takes every exception that nothing else catches, on any thread."""

    _caught = Signal(str)

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self._stage = stage
        # Queued, since the fault may come from another thread or from the middle of painting.
        self._caught.connect(self._show, Qt.ConnectionType.QueuedConnection)
        sys.excepthook = self._catch
        threading.excepthook = lambda info: self._catch(info.exc_type, info.exc_value, info.exc_traceback)

    def _catch(self, kind: type[BaseException], error: BaseException | None, _: TracebackType | None) -> None:
        logging.getLogger(__name__).error("An unexpected fault", exc_info=error)
        self._caught.emit(kind.__name__)

    def _show(self, kind: str) -> None:
        text = f"Something went wrong ({kind}). Your work is still here. The details are in {log_file()}."
        # Showing the banner repaints the plots. If painting is what fails, showing it again would loop.
        if not (self._stage.banner.isVisible() and self._stage.banner_text.text() == text):
            self._stage.show_banner(text)
