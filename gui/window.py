"""The main window: it joins the document, the session, the docks and the stage."""

from PySide6.QtCore import QByteArray, QSettings, Qt, QTimer
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QSizePolicy, QTabBar, QWidget

from engine.data import TableData
from engine.data.base import Outline
from engine.labs import LABS
from engine.labs.base import Result, is_other_problem
from engine.messages import SetupError
from gui.document import Document
from gui.menus import Menus
from gui.opener import Opener
from gui.panels.data_dock import DataDock
from gui.panels.docks import SettingsDock, share_height
from gui.panels.form import sentence
from gui.panels.model_dock import ModelDock
from gui.panels.reading_dock import ReadingDock
from gui.panels.status import Status
from gui.session import Session
from gui.stage import Stage
from gui.theme import MODES, theme
from gui.views.base import View

_CLOSING_MS = 2000
_Area = Qt.DockWidgetArea


class MainWindow(QMainWindow):
    def __init__(self, stored: QSettings) -> None:
        """`stored` keeps the layout and the theme between launches."""
        super().__init__()
        self._stored = stored
        self._outline = Outline()
        self._lab = ""
        self._tools: list[QAction] = []
        self.setWindowTitle("Bias-Variance Lab")
        self.setAcceptDrops(True)
        theme.changed.connect(self._restyle)
        mode = str(stored.value("theme"))
        theme.set_mode(mode if mode in MODES else "system")

        self.document = Document()
        self.session = Session(self.document)
        self.stage = Stage(self.document)
        self.status = Status(self.session)
        self.data_dock = DataDock(self.document)
        self.model_dock = ModelDock(self.document)
        self.settings_docks = (self.data_dock, self.model_dock, SettingsDock("Simulation", self.document))
        self.reading_dock = ReadingDock()
        self.docks = (*self.settings_docks, self.reading_dock)
        self._fitting_docks = QTimer(self, singleShot=True, interval=30)
        self._fitting_docks.timeout.connect(self._fit_docks)
        self.setCentralWidget(self.stage)
        self.setStatusBar(self.status)
        self._add_tabs()
        self.opener = Opener(self, stored)
        self.menus = Menus(self)
        self.opener.dialog.addActions([self.menus.undo, self.menus.redo])
        self._restore_layout()

        self.document.changed.connect(self._show_setup)
        self.document.refused.connect(self._mark_fault)
        self.session.outlined.connect(self._show_outline)
        self.session.result_ready.connect(self._show_result)
        self.session.failed.connect(self._show_failure)
        self.data_dock.file_wanted.connect(self.opener.choose)
        self.data_dock.paste_wanted.connect(self.opener.paste)
        self.data_dock.columns.clicked.connect(self.opener.show_columns)
        self.document.changed.emit()

    @property
    def view(self) -> View:
        return self.stage.view(self.document.workspace.lab)

    def reset_layout(self) -> None:
        for dock in self.docks:
            dock.setFloating(False)
            self.addDockWidget(
                _Area.BottomDockWidgetArea if dock is self.reading_dock else _Area.LeftDockWidgetArea, dock
            )
            dock.show()
        self.resizeDocks([self.data_dock], [296], Qt.Orientation.Horizontal)
        self.resizeDocks(list(self.docks), [232, 205, 236, 128], Qt.Orientation.Vertical)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        urls = event.mimeData().urls()
        if len(urls) == 1 and urls[0].isLocalFile():
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.opener.open(event.mimeData().urls()[0].toLocalFile())

    def closeEvent(self, event: QCloseEvent) -> None:
        self._stored.setValue("geometry", self.saveGeometry())
        self._stored.setValue("layout", self.saveState())
        self._stored.setValue("theme", theme.mode)
        self._stored.sync()
        self.opener.dialog.hide()
        self.hide()
        self.session.stop()
        self.session.runner.shut_down(_CLOSING_MS)
        super().closeEvent(event)

    def _add_tabs(self) -> None:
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

    def _restore_layout(self) -> None:
        self.setCorner(Qt.Corner.BottomLeftCorner, _Area.LeftDockWidgetArea)
        self.resize(
            self.screen()
            .availableSize()
            .boundedTo(self.size().scaled(1500, 900, Qt.AspectRatioMode.IgnoreAspectRatio))
        )
        self.reset_layout()
        geometry, layout = self._stored.value("geometry"), self._stored.value("layout")
        if isinstance(geometry, QByteArray) and isinstance(layout, QByteArray):
            self.restoreGeometry(geometry)
            self.restoreState(layout)

    def _fit_docks(self) -> None:
        if not self.document.is_dragging:
            share_height(self, self.settings_docks)

    def _restyle(self) -> None:
        self.setStyleSheet(theme.style_sheet())

    def _on_tab(self, place: int) -> None:
        lab = list(LABS)[place]
        if lab != self.document.workspace.lab:
            self.document.apply(lambda workspace: workspace.in_lab(lab))

    def _show_setup(self) -> None:
        self.menus.undo.setEnabled(self.document.can_undo)
        self.menus.redo.setEnabled(self.document.can_redo)
        self.menus.columns.setEnabled(isinstance(self.document.setup.data, TableData))
        if self._lab != self.document.workspace.lab:
            self._enter_lab(self.document.workspace.lab)
        self._show_outline(self._outline)
        self._mark_fault(None)
        self.stage.banner.hide()
        if self.stage.currentWidget() is self.stage.placeholder:
            self.stage.show_placeholder("Fitting…")

    def _enter_lab(self, lab: str) -> None:
        if lab not in self.stage.views:
            view = self.stage.view(lab)
            view.reading_changed.connect(self._show_reading)
            view.told.connect(self.status.text.setText)
            view.warned.connect(self.stage.show_banner)
        self._lab = lab
        self.tabs.setCurrentIndex(list(LABS).index(lab))
        for holder in (self.toolbar, self.menus.lab):
            for tool in self._tools:
                holder.removeAction(tool)
            holder.addActions(self.view.tools)
        self._tools = self.view.tools
        if self._view_is_about_this_problem():
            self.stage.show_view(lab)
        else:
            self.stage.show_placeholder("Fitting…")
        self._show_reading()

    def _view_is_about_this_problem(self) -> bool:
        result = self.view.result
        return result is not None and not is_other_problem(result.setup.data, self.document.setup.data)

    def _show_outline(self, outline: Outline) -> None:
        self._outline = outline
        for dock in self.settings_docks:
            dock.refresh(outline)
        self._fitting_docks.start()

    def _show_result(self, result: Result) -> None:
        self.stage.show_view(self._lab)
        self.view.show_result(result)

    def _show_reading(self) -> None:
        result = self.view.result
        if result is None or self.stage.currentWidget() is not self.view:
            self.reading_dock.show_reading(None)
        else:
            self.reading_dock.show_reading(self.view.reading(), self.view.warnings())

    def _mark_fault(self, fault: SetupError | None) -> None:
        marked = [dock.show_fault(fault) for dock in self.settings_docks]
        self._fitting_docks.start()
        if fault and not any(marked):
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
            self.stage.show_placeholder(reason)
            self._show_reading()
