"""Present: the same window, full screen and in large type, driven by a clicker."""

from PySide6.QtCore import QByteArray, QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QMainWindow, QToolBar, QWidget

from gui.actions import action
from gui.document import Document
from gui.lessons.teaching import Teaching
from gui.shell.docks import Docks
from gui.stage import Stage
from gui.theme import theme

# Type has its usual size on a screen this large, and grows with the screen.
_USUAL_SCREEN = 1024, 700
_PANEL_SHARE = 0.29
_Area = Qt.DockWidgetArea


class Presenter(QObject):
    """With no lesson open, the docks and tabs stay, as they are then the only controls."""

    entering = Signal()
    toggled = Signal()

    def __init__(
        self,
        window: QMainWindow,
        document: Document,
        stage: Stage,
        docks: Docks,
        toolbar: QToolBar,
        teaching: Teaching,
    ) -> None:
        super().__init__(window)
        self._window, self._document, self._stage = window, document, stage
        self._docks, self._toolbar = docks, toolbar
        self._before: tuple[QByteArray, Qt.WindowState] | None = None
        self.curtain = QWidget(window)
        self.curtain.setStyleSheet("background: black")
        self.curtain.setCursor(Qt.CursorShape.BlankCursor)
        self.curtain.hide()
        self.present = action(window, "Pre&sent", self.enter, "F5", "Full screen, in large type")
        self._add_keys(teaching)
        teaching.turned.connect(self._on_turn)
        window.installEventFilter(self)
        # Queued, so that the dock is sized once its text has been.
        theme.scaled.connect(self._follow_zoom, Qt.ConnectionType.QueuedConnection)

    @property
    def is_on(self) -> bool:
        return self._before is not None

    @property
    def shows_lesson(self) -> bool:
        return self.is_on and self._has_lesson

    def enter(self) -> None:
        if self.is_on:
            return
        self._before = self._window.saveState(), self._window.windowState()
        self.entering.emit()
        self._window.menuBar().hide()
        if self._has_lesson:
            self._arrange_for_lesson()
        self._window.showFullScreen()
        self._fit_screen()
        self._enable_keys()
        self.toggled.emit()
        self._docks.lesson.body.setFocus()

    def leave(self) -> None:
        window = self._window
        if self._before is None:
            return
        (layout, state), self._before = self._before, None
        self.curtain.hide()
        for dock in (self._docks.lesson, self._docks.reading):
            dock.set_presenting(False)
        theme.set_scale(magnification=1)
        window.setWindowState(state)
        window.restoreState(layout)
        for widget in (window.menuBar(), window.statusBar()):
            widget.show()
        self._enable_keys()
        self.toggled.emit()

    def refresh(self) -> None:
        """Hides the plots' own controls in a presented lesson, which offers only those of its step."""
        view, has_controls = self._stage.current_view, not self.shows_lesson
        view.pin_strip.show_buttons(has_controls)
        for box in view.findChildren(QCheckBox):
            box.setVisible(has_controls)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if self.is_on and event.type() == QEvent.Type.Resize:
            self._fit_screen()
        is_key = self.is_on and event.type() == QEvent.Type.KeyPress
        if is_key and isinstance(event, QKeyEvent) and (move := self._spare_keys.get(Qt.Key(event.key()))):
            move.trigger()
            return True
        return False

    @property
    def _has_lesson(self) -> bool:
        return self._document.state.step is not None

    def _add_keys(self, teaching: Teaching) -> None:
        self._keys = [
            action(self._window, "Blank the screen", self._toggle_curtain, "B"),
            action(self._window, "Leave", self.leave, "Esc"),
        ]
        self._lesson_keys = [
            action(self._window, "Forward", teaching.forward.trigger, "Right"),
            action(self._window, "Back", teaching.back.trigger, "Left"),
        ]
        # These are not shortcuts, so that a slider or a plot with the focus gets them first.
        self._spare_keys = {
            Qt.Key.Key_Down: teaching.forward,
            Qt.Key.Key_Space: teaching.forward,
            Qt.Key.Key_Up: teaching.back,
        }
        self._enable_keys()

    def _arrange_for_lesson(self) -> None:
        window, docks = self._window, self._docks
        for widget in (self._toolbar, window.statusBar(), *docks.settings):
            widget.hide()
        docks.lesson.set_presenting(True)
        # Leaving restores the corner with the rest of the layout.
        window.setCorner(Qt.Corner.BottomRightCorner, _Area.RightDockWidgetArea)
        areas = {docks.lesson: _Area.RightDockWidgetArea, docks.reading: _Area.BottomDockWidgetArea}
        for dock, area in areas.items():
            dock.setFloating(False)
            window.addDockWidget(area, dock)
            dock.show()
        docks.reading.set_presenting(True)

    def _fit_screen(self) -> None:
        window = self._window
        growth = min(window.width() / _USUAL_SCREEN[0], window.height() / _USUAL_SCREEN[1])
        # Without a lesson the settings docks stay, and they need more room than the Lesson dock.
        magnification = max(1, round(growth * (1 if self._has_lesson else 0.85), 1))
        theme.set_scale(magnification=magnification)
        window.resizeDocks(
            [self._docks.lesson], [round(_PANEL_SHARE * window.width())], Qt.Orientation.Horizontal
        )
        self.curtain.setGeometry(window.rect())

    def _follow_zoom(self) -> None:
        if self.shows_lesson:
            self._fit_screen()

    def _enable_keys(self) -> None:
        for key in self._keys:
            key.setEnabled(self.is_on)
        for key in self._lesson_keys:
            key.setEnabled(self.shows_lesson)

    def _on_turn(self) -> None:
        self.curtain.hide()
        if self.is_on:
            self._docks.lesson.body.setFocus()

    def _toggle_curtain(self) -> None:
        self.curtain.setVisible(not self.curtain.isVisible())
        self.curtain.raise_()
