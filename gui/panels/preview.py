"""The preview of a table: how its file is read, and each column's type and role."""

from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtWidgets import (
    QDialog,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QMenu,
    QPushButton,
    QTableView,
    QVBoxLayout,
    QWidget,
)

from engine.data.tables.file import DIALECT_KEYS
from engine.data.tables.preview import ROLES, Preview
from engine.data.tables.table import TableData
from engine.messages import SetupError, counted, listed, quoted
from engine.settings import keys_of
from gui.panels.cell_list import CellListEditor
from gui.panels.choosers import Combo
from gui.panels.column_list import MISSING, ROLE, TYPE, ColumnList
from gui.panels.fixes import FixList, warnings_html
from gui.panels.form import Row, editor_for, sentence
from gui.theme import named, rich, theme, typeset

_ACROSS = 3
_MEASURED_NAMES = 200
_MAX_WARNINGS = 4


class PreviewDialog(QDialog):
    """Asks for each correction with `corrected`, and shows whatever preview it is then given."""

    corrected = Signal(object, bool)
    diagnosis_wanted = Signal()
    test_file_wanted = Signal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.preview: Preview | None = None
        self.summary = QLabel(textFormat=Qt.TextFormat.PlainText)
        typeset(self.summary, 1.15, bold=True)
        self.message = QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self.editors, self._rows = {}, {}
        for name in (*DIALECT_KEYS, "task", "transform", "time"):
            key = keys_of(TableData)[name]
            editor = self.editors[name] = editor_for(key, f"data.{name}")
            editor.edited.connect(partial(self._on_setting, name))
            self._rows[name] = Row(key.label, editor, editor.field)
        missing = self.editors["missing_values"] = CellListEditor(
            "data.missing_values", keys_of(TableData)["missing_values"]
        )
        missing.edited.connect(self._on_missing)
        self._rows["missing_values"] = Row("Also missing", missing, missing.field)
        self.test_file = Combo()
        self.test_file.setAccessibleName("Test file")
        self.test_file.setToolTip(rich(keys_of(TableData)["test"].help))
        self.test_file.activated.connect(self._on_test_file)
        self._rows["test"] = Row("Test file", self.test_file, self.test_file)
        # What is said about the encoding stands by its chooser, and the rest below the columns.
        self.guess, self.fixes = FixList(), FixList()
        for fixes in (self.guess, self.fixes):
            fixes.chosen.connect(self._on_fix)
        self.sample = named(QLabel(textFormat=Qt.TextFormat.PlainText, wordWrap=True), "muted")
        self._settings = QGridLayout()
        self._settings.setHorizontalSpacing(24)
        # The middle column is wider, for the names of encodings.
        for place, stretch in enumerate((5, 7, 5)):
            self._settings.setColumnStretch(place, stretch)
        self.menu = QMenu(self)
        self.column_list = ColumnList(self)
        self.columns = self._column_table()
        self.diagnose, self.done_button = QPushButton("&Diagnose"), QPushButton("&Close")
        self.diagnose.setToolTip("Open this table in the Diagnose lab")
        self.diagnose.clicked.connect(self.diagnosis_wanted)
        self.done_button.clicked.connect(self.close)
        buttons = QHBoxLayout()
        buttons.addWidget(
            named(QLabel("Click a type or a role to change it. Changes apply at once."), "muted"), 1
        )
        for button in (self.diagnose, self.done_button):
            button.setAutoDefault(False)
            buttons.addWidget(button)
        column = QVBoxLayout(self)
        column.setSpacing(10)
        column.addWidget(self.summary)
        column.addLayout(self._settings)
        column.addWidget(self.guess)
        column.addWidget(self.sample)
        column.addWidget(self.columns, 1)
        column.addWidget(self.fixes)
        column.addWidget(self.message)
        column.addLayout(buttons)
        self.setWindowTitle("Columns and format")
        self.resize(940, 590)
        theme.changed.connect(self._recolour)

    def show_preview(self, preview: Preview) -> None:
        self.preview = preview
        size = f"{counted(preview.rows, 'row')}, {counted(len(preview.columns), 'column')}"
        self.summary.setText(f"{Path(preview.data.path).name}: {size if preview.columns else 'not read'}")
        self._show_settings(preview)
        self.column_list.show(preview)
        self.columns.resizeColumnToContents(0)
        self.columns.setColumnWidth(0, min(max(self.columns.columnWidth(0) + 12, 120), 260))
        self.sample.setText(f"In this encoding, the file reads {listed(map(quoted, preview.sample))}.")
        self.sample.setVisible(bool(preview.sample and preview.data.encoding))
        self._show_message(preview.fault)
        self.diagnose.setEnabled(bool(preview.columns) and preview.fault is None)

    def _recolour(self) -> None:
        if self.preview:
            self.show_preview(self.preview)

    def _column_table(self) -> QTableView:
        table = QTableView()
        table.setModel(self.column_list)
        table.setShowGrid(False)
        table.setWordWrap(False)
        table.setTabKeyNavigation(False)
        table.setAccessibleName("Columns")
        table.horizontalHeader().setResizeContentsPrecision(_MEASURED_NAMES)
        table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        table.horizontalHeader().setStretchLastSection(True)
        table.horizontalHeader().setHighlightSections(False)
        table.verticalHeader().hide()
        table.verticalHeader().setDefaultSectionSize(27)
        table.setEditTriggers(QTableView.EditTrigger.NoEditTriggers)
        table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        table.setColumnWidth(3, 72)
        table.clicked.connect(self._offer)
        table.activated.connect(self._offer)
        return table

    def _show_settings(self, preview: Preview) -> None:
        shown = [name for name in self._rows if f"data.{name}" not in preview.hints.hidden]
        for name, row in self._rows.items():
            self._settings.removeWidget(row)
            if name in shown:
                self._settings.addWidget(row, *divmod(shown.index(name), _ACROSS))
            row.setVisible(name in shown)
        for name, editor in self.editors.items():
            value = preview.missing_everywhere if name == "missing_values" else getattr(preview.data, name)
            editor.show_value(value, preview.hints)
        test = preview.data.test
        self.test_file.clear()
        self.test_file.addItems(["none", *([Path(test).name] if test else []), "Choose a file…"])
        self.test_file.setCurrentIndex(bool(test))

    def _on_test_file(self, place: int) -> None:
        assert self.preview is not None
        is_choosing = place == self.test_file.count() - 1
        self._show_settings(self.preview)
        if is_choosing:
            self.test_file_wanted.emit()
        elif not place:
            self.corrected.emit(self.preview.data.changed(test=None), False)

    def _show_message(self, fault: SetupError | None) -> None:
        notices = self.preview.notices if self.preview else ()
        guesses = tuple(notice for notice in notices if notice.code == "assumed-encoding")
        self.guess.take(guesses)
        others = self.fixes.take(tuple(notice for notice in notices if notice not in guesses))
        warnings = warnings_html(others[:_MAX_WARNINGS])
        if len(others) > _MAX_WARNINGS:
            warnings += theme.span("muted", f" ({len(others) - _MAX_WARNINGS} more in Reading.)")
        self.message.setText(theme.span("error", sentence(fault.reason)) if fault else warnings)
        self.message.setVisible(bool(self.message.text()))

    def _offer(self, cell: QModelIndex) -> None:
        preview, place = self.preview, cell.column()
        if preview is None or place not in (TYPE, ROLE, MISSING):
            return
        column = preview.columns[cell.row()]
        types = ("date" if column.may_be_date else "number", "category")
        if place == MISSING:
            choices = preview.missing_choices(column)
        elif place == TYPE:
            choices = {type: preview.with_type(column.name, type) for type in types}
        else:
            choices = {role: preview.with_role(column.name, role) for role in ROLES}
        if not choices:
            return
        self.menu.clear()
        for title, data in choices.items():
            action = self.menu.addAction(title.replace("&", "&&"))
            action.triggered.connect(lambda _=False, chosen=data: self.corrected.emit(chosen, False))
        corner = self.columns.visualRect(cell).bottomLeft()
        self.menu.popup(self.columns.viewport().mapToGlobal(corner))

    def _on_fix(self, changes: dict[str, Any]) -> None:
        assert self.preview is not None
        self.corrected.emit(self.preview.fixed(changes), False)

    def _on_missing(self, cells: tuple[Any, ...]) -> None:
        assert self.preview is not None
        try:
            self.corrected.emit(self.preview.with_missing_everywhere(cells), False)
        except SetupError as fault:
            self._show_message(fault)

    def _on_setting(self, name: str, value: Any) -> None:
        assert self.preview is not None
        try:
            also = {"positive": None, "transform": None} if name == "task" else {}
            self.corrected.emit(
                self.preview.data.changed("data.", **{name: value}, **also), name in DIALECT_KEYS
            )
        except SetupError as fault:
            self._show_message(fault)
