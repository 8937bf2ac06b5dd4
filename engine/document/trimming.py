"""A lesson as it is written for others: with only the columns that its steps use, and no path."""

from collections import defaultdict
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from engine.data.readers.snapshot import EMBEDDED, Snapshot
from engine.data.tables.causes import names_codes
from engine.data.tables.choices import default_features
from engine.data.tables.columns import NAMED_AS_CODES, Column, as_file
from engine.data.tables.file import FileData
from engine.data.tables.held_out import with_test_rows
from engine.data.tables.identifiers import is_identifier
from engine.data.tables.missing import EVERY_COLUMN, listed_for, numbers_among
from engine.data.tables.scores import ScoresData
from engine.data.tables.table import TableData
from engine.data.tables.table_settings import ROW_ORDER
from engine.document.lesson import Lesson
from engine.document.lesson_tables import file_data, files_of, tables_of
from engine.labs.base.model_list import ModelListSetup
from engine.labs.base.result import Result
from engine.labs.base.setup import Setup
from engine.messages import SetupError, listed, quoted
from engine.models.base import Model
from engine.models.user.model import UserModel

# With one of these among its controls, a step offers every column that could be a feature.
_CHOOSERS = frozenset({"data.features", "data.target", "data.scores", "columns"})
_ONE_COLUMN = ("target", "group", "time", "weight")
_SEVERAL_COLUMNS = (
    "features",
    "exclude",
    "numeric",
    "categorical",
    "missing_values",
    "not_missing",
    "scores",
)


@dataclass
class _Use:
    """The columns whose `values` are needed, and those that need only tell `groups` apart."""

    values: set[str] = field(default_factory=set)
    groups: set[str] = field(default_factory=set)
    # Keys of the setup that say what was chosen by default, which fewer columns could change.
    settings: dict[str, Any] = field(default_factory=dict)
    # Whether the same choices would be made by default from these columns alone.
    is_default: bool = True
    # Text that names the groups, and that a model gets too.
    labels: set[str] = field(default_factory=set)


def trimmed(lesson: Lesson, is_explicit: bool = False) -> Lesson:
    """Every step gives the numbers that it gave. Raises SetupError if a table's file cannot be read.

    With `is_explicit`, every step names its columns, so that two that use the same are equal.
    """
    uses: dict[Setup, _Use] = {}
    tables: dict[Hashable, _Use] = defaultdict(_Use)
    for step in lesson.steps:
        for setup in (each.with_snapshot() for each in (step.setup, *step.pins) if file_data(each)):
            uses[setup] = use = _use(setup, offers_all=not _CHOOSERS.isdisjoint(step.controls))
            use.is_default &= not is_explicit
            tables[setup.data.file_key].values |= use.values
            tables[setup.data.file_key].groups |= use.groups
            tables[setup.data.file_key].labels |= use.labels
    files: dict[Hashable, dict[str, bytes]] = {}

    def cut(setup: Setup) -> Setup:
        if file_data(setup):
            setup = setup.with_snapshot()
            data, key = setup.value("data"), setup.data.file_key
            files[key] = files.get(key) or _contents(data, tables[key])
            setup = _on_files(setup, uses[setup], tables[key], files[key])
        return _without_model_paths(setup)

    steps = (replace(s, setup=cut(s.setup)).with_pins(list(map(cut, s.pins))) for s in lesson.steps)
    return replace(lesson, steps=tuple(steps))


def shared_json(result: Result) -> dict[str, Any]:
    """For a file: with the names of its tables and models in place of their paths."""
    values: dict[str, Any] = result.to_json() | {
        "warnings": [notice.shared.to_json() for notice in result.warnings]
    }
    values["setup"] = _without_model_paths(result.setup).model_dump(mode="json")
    values["setup"]["data"] |= {key: file.label for key, file in files_of(result.setup).items()}
    return values


def _without_model_paths(setup: Setup) -> Setup:
    def named(model: Model) -> Model:
        return (
            model.model_copy(update={"source": model.short_source}) if isinstance(model, UserModel) else model
        )

    if not setup.user_models:
        return setup
    if isinstance(setup, ModelListSetup):
        return setup.model_copy(update={"models": tuple(map(named, setup.models))})
    return setup.model_copy(update={"model": named(setup.value("model"))})


def _use(setup: Setup, offers_all: bool) -> _Use:
    data = setup.for_fitting().value("data")
    # A model that is only named will get every column as it is, once its file has been opened.
    from engine.labs.bootstrap.lab import default_columns
    from engine.labs.bootstrap.result import BootstrapSetup

    data = data.for_user_model(None) if setup.user_models else data
    try:
        sheet = data.read()
    except SetupError:
        return _Use()
    offered = {column.name for column in sheet.columns if not (column.fault or is_identifier(column))}
    offered -= set(getattr(data, "exclude", ()))
    with suppress(SetupError):
        if isinstance(setup, BootstrapSetup):
            columns = setup.columns or default_columns(setup)
            use = _Use(
                {sheet.column(name, "").name for name in columns},
                settings={"columns": columns},
                is_default=False,
            )
        elif isinstance(data, ScoresData):
            scores = tuple(data.load().scores)
            use = _Use({data.target_column(sheet).name, *scores}, settings={"data.scores": scores})
        else:
            use = _use_in_fits(data)
        return replace(use, values=use.values | offered - use.groups, is_default=False) if offers_all else use
    # The setup is unfinished, and any of these may yet be chosen.
    return _Use(offered)


