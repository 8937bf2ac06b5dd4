"""The preview's list of columns, as a Qt model, so that only the rows in sight cost anything."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt

from engine.data.tables.preview import ColumnPreview, Preview
from gui.panels.form import sentence
from gui.theme import font, rich, theme

_HEADINGS = ("Column", "Type", "Role", "Missing", "First values")
TYPE, ROLE, MISSING, VALUES = 1, 2, 3, 4
Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole


class ColumnList(QAbstractTableModel):
    _preview: Preview | None = None

    def show(self, preview: Preview) -> None:
        """With as many columns as before, the view keeps its place."""
        if len(preview.columns) == self.rowCount() > 0:
            self._preview = preview
            self.dataChanged.emit(self.index(0, 0), self.index(self.rowCount() - 1, VALUES))
            return
        self.beginResetModel()
        self._preview = preview
        self.endResetModel()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self._preview.columns) if self._preview else 0

    def columnCount(self, parent: Index | None = None) -> int:
        return len(_HEADINGS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        is_heading = role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal
        return _HEADINGS[section] if is_heading else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        assert self._preview is not None
        column, place = self._preview.columns[index.row()], index.column()
        if role in (Role.DisplayRole, Role.ToolTipRole):
            text = _texts(column, bool(self._preview.missing_choices(column)))[place]
            return text if role == Role.DisplayRole else rich(text)
        if role == Role.ForegroundRole:
            is_muted = column.role == "ignore" or place == VALUES
            return theme.colour("error" if column.is_faulty else "noise" if is_muted else "test")
        return font(bold=column.role == "target" and place <= ROLE) if role == Role.FontRole else None


def _texts(column: ColumnPreview, has_missing_choices: bool) -> tuple[str, ...]:
    values = f"({column.remark}) " * bool(column.remark) + ", ".join(text[:60] for text in column.examples)
    missing = f"{column.missing} ▾" if has_missing_choices else f"{column.missing or ''}"
    last = sentence(column.remark) if column.is_faulty else values
    return column.name, f"{column.type} ▾", f"{column.role} ▾", missing, last
