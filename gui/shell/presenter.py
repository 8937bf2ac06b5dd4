"""Present: the same window, full screen and in large type, driven by a clicker."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QWidget

from gui.actions import action
from gui.theme import theme

if TYPE_CHECKING:
    from gui.shell.window import MainWindow

# Type has its usual size on a screen this large, and grows with the screen.
_USUAL_SCREEN = 1024, 700
_PANEL_SHARE = 0.33


class Presenter(QObject):
    """With no lesson open, the docks and tabs stay, as they are then the only controls."""

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window = window
        self._before: tuple[QByteArray, Qt.WindowState] | None = None
        self.curtain = QWidget(window)
        self.curtain.setStyleSheet("background: black")
        self.curtain.setCursor(Qt.CursorShape.BlankCursor)
        self.curtain.hide()
        self._keys = [
            action(window, "Blank the screen", self._toggle_curtain, "B"),
            action(window, "Leave", self.leave, "Esc"),
            action(window, "Forward", lambda: window.teaching.forward.trigger(), "Right"),
            action(window, "Back", lambda: window.teaching.back.trigger(), "Left"),
        ]
        self._enable_keys()
        window.installEventFilter(self)

    @property
    def is_on(self) -> bool:
        return self._before is not None

    def enter(self) -> None:
        window = self._window
        if self.is_on:
            return
        self._before = window.saveState(), window.windowState()
        window.opener.dialog.hide()
        window.menuBar().hide()
        window.offers.hide()
        if window.document.state.step:
            for widget in (window.toolbar, window.status, *window.settings_docks):
                widget.hide()
            window.lesson_dock.set_presenting(True)
            # Leaving restores the corner with the rest of the layout.
            window.setCorner(Qt.Corner.BottomRightCorner, Qt.DockWidgetArea.RightDockWidgetArea)
            for dock, area in (
                (window.lesson_dock, Qt.DockWidgetArea.RightDockWidgetArea),
                (window.reading_dock, Qt.DockWidgetArea.BottomDockWidgetArea),
            ):
                dock.setFloating(False)
                window.addDockWidget(area, dock)
                dock.show()
            window.reading_dock.set_presenting(True)
        window.showFullScreen()
        self._fit_screen()
        self._enable_keys()
        window.refresh()
        window.lesson_dock.body.setFocus()

    def leave(self) -> None:
        window = self._window
        if self._before is None:
            return
        (layout, state), self._before = self._before, None
        self.curtain.hide()
        for dock in (window.lesson_dock, window.reading_dock):
            dock.set_presenting(False)
        theme.set_scale(magnification=1)
        window.setWindowState(state)
        window.restoreState(layout)
        for widget in (window.menuBar(), window.status):
            widget.show()
        self._enable_keys()
        window.refresh()

    def refresh(self) -> None:
        """A presented step offers its own controls and no others."""
        is_lecturing = self.is_on and self._window.document.state.step is not None
        for box in self._window.view.findChildren(QCheckBox):
            box.setVisible(not is_lecturing)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if self.is_on and event.type() == QEvent.Type.Resize:
            self._fit_screen()
        if self.is_on and event.type() == QEvent.Type.KeyPress and isinstance(event, QKeyEvent):
            # Only keys that no slider or plot took get this far, so Up and Down can still move those.
            teaching = self._window.teaching
            moves = {
                Qt.Key.Key_Down: teaching.forward,
                Qt.Key.Key_Space: teaching.forward,
                Qt.Key.Key_Up: teaching.back,
            }
            if move := moves.get(Qt.Key(event.key())):
                move.trigger()
                return True
        return False

    def _fit_screen(self) -> None:
        window = self._window
        growth = min(window.width() / _USUAL_SCREEN[0], window.height() / _USUAL_SCREEN[1])
        # The docks need more room than a step's panel does.
        theme.set_scale(magnification=max(1, round(growth * (1 if window.document.state.step else 0.85), 1)))
        window.resizeDocks(
            [window.lesson_dock], [round(_PANEL_SHARE * window.width())], Qt.Orientation.Horizontal
        )
        self.curtain.setGeometry(window.rect())

    def _enable_keys(self) -> None:
        for place, key in enumerate(self._keys):
            key.setEnabled(self.is_on and (place < 2 or self._window.document.state.step is not None))

    def _toggle_curtain(self) -> None:
        self.curtain.setVisible(not self.curtain.isVisible())
        self.curtain.raise_()
