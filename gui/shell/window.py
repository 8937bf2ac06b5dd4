"""The main window: it joins the document, the session, the docks and the stage."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QSettings, Qt, QTimer
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent, QPaintEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QSizePolicy, QTabBar, QWidget

from engine.data import TRUTH_KEYS, TableData
from engine.data.base import FormHints
from engine.document.lesson_file import BUILT_IN
from engine.labs import LABS
from engine.labs.base.lab import Result, is_other_problem
from engine.messages import SetupError
from gui.document import Document
from gui.export.exporter import Exporter
from gui.lessons.panel import LessonDock
from gui.lessons.teaching import Teaching
from gui.panels.data_dock import DataDock
from gui.panels.docks import SettingsDock
from gui.panels.form import sentence
from gui.panels.model_dock import ModelDock
from gui.panels.offers import Offers
from gui.panels.reading_dock import ReadingDock
from gui.panels.status import Status
from gui.session import Session
from gui.shell.file_actions import FileActions
from gui.shell.layout import Layout
from gui.shell.menus import Menus
from gui.shell.opener import Opener
from gui.shell.presenter import Presenter
from gui.shell.recovery import Recovery
from gui.stage import Stage
from gui.theme import MODES, theme

if TYPE_CHECKING:
    from gui.views.base.view import View

_CLOSING_MS = 2000
_INVITATION = "New here? The Lesson menu has four guided lessons, live at every step."


class MainWindow(QMainWindow):
    def __init__(self, stored: QSettings) -> None:
        """`stored` keeps the layout, the theme and the recent files between launches."""
        super().__init__()
        self._stored = stored
        self._hints = FormHints()
        self._lab = ""
        self._restored_visit = self._seen_visit = 0
        self._is_forced_shut = False
        self._tools: list[QAction] = []
        self.setAcceptDrops(True)
        theme.changed.connect(self._restyle)
        mode, zoom = str(stored.value("theme")), str(stored.value("zoom"))
        theme.set_scale(zoom=float(zoom) / 100 if zoom.isdecimal() else 1, magnification=1)
        theme.set_mode(mode if mode in MODES else "system")

        self.document = Document()
        self.session = Session(self.document)
        self.stage = Stage(self.document)
        self.status = Status(self.session)
        self.data_dock = DataDock(self.document)
        self.model_dock = ModelDock(self.document)
        self.settings_docks = (self.data_dock, self.model_dock, SettingsDock("Simulation", self.document))
        self.reading_dock = ReadingDock()
        self.lesson_dock = LessonDock(self.document)
        self.docks = (*self.settings_docks, self.reading_dock)
        self.docking = Layout(self, stored)
        self._starting = QTimer(self, singleShot=True, interval=0)
        self._starting.timeout.connect(self.document.changed)
        self.setCentralWidget(self.stage)
        self.setStatusBar(self.status)
        self._add_bars()
        self.opener, self.file_actions, self.exporter = (
            Opener(self),
            FileActions(self, stored),
            Exporter(self),
        )
        self.teaching, self.presenter, self.recovery = Teaching(self), Presenter(self), Recovery(self)
        self.menus = Menus(self)
        self.opener.dialog.addActions([self.menus.undo, self.menus.redo])
        self.docking.restore()

        self.document.changed.connect(self.refresh)
        self.document.changed.connect(self.session.keep_up)
        self.document.saved.connect(self._show_title)
        self.document.drag_ended.connect(self._show_title)
        self.document.refused.connect(self._mark_fault)
        self.session.hinted.connect(self._show_hints)
        self.session.result_ready.connect(self._show_result)
        self.session.failed.connect(self._show_failure)
        self.session.state_changed.connect(self.exporter.refresh)
        self.data_dock.file_wanted.connect(self.file_actions.choose)
        self.data_dock.paste_wanted.connect(self.opener.paste)
        self.data_dock.columns.clicked.connect(self.opener.show_columns)
        self._show_frame()

    @property
    def view(self) -> "View":
        return self.stage.view(self.document.workspace.lab)

    def make_offers(self, has_file: bool = False) -> None:
        """Work that a crash left, or else, the first time, the lessons."""
        if self.recovery.offer_leftover() or has_file or self._stored.value("lessons_offered"):
            return
        self._stored.setValue("lessons_offered", True)
        choices = {
            "Start the first": lambda: self.file_actions.open_built_in(BUILT_IN[0]),
            "Not now": lambda: None,
        }
        self.offers.offer(_INVITATION, choices)

    def shut(self) -> None:
        """Closes without asking. Unsaved work is offered back next time."""
        self._is_forced_shut = True
        if question := QApplication.activeModalWidget():
            question.close()
        self.close()

    def refresh(self) -> None:
        state = self.document.state
        self.menus.undo.setEnabled(self.document.can_undo)
        self.menus.redo.setEnabled(self.document.can_redo)
        self.menus.columns.setEnabled(isinstance(self.document.setup.data, TableData))
        if self.lesson_dock.isHidden() == (state.step is not None):
            self.lesson_dock.setVisible(state.step is not None)
            self.docking.fit_type()
        if state.step is not None:
            self.offers.withdraw(_INVITATION)
        if self._lab != state.workspace.lab:
            self._enter_lab(state.workspace.lab)
        if state.visit != self._seen_visit:
            self._seen_visit = state.visit
            self._await_step()
        self._show_hints(self._hints)
        self._mark_fault(None)
        if not self.document.is_dragging:
            self._show_title()
        self.teaching.refresh()
        self.teaching.prepare_ahead()
        self.presenter.refresh()
        self.stage.banner.hide()
        if state.cover or self.stage.currentWidget() is self.stage.placeholder:
            self._show_placeholder(state.cover or "Fitting…")

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._lab:
            self._starting.start()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        urls = event.mimeData().urls()
        if len(urls) == 1 and urls[0].isLocalFile():
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.file_actions.open(event.mimeData().urls()[0].toLocalFile())

    def closeEvent(self, event: QCloseEvent) -> None:
        is_agreed = self._is_forced_shut or self.file_actions.may_discard()
        # `shut` may have been called while the question was open.
        if not (is_agreed or self._is_forced_shut):
            event.ignore()
            return
        self.presenter.leave()
        self.recovery.close(keeps_work=self._is_forced_shut)
        self.docking.store()
        self._stored.setValue("theme", theme.mode)
        self._stored.setValue("zoom", round(100 * theme.zoom))
        self._stored.sync()
        self.opener.dialog.hide()
        self.hide()
        self.session.stop()
        self.session.runner.shut_down(_CLOSING_MS)
        super().closeEvent(event)

    def _add_bars(self) -> None:
        self.tabs = QTabBar(drawBase=False, expanding=False)
        self.tabs.setAccessibleName("Labs")
        for lab in LABS.values():
            self.tabs.setTabToolTip(self.tabs.addTab(lab.title), lab.question)
        self.tabs.currentChanged.connect(self._on_tab)
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.toolbar = self.addToolBar("Labs")
        self.toolbar.setObjectName("Labs")
        self.toolbar.setMovable(False)
        self.toolbar.toggleViewAction().setVisible(False)
        self.toolbar.addWidget(self.tabs)
        self.toolbar.addWidget(gap)
        self.offers = Offers()
        self.addToolBarBreak()
        self.addToolBar(self.offers)

    def _show_frame(self) -> None:
        """All but the plots, which follow the first paint."""
        self.tabs.setCurrentIndex(list(LABS).index(self.document.workspace.lab))
        self.lesson_dock.hide()
        for dock in self.settings_docks:
            dock.refresh(self._hints)
        self.stage.show_placeholder("Fitting…")
        self._show_title()

    def _restyle(self) -> None:
        self.setStyleSheet(theme.style_sheet())

    def _show_title(self) -> None:
        self.setWindowTitle(f"{self.file_actions.name.replace('[*]', '')}[*] – Bias-Variance Lab")
        self.setWindowModified(self.document.is_modified)

    def _on_tab(self, place: int) -> None:
        lab = list(LABS)[place]
        if lab != self.document.workspace.lab:
            self.document.apply(lambda workspace: workspace.in_lab(lab))

    def _enter_lab(self, lab: str) -> None:
        view = self.stage.view(lab)
        view.reading_changed.connect(self._show_reading, Qt.ConnectionType.UniqueConnection)
        view.report_wanted.connect(self.exporter.save_report, Qt.ConnectionType.UniqueConnection)
        view.script_wanted.connect(self.exporter.copy_script, Qt.ConnectionType.UniqueConnection)
        self._lab = lab
        self._starting.stop()
        self.tabs.setCurrentIndex(list(LABS).index(lab))
        for holder in (self.toolbar, self.menus.lab):
            for tool in self._tools:
                holder.removeAction(tool)
            holder.addActions(view.tools)
        self._tools = view.tools
        if self._view_is_about_this_problem():
            self.stage.show_view(lab)
            view.pinned = None
            view.redraw()
        else:
            self._show_placeholder("Fitting…")

    def _await_step(self) -> None:
        """The picture of the step before must not stand beside the words of this one."""
        result = self.view.result
        if result is None or result.setup != self.document.setup:
            self._show_placeholder("Fitting…")

    def _view_is_about_this_problem(self) -> bool:
        result = self.view.result
        return result is not None and not is_other_problem(result.setup.data, self.document.setup.data)

    def _show_hints(self, hints: FormHints) -> None:
        self._hints, workspace = hints, self.document.workspace
        self.lesson_dock.refresh([*self.view.tools, *self.teaching.moves], hints)
        if workspace.hide_truth:
            hints |= FormHints(hidden=TRUTH_KEYS | LABS[workspace.lab].truth_keys)
        for dock in self.settings_docks:
            dock.refresh(hints)
        self.docking.refit.start()

    def _show_result(self, result: Result) -> None:
        state = self.document.state
        self.lesson_dock.show_result(result, self.session.pinned)
        if state.cover:
            return
        self.stage.show_view(self._lab)
        self.view.pinned = self.session.pinned
        self.view.show_result(result)
        if state.visit != self._restored_visit:
            self._restored_visit = state.visit
            self.view.restore(state.view_state)
        self.teaching.refresh()

    def _show_placeholder(self, text: str) -> None:
        self.stage.show_placeholder(text)
        self._show_reading()

    def _show_reading(self) -> None:
        is_drawn = self.stage.currentWidget() is self.view
        self.reading_dock.show_reading(
            *((self.view.compared_reading(), self.view.warnings()) if is_drawn else (None, ()))
        )

    def _mark_fault(self, fault: SetupError | None) -> None:
        marked = [dock.show_fault(fault) and not dock.isHidden() for dock in self.settings_docks]
        self.docking.refit.start()
        if not (self.lesson_dock.controls.show_fault(fault) or any(marked)) and fault:
            self.stage.show_banner(str(fault))

    def _show_failure(self, error: Exception) -> None:
        reason = sentence(error.reason if isinstance(error, SetupError) else str(error) or repr(error))
        if isinstance(error, SetupError):
            self._mark_fault(error)
        result = self.view.result
        keeps_picture = (
            result is not None and result.setup.data.kind == self.document.setup.data.kind == "formula"
        )
        if self.stage.currentWidget() is self.view and (keeps_picture or self._view_is_about_this_problem()):
            self.stage.show_banner(f"{reason} The plots show the last result.")
        else:
            self._show_placeholder(reason)
