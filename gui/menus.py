"""The menu bar."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QMessageBox

from engine.labs import LABS
from gui.theme import MODES, theme
from resources import VERSION

if TYPE_CHECKING:
    from gui.window import MainWindow

_Keys = QKeySequence.StandardKey
_KEY_HELP = """Ctrl+1, Ctrl+2, …: change lab
Tab: move between settings and plots
Arrow keys on a slider or a plot: move its handle
Up and Down on the fits: select one fit; Esc: all fits again
Ctrl+D: draw one, or show the next; Ctrl+Return: play, or apply a remedy
Ctrl+.: stop, or start again"""


class Menus:
    def __init__(self, window: "MainWindow") -> None:
        self._window = window
        bar = window.menuBar()
        file = bar.addMenu("&File")
        self.open = _action(file, "&Open…", lambda: window.opener.choose(False), _Keys.Open)
        _action(file, "Open labels and &scores…", lambda: window.opener.choose(True))
        self.columns = _action(file, "&Columns and format…", window.opener.show_columns, "Ctrl+I")
        file.addSeparator()
        _action(file, "&Quit", window.close, "Ctrl+Q")

        edit = bar.addMenu("&Edit")
        self.undo = _action(edit, "&Undo", window.document.undo, _Keys.Undo)
        self.redo = _action(edit, "&Redo", window.document.redo)
        self.redo.setShortcuts([QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")])
        edit.addSeparator()
        self.paste = _action(edit, "&Paste a table", window.opener.paste, _Keys.Paste)

        self._add_view_menu(bar.addMenu("&View"))
        self.lab = bar.addMenu("&Lab")
        for place, lab in enumerate(LABS.values()):
            _action(
                self.lab, lab.title, partial(window.tabs.setCurrentIndex, place), f"Ctrl+{(place + 1) % 10}"
            )
        self.lab.addSeparator()
        self.lab.addAction(window.status.stop)

        help_menu = bar.addMenu("&Help")
        _action(help_menu, "&Keys", lambda: self._tell("Keys", _KEY_HELP), _Keys.HelpContents)
        about = f"Bias-Variance Lab {VERSION}\nFree software under the MIT licence. It works offline."
        _action(help_menu, "&About", lambda: self._tell("About", about))
        self._box = QMessageBox(window)
        self._box.setModal(False)

    def _add_view_menu(self, view: QMenu) -> None:
        for dock in self._window.docks:
            view.addAction(dock.toggleViewAction())
        self.reset_layout = _action(view, "Reset &layout", self._window.reset_layout)
        view.addSeparator()
        menu = view.addMenu("&Theme")
        group = QActionGroup(menu)
        self.themes = {
            mode: _action(menu, text, partial(theme.set_mode, mode)) for mode, text in MODES.items()
        }
        for mode, action in self.themes.items():
            action.setCheckable(True)
            action.setChecked(mode == theme.mode)
            group.addAction(action)

    def _tell(self, title: str, text: str) -> None:
        self._box.setWindowTitle(title)
        self._box.setText(text)
        self._box.show()


def _action(menu: QMenu, text: str, slot: Callable[[], Any], shortcut: _Keys | str = "") -> QAction:
    action = menu.addAction(text)
    action.setShortcut(QKeySequence(shortcut))
    action.triggered.connect(lambda: slot())
    return action
