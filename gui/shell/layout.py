"""The window's size, text size, theme and docks: chosen for the screen at first, and then remembered."""

import math

from PySide6.QtCore import QByteArray, QEvent, QObject, QSettings, QSize, Qt, QTimer
from PySide6.QtWidgets import QApplication, QMainWindow

from gui.document import Document
from gui.panels.docks import share_height
from gui.shell.docks import Docks
from gui.theme import MODES, px, theme

_Area = Qt.DockWidgetArea
_FIRST_SIZE = QSize(1500, 900)
_FRAME = QSize(20, 50)
_SMALLEST_SCREEN = QSize(1280, 720)


def first_zoom(screen: QSize) -> int:
    """In percent. A screen that is small, or scaled by the system to few pixels, starts with smaller type."""
    room = min(screen.width() / _SMALLEST_SCREEN.width(), screen.height() / _SMALLEST_SCREEN.height(), 1)
    return int(10 * room) * 10


def first_size(screen: QSize) -> QSize:
    """Leaves room for the title bar and the frame."""
    return (screen - _FRAME).boundedTo(_FIRST_SIZE)


def is_cramped(screen: QSize) -> bool:
    return first_size(screen) != _FIRST_SIZE


def choose_first_zoom(stored: QSettings) -> None:
    """Call it before the window is built. Without it, a first window has text at 100% on any screen."""
    if not stored.contains("zoom"):
        stored.setValue("zoom", first_zoom(QApplication.primaryScreen().size()))


def restore_theme(stored: QSettings) -> None:
    """Call it before the widgets are built, since they measure the text."""
    mode, zoom = str(stored.value("theme")), str(stored.value("zoom"))
    theme.set_scale(zoom=float(zoom) / 100 if zoom.isdecimal() else 1, magnification=1, ceiling=math.inf)
    theme.set_mode(mode if mode in MODES else "system")


class Layout(QObject):
    def __init__(self, window: QMainWindow, stored: QSettings, document: Document, docks: Docks) -> None:
        super().__init__(window)
        self._window, self._stored = window, stored
        self._document, self._docks = document, docks
        self._refit = QTimer(self, singleShot=True, interval=30)
        self._refit.timeout.connect(self._share_height)
        theme.scaled.connect(self.fit_type)
        theme.set_density(window.devicePixelRatioF())
        window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.DevicePixelRatioChange:
            theme.set_density(self._window.devicePixelRatioF())
        return False

    def restore(self) -> None:
        window = self._window
        window.setCorner(Qt.Corner.BottomLeftCorner, _Area.LeftDockWidgetArea)
        window.resize(first_size(window.screen().availableSize()))
        self.reset()
        geometry, layout = self._stored.value("geometry"), self._stored.value("layout")
        if isinstance(geometry, QByteArray) and isinstance(layout, QByteArray):
            window.restoreGeometry(geometry)
            window.restoreState(layout)
        # The stored layout may be from a time when a lesson was open.
        self._docks.lesson.hide()

    def show_window(self) -> None:
        """A first window is maximised if the screen is too small for its usual size."""
        if not self._stored.contains("geometry") and is_cramped(self._window.screen().availableSize()):
            self._window.setWindowState(Qt.WindowState.WindowMaximized)
        self._window.show()

    def store(self) -> None:
        self._stored.setValue("geometry", self._window.saveGeometry())
        self._stored.setValue("layout", self._window.saveState())
        self._stored.setValue("theme", theme.mode)
        self._stored.setValue("zoom", round(100 * theme.zoom))
        self._stored.sync()

    def reset(self) -> None:
        docks = self._docks
        areas = {docks.reading: _Area.BottomDockWidgetArea, docks.lesson: _Area.RightDockWidgetArea}
        for dock in (*docks.closable, docks.lesson):
            dock.setFloating(False)
            self._window.addDockWidget(areas.get(dock, _Area.LeftDockWidgetArea), dock)
            dock.setVisible(dock is not docks.lesson or self._document.state.step is not None)
        self._window.resizeDocks(list(docks.settings), [232, 205, 236], Qt.Orientation.Vertical)
        self.fit_type()

    def refresh(self) -> None:
        """Shows the Lesson dock while a lesson is open."""
        has_lesson = self._document.state.step is not None
        if self._docks.lesson.isHidden() == has_lesson:
            self._docks.lesson.setVisible(has_lesson)
            self.fit_type()
        if not (self._document.state.shows_page or self._document.is_dragging):
            # An exercise needs the window's whole height for its question and its answer.
            steps = self._document.state.lesson.steps
            has_exercises = any(step.exercise and not step.exercise.is_prediction for step in steps)
            area = _Area.RightDockWidgetArea if has_exercises else _Area.BottomDockWidgetArea
            if self._window.corner(Qt.Corner.BottomRightCorner) != area:
                self._window.setCorner(Qt.Corner.BottomRightCorner, area)
                self.fit_type()

    def fit_type(self) -> None:
        """Sizes the docks for the current text size. A lesson's page sizes its own."""
        window, docks = self._window, self._docks
        for dock in docks.settings:
            dock.setMinimumWidth(px(290))
        if not self._document.state.shows_page:
            # In a small window, the plots need the width more than the note does.
            lesson = min(px(340), max(px(260), round(0.22 * window.width())))
            window.resizeDocks([docks.data, docks.lesson], [px(296), lesson], Qt.Orientation.Horizontal)
        window.resizeDocks([docks.reading], [px(128)], Qt.Orientation.Vertical)
        self.refit()

    def refit(self) -> None:
        """Shares out the height of the settings docks shortly, once Qt has laid out their forms."""
        self._refit.start()

    def _share_height(self) -> None:
        if not self._document.is_dragging:
            share_height(self._window, self._docks.settings)
