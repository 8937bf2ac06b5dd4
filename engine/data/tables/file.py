"""The settings shared by data that comes from a file."""

import codecs
from collections.abc import Callable, Hashable
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Any, Literal, Self, TypeVar

import numpy as np
from pydantic import Field, InstanceOf, ValidationInfo, field_validator

from engine.data.base import Data, FormHints
from engine.data.readers.delimited import SEPARATORS
from engine.data.readers.encodings import ENCODINGS
from engine.data.readers.rows import MAX_ROWS, CellList, Dialect
from engine.data.readers.snapshot import Snapshot
from engine.data.tables.cache import TableCache
from engine.data.tables.columns import Column
from engine.data.tables.frames import FrameSnapshot
from engine.data.tables.missing import cell_list
from engine.data.tables.sheet import (
    EXAMPLE_PREFIX,
    EXAMPLE_TARGETS,
    SHEETS,
    Sheet,
    UnreadableSheet,
    example_sheet,
    read_sheet,
)
from engine.messages import Fix, Notice, SetupError, counted, listed, quoted
from engine.settings import setting
from engine.task import Flags

T = TypeVar("T")
Check = Literal["duplicate-rows", "repeated-subjects", "time-order", "suspect-code", "leaking-column"]
DIALECT_KEYS = ("sheet", "separator", "encoding", "header", "decimal", "dates")


def _dialect_setting(label: str, help: str, **hints: Any) -> Any:
    return setting(None, label, help, rare=True, order=1, **hints)


