"""The menu bar."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QHBoxLayout, QMenu, QToolButton, QWidget

from engine.document.lesson_file import BUILT_IN, find_lesson, load_lesson
from engine.labs import LABS
from gui.actions import action
from gui.lessons.editor import plot_label
from gui.shell.about import show_about
from gui.shell.manual import Manual
from gui.theme import MODES, theme

if TYPE_CHECKING:
    from gui.shell.window import MainWindow

_Keys = QKeySequence.StandardKey
_ZOOM_STEP = 0.1


class Menus:
    """Actions belong to the window, so that their shortcuts work while the menu bar is hidden."""

    def __init__(self, window: "MainWindow") -> None:
        self._window = window
        bar = window.menuBar()
        self._add_file_menu(bar.addMenu("&File"))
        self._add_edit_menu(bar.addMenu("&Edit"))
        self._add_view_menu(bar.addMenu("&View"))
        self.lab = bar.addMenu("&Lab")
        labs = (
            action(window, lab.title, partial(window.tabs.setCurrentIndex, place), f"Ctrl+{(place + 1) % 10}")
            for place, lab in enumerate(LABS.values())
        )
        window.addAction(window.status.stop)
        _fill(self.lab, *labs, None, window.status.stop, *window.teaching.moves, None)
        self._add_lesson_menu(bar.addMenu("Le&sson"))
        _fill(
            bar.addMenu("&Help"),
            action(
                window,
                "This &lab",
                lambda: self.manual.show_page("labs", window.tabs.tabText(window.tabs.currentIndex())),
                "F1",
            ),
            action(window, "&Manual", lambda: self.manual.show_page("window")),
            action(window, "&Keys", lambda: self.manual.show_page("window", "Keyboard")),
            action(window, "&About", partial(show_about, window)),
        )
        self._add_corner()
        self.manual = Manual(window)

    def _add_file_menu(self, menu: QMenu) -> None:
        window, file_actions, exporter = self._window, self._window.file_actions, self._window.exporter
        self.open = action(window, "&Open…", file_actions.choose, _Keys.Open)
        self.recent = QMenu("Open &recent", menu)
        self.recent.aboutToShow.connect(self._list_recent)
        self.columns = action(window, "&Columns and format…", window.opener.show_columns, "Ctrl+I")
        _fill(
            menu,
            action(window, "Ne&w", file_actions.new, _Keys.New),
            self.open,
            self.recent,
            action(window, "Open &labels and scores…", lambda: file_actions.choose(True)),
            self.columns,
            None,
            action(window, "&Save", file_actions.save, _Keys.Save),
            action(window, "Save &as…", file_actions.save_as, "Ctrl+Shift+S"),
            None,
            exporter.save_menu,
            exporter.numbers,
            exporter.handout,
            None,
            action(window, "&Quit", window.close, "Ctrl+Q"),
        )

    def _add_edit_menu(self, menu: QMenu) -> None:
        window = self._window
        self.undo = action(window, "&Undo", window.document.undo, _Keys.Undo)
        self.redo = action(window, "&Redo", window.document.redo)
        self.redo.setShortcuts([QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")])
        paste = action(window, "&Paste a table", window.opener.paste, _Keys.Paste)
        _fill(menu, self.undo, self.redo, None, window.exporter.copy_menu, window.exporter.command, paste)

    def _add_view_menu(self, menu: QMenu) -> None:
        window = self._window
        self.plots = QMenu("&Plots", menu)
        self.plots.aboutToShow.connect(self._list_plots)
        self.reset_layout = action(window, "Reset &layout", window.docking.reset)
        larger = action(window, "Lar&ger text", lambda: theme.set_scale(zoom=theme.zoom + _ZOOM_STEP))
        larger.setShortcuts([QKeySequence("Ctrl++"), QKeySequence("Ctrl+=")])
        smaller = action(
            window, "&Smaller text", lambda: theme.set_scale(zoom=theme.zoom - _ZOOM_STEP), "Ctrl+-"
        )
        usual = action(window, "&Usual text", lambda: theme.set_scale(zoom=1))
        themes = QMenu("&Theme", menu)
        group = QActionGroup(themes)
        self.themes = {
            mode: action(themes, text, partial(theme.set_mode, mode)) for mode, text in MODES.items()
        }
        for mode, choice in self.themes.items():
            choice.setCheckable(True)
            choice.setChecked(mode == theme.mode)
            group.addAction(choice)
        docks = (dock.toggleViewAction() for dock in window.docks)
        _fill(menu, *docks, self.plots, self.reset_layout, None, larger, smaller, usual, themes)

    def _add_lesson_menu(self, menu: QMenu) -> None:
        teaching = self._window.teaching
        self.lessons = QMenu("&Open a lesson", menu)
        self.lessons.aboutToShow.connect(self._list_lessons)
        writing = (
            teaching.add,
            teaching.edit,
            teaching.keep,
            teaching.earlier,
            teaching.later,
            teaching.delete,
        )
        _fill(menu, self.lessons, None, teaching.present, teaching.forward, teaching.back, None, *writing)

    def _add_corner(self) -> None:
        teaching, self._corner = self._window.teaching, QWidget()
        row = QHBoxLayout(self._corner)
        row.setContentsMargins(0, 0, 4, 0)
        self.buttons = {tool: QToolButton() for tool in (teaching.pin, teaching.hide_truth, teaching.present)}
        for tool, button in self.buttons.items():
            button.setDefaultAction(tool)
            row.addWidget(button)
        self._window.menuBar().setCornerWidget(self._corner)

    def _list_recent(self) -> None:
        self.recent.clear()
        for path in self._window.file_actions.recent:
            action(
                self.recent, Path(path).name.replace("&", "&&"), partial(self._window.file_actions.open, path)
            )
        if self.recent.isEmpty():
            self.recent.addAction("None yet").setEnabled(False)

    def _list_lessons(self) -> None:
        for number, name in enumerate(BUILT_IN if self.lessons.isEmpty() else (), 1):
            title = load_lesson(find_lesson(name)).title
            action(
                self.lessons, f"&{number}  {title}", partial(self._window.file_actions.open_built_in, name)
            )

    def _list_plots(self) -> None:
        self.plots.clear()
        names, hidden = list(self._window.view.plots()), self._window.document.workspace.hidden_plots
        for name in names:
            toggle = action(self.plots, plot_label(name), partial(self._toggle_plot, name))
            toggle.setCheckable(True)
            toggle.setChecked(name not in hidden)
            toggle.setEnabled(name in hidden or len(set(names) - set(hidden)) > 1)

    def _toggle_plot(self, name: str) -> None:
        self._window.document.apply(
            lambda workspace: replace(
                workspace, hidden_plots=tuple(sorted(set(workspace.hidden_plots) ^ {name}))
            )
        )


def _fill(menu: QMenu, *entries: QAction | QMenu | None) -> None:
    for entry in entries:
        if entry is None:
            menu.addSeparator()
        else:
            menu.addAction(entry.menuAction() if isinstance(entry, QMenu) else entry)
