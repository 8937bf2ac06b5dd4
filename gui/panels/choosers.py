"""Editors for settings that are picked, not typed."""

from typing import Any

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QHelpEvent, QWheelEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QListWidget,
    QListWidgetItem,
    QMenu,
    QPushButton,
    QSizePolicy,
    QWidgetAction,
)

from engine.data.base import FormHints
from engine.settings import Key
from gui.glossary import show_tip
from gui.panels.editors import Editor


class Combo(QComboBox):
    """A combo box that shrinks with its dock, and that scrolling past does not change."""

    def __init__(self) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setMaxVisibleItems(24)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            show_tip(self, event, self.currentText())
            return True
        return super().event(event)


class ChoiceEditor(Editor):
    """While the setting is null (automatic), it shows the value that the engine chose."""

    field: Combo

    def __init__(self, path: str, key: Key) -> None:
        super().__init__(path, key)
        self._options: dict[Any, str] = {}
        self.field = Combo()
        self.field.activated.connect(self._on_choice)
        self._add(self.field)

    def show_value(self, value: Any, hints: FormHints) -> None:
        chosen = hints.automatic.get(self.path) if value is None else value
        options: dict[Any, str] = dict(hints.options.get(self.path, self.key.choices))
        if chosen is None or (self.key.nullable and self.path not in hints.automatic):
            options = {None: self.key.unset, **options}
        options.setdefault(chosen, str(chosen))
        if list(options.items()) != list(self._options.items()):
            self._options = options
            self.field.clear()
            self.field.addItems(list(options.values()))
        self.field.setCurrentIndex(list(options).index(chosen))

    def _on_choice(self, place: int) -> None:
        self.edited.emit(list(self._options)[place])


class ChecklistEditor(Editor):
    """A button that opens a list of tick boxes."""

    field: QPushButton

    def __init__(self, path: str, key: Key) -> None:
        super().__init__(path, key)
        self._names: list[str] = []
        self.list = QListWidget()
        self.list.setAccessibleName(key.label)
        self.list.itemChanged.connect(lambda: self.edited.emit(self._ticked()))
        self.menu = QMenu(self)
        holder = QWidgetAction(self.menu)
        holder.setDefaultWidget(self.list)
        self.menu.addAction(holder)
        self.menu.addAction(
            key.unset.capitalize() if key.nullable else "The usual ones",
            lambda: self.edited.emit(key.default),
        )
        self.menu.addAction("Only the highlighted one", self._keep_highlighted)
        self.menu.aboutToShow.connect(self.list.setFocus)
        self.field = QPushButton()
        self.field.setMenu(self.menu)
        self.field.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._add(self.field)

    def show_value(self, value: Any, hints: FormHints) -> None:
        options = dict(hints.options.get(self.path, self.key.choices))
        chosen = list(hints.automatic.get(self.path, ()) if value is None else value)
        self.list.blockSignals(True)
        if list(options) != self._names:
            self._names = list(options)
            self.list.clear()
            self.list.addItems(list(options.values()))
        ticked = set(chosen)
        for name, item in zip(self._names, self._items(), strict=True):
            item.setCheckState(Qt.CheckState.Checked if name in ticked else Qt.CheckState.Unchecked)
        self.list.blockSignals(False)
        few = ", ".join(options.get(name, name) for name in chosen)
        self.field.setText(
            few.replace("&", "&&") if 0 < len(few) < 18 else f"{len(chosen)} of {len(options)}"
        )

    def _items(self) -> list[QListWidgetItem]:
        return [self.list.item(row) for row in range(self.list.count())]

    def _ticked(self) -> tuple[str, ...]:
        pairs = zip(self._names, self._items(), strict=True)
        return tuple(name for name, item in pairs if item.checkState() == Qt.CheckState.Checked)

    def _keep_highlighted(self) -> None:
        if self.list.currentItem():
            self.edited.emit((self._names[self.list.currentRow()],))


class SwitchEditor(Editor):
    field: QCheckBox

    def __init__(self, path: str, key: Key) -> None:
        super().__init__(path, key)
        self.field = QCheckBox()
        self.field.clicked.connect(lambda: self.edited.emit(self.field.isChecked()))
        self._add(self.field)

    def show_value(self, value: Any, hints: FormHints) -> None:
        self.field.setChecked(value)
