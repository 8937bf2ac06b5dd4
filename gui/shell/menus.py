"""The menu bar."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QHBoxLayout, QMainWindow, QMenu, QTabBar, QToolButton, QWidget

from engine.data.tables.table import TableData
from engine.document.lesson_file import BUILT_IN, find_lesson, load_lesson
from engine.labs import TABS
from gui.actions import action
from gui.document import Document
from gui.export.exporter import Exporter
from gui.lessons.gallery import Gallery
from gui.lessons.teaching import Teaching
from gui.panels.model_dock import OPEN_A_MODEL
from gui.plots.names import plot_label
from gui.shell.about import show_about
from gui.shell.docks import Docks
from gui.shell.file_actions import FileActions
from gui.shell.homework import Homework
from gui.shell.kept_files import KeptFiles
from gui.shell.layout import Layout
from gui.shell.manual import Manual
from gui.shell.model_opener import ModelOpener
from gui.shell.opener import Opener
from gui.shell.text_size import TextSize
from gui.stage import Stage
from gui.theme import MODES, theme

_Keys = QKeySequence.StandardKey


class Menus:
    """Actions belong to the window, so that their shortcuts work while the menu bar is hidden."""

    def __init__(self, window: QMainWindow, document: Document) -> None:
        self._window, self._document = window, document
        self._tools: Sequence[QAction] = ()
        self.manual = Manual(window)

    def refresh(self) -> None:
        self.undo.setEnabled(self._document.can_undo)
        self.redo.setEnabled(self._document.can_redo)
        self.reset_axes.setEnabled(bool(self._document.workspace.ranges))
        self.reset_layout.setEnabled(not self._document.state.shows_page)
        self.columns.setEnabled(isinstance(self._document.setup.data, TableData))

    def show_tools(self, tools: Sequence[QAction]) -> None:
        """Ends the Lab menu with the current lab's tools."""
        for tool in self._tools:
            self.lab.removeAction(tool)
        self.lab.addActions(tools)
        self._tools = tools

    def add_file_menu(
        self,
        file_actions: FileActions,
        opener: Opener,
        model_opener: ModelOpener,
        reload: QAction,
        exporter: Exporter,
    ) -> None:
        window, menu = self._window, self._add_menu("&File")
        self.open = action(window, "&Open…", file_actions.choose, _Keys.Open)
        self.recent = QMenu("Open &recent", menu)
        self.recent.aboutToShow.connect(partial(self._list_recent, file_actions))
        self.columns = action(window, "&Columns and format…", opener.show_columns, "Ctrl+I")
        _fill(
            menu,
            action(window, "Ne&w", file_actions.new, _Keys.New),
            self.open,
            self.recent,
            action(window, "Open &labels and scores…", lambda: file_actions.choose(True)),
            action(window, OPEN_A_MODEL.replace("model", "&model"), model_opener.choose),
            self.columns,
            reload,
            None,
            action(window, "&Save", file_actions.save, _Keys.Save),
            action(window, "Save &as…", file_actions.save_as, "Ctrl+Shift+S"),
            None,
            exporter.save_menu,
            exporter.numbers,
            exporter.predictions,
            exporter.handout,
            None,
            action(window, "&Kept tables…", lambda: self.kept_files.show_files()),
            action(window, "&Quit", window.close, "Ctrl+Q"),
        )

    def add_edit_menu(self, opener: Opener, exporter: Exporter) -> None:
        window, menu = self._window, self._add_menu("&Edit")
        self.undo = action(window, "&Undo", self._document.undo, _Keys.Undo)
        self.redo = action(window, "&Redo", self._document.redo)
        self.redo.setShortcuts([QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")])
        paste = action(window, "&Paste a table", opener.paste, _Keys.Paste)
        _fill(menu, self.undo, self.redo, None, exporter.copy_menu, exporter.command, paste)

    def add_view_menu(self, stage: Stage, docks: Docks, layout: Layout, text: TextSize) -> None:
        window, menu = self._window, self._add_menu("&View")
        self.plots = QMenu("&Plots", menu)
        self.plots.aboutToShow.connect(partial(self._list_plots, stage))
        self.axis_ranges = action(window, "&Axis ranges…", lambda: stage.current_view.zooming.ask(), "Ctrl+L")
        self.reset_axes = action(window, "Reset a&xes", partial(self._document.zoom, ()), "Ctrl+Shift+L")
        self.as_table = action(
            window, "Plot as a ta&ble…", lambda: stage.current_view.zooming.tabulate(), "Ctrl+Shift+T"
        )
        self.reset_layout = action(window, "Reset &layout", layout.reset)
        toggles, themes = (dock.toggleViewAction() for dock in docks.closable), self._theme_menu(menu)
        _fill(
            menu,
            *toggles,
            self.plots,
            self.reset_layout,
            None,
            self.axis_ranges,
            self.reset_axes,
            self.as_table,
            None,
            text.larger,
            text.smaller,
            text.usual,
            themes,
        )

    def add_lab_menu(self, tabs: QTabBar, stop: QAction, moves: Sequence[QAction]) -> None:
        window, self.lab = self._window, self._add_menu("&Lab")
        self.labs = [
            action(window, lab.title, partial(tabs.setCurrentIndex, place), f"Ctrl+{(place + 1) % 10}")
            for place, lab in enumerate(TABS.values())
        ]
        window.addAction(stop)
        _fill(self.lab, *self.labs, None, stop, *moves, None)

    def add_lesson_menu(
        self,
        file_actions: FileActions,
        teaching: Teaching,
        present: QAction,
        homework: Homework,
        exporter: Exporter,
    ) -> None:
        menu, self._open_built_in = self._add_menu("Le&sson"), file_actions.open_built_in
        self.lessons = QMenu("&Open a lesson", menu)
        self.lessons.aboutToShow.connect(partial(self._list_lessons, file_actions))
        writing = (
            teaching.add,
            teaching.edit,
            teaching.keep,
            teaching.earlier,
            teaching.later,
            teaching.delete,
        )
        self.homework = QMenu("&Homework", menu)
        _fill(
            self.homework,
            homework.assign,
            homework.same_data,
            homework.page,
            homework.worksheet,
            None,
            homework.marking.folder,
            homework.marking.zip,
            None,
            homework.hand_in,
            homework.hand_in_pdf,
        )
        self.experiments = action(self._window, "&Classic experiments…", self._show_gallery, "Ctrl+G")
        _fill(
            menu,
            self.lessons,
            self.experiments,
            None,
            present,
            teaching.forward,
            teaching.back,
            teaching.reset,
            teaching.switch,
            None,
            *writing,
            None,
            exporter.page,
            exporter.slides,
            self.homework,
        )

    def add_help_menu(self, explain: QAction) -> None:
        window = self._window
        _fill(
            self._add_menu("&Help"),
            action(window, "This &lab", self._show_lab_page, "F1"),
            explain,
            action(window, "&Glossary", lambda: self.manual.show_page("glossary")),
            action(window, "&Manual", lambda: self.manual.show_page("start")),
            action(window, "&Keys", lambda: self.manual.show_page("window", "Keyboard")),
            action(window, "&About", partial(show_about, window)),
        )

    def add_corner(self, *tools: QAction) -> None:
        """Buttons at the right end of the menu bar."""
        self._corner = QWidget()
        row = QHBoxLayout(self._corner)
        row.setContentsMargins(0, 0, 4, 0)
        self.buttons = {tool: QToolButton() for tool in tools}
        for tool, button in self.buttons.items():
            button.setDefaultAction(tool)
            row.addWidget(button)
        self._window.menuBar().setCornerWidget(self._corner)

    def _add_menu(self, title: str) -> QMenu:
        return self._window.menuBar().addMenu(title)

    def _theme_menu(self, parent: QMenu) -> QMenu:
        menu = QMenu("&Theme", parent)
        group = QActionGroup(menu)
        self.themes = {
            mode: action(menu, text, partial(theme.set_mode, mode)) for mode, text in MODES.items()
        }
        for mode, choice in self.themes.items():
            choice.setCheckable(True)
            choice.setChecked(mode == theme.mode)
            group.addAction(choice)
        return menu

    @cached_property
    def gallery(self) -> Gallery:
        return Gallery(self._window, self._open_built_in)

    @cached_property
    def kept_files(self) -> KeptFiles:
        return KeptFiles(self._window)

    def _show_gallery(self) -> None:
        self.gallery.show()
        self.gallery.raise_()

    def _show_lab_page(self) -> None:
        self.manual.show_page("labs", TABS[self._document.workspace.lab].title)

    def _list_recent(self, file_actions: FileActions) -> None:
        self.recent.clear()
        for path in file_actions.recent:
            action(self.recent, Path(path).name.replace("&", "&&"), partial(file_actions.open, path))
        if self.recent.isEmpty():
            self.recent.addAction("None yet").setEnabled(False)

    def _list_lessons(self, file_actions: FileActions) -> None:
        for number, name in enumerate(BUILT_IN if self.lessons.isEmpty() else (), 1):
            title = load_lesson(find_lesson(name)).title
            action(self.lessons, f"&{number}  {title}", partial(file_actions.open_built_in, name))

    def _list_plots(self, stage: Stage) -> None:
        self.plots.clear()
        names, hidden = list(stage.current_view.plots()), self._document.workspace.hidden_plots
        for name in names:
            toggle = action(self.plots, plot_label(name), partial(self._toggle_plot, name))
            toggle.setCheckable(True)
            toggle.setChecked(name not in hidden)
            toggle.setEnabled(name in hidden or len(set(names) - set(hidden)) > 1)

    def _toggle_plot(self, name: str) -> None:
        self._document.apply(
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
