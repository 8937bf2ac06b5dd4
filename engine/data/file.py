"""The settings shared by data that comes from a file."""

from typing import Any, Literal

import numpy as np
from pydantic import field_validator

from engine.data.base import Data, Outline
from engine.data.columns import Column
from engine.data.sheet import EXAMPLE_PREFIX, EXAMPLE_TARGETS, Sheet, open_sheet
from engine.messages import Notice, SetupError, counted, listed
from engine.settings import setting
from engine.task import Flags


class FileData(Data):
    path: str = setting(
        "", "File", "A CSV file, or example:diabetes, breast-cancer, wine or iris", editor="none"
    )
    target: str | None = setting(None, "Target", "The column to predict", editor="option", unset="choose one")
    positive: str | None = setting(
        None, "Positive", "The class that counts as positive, against all the rest", editor="option"
    )
    decimal: Literal["point", "comma"] | None = setting(
        None,
        "Decimal mark",
        "Needed only when the file's numbers can be read both ways",
        choices={"point": "Point (1.5)", "comma": "Comma (1,5)"},
        rare=True,
    )

    @field_validator("path", "target", "positive", mode="before")
    @classmethod
    def _as_text(cls, value: Any) -> Any:
        return None if value is None else str(value)

    def sheet(self) -> Sheet:
        return open_sheet(self.path, self.decimal)

    def target_column(self, sheet: Sheet) -> Column:
        is_example = self.path.startswith(EXAMPLE_PREFIX)
        name = self.target or (is_example and EXAMPLE_TARGETS[self.path.removeprefix(EXAMPLE_PREFIX)])
        if not name:
            raise SetupError("data.target", f"a column is needed. Choose from {listed(sheet.names)}.")
        return sheet.column(name, "data.target").usable()

    def outline(self) -> Outline:
        return Outline(options={"data.target": {name: name for name in self.sheet().names}})


def complete_rows(columns: list[Column], what: str) -> tuple[Flags, tuple[Notice, ...]]:
    """The rows that have a value in every one of `columns`, and a notice if any do not."""
    rows = ~np.isnan(np.sum([column.values for column in columns], axis=0))
    dropped = int((~rows).sum())
    text = f"Left out: {counted(dropped, 'row')} of {len(rows):,} with {what}."
    return rows, (Notice("dropped-rows", text),) if dropped else ()
