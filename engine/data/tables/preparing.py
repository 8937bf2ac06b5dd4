"""From a table's columns and the user's choices to rows that can be fitted."""

from dataclasses import replace

import numpy as np

from engine.data.dataset import Dataset
from engine.data.tables.as_given import GivenColumns
from engine.data.tables.choices import (
    chosen_features,
    feature_notices,
    gap_notices,
    group_notices,
    holds_classes,
)
from engine.data.tables.columns import Column
from engine.data.tables.duplicates import duplicates_notice, find_duplicates
from engine.data.tables.file import complete_rows
from engine.data.tables.held_out import with_test_rows
from engine.data.tables.identifiers import is_free_text
from engine.data.tables.sheet import Sheet
from engine.data.tables.table_settings import ROW_ORDER, TableSettings
from engine.data.tables.times import is_panel, second_clocks
from engine.messages import Notice, SetupError, quoted
from engine.task import MAX_CATEGORIES, Flags, Floats, Integers, Task, TrainTest

MIN_ROWS = 3
_MAX_INDICATOR_CELLS = 50_000_000


def prepare(data: TableSettings, sheet: Sheet) -> Dataset:
    """Raises SetupError."""
    target = data.target_column(sheet)
    group = [] if data.group is None else [sheet.column(data.group, "data.group").usable()]
    if target in group:
        raise SetupError("data.group", f"{quoted(target.name)} is the target, so it cannot be the group.")
    features, left_out = chosen_features(data, sheet, target)
    count, time, splits = len(target.values), _time(data, sheet, target), sheet.splits
    weight = _weight(data, sheet, target)
    if (time or data.test or _order_of(splits, count)) and not data.is_as_given:
        for clock, date in second_clocks(features, time[0] if time else None).items():
            features.remove(clock)
            text = f"{quoted(clock.name)} only repeats {quoted(date.name)}, so it is left out."
            left_out.append(Notice("identifier-column", text, clock.name))
    if data.test is not None:
        named = [column for column in time if column.name != ROW_ORDER]
        joined = with_test_rows(data, sheet, [target, *group, *weight, *named, *features])
        target, group, features = joined[target], [joined[c] for c in group], [joined[c] for c in features]
        weight = [joined[column] for column in weight]
        time = [joined.get(column) or _row_order(len(target.values)) for column in time]
        splits = ((np.arange(count), np.arange(count, len(target.values))),)
    needed = [target, *group, *time, *weight]
    if data.missing == "drop":
        is_kept, dropped = complete_rows([*needed, *features], "a missing value")
    else:
        is_kept, dropped = complete_rows(needed, "no " + " or ".join(quoted(c.name) for c in needed))
    if (usable := is_kept[:count].sum()) < MIN_ROWS:
        raise SetupError("data.path", f"{MIN_ROWS} usable rows are needed, and the table has {usable}.")
    is_classes, assumed = holds_classes(data, target, target.values[is_kept])
    labels = target.labels(is_kept) if is_classes else None
    given = [(data.is_as_given and column.coded) or column for column in features]
    x = np.column_stack([column.values[is_kept] for column in given])
    codes = tuple(
        (place, code)
        for place, (column, coded) in enumerate(zip(features, given, strict=True))
        if coded is not column
        for code in np.unique(coded.values[np.isnan(column.values) & ~np.isnan(coded.values)]).tolist()
    )
    y = labels.codes.astype(float) if labels else target.values[is_kept]
    task = replace(
        _task(features, len(y), len(labels.names) if labels else 0),
        has_missing=bool(codes or np.isnan(x).any()),
        codes=codes,
        flags_missing=data.missing == "flag"
        and bool(np.isnan([c.values for c in features if not c.categories]).any()),
        is_log=bool(data.transform),
        has_weights=bool(weight),
        is_in_time=bool(time or _order_of(splits, count)),
        target_sd=None if labels else float(f"{y.std():.1g}"),
    )
    if data.is_as_given:
        task = replace(task, as_given=GivenColumns.of(sheet, given, target, is_kept if labels else None))
    duplicates, kept = find_duplicates([*x.T, y]), np.flatnonzero(is_kept)
    keeps_copies = not (time or splits or "duplicate-rows" in data.ignore_checks)
    notices = (
        *sheet.notices,
        *assumed,
        *left_out,
        *dropped,
        *gap_notices(x, task.numeric, data.is_as_given),
        *(notice for column in features for notice in feature_notices(column, task.max_categories)),
        *(notice for column in (target, *features) for notice in column.notices),
        *(notice for column in group for notice in group_notices(column)),
        *(notice for column in time if column not in features for notice in column.notices),
        *([] if duplicates is None or time or splits else [duplicates_notice(duplicates, data)]),
    )
    table = Dataset(
        x,
        y,
        tuple(column.name for column in features),
        tuple(column.categories for column in features),
        target.name,
        task,
        labels,
        labels.positive(data.positive) if labels else 0,
        tuple(dict.fromkeys(notices)),
        _codes(group, is_kept),
        duplicates if keeps_copies else None,
        dates=tuple(column.name for column in features if column.is_date),
        # A test file's rows are counted from its own first.
        numbers=np.where(kept < count, kept, kept - count) + 1,
        times=_codes(time or _order_of(splits, count), is_kept),
        weights=_checked_weights(weight[0], is_kept) if weight else None,
        group_name=group[0].name if group else None,
        time_name=time[0].name if time else None,
        texts=tuple(
            c.name
            for c in sheet.columns
            if c.name != target.name and c.name not in data.exclude and is_free_text(c)
        ),
    )
    if (
        table.groups is not None
        and table.times is not None
        and is_panel(table.groups, table.times.astype(float))
    ):
        table = replace(table, groups=None, series=table.groups)
    return _in_order(table, kept, len(is_kept), splits, data.test is not None)


