"""Settling a table once, for every lab: what its checks find is acted on, or else put as a question."""

from collections.abc import Iterator
from dataclasses import replace

from engine.data.dataset import Dataset
from engine.data.tables.checks import leaks
from engine.data.tables.columns import Column
from engine.data.tables.duplicates import find_duplicates
from engine.data.tables.identifiers import is_identifier
from engine.data.tables.preparing import prepare
from engine.data.tables.sheet import Sheet
from engine.data.tables.subjects import Subjects, find_subjects, matters
from engine.data.tables.table_settings import ROW_ORDER, TableSettings
from engine.data.tables.terms import values_in
from engine.data.tables.times import Time, drifts_in_row_order, find_time, is_panel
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
    columns = [c for c in sheet.columns if c.name not in (table.target, data.weight) and not c.fault]
    subjects = None if data.group or table.splits else find_subjects(columns, _with_copies_known(data, table))
    if not table.has_set_splits:
        data, table, about_splits = _with_safe_splits(data, sheet, table, columns, subjects)
        notices += about_splits
    if subjects and table.times is not None and table.groups is None:
        table = _as_panel(data, sheet, table, subjects)
    return replace(table, notices=(*notices, *table.notices))


def _with_copies_known(data: TableSettings, table: Dataset) -> Dataset:
    """Copies agree in every column, so they would pass for subjects, even where they may be parted."""
    if "duplicate-rows" not in data.ignore_checks:
        return table
    return replace(table, duplicates=find_duplicates([*table.x.T, table.y]))


def _with_safe_splits(
    data: TableSettings, sheet: Sheet, table: Dataset, columns: list[Column], subjects: Subjects | None
) -> tuple[TableSettings, Dataset, list[Notice]]:
    is_sure = bool(subjects and not subjects.is_guess)
    grouped = replace(table, groups=subjects.codes) if subjects and is_sure else table
    time = find_time(columns, grouped)
    is_either = bool(
        time and grouped.groups is not None and is_panel(grouped.groups, values_in(table, time.column))
    )
    may_order = data.may_order and not data.group and "time-order" not in data.ignore_checks
    is_forward = bool(time and not time.is_guess and may_order)
    is_grouped = is_sure and "repeated-subjects" not in data.ignore_checks
    if is_either and is_forward and is_grouped and subjects:
        # Both cannot be had. New people are the usual aim, and for shops or products it is their future.
        is_forward, is_grouped = not subjects.are_people, subjects.are_people
    notices = list(_about_subjects(data, table, subjects, is_grouped)) if subjects and is_sure else []
    if subjects and not (is_sure or is_forward or "repeated-subjects" in data.ignore_checks):
        notices.append(_about_guessed_subjects(data, subjects.column.name))
    if time and not (time.is_guess and "time-order" in data.ignore_checks):
        notices.append(_about_time(data, time, is_forward, is_either))
    elif not (time or subjects or "time-order" in data.ignore_checks) and drifts_in_row_order(table):
        notices.append(_about_row_order(data))
    changes: dict[str, object] = {"time": time.column.name} if time and is_forward else {}
    if subjects and is_grouped and _is_dropped(data, table, subjects):
        changes["exclude"] = (*data.exclude, subjects.column.name)
    if changes:
        data = data.changed(**changes)
        table = prepare(data, sheet)
    if subjects and is_grouped:
        table = replace(
            table, groups=Subjects.of(subjects.column, table).codes, group_name=subjects.column.name
        )
    return data, table, notices


def _is_dropped(data: TableSettings, table: Dataset, subjects: Subjects) -> bool:
    """Whether the column that keeps rows together is taken out of the features."""
    is_chosen = data.is_as_given or data.features or len(table.features) == 1
    return not (is_chosen or subjects.is_measured)


def _as_panel(data: TableSettings, sheet: Sheet, table: Dataset, subjects: Subjects) -> Dataset:
    """Where the same shops or the like are tested on their future, a row's shop is known, and can help."""
    column, subjects = subjects.column, Subjects.of(subjects.column, table)
    if table.times is None or not is_panel(subjects.codes, table.times.astype(float)):
        return table
    name = column.name
    is_wanted = name in table.features if data.features else name not in data.exclude
    is_ours = not (data.is_as_given or "repeated-subjects" in data.ignore_checks or name in data.numeric)
    is_unread = name not in table.features or column.categories is None
    is_thing = is_identifier(column) and not subjects.are_people
    if is_wanted and is_ours and is_unread and is_thing and matters(subjects, table):
        leave = Fix("Leave it out", {"data.exclude": (*data.exclude, name)})
        others = [notice for notice in table.notices if notice.column != name]
        columns = tuple(each.as_categories() if each is column else each for each in sheet.columns)
        text = f"Tests are on the future of each {quoted(name)}, so it is a feature."
        notice = Notice("repeated-subjects", text, name, leave)
        table = prepare(data.changed(features=(*table.features, name)), replace(sheet, columns=columns))
        table = replace(table, notices=tuple(dict.fromkeys((notice, *others, *table.notices))))
    return replace(table, series=Subjects.of(column, table).codes, group_name=name)


def _about_subjects(
    data: TableSettings, table: Dataset, subjects: Subjects, is_grouped: bool
) -> Iterator[Notice]:
    name = subjects.column.name
    if is_grouped:
        dropped = " and it is no feature," * (name in table.features and _is_dropped(data, table, subjects))
        text = (
            f"Rows that share {quoted(name)} stay together,{dropped} so every test is on ones that are new."
        )
        yield Notice(
            "repeated-subjects", text, name, data.overruling("repeated-subjects", "Split them at random")
        )
    elif "repeated-subjects" in data.ignore_checks:
        text = f"Rows that share {quoted(name)} are split at random, so the error is for ones already seen."
        yield Notice("ignored-check", text, name, data.restoring("repeated-subjects", "Keep them together"))


def _about_guessed_subjects(data: TableSettings, name: str) -> Notice:
    text = f"Rows that share {quoted(name)} are alike and are split, so the error is for ones already seen."
    question = f"Is the model for new values of {quoted(name)}?"
    fix, dismissal = (
        Fix("Keep them together", {"data.group": name}),
        data.overruling("repeated-subjects", "It is for these"),
    )
    return Notice("repeated-subjects", text, name, fix, question, dismissal)


def _about_time(data: TableSettings, found: Time, is_forward: bool, is_either: bool) -> Notice:
    time = found.column
    drifts = f"The target {'changes' if found.is_guess else 'drifts'} with {quoted(time.name)}"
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
    if found.is_guess:
        question = f"Is {quoted(time.name)} when each row was recorded?"
        return replace(
            notice, question=question, dismissal=data.overruling("time-order", "It describes the row")
        )
    question = "Is the model for new subjects, or for the future of these?"
    return replace(notice, question=question, dismissal=data.overruling("time-order", "New subjects"))


def _about_row_order(data: TableSettings) -> Notice:
    text = f"Neighbouring rows are alike, as if in order of time. The splits mix them, {_FLATTERS}."
    fix = Fix(_FORWARD, {"data.time": ROW_ORDER})
    question = "" if data.group else "Are the rows in order of time?"
    return Notice("time-order", text, None, fix, question, data.overruling("time-order", "They are not"))
