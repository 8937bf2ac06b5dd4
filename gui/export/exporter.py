"""The actions that export or copy what is shown. Slow modules are imported on first use."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from engine.data.readers.parquet import is_parquet
from engine.document.lesson import Lesson
from engine.document.lesson_file import source_files
from engine.document.lesson_tables import files_of
from engine.document.user_models import python_only
from engine.export.command import command_text
from engine.export.csv_file import numbers_csv, records_csv
from engine.files import is_same_file, write_whole
from engine.homework.copies import OnWait, for_print
from engine.messages import SetupError, SimulationError
from gui.actions import action
from gui.document import Document
from gui.export.progress import Cancelled, progress
from gui.panels.file_dialogs import FileDialogs
from gui.plots.names import plot_label
from gui.session import Session
from gui.stage import Stage
from gui.storage import kept_file

if TYPE_CHECKING:
    from engine.labs.diagnose.result import Diagnosis


class Exporter(QObject):
    # Carries a line for the status bar.
    announced = Signal(str)

    def __init__(
        self, parent: QWidget, document: Document, session: Session, stage: Stage, dialogs: FileDialogs
    ) -> None:
        super().__init__(parent)
        self._parent, self._dialogs = parent, dialogs
        self._document, self._session, self._stage = document, session, stage
        self.save_menu, self.copy_menu = QMenu("&Export a figure", parent), QMenu("Copy a &figure", parent)
        for menu, slot in ((self.save_menu, self.save_figure), (self.copy_menu, self.copy_figure)):
            menu.aboutToShow.connect(partial(self._list_figures, menu, slot))
        self.numbers = action(parent, "Export the &numbers…", self._save_numbers)
        self.predictions = action(parent, "Export the &predictions…", self._save_predictions)
        self.predictions.setToolTip("In Diagnose: each row's out-of-fold prediction")
        self.handout = action(parent, "Export a &handout…", self._save_handout)
        self.page = action(parent, "Publish as a &web page…", self._save_page)
        self.slides = action(parent, "Export s&lides…", self._save_slides)
        self.command = action(parent, "Copy as co&mmand", self._copy_command, "Ctrl+Shift+M")
        stage.report_wanted.connect(partial(self._unless_concealed, self.save_report))
        stage.script_wanted.connect(partial(self._unless_concealed, self.copy_script))

    def refresh(self) -> None:
        for menu in (self.save_menu, self.copy_menu):
            menu.setEnabled(not self._stage.shows_placeholder)
        lesson = self._document.state.lesson
        for tool in (self.page, self.slides):
            tool.setEnabled(bool(lesson.steps) and not lesson.assignment)
        # These would give the answer to an exercise.
        is_open = not self._document.workspace.conceals
        for tool in (self.numbers, self.command):
            tool.setEnabled(is_open and self._session.is_settled)
        self.predictions.setEnabled(is_open and self._diagnosis is not None)

    def save_pdf(self, title: str, name: str, lesson: Lesson) -> None:
        from gui.export.handout import save_handout

        self.save_slowly(title, name, {".pdf": "PDF"}, partial(save_handout, lesson))

    def save_slowly(
        self, title: str, name: str, kinds: dict[str, str], save: Callable[[OnWait, Path], None]
    ) -> None:
        """With progress, and a way to stop."""

        def write(path: Path) -> None:
            with progress(self._parent, "Computing the steps…") as on_wait:
                save(on_wait, path)

        self.save(title, name, kinds, write)

    def save_figure(self, widget: QWidget) -> None:
        from gui.export.figure import FORMATS, save_figure

        self.save("Export a figure", self._document.workspace.lab, FORMATS, partial(save_figure, widget))

    def copy_figure(self, widget: QWidget) -> None:
        from gui.export.figure import figure_image

        QApplication.clipboard().setImage(figure_image(widget))
        self.announced.emit("Copied the figure")

    def save_report(self, result: "Diagnosis") -> None:
        from gui.export.report import report_bytes

        name = f"{Path(result.setup.data.path.removeprefix('example:')).stem}-diagnosis"
        self.save(
            "Save the report", name, {".pdf": "PDF"}, lambda path: write_whole(path, report_bytes(result))
        )

    def copy_script(self, result: "Diagnosis") -> None:
        from engine.export.script import export_script

        try:
            rows = kept_file(
                "rows",
                f"{result.setup.data!r} {result.setup.model.name} {result.setup.seed} "
                f"{result.findings.error}",
                ".json",
            )
            self._copy(export_script(result, rows), f"Copied. The script reads the cleaned rows from {rows}")
        except OSError as error:
            self._stage.show_banner(f"The rows for the script were not saved: {error.strerror}.")

    @property
    def _diagnosis(self) -> "Diagnosis | None":
        if self._document.workspace.lab != "diagnose":
            return None
        from engine.labs.diagnose.result import Diagnosis

        return result if isinstance(result := self._session.result, Diagnosis) else None

    def _unless_concealed(self, export: Callable[["Diagnosis"], None], result: "Diagnosis") -> None:
        if self._document.workspace.conceals:
            self._stage.show_banner("That is not exported during an exercise.")
        else:
            export(result)

    def _list_figures(self, menu: QMenu, slot: Callable[[QWidget], None]) -> None:
        view = self._stage.current_view
        menu.clear()
        action(menu, "&Whole lab", partial(slot, view))
        menu.addSeparator()
        for name, plot in view.plots().items():
            if plot.isVisible():
                action(menu, plot_label(name), partial(slot, plot))

    def _save_numbers(self) -> None:
        if result := self._session.result:
            self.save(
                "Export the numbers",
                self._document.workspace.lab,
                {".csv": "CSV"},
                lambda path: write_whole(path, numbers_csv(result)),
            )

    def _save_predictions(self) -> None:
        if result := self._diagnosis:
            content = records_csv(result.predictions())
            self.save(
                "Export the predictions",
                "predictions",
                {".csv": "CSV"},
                lambda path: write_whole(path, content),
            )

    def _save_handout(self) -> None:
        lesson = for_print(self._document.state.to_save(self._stage.view_state()))
        self.save_pdf("Export a handout", lesson.title or "handout", lesson)

    def _save_page(self) -> None:
        from gui.export.web_page import save_page

        lesson = self._document.state.lesson
        self.save_slowly(
            "Publish", lesson.title or "lesson", {".html": "Web page"}, partial(save_page, lesson)
        )

    def _save_slides(self) -> None:
        from gui.export.slides import save_slides

        lesson, kinds = self._document.state.lesson, {".pptx": "PowerPoint", ".pdf": "PDF"}
        self.save_slowly("Export slides", lesson.title or "slides", kinds, partial(save_slides, lesson))

    def _copy_command(self) -> None:
        setup, message = self._document.setup, "Copied the command"
        if what := python_only(setup):
            self._stage.show_banner(f"A command cannot hold {what} from Python.")
            return
        try:
            for key, file in files_of(setup).items():
                if file.snapshot and not file.snapshot.is_on_disk():
                    # No file holds the rows on screen: they are a lesson's, or their file has changed since.
                    name = Path(file.label)
                    suffix = ".parquet" if is_parquet(file.snapshot.content) else name.suffix
                    kept = kept_file(name.stem, file.snapshot.digest, suffix)
                    write_whole(kept, file.snapshot.content)
                    setup = setup.changed(data=setup.value("data").with_file(key, str(kept), None))
                    message = f"Copied the command. It reads a copy of these rows, {kept}"
            self._copy(command_text(self._document.workspace.lab, setup), message)
        except OSError as error:
            self._stage.show_banner(f"A copy of the table cannot be kept: {error.strerror}.")

    def _copy(self, text: str, message: str) -> None:
        QApplication.clipboard().setText(text)
        self.announced.emit(message)

    def save(self, title: str, name: str, kinds: dict[str, str], write: Callable[[Path], None]) -> None:
        path = self._dialogs.ask_where(title, name, kinds)
        if path is None:
            return
        try:
            sources = source_files(self._document.state.to_save(self._stage.view_state()))
            if any(is_same_file(path, source) for source in sources):
                raise SetupError("file", "it is a table or a model that is in use.")
            write(path)
            self._stage.banner.hide()
            self.announced.emit(f"Saved {path}")
        except Cancelled:
            pass
        except (OSError, SetupError, SimulationError) as error:
            reason = f"{error.strerror}." if isinstance(error, OSError) else error
            self._stage.show_banner(f"{path.name} was not saved: {reason}")
