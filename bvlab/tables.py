"""X, y and what goes with them, as the settings of a table."""

from typing import Any

import numpy as np

from engine import SetupError
from engine.data.tables.columns import Column, find_name
from engine.data.tables.frames import FrameSnapshot, column_of, columns_of
from engine.data.tables.sheet import Sheet
from engine.stats.splits import TrainTest

_MAX_SPLITS = 10_000


def table_settings(X: Any, y: Any, groups: Any, time: Any, cv: Any) -> dict[str, Any]:
    """The keys under "data". `y`, `groups` and `time` are values, or the name of a column of X."""
    if X is None or y is None:
        raise SetupError("X" if X is None else "y", "is needed: give both X and y.")
    if (
        hasattr(X, "iloc")
        and hasattr(y, "iloc")
        and len(X) == len(y)
        and not X.index.equals(y.index)
        and X.index.isin(y.index).all()
    ):
        raise SetupError(
            "y",
            "has the rows of X in another order. Give y.loc[X.index], or y.to_numpy() if they "
            "match by position.",
        )
    columns, form = columns_of(X)
    settings: dict[str, Any] = {"kind": "table"}
    for key, argument, given in (("target", "y", y), ("group", "groups", groups), ("time", "time", time)):
        if isinstance(given, str):
            settings[key] = columns[find_name(given, [column.name for column in columns], argument)].name
        elif given is not None:
            columns.append(column_of(given, argument, columns))
            settings[key] = columns[-1].name
            settings |= {"exclude": (columns[-1].name,)} if key == "time" else {}
    named = {column.name: column for column in columns}
    splits = (
        () if cv is None else _splits(cv, X, named[settings["target"]], named.get(settings.get("group", "")))
    )
    snapshot = FrameSnapshot(Sheet(tuple(columns), form=form, splits=splits))
    return settings | {"path": snapshot.path, "snapshot": snapshot}


def _splits(cv: Any, X: Any, target: Column, group: Column | None) -> tuple[TrainTest, ...]:
    from sklearn.model_selection import check_cv

    y = np.nan_to_num(target.values, nan=-1)
    splits: list[TrainTest] = []
    try:
        splitter = check_cv(cv, y, classifier=True)
        for split in splitter.split(X, y, *([] if group is None else [group.values])):
            train, test = (np.arange(len(y))[part] for part in split)
            if np.isin(test, train).any() or len(splits) == _MAX_SPLITS:
                raise ValueError(
                    f"it needs {_MAX_SPLITS:,} splits at most, none of which tests on its training rows"
                )
            splits.append((train, test))
    except (ValueError, TypeError, IndexError) as error:
        raise SetupError("cv", f"{str(error).rstrip('.')}.") from error
    if not splits:
        raise SetupError("cv", "it gives no splits.")
    return tuple(splits)
