"""The user's own table, as inputs and a target."""

from collections.abc import Iterator
from typing import Literal, Self

import numpy as np

from engine.data.base import Data, FormHints, Table
from engine.data.dataset import Dataset
from engine.data.tables.cache import TableCache
from engine.data.tables.columns import Column
from engine.data.tables.duplicates import duplicates_notice, find_duplicates
from engine.data.tables.file import FileData, complete_rows
from engine.data.tables.identifiers import is_identifier
from engine.data.tables.sheet import EXAMPLE_PREFIX, EXAMPLE_TARGETS, Sheet
from engine.messages import Notice, SetupError, counted, quoted
from engine.settings import setting
from engine.task import MAX_CATEGORIES, Floats, Task

MIN_ROWS = 3
_MAX_ASSUMED_CLASSES = 10
_MAX_INDICATOR_CELLS = 50_000_000


DATASETS: TableCache[Dataset] = TableCache(lambda table: table.x.size)


class TableData(FileData, Table):
    kind: Literal["table"] = "table"
    noun = "a table"
    default_runs = 50

    features: tuple[str, ...] | None = setting(
        None, "Features", "The columns to predict from", editor="options", unset="all but identifiers"
    )
    task: Literal["regression", "classification"] | None = setting(
        None,
        "Task",
        "Whether the target is a quantity or a class",
        choices={"regression": "Regression", "classification": "Classification"},
        defines="problem",
    )
    group: str | None = setting(
        None,
        "Group",
        "A column such as the subject. Rows that share its value stay on one side of every split",
        editor="option",
        unset="none",
        rare=True,
    )
    missing: Literal["impute", "drop"] = setting(
        "impute",
        "Missing",
        "Fill gaps from each training set, or leave out rows that have one",
        choices={"impute": "Fill in", "drop": "Drop rows"},
        rare=True,
    )

    @classmethod
    def examples(cls) -> dict[str, Data]:
        return {
            name.replace("-", " ").capitalize(): cls(path=EXAMPLE_PREFIX + name, target=target)
            for name, target in EXAMPLE_TARGETS.items()
        }

    @property
    def chosen_features(self) -> tuple[str, ...] | None:
        return self.features

    def load(self) -> Dataset:
        return self.prepared(DATASETS, _dataset)

    def follow(self, old: Data) -> Self:
        if not isinstance(old, TableData) or old.path != self.path:
            return self
        features = (
            tuple(name for name in self.features or () if name not in (self.target, self.group)) or None
        )
        if old.target != self.target:
            return self.changed(features=features, positive=None, task=None)
        if old.group != self.group:
            return self.changed(features=features)
        return self.changed(positive=None) if self.task == "regression" else self

    def hints(self) -> FormHints:
        hints = super().hints()
        hints |= FormHints({"data.group": hints.options.get("data.target", {})})
        try:
            sheet = self.read()
            target = self.target_column(sheet)
            hints |= FormHints(
                {
                    "data.features": {
                        name: name for name in sheet.names if name not in (target.name, self.group)
                    }
                },
                {
                    "data.target": target.name,
                    "data.features": [
                        c.name for c in _default_features(sheet, target) if c.name != self.group
                    ],
                },
            )
            table = self.load()
        except SetupError:
            return hints
        if table.labels is None:
            return hints | FormHints(
                automatic={"data.task": "regression"}, hidden=frozenset({"data.positive"})
            )
        names = table.labels.names
        return hints | FormHints(
            {"data.positive": {name: name for name in names}},
            {"data.task": "classification", "data.positive": names[table.positive]},
            hidden=frozenset({"data.task"} if target.categories and not self.task else ()),
        )


def _dataset(data: TableData, sheet: Sheet) -> Dataset:
    target = data.target_column(sheet)
    group = [] if data.group is None else [sheet.column(data.group, "data.group").usable()]
    if target in group:
        raise SetupError("data.group", f"{quoted(target.name)} is the target, so it cannot be the group.")
    features, left_out = _features(data, Sheet(tuple(c for c in sheet.columns if c not in group)), target)
    if data.missing == "drop":
        rows, dropped = complete_rows([target, *group, *features], "a missing value")
    else:
        rows, dropped = complete_rows(
            [target, *group], "no " + " or ".join(quoted(c.name) for c in (target, *group))
        )
    if rows.sum() < MIN_ROWS:
        raise SetupError("data.path", f"{MIN_ROWS} usable rows are needed, and the table has {rows.sum()}.")
    is_classes, assumed = _task(data, target, target.values[rows])
    labels = target.labels(rows) if is_classes else None
    x = np.column_stack([column.values[rows] for column in features])
    y = labels.codes.astype(float) if labels else target.values[rows]
    numeric = sum(column.categories is None for column in features)
    levels = [len(column.categories or ()) for column in features]
    most = next(
        (
            most
            for most in range(MAX_CATEGORIES, 10, -10)
            if np.minimum(levels, most).sum() * len(y) <= _MAX_INDICATOR_CELLS
        ),
        10,
    )
    classes, has_missing = len(labels.names) if labels else 0, bool(np.isnan(x).any())
    task = Task(
        numeric, len(features) - numeric, classes, has_missing, int(np.minimum(levels, most).sum()), most
    )
    duplicates = find_duplicates([*x.T, y])
    return Dataset(
        x,
        y,
        tuple(column.name for column in features),
        tuple(column.categories for column in features),
        target.name,
        task,
        labels,
        labels.positive(data.positive) if labels else 0,
        (
            *sheet.notices,
            *assumed,
            *left_out,
            *dropped,
            *_gaps(x, numeric),
            *(notice for column in features for notice in _losses(column, most)),
            *(notice for column in (target, *features) for notice in column.notices),
            *(notice for column in group for notice in _group_notices(column)),
            *(
                []
                if duplicates is None
                else [duplicates_notice(duplicates, "Testing on a copy flatters flexible models.")]
            ),
        ),
        np.unique(group[0].values[rows], return_inverse=True)[1] if group else None,
        duplicates,
    )


