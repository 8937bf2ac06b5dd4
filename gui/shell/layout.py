"""Where the docks stand and how large they are, and remembering that between launches."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QEvent, QObject, QSettings, QSize, Qt, QTimer

from gui.panels.docks import share_height
from gui.theme import px, theme

if TYPE_CHECKING:
    from gui.shell.window import MainWindow

_Area = Qt.DockWidgetArea
_FIRST_SIZE = QSize(1500, 900)
_FRAME = QSize(20, 50)
_SMALLEST_SCREEN = QSize(1280, 720)


def first_zoom(screen: QSize) -> int:
    """In percent. A screen that is small, or scaled by the system to few pixels, starts with smaller type."""
    room = min(screen.width() / _SMALLEST_SCREEN.width(), screen.height() / _SMALLEST_SCREEN.height(), 1)
    return int(10 * room) * 10


def is_cramped(screen: QSize) -> bool:
    """Whether the first window, with its title bar and frame, would run off the screen."""
    return (screen - _FRAME).boundedTo(_FIRST_SIZE) != _FIRST_SIZE


class Layout(QObject):
    def __init__(self, window: "MainWindow", stored: QSettings) -> None:
        super().__init__(window)
        self._window, self._stored = window, stored
        self.refit = QTimer(self, singleShot=True, interval=30)
        self.refit.timeout.connect(self._share_height)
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
        window.resize((window.screen().availableSize() - _FRAME).boundedTo(_FIRST_SIZE))
        self.reset()
        geometry, layout = self._stored.value("geometry"), self._stored.value("layout")
        if isinstance(geometry, QByteArray) and isinstance(layout, QByteArray):
            window.restoreGeometry(geometry)
            window.restoreState(layout)
        window.offers.hide()

    def store(self) -> None:
        self._stored.setValue("geometry", self._window.saveGeometry())
        self._stored.setValue("layout", self._window.saveState())

    def reset(self) -> None:
        window = self._window
        areas = {
            window.reading_dock: _Area.BottomDockWidgetArea,
            window.lesson_dock: _Area.RightDockWidgetArea,
        }
        for dock in (*window.docks, window.lesson_dock):
            dock.setFloating(False)
            window.addDockWidget(areas.get(dock, _Area.LeftDockWidgetArea), dock)
            dock.setVisible(dock is not window.lesson_dock or window.document.state.step is not None)
        window.resizeDocks(list(window.settings_docks), [232, 205, 236], Qt.Orientation.Vertical)
        self.fit_type()

    def fit_type(self) -> None:
        window = self._window
        if not window.presenter.is_on or window.data_dock.isVisible():
            sides = [window.data_dock, window.lesson_dock]
            window.resizeDocks(sides, [px(296), px(340)], Qt.Orientation.Horizontal)
        window.resizeDocks([window.reading_dock], [px(128)], Qt.Orientation.Vertical)
        self.refit.start()

    def _share_height(self) -> None:
        if not self._window.document.is_dragging:
            share_height(self._window, self._window.settings_docks)
