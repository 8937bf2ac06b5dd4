"""The Data dock."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPushButton

from engine.data import NoData, TableData
from engine.data.base import FormHints
from engine.data.tables.file import FileData
from engine.document.presets import PRESETS, preset_of, presets_for
from engine.messages import SetupError
from gui.document import Document
from gui.panels.docks import SettingsDock


class DataDock(SettingsDock):
    file_wanted = Signal(bool)
    paste_wanted = Signal()
    key = "data"
    note_if_hidden = "No data set is used here."

    def __init__(self, document: Document) -> None:
        super().__init__("Data", document)
        self._row, self.source = self.add_chooser(
            "Source", "Simulated data, a built-in table, or your own file"
        )
        self.source.activated.connect(self._on_source)
        self.columns = QPushButton("Columns and format…")
        self.columns.setToolTip("Check and correct how the table was read (Ctrl+I)")
        self.column.insertWidget(1, self.columns)

    def group(self) -> str:
        return f"data.kind={self.document.setup.data.kind}"

    def applies(self, hints: FormHints) -> bool:
        return super().applies(hints) and not isinstance(self.document.setup.data, NoData)

    def refresh(self, hints: FormHints) -> None:
        super().refresh(hints)
        if "data.source" in hints.hidden and not isinstance(self.document.setup.data, FileData):
            self._row.hide()
        self.columns.setVisible(isinstance(self.document.setup.data, TableData))
        if self.applies(hints) and not self.document.is_dragging:
            self._list_sources()

    def show_fault(self, fault: SetupError | None) -> bool:
        is_about_file = fault is not None and fault.key == "data.path"
        self._row.show_fault(fault.reason if fault and is_about_file else None)
        return super().show_fault(fault) or is_about_file

    def _list_sources(self) -> None:
        lab, setup, combo = self.document.workspace.lab, self.document.setup, self.source
        current = preset_of(lab, setup)
        combo.clear()
        if current is None:
            combo.addItem(Path(getattr(setup.data, "path", "Your formula")).name)
        kind = None
        for preset in presets_for(lab, setup):
            if combo.count() and preset.data.kind != kind:
                combo.insertSeparator(combo.count())
            combo.addItem(preset.title, PRESETS.index(preset))
            kind = preset.data.kind
        combo.insertSeparator(combo.count())
        combo.addItem("Open a table…", "table")
        combo.addItem("Paste a table", "paste")
        combo.addItem("Open labels and scores…", "scores")
        combo.setCurrentIndex(combo.findData(PRESETS.index(current)) if current else 0)

    def _on_source(self, index: int) -> None:
        choice = self.source.itemData(index)
        if isinstance(choice, int):
            self.document.apply(lambda workspace: workspace.with_preset(PRESETS[choice]))
        elif choice == "paste":
            self._list_sources()
            self.paste_wanted.emit()
        elif choice:
            self._list_sources()
            self.file_wanted.emit(choice == "scores")