class FileData(Data):
    path: str = setting(
        "",
        "File",
        "A CSV, Excel, ODS or Parquet file, or example:diabetes, breast-cancer, wine or iris",
        editor="none",
        defines="problem",
    )
    target: str | None = setting(
        None, "Target", "The column to predict", editor="option", unset="choose one", defines="problem"
    )
    positive: str | None = setting(
        None, "Positive", "The class that counts as positive, against all the rest", editor="option"
    )
    sheet: str | None = _dialect_setting("Sheet", "The sheet of a workbook to read", editor="option")
    separator: Literal["comma", "semicolon", "tab", "bar", "space"] | None = _dialect_setting(
        "Separator",
        "What stands between the cells of a text file",
        choices={n: n.title() for n in SEPARATORS},
    )
    encoding: str | None = _dialect_setting(
        "Encoding", "The character set of a text file, by any name that Python knows", editor="option"
    )
    header: int | None = _dialect_setting(
        "Header line", "The line with the column names; 0 if there is none", low=0, high=MAX_ROWS
    )
    decimal: Literal["point", "comma"] | None = _dialect_setting(
        "Decimal mark",
        "Needed only when the file's numbers can be read both ways",
        choices={"point": "Point (1.5)", "comma": "Comma (1,5)"},
    )
    dates: Literal["day-first", "month-first"] | None = _dialect_setting(
        "Dates",
        "Needed only when the file's dates can be read both ways",
        choices={"day-first": "Day first (31/12)", "month-first": "Month first (12/31)"},
    )
    numeric: tuple[str, ...] = setting(
        (), "Numeric", "Columns to read as numbers or dates, in which words count as missing", editor="none"
    )
    categorical: tuple[str, ...] = setting(
        (), "Categorical", "Columns to read as categories, such as postcodes", editor="none"
    )
    missing_values: CellList = setting(
        (),
        "Missing values",
        'More cells that count as missing, such as [-999, "n.d."], or an object of such lists by column',
        editor="none",
    )
    not_missing: CellList = setting(
        (),
        "Not missing",
        'Cells that mean what they say, such as ["NA", 999], or an object of such lists by column',
        editor="none",
    )
    ignore_checks: tuple[Check, ...] = setting(
        (), "Ignore checks", 'Codes of the checks that you overrule, such as ["time-order"]', editor="none"
    )

    # What the file held when it was opened. Without it, the file is read as it is at each use.
    snapshot: InstanceOf[Snapshot] | None = Field(None, exclude=True)

    @field_validator("snapshot")
    @classmethod
    def _is_of_this_path(cls, snapshot: Snapshot | None, info: ValidationInfo) -> Snapshot | None:
        return snapshot if snapshot and snapshot.path == info.data.get("path") else None

    @field_validator("path", "target", "positive", "sheet", mode="before")
    @classmethod
    def _as_text(cls, value: Any) -> Any:
        return None if value is None else str(value)

    @field_validator("separator", mode="before")
    @classmethod
    def _by_name(cls, value: Any) -> Any:
        names = {mark: name for name, mark in SEPARATORS.items()} | {"\\t": "tab"}
        return names.get(value, value) if isinstance(value, str) else value

    @field_validator("missing_values", "not_missing", mode="wrap")
    @classmethod
    def _as_cell_list(cls, value: Any, _: Any) -> CellList:
        return cell_list(value)

    @field_validator("encoding")
    @classmethod
    def _is_known(cls, value: str | None) -> str | None:
        try:
            b"a".decode(value or "ascii", "ignore")
        except (LookupError, ValueError):
            raise ValueError(
                f"there is no encoding {quoted(value or '')}. Try {listed(ENCODINGS)}."
            ) from None
        return value and codecs.lookup(value).name

    @property
    def is_example(self) -> bool:
        return self.path.startswith(EXAMPLE_PREFIX)

    @property
    def label(self) -> str:
        return Path(self.path).name

    @property
    def dialect(self) -> Dialect:
        given = {
            each.name: getattr(self, each.name) for each in fields(Dialect) if each.name != "keeps_codes"
        }
        return Dialect(**given, keeps_codes="suspect-code" in self.ignore_checks)

    @property
    def file_key(self) -> Hashable:
        return self.snapshot.digest if self.snapshot else self.path, self.dialect

    @property
    def files(self) -> dict[str, "FileData"]:
        """The user's files that it reads, by the key that holds each one's path."""
        return {"path": self} if self.path and not self.is_example else {}

    def with_file(self, key: str, path: str, snapshot: Snapshot | None) -> Self:
        """`key` is one of those in `files`."""
        return self.changed(path=path, snapshot=snapshot)

    def resembles(self, example: Data) -> bool:
        return isinstance(example, type(self)) and example.path == self.path

    def with_snapshot(self) -> Self:
        """Raises SetupError if the file cannot be read."""
        return (
            self if self.snapshot or self.is_example else self.changed(snapshot=Snapshot.of_file(self.path))
        )

    def overruling(self, check: Check, label: str) -> Fix:
        return Fix(label, {"data.ignore_checks": (*self.ignore_checks, check)})

    def restoring(self, check: Check, label: str) -> Fix:
        return Fix(label, {"data.ignore_checks": tuple(each for each in self.ignore_checks if each != check)})

    def read(self) -> Sheet:
        if self.is_example:
            return example_sheet(self.path.removeprefix(EXAMPLE_PREFIX), self.dialect)
        if isinstance(self.snapshot, FrameSnapshot):
            return SHEETS.get(
                (self.snapshot.digest, self.dialect), partial(self.snapshot.sheet, self.dialect)
            )
        return read_sheet(self.snapshot or Snapshot.of_file(self.path), self.dialect)

    def prepared(self, cache: TableCache[T], prepare: Callable[[Self, Sheet], T]) -> T:
        """What `prepare` makes of these settings and the file's columns, made once for each content."""
        data = self.with_snapshot()
        key = (
            data.file_key,
            ascii({name: value for name, value in data if name not in ("path", "snapshot", "test_snapshot")}),
        )
        return cache.get(key, lambda: prepare(data, data.read()))

    def target_column(self, sheet: Sheet) -> Column:
        name = self.target or (self.is_example and EXAMPLE_TARGETS[self.path.removeprefix(EXAMPLE_PREFIX)])
        if not name:
            raise SetupError(
                "data.target", f"the target column is needed. Choose from {listed(sheet.names)}."
            )
        return sheet.column(name, "data.target").usable()

    def hints(self) -> FormHints:
        try:
            sheet = self.read()
        except SetupError as fault:
            sheets = fault.sheets if isinstance(fault, UnreadableSheet) else ()
            return _dialect_hints(sheets, is_text=not sheets, has_dates=False)
        found = {f"data.{name}": getattr(sheet.dialect, name) for name in DIALECT_KEYS}
        if sheet.dialect.encoding:
            found["data.encoding"] = codecs.lookup(sheet.dialect.encoding).name.removesuffix("-sig")
        has_dates = self.dates or sheet.dialect.dates or any(c.is_date and c.fault for c in sheet.columns)
        return _dialect_hints(sheet.sheets, bool(sheet.dialect.encoding), bool(has_dates)) | FormHints(
            {"data.target": {name: name for name in sheet.names}},
            {key: value for key, value in found.items() if value is not None},
            hidden=frozenset(
                found
                if self.is_example or isinstance(self.snapshot, FrameSnapshot)
                else ["data.header"] * (sheet.dialect.header is None)
            ),
        )


def _dialect_hints(sheets: tuple[str, ...], is_text: bool, has_dates: bool) -> FormHints:
    applies = {"sheet": bool(sheets), "separator": is_text, "encoding": is_text, "dates": has_dates}
    return FormHints(
        {"data.sheet": {name: name for name in sheets}, "data.encoding": ENCODINGS},
        hidden=frozenset(f"data.{name}" for name, is_shown in applies.items() if not is_shown),
    )


def complete_rows(columns: list[Column], what: str) -> tuple[Flags, tuple[Notice, ...]]:
    """The rows that have a value in every one of `columns`, and a notice if any do not."""
    rows = ~np.isnan(np.sum([column.values for column in columns], axis=0))
    dropped = int((~rows).sum())
    text = f"Left out: {counted(dropped, 'row')} of {len(rows):,} with {what}."
    return rows, (Notice("dropped-rows", text),) if dropped else ()