def _default_features(sheet: Sheet, target: Column) -> list[Column]:
    others = [column for column in sheet.columns if column is not target]
    return [c for c in others if c.fault or (len(c.present) and not is_identifier(c))]


def _features(data: TableData, sheet: Sheet, target: Column) -> tuple[list[Column], list[Notice]]:
    notices = []
    if data.features is None:
        chosen = _default_features(sheet, target)
        for column in filter(is_identifier, set(sheet.columns) - {target, *chosen}):
            cause = column.cause or "looks like an identifier or free text"
            text = f"{quoted(column.name)} {cause}{'. It' if column.cause else ', so it'} is left out."
            notices.append(Notice("identifier-column", text, column.name))
        for column in (c for c in sheet.columns if not (c.fault or len(c.present))):
            text = f"{quoted(column.name)} has no values, so it is left out."
            notices.append(Notice("empty-column", text, column.name))
    else:
        if data.group is not None and data.group.casefold() in map(str.casefold, data.features):
            raise SetupError(
                "data.features", f"{quoted(data.group)} is the group, so it cannot be a feature."
            )
        chosen = list({sheet.column(name, "data.features") for name in data.features})
    if target in chosen:
        raise SetupError("data.features", f"{quoted(target.name)} is the target, so it cannot be a feature.")
    if not chosen:
        raise SetupError(
            "data.features",
            " ".join(["a column to predict from is needed.", *(notice.text for notice in notices[:2])]),
        )
    # Sorted, so that the order of a file's columns changes no result.
    chosen.sort(key=lambda column: (column.categories is not None, column.name.casefold(), column.name))
    return [column.usable() for column in chosen], sorted(notices, key=lambda notice: notice.text)


def _task(data: TableData, target: Column, values: Floats) -> tuple[bool, tuple[Notice, ...]]:
    """Whether the target holds classes, and a notice if that is a guess."""
    name = quoted(target.name)
    if data.task == "regression" and target.categories is not None:
        raise SetupError("data.task", f"{name} {target.cause or 'holds text'}, so it can only be classified.")
    distinct = np.unique(values)
    if len(distinct) < 2:
        raise SetupError("data.target", f"{name} has the same value in every row.")
    if data.task:
        return data.task == "classification", ()
    if target.categories is not None or len(distinct) == 2 or data.positive is not None:
        return True, ()
    if len(distinct) > min(_MAX_ASSUMED_CLASSES, len(values) / 3) or np.any(distinct != np.round(distinct)):
        return False, ()
    text = f"{name} is taken as {len(distinct)} classes. If it is a quantity, set the task to regression."
    return True, (Notice("assumed-task", text, target.name),)


def _losses(feature: Column, max_categories: int) -> Iterator[Notice]:
    name, levels = quoted(feature.name), len(feature.categories or ())
    if levels > max_categories:
        text = f"{name} has {levels:,} values. All but the commonest {max_categories - 1} count as one."
        yield Notice("merged-categories", text, feature.name)
    if 2 * len(feature.present) < (rows := len(feature.values)):
        text = f"{name} has a value in only {len(feature.present):,} of the {rows:,} rows."
        yield Notice("mostly-missing", text, feature.name)


def _group_notices(group: Column) -> Iterator[Notice]:
    """Only what may have merged groups or made one up. That they are read as labels goes without saying."""
    yield from (notice for notice in group.notices if notice.code not in ("assumed-type", "assumed-unit"))
    if group.categories is None and np.abs(group.present).max(initial=0) >= 2**53:
        text = (
            f"{quoted(group.name)} is stored as numbers too long to keep every digit, so groups may have "
            "merged. Store it as text."
        )
        yield Notice("merged-categories", text, group.name)


def _gaps(x: Floats, numeric: int) -> tuple[Notice, ...]:
    numbers, words = (int(np.isnan(part).sum()) for part in np.split(x, [numeric], axis=1))
    texts = {
        f"The training median fills {counted(numbers, 'missing number')}.": numbers,
        f"Missing counts as a category of its own, in {counted(words, 'cell')}.": words,
    }
    return tuple(Notice("imputed-values", text) for text, count in texts.items() if count)
