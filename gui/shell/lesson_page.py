"""A lesson as a page: the step's words, picture and controls, without the lab's docks and tabs."""

from collections.abc import Sequence

from PySide6.QtCore import QByteArray, QEvent, QObject, Qt, Signal
from PySide6.QtWidgets import QMainWindow, QWidget

from gui.document import Document
from gui.shell.docks import Docks
from gui.stage import Stage
from gui.theme import theme

_WORDS_SHARE = 0.29
_Area = Qt.DockWidgetArea


class LessonPage(QObject):
    """Lessons, homework and presenting all use it. Leaving it brings back the layout as it was."""

    toggled = Signal()

    def __init__(
        self, window: QMainWindow, document: Document, stage: Stage, docks: Docks, offers: QWidget
    ) -> None:
        super().__init__(window)
        self._window, self._document, self._stage = window, document, stage
        self._docks, self._offers = docks, offers
        self._layout: QByteArray | None = None
        # What only the lab shows, beside its docks.
        self.lab_parts: Sequence[QWidget] = ()
        window.installEventFilter(self)
        # Queued, so that the dock is sized once its text has been.
        theme.scaled.connect(self._fit, Qt.ConnectionType.QueuedConnection)

    @property
    def is_on(self) -> bool:
        return self._layout is not None

    def refresh(self) -> None:
        state = self._document.state
        if state.shows_page and not self.is_on:
            self._enter()
        elif not state.shows_page:
            self.leave()
        if self.is_on:
            # Its room is kept beside a question, so that the picture holds still at Reveal.
            self._docks.reading.setVisible(not (state.is_sealed or state.cover))
        if not self._document.is_dragging:
            self._stage.current_view.show_controls(not self.is_on)

    def leave(self) -> None:
        if self._layout is None:
            return
        layout, self._layout, has_offer = self._layout, None, not self._offers.isHidden()
        self._dress(False)
        self._window.restoreState(layout)
        self._offers.setVisible(has_offer)
        self.toggled.emit()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._fit()
        return False

    def _enter(self) -> None:
        window, docks = self._window, self._docks
        self._layout = window.saveState()
        for dock in docks.settings:
            dock.hide()
        self._dress(True)
        window.setCorner(Qt.Corner.BottomRightCorner, _Area.RightDockWidgetArea)
        areas = {docks.lesson: _Area.RightDockWidgetArea, docks.reading: _Area.BottomDockWidgetArea}
        for placed, area in areas.items():
            placed.setFloating(False)
            window.addDockWidget(area, placed)
            placed.show()
        self._fit()
        self.toggled.emit()

    def _dress(self, is_page: bool) -> None:
        for part in self.lab_parts:
            part.setVisible(not is_page)
        for dock in self._docks.closable:
            dock.toggleViewAction().setEnabled(not is_page)
        self._docks.lesson.set_page(is_page)
        self._docks.reading.set_page(is_page)

    def _fit(self) -> None:
        if self.is_on:
            width = round(_WORDS_SHARE * self._window.width())
            self._window.resizeDocks([self._docks.lesson], [width], Qt.Orientation.Horizontal)
