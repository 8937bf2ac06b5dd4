"""The main window: it builds the parts, gives each its collaborators, and connects their signals."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QSettings, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QPaintEvent
from PySide6.QtWidgets import QApplication, QMainWindow

from engine.document.lesson_file import BUILT_IN
from engine.labs.base.result import Result
from gui.document import Document
from gui.export.asked_picture import AskedPicture
from gui.export.exporter import Exporter
from gui.lessons.teaching import Teaching
from gui.panels.file_dialogs import FileDialogs
from gui.panels.offers import Offers
from gui.panels.status import Status
from gui.session import Session
from gui.shell.director import Director
from gui.shell.docks import Docks
from gui.shell.explainer import Explainer
from gui.shell.file_actions import FileActions
from gui.shell.forms import Forms
from gui.shell.homework import Homework
from gui.shell.idle_docks import IdleDocks
from gui.shell.lab_bar import LabBar
from gui.shell.layout import Layout, restore_theme
from gui.shell.lesson_page import LessonPage
from gui.shell.menus import Menus
from gui.shell.model_opener import ModelOpener
from gui.shell.opener import Opener
from gui.shell.presenter import Presenter
from gui.shell.recovery import Recovery
from gui.shell.table_watcher import TableWatcher
from gui.shell.text_size import TextSize
from gui.stage import Stage
from gui.theme import theme

if TYPE_CHECKING:
    from gui.views.base.view import View

_CLOSING_MS = 2000
_INVITATION = "New here? The Lesson menu has guided lessons, live at every step."


class MainWindow(QMainWindow):
    def __init__(self, stored: QSettings) -> None:
        """`stored` keeps the layout, the theme and the recent files between launches."""
        super().__init__()
        self._stored = stored
        self._is_forced_shut = False
        self.setAcceptDrops(True)
        theme.changed.connect(self._restyle)
        restore_theme(stored)
        self.document = Document()
        self.session = Session(self.document)
        # The plots are slow to import and build, so they wait until the window has been painted once.
        self._starting = QTimer(self, singleShot=True, interval=0)
        self._starting.timeout.connect(self.document.changed)
        self._build_widgets()
        self._build_parts()
        self._build_menus()
        self.docking.restore()
        # The stored layout may be from a time when an offer was showing.
        self.offers.hide()
        self._connect_results()
        self._connect_parts()
        self.forms.show_settings()
        self._show_title()

    @property
    def view(self) -> "View":
        return self.stage.current_view

    def make_offers(self, has_file: bool = False) -> None:
        """Offers to restore work that a crash left or else, on the first launch, to start a lesson."""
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
        # The step editor stays until its text has been kept.
        if (question := QApplication.activeModalWidget()) and question is not self.teaching.editor:
            question.close()
        self.close()

    def refresh(self) -> None:
        """Brings every part up to date with the document."""
        self.menus.refresh()
        self.page.refresh()
        self.docking.refresh()
        if self.document.state.step is not None:
            self.offers.withdraw(_INVITATION)
        self.director.refresh()
        self.forms.refresh()
        self.teaching.refresh()
        if not self.document.is_dragging:
            self._refresh_at_rest()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.director.has_started:
            self._starting.start()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        urls = event.mimeData().urls()
        if len(urls) == 1 and urls[0].isLocalFile():
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.file_actions.open(event.mimeData().urls()[0].toLocalFile())

    def closeEvent(self, event: QCloseEvent) -> None:
        is_agreed = self._is_forced_shut or (self.teaching.editor.close() and self.file_actions.may_discard())
        # `shut` may have been called while the question was open.
        if not (is_agreed or self._is_forced_shut):
            event.ignore()
            return
        self.presenter.leave()
        self.page.leave()
        self.recovery.close(keeps_work=self._is_forced_shut)
        self.idle_docks.bring_all_back()
        self.docking.store()
        self.watcher.timer.stop()
        for widget in (self.opener.dialog, self.teaching.editor, self):
            widget.hide()
        self.session.shut_down(_CLOSING_MS)
        super().closeEvent(event)

    def _build_widgets(self) -> None:
        self.stage = Stage(self.document)
        self.status = Status(self.session, self.document)
        self.docks = docks = Docks.of(self.document, self.stage)
        self.data_dock, self.model_dock, self.settings_docks = docks.data, docks.model, docks.settings
        self.reading_dock, self.lesson_dock = docks.reading, docks.lesson
        self.toolbar, self.offers = LabBar(self.document), Offers()
        self.tabs = self.toolbar.tabs
        self.setCentralWidget(self.stage)
        self.setStatusBar(self.status)
        self.addToolBar(self.toolbar)
        self.addToolBarBreak()
        self.addToolBar(self.offers)

    def _build_parts(self) -> None:
        document, session, stage, docks = self.document, self.session, self.stage, self.docks
        dialogs = FileDialogs(self, self._stored)
        self.file_actions = FileActions(self, self._stored, document, stage, dialogs, self.offers)
        self.opener = Opener(self, document, session, stage, self.file_actions)
        self.model_opener = ModelOpener(self, document, session, self.file_actions, dialogs, self.offers)
        self.watcher = TableWatcher(self, document, session, stage, self.file_actions, self.offers)
        self.exporter = Exporter(self, document, session, stage, dialogs)
        self.teaching = Teaching(self, document, session, stage, docks.lesson)
        AskedPicture(self.teaching.editor, stage)
        self.homework = Homework(
            self,
            document,
            session,
            stage,
            docks.lesson.answer,
            self.file_actions,
            self.exporter,
            dialogs,
            self.offers,
        )
        self.recovery = Recovery(self, document, stage, self.teaching.editor, self.file_actions, self.offers)
        self.page = LessonPage(self, document, stage, docks, self.offers)
        self.presenter = Presenter(self, document, docks.lesson, self.teaching)
        self.docking = Layout(self, self._stored, document, docks)
        self.idle_docks = IdleDocks(self, docks, self.page)
        self.text_size = TextSize(self, stage, docks, self.page)
        self.explainer = Explainer(self, document, stage, docks)
        self.director = Director(self, document, stage, docks.reading)
        self.forms = Forms(self, document, stage, docks, self.teaching.moves)

    def _build_menus(self) -> None:
        self.menus = menus = Menus(self, self.document)
        menus.add_file_menu(
            self.file_actions, self.opener, self.model_opener, self.watcher.reload, self.exporter
        )
        menus.add_edit_menu(self.opener, self.exporter)
        menus.add_view_menu(self.stage, self.docks, self.docking, self.text_size)
        menus.add_lab_menu(self.tabs, self.status.stop, self.teaching.moves)
        menus.add_lesson_menu(
            self.file_actions, self.teaching, self.presenter.present, self.homework, self.exporter
        )
        self.homework.lock_for_students(
            self.toolbar.labs,
            *menus.labs,
            menus.experiments,
            menus.plots,
            *(dock.body for dock in self.docks.settings),
        )
        menus.add_help_menu(self.explainer.explain)
        menus.add_corner(self.teaching.pin, self.teaching.hide_truth, self.presenter.present)
        self.page.lab_parts = (
            self.toolbar,
            *(menus.buttons[tool] for tool in (self.teaching.pin, self.teaching.hide_truth)),
        )
        self.opener.dialog.addActions([menus.undo, menus.redo])

    def _connect_results(self) -> None:
        """Qt calls the slots of a signal in the order in which they were connected."""
        document, session = self.document, self.session
        document.changed.connect(self.refresh)
        document.changed.connect(session.keep_up)
        document.zoomed.connect(self._show_zoom)
        document.saved.connect(self._show_title)
        document.drag_ended.connect(self._refresh_at_rest)
        document.refused.connect(self.forms.mark_fault)
        session.retried.connect(self.refresh)
        session.hinted.connect(self.forms.take_hints)
        session.result_ready.connect(self._show_result)
        session.failed.connect(self.forms.show_failure)
        session.failed.connect(self.director.show_failure)
        session.state_changed.connect(self.exporter.refresh)

    def _connect_parts(self) -> None:
        self.director.lab_entered.connect(self._starting.stop)
        self.director.lab_entered.connect(self.toolbar.show_lab)
        self.director.lab_entered.connect(self.menus.show_tools)
        self.forms.changed.connect(self.idle_docks.refresh)
        self.menus.reset_layout.triggered.connect(self.idle_docks.refresh)
        self.forms.changed.connect(self.docking.refit)
        self.page.toggled.connect(self.docking.fit_type)
        self.presenter.entering.connect(self.opener.dialog.hide)
        self.presenter.toggled.connect(lambda: self.offers.hold(self.presenter.is_on))
        self.presenter.toggled.connect(self.refresh)
        self.lesson_dock.hand_in.setDefaultAction(self.homework.hand_in)
        self.text_size.announced.connect(self.status.text.setText)
        self.reading_dock.fix_chosen.connect(self.document.edit)
        self.data_dock.file_wanted.connect(self.file_actions.choose)
        self.model_dock.file_wanted.connect(self.model_opener.choose)
        self.model_opener.opened.connect(self.model_dock.offer)
        self.opener.dialog.test_file_wanted.connect(
            lambda: self.opener.use_test_file(self.file_actions.ask_for_table("Open the test file"))
        )
        self.data_dock.paste_wanted.connect(self.opener.paste)
        self.data_dock.columns.clicked.connect(self.opener.show_columns)
        for part in (self.file_actions, self.opener, self.watcher, self.exporter):
            part.announced.connect(self.status.text.setText)

    def _refresh_at_rest(self) -> None:
        self._show_title()
        self.homework.refresh()
        self.teaching.prepare_ahead()
        self.lesson_dock.show_sign()
        self.presenter.refresh()

    def _show_result(self, result: Result) -> None:
        self.lesson_dock.show_result(result, self.session.pinned)
        self.director.show_result(result, self.session.pins)
        self.teaching.refresh()

    def _show_zoom(self) -> None:
        self.menus.refresh()
        self.lesson_dock.show_sign()

    def _restyle(self) -> None:
        self.setStyleSheet(theme.style_sheet())

    def _show_title(self) -> None:
        self.setWindowTitle(f"{self.file_actions.name.replace('[*]', '')}[*] – Bias-Variance Lab")
        self.setWindowModified(self.document.is_modified)
