"""What a file was understood to hold, column by column, for the user to correct."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.data.base import FormHints
from engine.data.readers.rows import Cell
from engine.data.tables.columns import Column
from engine.data.tables.dates import date_texts, looks_like_dates, with_separators
from engine.data.tables.identifiers import is_identifier
from engine.data.tables.missing import EVERY_COLUMN, listed_for, relisted
from engine.data.tables.opening import guess_target
from engine.data.tables.sheet import Sheet
from engine.data.tables.table import TableData
from engine.data.tables.table_settings import ROW_ORDER
from engine.messages import Notice, SetupError, quoted

ROLES = ("target", "feature", "group", "ignore")
_EXAMPLES = 8


@dataclass(frozen=True)
class ColumnPreview:
    """`remark` is why the column cannot be used, if `is_faulty`, or why it is left out."""

    name: str
    type: str
    role: str
    missing: int
    examples: tuple[str, ...]
    remark: str
    is_faulty: bool
    may_be_date: bool
    # The words, such as NA, that were taken for missing without being asked.
    gap_words: tuple[str, ...]


@dataclass(frozen=True)
class Preview:
    """With no `columns`, the file could not be read. With a `fault`, it cannot be used as it stands."""

    data: TableData
    hints: FormHints
    columns: tuple[ColumnPreview, ...] = ()
    rows: int = 0
    fault: SetupError | None = None
    notices: tuple[Notice, ...] = ()
    # See Sheet.sample.
    sample: tuple[str, ...] = ()

    @property
    def missing_everywhere(self) -> tuple[Cell, ...]:
        return listed_for(self.data.missing_values, EVERY_COLUMN)

    def with_missing_everywhere(self, cells: tuple[Cell, ...]) -> TableData:
        """Raises SetupError."""
        return self._relisted("missing_values", EVERY_COLUMN, cells)

    def missing_choices(self, column: ColumnPreview) -> dict[str, TableData]:
        """The ways to change what counts as missing in one column, by their titles."""
        name, choices = column.name, {}
        declared, kept = listed_for(self.data.missing_values, name), listed_for(self.data.not_missing, name)
        for word in column.gap_words:
            choices[f"Keep {quoted(word)} as a value"] = "not_missing", (*kept, word)
        for cell in declared:
            rest = tuple(other for other in declared if other != cell)
            choices[f"Keep {quoted(str(cell))} as a value"] = "missing_values", rest
        for cell in kept:
            rest = tuple(other for other in kept if other != cell)
            choices[f"Stop keeping {quoted(str(cell))} as a value"] = "not_missing", rest
        return {title: self._relisted(key, name, cells) for title, (key, cells) in choices.items()}

    def fixed(self, changes: Mapping[str, Any]) -> TableData:
        """`changes` are those of a notice's fix."""
        return self.data.changed("data.", **{k.removeprefix("data."): value for k, value in changes.items()})

    def with_role(self, name: str, role: str) -> TableData:
        """The column that had the role before becomes a feature, if it was the target, or else is ignored."""
        roles = {column.name: column.role for column in self.columns}
        for other in (
            other for other, its_role in roles.items() if its_role == role and role in ("target", "group")
        ):
            roles[other] = "feature" if role == "target" else "ignore"
        roles[name] = role
        holder = {its_role: other for other, its_role in roles.items()}
        changes: dict[str, Any] = {"target": holder.get("target"), "group": holder.get("group")}
        if changes["target"] != self.data.target:
            changes |= {"task": None, "positive": None, "transform": None}
        features = tuple(n for n, its_role in roles.items() if its_role == "feature")
        return self.data.changed(
            features=features,
            exclude=tuple(n for n in self.data.exclude if n not in (*features, changes["target"])),
            **changes,
        )

    def with_type(self, name: str, type: str) -> TableData:
        lists = {
            key: (*(other for other in getattr(self.data, key) if other != name), *[name] * is_wanted)
            for key, is_wanted in (("categorical", type == "category"), ("numeric", type != "category"))
        }
        task = {"task": None, "positive": None} if name == self.data.target else {}
        return self.data.changed(**lists, **task)

    def _relisted(self, key: str, name: str, cells: tuple[Cell, ...]) -> TableData:
        return self.data.changed("data.", **{key: relisted(getattr(self.data, key), name, cells)})


def preview(data: TableData, is_reread: bool = False) -> Preview:
    """`is_reread` says that the file is read in a new way, which may have given it other columns."""
    try:
        data = data.with_snapshot()
        data = _for_new_columns(data) if is_reread else data
        sheet = data.read()
    except SetupError as fault:
        return Preview(data, data.hints(), fault=fault)
    hints = data.hints()
    usual = hints.automatic.get("data.features", ())
    if set(data.features or ()) == set(usual) != set():
        data = data.changed(features=None)
    features = usual if data.features is None else set(data.features) - set(data.exclude)
    target = hints.automatic.get("data.target", data.target)
    roles = dict.fromkeys(features, "feature") | {data.group: "group", target: "target"}
    columns = tuple(_column(column, roles.get(column.name, "ignore")) for column in sheet.columns)
    rows = len(sheet.columns[0].values)
    try:
        return Preview(data, hints, columns, rows, None, data.load().notices, sheet.sample)
    except SetupError as fault:
        # These may be what cures the fault.
        cures = (notice for column in sheet.columns for notice in column.notices if notice.fix)
        return Preview(data, hints, columns, rows, fault, (*sheet.notices, *cures), sheet.sample)


def _for_new_columns(data: TableData) -> TableData:
    with suppress(SetupError):
        if data.target and _has_columns(data.read(), data):
            return data
    fresh = data.changed(
        features=None,
        group=None,
        task=None,
        positive=None,
        numeric=(),
        categorical=(),
        exclude=(),
        time=None,
        transform=None,
    )
    for key in ("missing_values", "not_missing"):
        fresh = fresh.changed(**{key: listed_for(getattr(data, key), EVERY_COLUMN)})
    sheet = fresh.read()
    return fresh.changed(target=data.target if data.target in sheet.names else guess_target(sheet))


def _has_columns(sheet: Sheet, data: TableData) -> bool:
    return {
        data.target,
        data.group or data.target,
        data.time or data.target,
        *(data.features or ()),
        *data.exclude,
    } <= {*sheet.names, ROW_ORDER}


def _column(column: Column, role: str) -> ColumnPreview:
    first = column.present[:_EXAMPLES]
    if column.categories is not None:
        type, examples = "category", [column.categories[int(code)] for code in first]
    else:
        type, examples = (
            ("date", date_texts(first)) if column.is_date else ("number", [f"{v:.10g}" for v in first])
        )
    is_left_out = role == "ignore" and is_identifier(column)
    remark = (column.cause or "identifier or free text") if is_left_out else ""
    missing = 0 if column.fault else int(np.isnan(column.values).sum())
    reason = column.fault.reason if column.fault else remark
    shown = "\n".join(examples)
    may_be_date = column.is_date or looks_like_dates(with_separators(shown) or shown)
    return ColumnPreview(
        column.name,
        type,
        role,
        missing,
        tuple(examples),
        reason,
        bool(column.fault),
        may_be_date,
        column.gap_words,
    )