def _use_in_fits(data: TableData) -> _Use:
    table, sheet = data.load(), data.read()
    roles = (table.target, table.time_name, data.weight)
    use = _Use(
        {*table.features, *(sheet.column(name, "").name for name in roles if name and name != ROW_ORDER)}
    )
    defaults = {column.name for column in default_features(data, sheet, data.target_column(sheet))}
    use.settings = {"data.features": data.features or tuple(n for n in sheet.names if n in table.features)}
    if "repeated-subjects" in data.ignore_checks and table.times is None:
        # Without the subjects' column, their likeness could pass for drift.
        use.settings["data.ignore_checks"] = tuple(dict.fromkeys((*data.ignore_checks, "time-order")))
    if table.group_name in table.features and (data.is_as_given or table.group_name not in defaults):
        use.labels = {table.group_name}
        if not data.is_as_given:
            use.settings["data.categorical"] = (*data.categorical, table.group_name)
    elif table.group_name and table.group_name not in table.features:
        # A check knew the subjects by their names, which numbers will replace.
        use.groups = {table.group_name}
        use.settings |= {"data.group": table.group_name, "data.time": table.time_name}
    use.is_default = defaults == set(table.features) and not (
        data.exclude or use.groups or data.ignore_checks
    )
    return use


def _contents(data: FileData, use: _Use) -> dict[str, bytes]:
    """By the key of each file. One that cannot be read is left empty, to be reloaded."""
    empty = dict.fromkeys(data.files, b"")
    try:
        sheet = data.read()
    except SetupError:
        return empty
    columns = [column for column in sheet.columns if column.name in use.values | use.groups]
    if not columns:
        return empty
    count, has_test = len(columns[0].values), False
    if isinstance(data, TableData) and data.test:
        with suppress(SetupError):
            target = data.target_column(sheet)
            joined = with_test_rows(data, sheet, list(dict.fromkeys((target, *columns))))
            columns, has_test = [joined[column] for column in columns], True
    columns = [column if column.name in use.values else _numbered(column, data) for column in columns]
    columns = [_relabelled(column) if column.name in use.labels else column for column in columns]
    parts = {"path": slice(count), **({"test": slice(count, None)} if has_test else {})}
    known = {column.name: len(column.categories or ()) for column in sheet.columns}
    trained = {c.name: c.categories and c.categories[: known[c.name]] for c in columns}
    return empty | {
        key: as_file(
            [_part(c, rows, trained.get(c.name) if key == "path" else c.categories) for c in columns]
        )
        for key, rows in parts.items()
    }


def _part(column: Column, rows: slice, categories: tuple[str, ...] | None) -> Column:
    coded = column.coded and _part(column.coded, rows, categories)
    return replace(column, values=column.values[rows], categories=categories, coded=coded)


def _relabelled(column: Column) -> Column:
    """Still text, in the same order, so that a pipeline which encodes it gives the same numbers."""
    names = column.categories and tuple(f"S{place:07}" for place in range(len(column.categories)))
    return replace(column, categories=names, cause="") if column.cause != NAMED_AS_CODES else column


def contents_notice(lesson: Lesson) -> str:
    """What a file of the lesson holds of its tables, or "" if it has none."""
    tables, named = tables_of(trimmed(lesson)), dict[str, None]()
    for data in tables:
        with suppress(SetupError):
            named |= {quoted(c.name): None for c in data.read().columns if c.categories and is_identifier(c)}
    text = f"holds the columns of {listed(dict.fromkeys(data.label for data in tables))} that it uses"
    return (text + f", including {listed(named, 4)}" * bool(named) + ".") * bool(tables)


def _numbered(column: Column, data: FileData) -> Column:
    """In the same order, so that the groups fall into the same folds."""
    levels, taken = np.unique(column.present), numbers_among(listed_for(data.missing_values, EVERY_COLUMN))
    numbers = np.r_[np.setdiff1d(np.arange(1, len(levels) + len(taken) + 1), taken)[: len(levels)], np.nan]
    return Column(column.name, numbers[levels.searchsorted(column.values)])


def _on_files(setup: Setup, use: _Use, kept: _Use, contents: dict[str, bytes]) -> Setup:
    data: FileData = setup.value("data")
    settings = {} if use.is_default and kept.values | kept.groups == use.values else use.settings
    changes = {key.removeprefix("data."): value for key, value in settings.items() if key != "columns"}
    with suppress(SetupError):
        # From Python, these came as numbers, and a file's would be taken for codes.
        numbers = kept.values.difference(changes.get("categorical", ()))
        plain = (c.name for c in data.read().columns if not c.categories and c.name in numbers)
        changes["numeric"] = tuple(dict.fromkeys((*data.numeric, *filter(names_codes, plain))))
    data = _naming_only(data.changed(**changes), kept)
    for key, file in data.files.items():
        path = f"{EMBEDDED}{key}/{file.label}"
        data = data.with_file(key, path, Snapshot.of_bytes(path, contents[key]))
    return setup.changed(data=data, **({"columns": settings["columns"]} if "columns" in settings else {}))


def _naming_only(data: FileData, kept: _Use) -> FileData:
    """Without the settings about columns that are gone, or whose cells are."""
    with_values = {EVERY_COLUMN, *map(str.casefold, kept.values)}
    present = {ROW_ORDER, *with_values, *map(str.casefold, kept.groups)}
    changes: dict[str, Any] = {}
    for key, value in data:
        if key in _ONE_COLUMN and value and value.casefold() not in present:
            changes[key] = None
        elif key in _SEVERAL_COLUMNS and isinstance(value, dict):
            changes[key] = {name: cells for name, cells in value.items() if name.casefold() in with_values}
        elif key in _SEVERAL_COLUMNS and value and not key.startswith(("missing", "not_missing")):
            names = tuple(name for name in value if name.casefold() in with_values)
            changes[key] = names or type(data).model_fields[key].default
    return data.changed(**changes)
