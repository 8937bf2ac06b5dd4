"""The Model dock. Where a lab has a list of models, it edits one of them at a time."""

from collections.abc import Callable

from PySide6.QtWidgets import QHBoxLayout, QToolButton, QWidget

from engine.data.base import FormHints
from engine.labs.base.model_list import MAX_MODELS, ModelListSetup
from engine.messages import SetupError
from engine.models import MODELS
from gui.document import Document
from gui.panels.choosers import Combo
from gui.panels.docks import SettingsDock
from gui.panels.form import Row
from gui.theme import named, rich


class ModelDock(SettingsDock):
    key = "model"
    note_if_hidden = "No model is fitted here."

    def __init__(self, document: Document) -> None:
        super().__init__("Model", document)
        self._row, self.family = self.add_chooser("Family", "The kind of model that is fitted")
        for kind, family in MODELS.items():
            self.family.addItem(family.title, kind)
        self.family.activated.connect(self._on_family)
        self.list = ModelList(document)
        self._list_row = Row("Editing", self.list, self.list.chosen)
        self.column.insertWidget(0, self._list_row)

    def group(self) -> str:
        return f"model.kind={self.document.setup.value('model.kind')}"

    def refresh(self, hints: FormHints) -> None:
        super().refresh(hints)
        setup = self.document.setup
        self._list_row.setVisible(isinstance(setup, ModelListSetup) and self.applies(hints))
        if isinstance(setup, ModelListSetup):
            self.list.refresh(setup)
        if self.applies(hints):
            self.family.setCurrentIndex(self.family.findData(setup.value("model.kind")))

    def show_fault(self, fault: SetupError | None) -> bool:
        rows = {"model.kind": self._row, "models": self._list_row}
        for key, row in rows.items():
            row.show_fault(fault.reason if fault and fault.key == key else None)
        return super().show_fault(fault) or (fault is not None and fault.key in rows)

    def _on_family(self) -> None:
        if self.family.currentData() != self.document.setup.value("model.kind"):
            self.document.edit({"model": {"kind": self.family.currentData()}})


class ModelList(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.chosen = Combo()
        self.chosen.setAccessibleName("Model to edit")
        self.chosen.setToolTip(rich("The model that the settings below belong to"))
        self.chosen.activated.connect(lambda place: document.edit({"editing": place}))
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(0, 0, 0, 0)
        self._row.setSpacing(0)
        self._row.addWidget(self.chosen, 1)
        self.add = self._button("+", "Add a copy of this model", self._add)
        self.remove = self._button("−", "Remove this model", self._remove)

    def refresh(self, setup: ModelListSetup) -> None:
        self.chosen.clear()
        self.chosen.addItems(setup.names)
        self.chosen.setCurrentIndex(setup.place)
        self.chosen.view().setMinimumWidth(self.chosen.view().sizeHintForColumn(0) + 24)
        self.add.setEnabled(len(setup.models) < MAX_MODELS)
        self.remove.setEnabled(len(setup.models) > 1)

    def _button(self, text: str, help: str, slot: Callable[[], None]) -> QToolButton:
        button = named(QToolButton(), "small")
        button.setText(text)
        button.setToolTip(help)
        button.setAccessibleName(help)
        button.clicked.connect(slot)
        self._row.addWidget(button)
        return button

    def _add(self) -> None:
        models, model = map(self._document.setup.value, ("models", "model"))
        self._document.edit({"models": (*models, model), "editing": len(models)})

    def _remove(self) -> None:
        models, place = map(self._document.setup.value, ("models", "place"))
        self._document.edit({"models": models[:place] + models[place + 1 :], "editing": max(place - 1, 0)})
