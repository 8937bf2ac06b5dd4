"""Present: the same window, full screen and in large type, driven by a clicker."""

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QMainWindow, QWidget

from engine.document.state import DocumentState
from gui.actions import action
from gui.document import Document
from gui.lessons.panel import LessonDock
from gui.lessons.teaching import Teaching
from gui.theme import theme

# Type has its usual size on a screen this large, and grows with the screen. A lab's docks need more room.
_SCREEN_FOR_A_PAGE, _SCREEN_FOR_A_LAB = (1000, 570), (1200, 820)


class Presenter(QObject):
    """With no lesson open, the docks and tabs stay, as they are then the only controls."""

    entering = Signal()
    toggled = Signal()

    def __init__(self, window: QMainWindow, document: Document, dock: LessonDock, teaching: Teaching) -> None:
        super().__init__(window)
        self._window, self._document, self._dock = window, document, dock
        self._before: Qt.WindowState | None = None
        self.curtain = QWidget(window)
        self.curtain.setStyleSheet("background: black")
        self.curtain.setCursor(Qt.CursorShape.BlankCursor)
        self.curtain.hide()
        self.present = action(window, "Pre&sent", self.enter, "F5", "Full screen, in large type")
        self._keys = [
            action(window, "Blank the screen", self._toggle_curtain, "B"),
            action(window, "Leave", self.leave, "Esc"),
        ]
        self._lesson_keys = [
            action(window, "Forward", teaching.forward.trigger, "Right"),
            action(window, "Back", teaching.back.trigger, "Left"),
            action(window, "Reset", teaching.reset.trigger, "R"),
        ]
        # These are not shortcuts, so that a slider or a plot with the focus gets them first.
        self._spare_keys = {
            Qt.Key.Key_Down: teaching.forward,
            Qt.Key.Key_Space: teaching.forward,
            Qt.Key.Key_Up: teaching.back,
        }
        teaching.turned.connect(self._on_turn)
        window.installEventFilter(self)
        self.refresh()

    @property
    def is_on(self) -> bool:
        return self._before is not None

    def enter(self) -> None:
        if self.is_on:
            return
        self.entering.emit()
        if self._document.state.is_in_lab:
            self._document.turn(DocumentState.on_page)
        self._before = self._window.windowState()
        self._window.showFullScreen()
        self._announce()
        self._dock.body.setFocus()

    def leave(self) -> None:
        if self._before is None:
            return
        state, self._before = self._before, None
        self.curtain.hide()
        theme.set_scale(magnification=1)
        self._window.setWindowState(state)
        self._announce()

    def refresh(self) -> None:
        window, is_page = self._window, self._document.state.shows_page
        window.menuBar().setVisible(not self.is_on)
        window.statusBar().setVisible(not (self.is_on and is_page))
        for key in (*self._keys, *self._lesson_keys):
            key.setEnabled(self.is_on and (is_page or key in self._keys))
        if self.is_on and not theme.is_printing:
            width, height = _SCREEN_FOR_A_PAGE if is_page else _SCREEN_FOR_A_LAB
            growth = min(window.width() / width, window.height() / height)
            theme.set_scale(magnification=max(1, round(growth, 1)))
            self.curtain.setGeometry(window.rect())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if self.is_on and event.type() == QEvent.Type.Resize:
            self.refresh()
        is_key = self.is_on and event.type() == QEvent.Type.KeyPress
        if is_key and isinstance(event, QKeyEvent) and (move := self._spare_keys.get(Qt.Key(event.key()))):
            move.trigger()
            return True
        return False

    def _announce(self) -> None:
        self._dock.is_presenting = self.is_on
        self.refresh()
        self.toggled.emit()

    def _on_turn(self) -> None:
        self.curtain.hide()
        if self.is_on:
            self._dock.body.setFocus()

    def _toggle_curtain(self) -> None:
        self.curtain.setVisible(not self.curtain.isVisible())
        self.curtain.raise_()
