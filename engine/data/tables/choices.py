"""Which columns of a table are its features, whether its target holds classes, and what to say of them."""

from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np

from engine.data.tables.columns import Column
from engine.data.tables.identifiers import is_identifier
from engine.data.tables.sheet import Sheet
from engine.data.tables.table_settings import TableSettings
from engine.messages import Fix, Notice, SetupError, counted, quoted
from engine.task import Floats

_MAX_ASSUMED_CLASSES = 10


def default_features(data: TableSettings, sheet: Sheet, target: Column) -> list[Column]:
    """The user's own model gets identifiers and empty columns too, as it may use or expect them."""
    left_out = {target.name, *excluded(data, sheet)}
    others = [column for column in sheet.columns if column.name not in left_out]
    others = [column for column in others if not column.is_index]
    return [c for c in others if data.is_as_given or c.fault or (len(c.present) and not is_identifier(c))]


def excluded(data: TableSettings, sheet: Sheet) -> Collection[str]:
    """The names of the group, of the weight and of the columns in `exclude`."""
    named = [("data.group", data.group), ("data.weight", data.weight)]
    named += [("data.exclude", name) for name in data.exclude]
    return {sheet.column(name, key).name for key, name in named if name is not None}


def chosen_features(data: TableSettings, sheet: Sheet, target: Column) -> tuple[list[Column], list[Notice]]:
    notices, left_out = [], excluded(data, sheet)
    offered = [column for column in sheet.columns if column.name not in left_out]
    if data.features is None:
        chosen = default_features(data, sheet, target)
        for column in (c for c in set(offered) - {target, *chosen} if is_identifier(c) and not c.is_date):
            cause = column.cause or "looks like an identifier or free text"
            text = f"{quoted(column.name)} {cause}{'. It' if column.cause else ', so it'} is left out."
            for_others = f"{quoted(column.name)} is left out."
            notices.append(Notice("identifier-column", text, column.name, for_others=for_others))
        for column in (c for c in offered if not (c.fault or len(c.present) or c in chosen)):
            text = f"{quoted(column.name)} has no values, so it is left out."
            notices.append(Notice("empty-column", text, column.name))
        for column in (
            c for c in chosen if data.is_as_given and not c.fault and c.original is None and is_identifier(c)
        ):
            text = (
                f"{quoted(column.name)} looks like an identifier or free text. Your model gets it all "
                "the same."
            )
            notices.append(
                Notice(
                    "kept-identifier",
                    text,
                    column.name,
                    Fix("Leave it out", {"data.exclude": (*data.exclude, column.name)}),
                )
            )
    else:
        for role, name in (("group", data.group), ("weight", data.weight)):
            if name is not None and name.casefold() in map(str.casefold, data.features):
                raise SetupError("data.features", f"{quoted(name)} is the {role}, so it cannot be a feature.")
        chosen = list({sheet.column(name, "data.features") for name in data.features} & set(offered))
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


def holds_classes(data: TableSettings, target: Column, values: Floats) -> tuple[bool, tuple[Notice, ...]]:
    """Whether the target holds classes, and a notice if that is a guess."""
    name = quoted(target.name)
    if data.task == "regression" and target.categories is not None:
        raise SetupError("data.task", f"{name} {target.cause or 'holds text'}, so it can only be classified.")
    distinct = np.unique(values)
    if len(distinct) < 2:
        raise SetupError("data.target", f"{name} has the same value in every row.")
    if data.transform and (data.task == "classification" or target.categories is not None):
        raise SetupError("data.transform", f"{name} holds classes, which have no logarithm.")
    if data.transform:
        if distinct[0] <= 0:
            count = counted(int((values <= 0).sum()), "row")
            raise SetupError("data.transform", f"{name} is 0 or less in {count}, so it has no logarithm.")
        return False, ()
    if data.task:
        return data.task == "classification", ()
    if target.categories is not None or len(distinct) == 2 or data.positive is not None:
        return True, ()
    if len(distinct) > min(_MAX_ASSUMED_CLASSES, len(values) / 3) or np.any(distinct != np.round(distinct)):
        return False, ()
    text = f"{name} is taken as {len(distinct)} classes. If it is a quantity, set the task to regression."
    return True, (Notice("assumed-task", text, target.name),)


def feature_notices(feature: Column, max_categories: int) -> Iterator[Notice]:
    name, levels = quoted(feature.name), len(feature.categories or ())
    if levels > max_categories:
        text = f"{name} has {levels:,} values. All but the commonest {max_categories - 1} count as one."
        yield Notice("merged-categories", text, feature.name)
    if 2 * len(feature.present) < (rows := len(feature.values)):
        text = f"{name} has a value in only {len(feature.present):,} of the {rows:,} rows."
        yield Notice("mostly-missing", text, feature.name)


def group_notices(group: Column) -> Iterator[Notice]:
    """Only what may have merged groups or made one up. That they are read as labels goes without saying."""
    for notice in (each for each in group.notices if each.code not in ("assumed-type", "assumed-unit")):
        yield replace(notice, for_others=f"Some values of {quoted(group.name)} may be slips.")
    if group.categories is None and np.abs(group.present).max(initial=0) >= 2**53:
        text = (
            f"{quoted(group.name)} is stored as numbers too long to keep every digit, so groups may have "
            "merged. Store it as text."
        )
        yield Notice("merged-categories", text, group.name)


def gap_notices(x: Floats, numeric: int, is_as_given: bool) -> tuple[Notice, ...]:
    if is_as_given:
        text = (
            f"Your model gets {counted(int(np.isnan(x).sum()), 'missing cell')} as gaps. The built-in "
            "models fill them."
        )
        return (Notice("imputed-values", text),) * bool(np.isnan(x).any())
    numbers, words = (int(np.isnan(part).sum()) for part in np.split(x, [numeric], axis=1))
    texts = {
        f"The training median fills {counted(numbers, 'missing number')}.": numbers,
        f"Missing counts as a category of its own, in {counted(words, 'cell')}.": words,
    }
    return tuple(Notice("imputed-values", text) for text, count in texts.items() if count)
