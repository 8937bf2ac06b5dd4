"""Settling a table once, for every lab: what its checks find is acted on, or else put as a question."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from engine.data.dataset import Dataset
from engine.data.tables.checks import leaks
from engine.data.tables.columns import Column
from engine.data.tables.dependence import Subjects, drifts_in_row_order, find_subjects, find_time, is_panel
from engine.data.tables.preparing import prepare
from engine.data.tables.sheet import Sheet
from engine.data.tables.table_settings import ROW_ORDER, TableSettings
from engine.messages import Fix, Notice, quoted

_MIN_ROWS = 20
_FORWARD = "Train on the past"
_FLATTERS = "so the error on later rows may be higher than this"


def settled(data: TableSettings, sheet: Sheet) -> Dataset:
    """With a group, a time or splits that the user set, no split is changed. Raises SetupError."""
    table = prepare(data, sheet)
    if table.rows < _MIN_ROWS:
        return table
    notices = [] if "leaking-column" in data.ignore_checks else list(leaks(table.without_test_file, data))
    if not table.has_set_splits:
        others = [c for c in sheet.columns if c.name not in (table.target, data.weight) and not c.fault]
        table, about_splits = _with_safe_splits(data, sheet, table, others)
        notices += about_splits
    return replace(table, notices=(*notices, *table.notices))


def _with_safe_splits(
    data: TableSettings, sheet: Sheet, table: Dataset, columns: list[Column]
) -> tuple[Dataset, list[Notice]]:
    subjects = None if data.group else find_subjects(columns, table)
    grouped = replace(table, groups=subjects.codes) if subjects else table
    time = find_time(columns, grouped)
    is_either = bool(time and grouped.groups is not None and is_panel(grouped.groups, _values(time, table)))
    is_forward = bool(time and data.may_order and not data.group and "time-order" not in data.ignore_checks)
    is_grouped = bool(subjects and "repeated-subjects" not in data.ignore_checks)
    if is_either and is_forward and is_grouped and subjects:
        # Both cannot be had. New people are the usual aim, and for shops or products it is their future.
        is_forward, is_grouped = not subjects.are_people, subjects.are_people
    notices = list(_about_subjects(data, subjects, is_grouped)) if subjects else []
    if time:
        notices.append(_about_time(data, time, is_forward, is_either))
    elif not subjects and "time-order" not in data.ignore_checks and drifts_in_row_order(table):
        notices.append(_about_row_order(data))
    changes: dict[str, object] = {"time": time.name} if time and is_forward else {}
    if subjects and is_grouped and not (data.is_as_given or data.features or len(table.features) == 1):
        changes["exclude"] = (*data.exclude, subjects.column.name)
    table = prepare(data.changed(**changes), sheet) if changes else table
    if subjects and is_either and is_forward and not is_grouped:
        table = replace(
            table, series=Subjects.of(subjects.column, table).codes, group_name=subjects.column.name
        )
    if subjects and is_grouped:
        table = replace(
            table, groups=Subjects.of(subjects.column, table).codes, group_name=subjects.column.name
        )
    return table, notices


def _values(column: Column, table: Dataset) -> np.ndarray:
    return column.values[table.places(np.arange(table.rows))]


def _about_subjects(data: TableSettings, subjects: Subjects, is_grouped: bool) -> Iterator[Notice]:
    name = subjects.column.name
    if is_grouped:
        text = f"Rows that share {quoted(name)} stay together, so every test is on ones that are new."
        yield Notice(
            "repeated-subjects", text, name, data.overruling("repeated-subjects", "Split them at random")
        )
    elif "repeated-subjects" in data.ignore_checks:
        text = f"Rows that share {quoted(name)} are split at random, so the error is for ones already seen."
        yield Notice("ignored-check", text, name, data.restoring("repeated-subjects", "Keep them together"))


def _about_time(data: TableSettings, time: Column, is_forward: bool, is_either: bool) -> Notice:
    drifts = f"The target drifts with {quoted(time.name)}"
    if is_forward:
        text = f"{drifts}, so every fit trains on the past and is tested on its future."
        return Notice("time-order", text, time.name, data.overruling("time-order", "Split at random"))
    if "time-order" in data.ignore_checks:
        text = f"{drifts}. The splits are random, {_FLATTERS}."
        return Notice("ignored-check", text, time.name, data.restoring("time-order", _FORWARD))
    if not data.may_order:
        text = f"{drifts}. This method also trains on the future, {_FLATTERS}."
        return Notice("time-order", text, time.name, Fix(_FORWARD, {"method": "kfold", "repeats": None}))
    fix = Fix(_FORWARD, {"data.time": time.name} | ({"data.group": None} if is_either else {}))
    notice = Notice("time-order", f"{drifts}. The splits mix past and future, {_FLATTERS}.", time.name, fix)
    if data.group:
        return notice
    question = "Is the model for new subjects, or for the future of these?"
    return replace(notice, question=question, dismissal=data.overruling("time-order", "New subjects"))


def _about_row_order(data: TableSettings) -> Notice:
    text = f"Neighbouring rows are alike, as if in order of time. The splits mix them, {_FLATTERS}."
    fix = Fix(_FORWARD, {"data.time": ROW_ORDER})
    question = "" if data.group else "Are the rows in order of time?"
    return Notice("time-order", text, None, fix, question, data.overruling("time-order", "They are not"))
