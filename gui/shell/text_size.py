"""Holds the text to a size at which the window has room for all that it shows."""

from PySide6.QtCore import QEvent, QObject, QSize, QTimer, Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDockWidget, QMainWindow

from gui.actions import action
from gui.shell.docks import Docks
from gui.shell.lesson_page import LessonPage
from gui.stage import Stage
from gui.theme import ZOOMS, theme

# The room that each part needs with text at 100%. The first is for the plots and the bars around them.
_PLOTS = QSize(750, 460)
_SETTINGS = QSize(296, 0)
_READING = QSize(0, 128)
# Less than its dock takes, since a step shows fewer plots than its lab.
_LESSON = QSize(90, 0)
_PAGE = QSize(800, 450)
# These hold every lab and dock at the smallest text. Margins and title bars do not shrink with the text.
_LEAST_WIDTH, _LEAST_STAGE_HEIGHT = 800, 300
_STEP = 0.1


class TextSize(QObject):
    """The size that the user chose is kept, and comes back when there is room for it."""

    # Carries a line for the status bar.
    announced = Signal(str)

    def __init__(self, window: QMainWindow, stage: Stage, docks: Docks, page: LessonPage) -> None:
        super().__init__(window)
        self._window, self._stage, self._docks, self._page = window, stage, docks, page
        self.larger = action(window, "Lar&ger text", self._enlarge)
        self.larger.setShortcuts([QKeySequence("Ctrl++"), QKeySequence("Ctrl+=")])
        self.smaller = action(window, "&Smaller text", lambda: self._step(-_STEP), "Ctrl+-")
        self.usual = action(window, "&Usual text", lambda: theme.set_scale(zoom=1))
        window.setMinimumWidth(_LEAST_WIDTH)
        # Not the window's own height, which a long list of choices must still be able to raise.
        stage.setMinimumHeight(_LEAST_STAGE_HEIGHT)
        # Docks often come and go several at a time.
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._fit)
        for dock in (*docks.closable, docks.lesson):
            dock.visibilityChanged.connect(lambda _: self._soon.start())
            dock.topLevelChanged.connect(lambda _: self._soon.start())
        page.toggled.connect(self._fit)
        window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._fit()
        return False

    def _needed(self) -> QSize:
        docks = self._docks
        if self._page.is_on:
            return _PAGE
        return (
            _PLOTS
            + _SETTINGS * any(map(_takes_room, docks.settings))
            + _READING * _takes_room(docks.reading)
            + _LESSON * _takes_room(docks.lesson)
        )

    def _fit(self) -> None:
        # An export has set a size of its own.
        if theme.is_printing:
            return
        needed, before = self._needed(), theme.scale
        room = min(self._window.width() / needed.width(), self._window.height() / needed.height())
        # In tenths, so that resizing the window seldom restyles it.
        theme.set_scale(ceiling=max(int(10 * room) / 10, ZOOMS[0]))
        if theme.scale != before and not self._window.isFullScreen():
            reason = ", to fit the window" * (theme.scale < theme.zoom)
            self.announced.emit(f"Text is at {theme.scale:.0%}{reason}")

    def _enlarge(self) -> None:
        if theme.scale < theme.ceiling:
            self._step(_STEP)
            return
        advice = "" if self._page.is_on else " For more, enlarge it or close docks in the View menu."
        self._stage.show_banner(
            f"At {theme.scale:.0%}, the text is as large as this window can hold.{advice}"
        )

    def _step(self, change: float) -> None:
        """From the size that is seen, which may be less than the one that was chosen."""
        self._stage.banner.hide()
        theme.set_scale(zoom=round(theme.scale / theme.magnification, 1) + change)


def _takes_room(dock: QDockWidget) -> bool:
    return not (dock.isHidden() or dock.isFloating())
