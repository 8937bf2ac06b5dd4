"""The caller's model, X, y and what goes with them, as a lab's setup."""

from collections.abc import Mapping, Sized
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np

from engine.api import find_lab
from engine.data.base import Table
from engine.data.tables.columns import Column, find_name
from engine.data.tables.frames import FrameSnapshot, column_of, columns_of
from engine.data.tables.sheet import Sheet
from engine.data.tables.sparse import SparseRows
from engine.document.user_models import setup_with_models
from engine.evaluation.scorers import metric_settings
from engine.labs.base.model_list import distinct_names
from engine.labs.base.setup import Setup
from engine.messages import SetupError
from engine.models.user.blueprint import FitParameters, check_shipping
from engine.models.user.model import UserModel
from engine.settings import as_group, nested
from engine.task import TrainTest

_MAX_SPLITS = 10_000
# The keys under "data" that name a column, and the arguments that give them.
_ROLES = {"target": "y", "group": "groups", "time": "time", "weight": "sample_weight"}


@dataclass(frozen=True, eq=False)
class Given:
    """The arguments of `bvlab.run` that are the caller's own objects."""

    model: Any = None
    X: Any = None
    y: Any = None
    groups: Any = None
    time: Any = None
    cv: Any = None
    sample_weight: Any = None
    params: Mapping[str, Any] | None = None


def setup_of(lab: str, settings: Mapping[str, Any], given: Given) -> Setup:
    """Raises SetupError."""
    tree, kind = nested(settings), find_lab(lab).setup
    if hasattr(tree.get("method"), "get_n_splits"):
        given = replace(given, cv=tree.pop("method"))
    if tree.get("metric") is not None and "scorer" in kind.model_fields:
        tree |= metric_settings(tree.pop("metric"))
    models = _named(given.model)
    if given.params and not models:
        raise SetupError("params", "go to the fit of your own model, and none is given.")
    params = _fit_parameters(given)
    theirs = _told_apart([UserModel.of(model, params, label) for label, model in models])
    if all(getattr(given, name) is None for name in ("X", "cv", *_ROLES.values())):
        return setup_with_models(kind, tree, theirs).with_snapshot()
    (sheet, names), data = _table(given), as_group("data", tree.get("data", {}))
    if "path" in data or "test" in data:
        raise SetupError("X", "cannot be given together with a file. For a test set of your own, give cv.")

    def setup_on(sheet: Sheet) -> Setup:
        snapshot = FrameSnapshot(sheet)
        ours = names | {"kind": "table", "path": snapshot.path, "snapshot": snapshot}
        exclude = {"exclude": (*names.get("exclude", ()), *data.get("exclude", ()))}
        return setup_with_models(kind, tree | {"data": ours | data | exclude}, theirs).with_snapshot()

    if given.cv is None:
        return setup_on(sheet)
    # As in scikit-learn, a number of folds is stratified if the task is to tell classes apart.
    plain = setup_on(sheet).for_fitting().data if isinstance(given.cv, Integral) else None
    has_classes = isinstance(plain, Table) and plain.load().labels is not None
    columns = {key: sheet.column(names[key], key) for key in ("target", "group") if key in names}
    return setup_on(replace(sheet, splits=_splits(given, has_classes, **columns)))


def check_sendable(setup: Setup) -> None:
    """Raises SetupError if the model or the scorer cannot go to another process."""
    for blueprint in filter(None, (model.blueprint for model in setup.user_models)):
        check_shipping(blueprint.shipped, "model")
    if scorer := getattr(setup, "scorer", None):
        check_shipping(scorer.function, "metric")


def _named(given: Any) -> list[tuple[str, Any]]:
    if isinstance(given, Mapping):
        return [(str(name), model) for name, model in given.items()]
    return [
        ("", model) for model in (given if isinstance(given, list | tuple) else [given]) if model is not None
    ]


def _told_apart(models: list[UserModel]) -> list[UserModel]:
    """A saved lesson needs a label for each of several, or one model file could stand for them all."""
    if len(models) < 2:
        return models
    return [model.changed(label=name) for model, name in zip(models, distinct_names(models), strict=True)]


def _fit_parameters(given: Given) -> FitParameters:
    """As in `cross_validate`, one that has as many values as X has rows is split with them."""
    if not given.params or given.X is None:
        return FitParameters(dict(given.params or {}))
    rows = given.X.shape[0] if hasattr(given.X, "shape") else len(given.X)
    by_row = {
        name: value
        for name, value in given.params.items()
        if isinstance(value, Sized) and not isinstance(value, str | Mapping) and len(value) == rows
    }
    return FitParameters({name: v for name, v in given.params.items() if name not in by_row}, by_row)


def _table(given: Given) -> tuple[Sheet, dict[str, Any]]:
    """With the keys under "data" that name its columns."""
    X, y = given.X, given.y
    if X is None or y is None:
        raise SetupError("X" if X is None else "y", "is needed: give both X and y.")
    sparse = SparseRows.of(X) if hasattr(X, "tocsr") else None
    (columns, form), names = columns_of(sparse or X), dict[str, Any]()
    index = X.index if hasattr(X, "iloc") else None
    for key, argument in _ROLES.items():
        values = getattr(given, argument)
        if isinstance(values, str):
            named = columns[find_name(values, [column.name for column in columns], argument)]
            names[key] = named.name
            # As a feature it stays a category, so its order needs a column of its own.
            values = named.original[1] if key == "time" and named.categories and named.original else None
        if values is not None:
            if index is not None and hasattr(values, "iloc") and _is_reordered(index, values.index):
                cure = f"Give {argument}.loc[X.index], or {argument}.to_numpy() if they match by position."
                raise SetupError(argument, f"has the rows of X in another order. {cure}")
            columns.append(column_of(values, argument, columns))
            names[key] = columns[-1].name
            names |= {"exclude": (columns[-1].name,)} if key == "time" else {}
    if (
        index is not None
        and "time" not in names
        and (index.dtype.kind == "M" or hasattr(index, "to_timestamp"))
    ):
        # It is no feature, but the target may drift with it.
        columns.append(replace(column_of(index.rename(index.name or "index"), "X", columns), is_index=True))
    return Sheet(
        tuple(columns), sparse.notices if sparse else (), form=form, index=index, sparse=sparse
    ), names


def _is_reordered(index: Any, other: Any) -> bool:
    return len(index) == len(other) and not index.equals(other) and bool(index.isin(other).all())


def _splits(
    given: Given, has_classes: bool, target: Column, group: Column | None = None
) -> tuple[TrainTest, ...]:
    from sklearn.model_selection import check_cv

    # Classes and groups are coded in their sorted order, so a splitter deals them as it would the originals.
    y = np.nan_to_num(target.values, nan=-1)
    splits: list[TrainTest] = []
    try:
        splitter = check_cv(given.cv, y, classifier=has_classes)
        for split in splitter.split(given.X, y, *([] if group is None else [group.values])):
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
