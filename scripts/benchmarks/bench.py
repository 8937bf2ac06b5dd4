"""A real window to measure, and a clock of its frames."""

import gc
import math
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from PySide6.QtCore import QEvent, QEventLoop, QObject, QSettings, QStandardPaths, Qt, QTimer
from PySide6.QtWidgets import QApplication, QWidget

from gui.panels.editors import SliderEditor
from gui.shell.display import qt_fault
from gui.shell.window import MainWindow
from gui.theme import dress

FRAME_MS = 16
_windows: list[MainWindow] = []


@contextmanager
def open_window() -> Iterator[MainWindow]:
    if QApplication.instance() is None:
        qt_fault()  # As at a launch, it takes PySide's hook off the imports.
        dress(QApplication([]))
        QStandardPaths.setTestModeEnabled(True)
    gc.disable()
    with tempfile.TemporaryDirectory() as folder:
        window = MainWindow(QSettings(f"{folder}/window.ini", QSettings.Format.IniFormat))
        # Freeing plot widgets is what crashes Qt.
        _windows.append(window)
        window.resize(1366, 768)
        window.show()
        try:
            settle(window)
            yield window
        finally:
            window.document.mark_saved()
            window.close()
            gc.enable()


def sliders(window: MainWindow) -> dict[str, SliderEditor]:
    editors = (editor for dock in window.settings_docks for editor in dock.findChildren(SliderEditor))
    return {editor.path: editor for editor in editors if editor.isVisible()}


def every_frame(act: Callable[[], object], is_over: Callable[[], bool]) -> None:
    """Runs the event loop, and calls `act` sixty times a second or as often as the window allows."""
    loop, timer = QEventLoop(), QTimer(interval=FRAME_MS, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: loop.quit() if is_over() else act())
    timer.start()
    loop.exec()
    timer.stop()


def as_a_hand(move: Callable[[list[float]], None], seconds: float) -> None:
    """A hand moves every frame, even while the window is busy. `move` gets the time of each move."""
    frame, start = FRAME_MS / 1000, time.perf_counter()
    due = deque(start + frame * count for count in range(round(seconds / frame)))
    loop, timer = QEventLoop(), QTimer(singleShot=True, timerType=Qt.TimerType.PreciseTimer)

    def catch_up() -> None:
        now = time.perf_counter()
        if times := [due.popleft() for _ in range(sum(moment <= now for moment in due))]:
            move(times)
        if due:
            timer.start(max(0, math.ceil(1000 * (due[0] - time.perf_counter()))))
        else:
            loop.quit()

    timer.timeout.connect(catch_up)
    timer.start(0)
    loop.exec()


def after(seconds: float) -> Callable[[], bool]:
    end = time.perf_counter() + seconds
    return lambda: time.perf_counter() >= end


def pause(seconds: float) -> None:
    every_frame(lambda: None, after(seconds))


def settle(window: MainWindow) -> None:
    every_frame(lambda: None, lambda: not window.session.is_running)
    pause(0.1)


def frame_rate(window: MainWindow, seconds: float) -> float:
    """Frames a second, each of which repaints the status bar."""
    frames: list[None] = []
    every_frame(lambda: frames.append(window.status.repaint()), after(seconds))
    return len(frames) / seconds


class AfterPaint(QObject):
    """Within its `with` block, calls `slot` once a frame in which `widget` was painted is on the screen."""

    def __init__(self, window: QWidget, widget: QWidget, slot: Callable[[], None]) -> None:
        super().__init__()
        self._window, self._widget, self._slot, self._is_painted = window, widget, slot, False

    def __enter__(self) -> None:
        for watched in (self._window, self._widget):
            watched.installEventFilter(self)

    def __exit__(self, *_: object) -> None:
        for watched in (self._window, self._widget):
            watched.removeEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if watched is not self._window:
            self._is_painted |= event.type() == QEvent.Type.Paint
        elif event.type() == QEvent.Type.UpdateRequest:
            self._is_painted = False
            watched.event(event)
            if self._is_painted:
                self._slot()
            return True
        return False
