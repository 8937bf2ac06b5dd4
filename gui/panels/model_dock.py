"""The Model dock. Where a lab has a list of models, it edits one of them at a time."""

from collections.abc import Callable, Hashable, Iterable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QToolButton, QWidget

from engine.api import model_keys
from engine.data.base import FormHints
from engine.labs.base.model_list import MAX_MODELS, ModelListSetup
from engine.messages import SetupError
from engine.models import MODELS
from engine.models.user.model import UserModel
from engine.settings import Key
from gui.document import Document
from gui.panels.choosers import Combo
from gui.panels.docks import SettingsDock
from gui.panels.form import Row
from gui.theme import named, rich

OPEN_A_MODEL = "Open a model (runs its code)…"


class ModelDock(SettingsDock):
    file_wanted = Signal()
    key = "model"

    def __init__(self, document: Document) -> None:
        super().__init__("Model", document)
        self._row, self.family = self.add_chooser("Family", "The kind of model that is fitted")
        for kind, family in MODELS.items():
            self.family.addItem(family.title, kind)
        self.family.insertSeparator(self.family.count())
        self.family.addItem(OPEN_A_MODEL, "open")
        self._theirs: dict[int, UserModel] = {}
        self.family.activated.connect(self._on_family)
        self.list = ModelList(document)
        self._list_row = Row("Editing", self.list, self.list.chosen)
        self.column.insertWidget(0, self._list_row)

    def form_name(self) -> Hashable:
        return self.document.setup.value("model").family

    def keys(self) -> list[Key]:
        return model_keys(self.document.setup.value("model"))

    def offer(self, models: Iterable[UserModel]) -> None:
        """Keeps the user's models in the Family list, so that they can come back to one."""
        for model in (model for model in models if model.blueprint):
            place = next(
                (
                    p
                    for p, known in self._theirs.items()
                    if known.family == model.family or known.source == model.source != ""
                ),
                None,
            )
            if place is None:
                place = self.family.count() - 1
                self.family.insertItem(place, "", "user")
            self._theirs[place] = UserModel(source=model.source, blueprint=model.blueprint)
            variable = model.source.rpartition(":")[2]
            self.family.setItemText(
                place, self._theirs[place].name + f" ({variable})" * (variable not in ("", "model"))
            )

    def refresh(self, hints: FormHints) -> None:
        super().refresh(hints)
        setup = self.document.setup
        self._list_row.setVisible(isinstance(setup, ModelListSetup) and self.applies(hints))
        if isinstance(setup, ModelListSetup):
            self.list.refresh(setup)
        if self.applies(hints):
            self._show_family()

    def show_fault(self, fault: SetupError | None) -> bool:
        rows = {"model.kind": self._row, "models": self._list_row}
        for key, row in rows.items():
            row.show_fault(fault.reason if fault and fault.key == key else None)
        return super().show_fault(fault) or (fault is not None and fault.key in rows)

    def _show_family(self) -> None:
        model = self.document.setup.value("model")
        self.offer(self.document.setup.user_models)
        theirs = (place for place, known in self._theirs.items() if known.family == model.family)
        self.family.setPlaceholderText(f"{model.name} (not opened)")
        self.family.setCurrentIndex(
            next(theirs, -1) if isinstance(model, UserModel) else self.family.findData(model.kind)
        )

    def _on_family(self, place: int) -> None:
        kind, current = self.family.itemData(place), self.document.setup.value("model")
        if kind == "open":
            self._show_family()
            self.file_wanted.emit()
        elif place in self._theirs and self._theirs[place].family != current.family:
            self.document.edit({"model": self._theirs[place]})
        elif kind != current.kind:
            self.document.edit({"model": {"kind": kind}})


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
