"""The Data dock."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPushButton

from engine.data.base import FormHints, NoData
from engine.data.tables.table import TableData
from engine.document.presets import find_preset, preset_of, presets_for
from engine.messages import SetupError
from gui.document import Document
from gui.panels.docks import SettingsDock


class DataDock(SettingsDock):
    file_wanted = Signal(bool)
    paste_wanted = Signal()
    key = "data"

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
        # The title of a simulated source would give the truth away.
        if self.document.workspace.hide_truth and not self.document.setup.data.file_key:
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
            combo.addItem(setup.data.label)
        kind = None
        for preset in presets_for(lab, setup):
            if combo.count() and preset.data.kind != kind:
                combo.insertSeparator(combo.count())
            combo.addItem(preset.title, "preset")
            kind = preset.data.kind
        combo.insertSeparator(combo.count())
        combo.addItem("Open a table…", "table")
        combo.addItem("Paste a table", "paste")
        combo.addItem("Open labels and scores…", "scores")
        combo.setCurrentIndex(combo.findText(current.title) if current else 0)

    def _on_source(self, index: int) -> None:
        choice = self.source.itemData(index)
        if choice == "preset":
            preset = find_preset(self.source.itemText(index))
            self.document.apply(lambda workspace: workspace.with_preset(preset))
        elif choice == "paste":
            self._list_sources()
            self.paste_wanted.emit()
        elif choice:
            self._list_sources()
            self.file_wanted.emit(choice == "scores")
