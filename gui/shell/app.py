"""Starting and ending the application."""

import gc
import os
import signal
import sys
from collections.abc import Sequence

from PySide6.QtCore import (
    QEvent,
    QMessageLogContext,
    QSettings,
    Qt,
    QTimer,
    QtMsgType,
    Signal,
    qInstallMessageHandler,
)
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication

from engine.document.lesson import Lesson, Step
from engine.execution.memory import keep_memory_low
from gui.shell.exceptions import ExceptionHandler, shielded, start_log
from gui.shell.layout import choose_first_zoom
from gui.shell.terminal import tell
from gui.shell.window import MainWindow
from gui.theme import dress
from resources import ICON

_RETRY_MS = 200
_WARM_UP_MS = 200


class Application(QApplication):
    """macOS hands over a double-clicked file as an event, and not as an argument."""

    # Carries a path, as an object because Qt's strings would alter a name that is not valid Unicode.
    file_wanted = Signal(object)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file():
            self.open_soon(event.file())
            return True
        return super().event(event)

    def open_soon(self, path: str, milliseconds: int = 0) -> None:
        """From the event loop, so that an exception shows a banner and does not end the program."""
        QTimer.singleShot(milliseconds, lambda: self._open(path))

    def _open(self, path: str) -> None:
        if self.activeModalWidget():
            # The dialog is about the document that is open now.
            self.open_soon(path, _RETRY_MS)
        else:
            self.file_wanted.emit(path)


def launch(file: str | None, models: Sequence[str] = (), step: Step | None = None) -> int:
    """`models` are the files that the user has named to be run. `step` is a setup from Python."""
    keep_memory_low()
    previous_handler = qInstallMessageHandler(_explain_failed_start)
    app = Application(sys.argv[:1])
    qInstallMessageHandler(previous_handler)
    app.setApplicationName("bvlab")
    app.setDesktopFileName("bvlab")
    app.setWindowIcon(QIcon(str(ICON)))
    start_log()
    dress(app)

    # What is loaded by now stays, so no collection need go through it.
    gc.freeze()
    collect_garbage_here()

    stored = QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "bvlab", "window")
    choose_first_zoom(stored)
    window = MainWindow(stored)
    ExceptionHandler(window.stage)
    for request in (signal.SIGINT, signal.SIGTERM):
        signal.signal(request, lambda *_: window.shut())
    window.make_offers(has_file=bool(file or models or step))
    window.docking.show_window()
    app.file_wanted.connect(window.file_actions.open)
    if file:
        app.open_soon(file)
    if models:
        QTimer.singleShot(0, lambda: window.model_opener.open(models))
    if step:
        window.document.start(window.document.state.opening(Lesson(steps=(step,))))
    # Any sooner, the new processes would hold up the first picture.
    window.session.result_ready.connect(
        lambda _: QTimer.singleShot(_WARM_UP_MS, window.session.warm_up),
        Qt.ConnectionType.SingleShotConnection,
    )
    code = shielded(app.exec)
    if window.session.runner.isRunning():
        # Qt aborts if a running thread is destroyed. The layout is saved, and workers exit with us.
        os._exit(code)
    return code


def _explain_failed_start(kind: QtMsgType, _: QMessageLogContext, text: str) -> None:
    if kind != QtMsgType.QtFatalMsg:
        tell(text)
        return
    tell("bvlab: the display cannot be opened. `bvlab run LAB` works without one.")
    os._exit(2)


def collect_garbage_here() -> None:
    """Collects on this thread only. Python would use any, and freeing a Qt object on another crashes."""
    gc.disable()

    def collect() -> None:
        due = [age for age, limit in enumerate(gc.get_threshold()) if gc.get_count()[age] > limit]
        if due:
            gc.collect(max(due))

    timer = QTimer(QApplication.instance(), interval=250)
    timer.timeout.connect(collect)
    timer.start()
