"""An editor for a list of cells, typed as a person would: -999, n.d."""

import json
from typing import Any

from engine.data.base import FormHints
from engine.settings import Key
from gui.panels.editors import TextEditor


class CellListEditor(TextEditor):
    def __init__(self, path: str, key: Key) -> None:
        super().__init__(path, key)
        self.field.setPlaceholderText("such as -999, n.d.")
        self.field.setToolTip("More cells that count as missing in every column, with commas between them")

    def show_value(self, value: Any, hints: FormHints) -> None:
        texts = list(map(str, value))
        has_comma = any("," in text for text in texts)
        super().show_value("; ".join(texts) + ";" if has_comma else ", ".join(texts), hints)

    def _commit(self) -> None:
        if self.field.isModified():
            self.field.setModified(False)
            text = self.field.text()
            # Semicolons let a cell hold a comma.
            cells = filter(None, map(str.strip, text.split(";" if ";" in text else ",")))
            self.edited.emit(tuple(map(_number_or_text, cells)))


def _number_or_text(cell: str) -> Any:
    try:
        value = json.loads(cell, parse_constant=str)
    except (ValueError, RecursionError):
        return cell
    return value if type(value) in (int, float) else cell
