"""Puts away the docks that a lab has no use for, and brings them back as they were."""

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QMainWindow

from gui.panels.docks import SettingsDock
from gui.shell.docks import Docks
from gui.shell.lesson_page import LessonPage


class IdleDocks(QObject):
    """A dock that the user closed is never put away, so it never comes back by itself."""

    def __init__(self, window: QMainWindow, docks: Docks, page: LessonPage) -> None:
        super().__init__(window)
        self._window, self._docks, self._page = window, docks, page
        self._away: set[SettingsDock] = set()
        self._heights: dict[SettingsDock, int] = {}

    def refresh(self) -> None:
        if self._page.is_on:
            return
        for dock in self._docks.settings:
            dock.toggleViewAction().setEnabled(dock.is_used)
            if not (dock.is_used or dock.isHidden()):
                self._put_away(dock)
            elif dock.is_used and dock in self._away:
                self._bring_back(dock)

    def bring_all_back(self) -> None:
        """Call it before the layout is stored, or the next launch would take them for closed."""
        for dock in tuple(self._away):
            self._bring_back(dock)

    def _put_away(self, dock: SettingsDock) -> None:
        if not self._away:
            docked = [each for each in self._docks.settings if each.isVisible() and not each.isFloating()]
            self._heights = {each: each.height() for each in docked}
        self._away.add(dock)
        dock.hide()

    def _bring_back(self, dock: SettingsDock) -> None:
        self._away.remove(dock)
        dock.show()
        if not self._away and self._heights:
            heights = self._heights
            self._window.resizeDocks(list(heights), list(heights.values()), Qt.Orientation.Vertical)