def _task(features: list[Column], rows: int, classes: int) -> Task:
    numeric = sum(column.categories is None for column in features)
    levels = [len(column.categories or ()) for column in features]
    sizes = range(MAX_CATEGORIES, 10, -10)
    most = next((most for most in sizes if np.minimum(levels, most).sum() * rows <= _MAX_INDICATOR_CELLS), 10)
    return Task(
        numeric,
        len(features) - numeric,
        classes,
        indicators=int(np.minimum(levels, most).sum()),
        max_categories=most,
        origin="table",
    )


def _codes(columns: list[Column], rows: Flags) -> Integers | None:
    return np.unique(columns[0].values[rows], return_inverse=True)[1] if columns else None


def _time(data: TableSettings, sheet: Sheet, target: Column) -> list[Column]:
    if data.time is None:
        return []
    if data.time == ROW_ORDER:
        return [_row_order(len(target.values))]
    column = sheet.column(data.time, "data.time").usable()
    if column is target:
        raise SetupError("data.time", f"{quoted(column.name)} is the target, so it cannot be the time.")
    if column.categories is not None:
        cause = column.cause or "holds text"
        raise SetupError(
            "data.time",
            f"{quoted(column.name)} {cause}, so its order is unknown. Use dates or numbers, or {ROW_ORDER}.",
        )
    if len(np.unique(column.present)) < 2:
        raise SetupError("data.time", f"{quoted(column.name)} has the same value in every row.")
    return [column]


def _weight(data: TableSettings, sheet: Sheet, target: Column) -> list[Column]:
    if data.weight is None:
        return []
    column = sheet.column(data.weight, "data.weight").usable()
    if column is target or column.categories is not None or column.is_date:
        fault = "is the target" if column is target else column.cause or "does not hold numbers"
        raise SetupError("data.weight", f"{quoted(column.name)} {fault}, so it cannot be the weight.")
    return [column]


def _checked_weights(column: Column, rows: Flags) -> Floats:
    weights = column.values[rows]
    if weights.min() < 0 or not weights.any():
        raise SetupError("data.weight", f"{quoted(column.name)} must be 0 or more, and not 0 in every row.")
    return weights


def _order_of(splits: tuple[TrainTest, ...], count: int) -> list[Column]:
    """Splits that all test on later rows, as TimeSeriesSplit's do, say that the rows are in order of time."""
    is_forward = all(len(train) and len(test) and train.max() < test.min() for train, test in splits)
    return [_row_order(count)] if len(splits) > 1 and is_forward else []


def _row_order(count: int) -> Column:
    return Column(ROW_ORDER, np.arange(count, dtype=float))


def _in_order(
    table: Dataset, kept: Integers, count: int, splits: tuple[TrainTest, ...], has_test_file: bool
) -> Dataset:
    """Sorts by time, and carries `splits` from the `count` rows that were read to those that were `kept`."""
    key = "data.test" if has_test_file else "cv"
    if table.times is not None:
        order = table.times.argsort(kind="stable")
        table, kept = table.subset(order), kept[order]
    places = np.full(count, -1)
    places[kept] = np.arange(len(kept))
    carried = []
    for split in splits:
        # A splitter's own order is kept, as it can move a fit. A test file's rows follow the time.
        train, test = (rows[rows >= 0] for rows in (places[part] for part in split))
        train, test = (np.sort(train), np.sort(test)) if has_test_file else (train, test)
        if len(train) < 2 or not len(test):
            raise SetupError(key, "it leaves no usable rows to test on, or too few to train on.")
        if table.times is not None and table.times[train].max() >= table.times[test].min():
            raise SetupError(
                key, "some test rows are no later than the training rows. Clear the time to use them."
            )
        if table.groups is not None and np.isin(table.groups[test], table.groups[train]).any():
            raise SetupError(
                key, "some groups have both training and test rows. Clear the group to use them."
            )
        carried.append((train, test))
    return replace(table, splits=tuple(carried), has_test_file=has_test_file)
