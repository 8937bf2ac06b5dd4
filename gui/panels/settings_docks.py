"""The Data, Model and Simulation docks."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDockWidget, QFrame, QLabel, QScrollArea, QVBoxLayout, QWidget

import engine
from engine.data.base import Outline
from engine.messages import SetupError
from engine.models import MODELS
from engine.presets import PRESETS, Preset, preset_of
from gui.document import Document
from gui.panels.editors import Combo, Editor
from gui.panels.form import Form, Row
from gui.theme import font, named, rich


class Dock(QDockWidget):
    """A dock that scrolls when its contents do not fit."""

    def __init__(self, title: str) -> None:
        super().__init__(title)
        self.setObjectName(title)
        self.body = QWidget()
        self.body.setFont(font())
        self.scroller = QScrollArea(widgetResizable=True)
        self.scroller.setFrameShape(QFrame.Shape.NoFrame)
        self.scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.scroller.setWidget(self.body)
        self.setWidget(self.scroller)


class SettingsDock(Dock):
    """Shows the form for one group of the current lab's keys. Forms are built on first use, and kept."""

    def __init__(self, title: str, document: Document) -> None:
        super().__init__(title)
        self.document = document
        self._forms: dict[str, Form] = {}
        self._form: Form | None = None
        self.column = QVBoxLayout(self.body)
        self.column.setContentsMargins(10, 8, 8, 4)
        self.column.addStretch()
        self.setMinimumWidth(250)

    def group(self) -> str:
        """The heading under which `engine.keys` lists this dock's keys."""
        return ""

    def editor(self, path: str) -> Editor | None:
        return self._form.editor(path) if self._form else None

    def refresh(self, outline: Outline) -> None:
        lab = self.document.workspace.lab
        name = self.group() or lab
        if name not in self._forms:
            self._forms[name] = Form(self.document, engine.keys(lab)[self.group()])
            self.column.insertWidget(self.column.count() - 1, self._forms[name])
        self._form = self._forms[name]
        self._form.refresh(outline)
        for form in self._forms.values():
            form.setVisible(form is self._form and self.applies(outline))

    def applies(self, outline: Outline) -> bool:
        return True

    def show_fault(self, fault: SetupError | None) -> bool:
        return self._form is not None and self._form.show_fault(fault)

    def add_chooser(self, label: str, help: str) -> tuple[Row, Combo]:
        combo = Combo()
        combo.setAccessibleName(label)
        combo.setToolTip(rich(help))
        row = Row(label, combo, combo)
        self.column.insertWidget(0, row)
        return row, combo


class DataDock(SettingsDock):
    file_wanted = Signal(bool)

    def __init__(self, document: Document) -> None:
        super().__init__("Data", document)
        self._row, self.source = self.add_chooser(
            "Source", "Simulated data, a built-in table, or your own file"
        )
        self.source.activated.connect(self._on_source)

    def group(self) -> str:
        return f"data.kind={self.document.setup.data.kind}"

    def refresh(self, outline: Outline) -> None:
        super().refresh(outline)
        if not self.document.is_dragging:
            self._list_sources()

    def show_fault(self, fault: SetupError | None) -> bool:
        is_about_file = fault is not None and fault.key == "data.path"
        self._row.show_fault(fault.reason if fault and is_about_file else None)
        return super().show_fault(fault) or is_about_file

    def _list_sources(self) -> None:
        setup, combo = self.document.setup, self.source
        current = preset_of(setup.data, setup.model)
        combo.clear()
        if current is None:
            combo.addItem(Path(getattr(setup.data, "path", "Your formula")).name)
        for kind in setup.data_kinds:
            for place, preset in enumerate(PRESETS):
                if preset.data.kind == kind:
                    combo.addItem(preset.title, place)
            if combo.itemText(combo.count() - 1):
                combo.insertSeparator(combo.count())
        combo.addItem("Open a table…", "table")
        combo.addItem("Open labels and scores…", "scores")
        combo.setCurrentIndex(combo.findData(PRESETS.index(current)) if current else 0)

    def _on_source(self, index: int) -> None:
        choice = self.source.itemData(index)
        if isinstance(choice, int):
            preset: Preset = PRESETS[choice]
            self.document.apply(lambda workspace: workspace.with_preset(preset))
        elif choice:
            self._list_sources()
            self.file_wanted.emit(choice == "scores")


class ModelDock(SettingsDock):
    def __init__(self, document: Document) -> None:
        super().__init__("Model", document)
        self._row, self.family = self.add_chooser("Family", "The kind of model that is fitted")
        for kind, family in MODELS.items():
            self.family.addItem(family.title, kind)
        self.family.activated.connect(self._on_family)
        self._note = named(QLabel("No model is fitted here."), "muted")
        self.column.insertWidget(0, self._note)

    def group(self) -> str:
        return f"model.kind={self.document.setup.model.kind}"

    def applies(self, outline: Outline) -> bool:
        return "model" not in outline.hidden

    def refresh(self, outline: Outline) -> None:
        super().refresh(outline)
        self.family.setCurrentIndex(self.family.findData(self.document.setup.model.kind))
        self._row.setVisible(self.applies(outline))
        self._note.setVisible(not self.applies(outline))

    def _on_family(self) -> None:
        if self.family.currentData() != self.document.setup.model.kind:
            self.document.edit({"model": {"kind": self.family.currentData()}})
