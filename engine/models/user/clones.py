"""Readying a clone of the user's estimator for one fit, without changing what it computes."""

from collections.abc import Iterator, Mapping
from typing import Any

from engine.models.sample import weight_parameter
from engine.models.user.parameters import package_of
from engine.task import Integers

_CATBOOST_QUIET = {"thread_count": 1, "allow_writing_files": False}
_CATBOOST_CHATTER = ("verbose", "silent", "logging_level")


def parts_of(value: Any) -> Iterator[Any]:
    """The value and all that it is built from: steps, splitters, and the candidates of a search."""
    yield value
    if hasattr(value, "get_params") and not isinstance(value, type):
        value = value.get_params(deep=False)
    if isinstance(value, Mapping | list | tuple):
        for inner in value.values() if isinstance(value, Mapping) else value:
            yield from parts_of(inner)


def readied(estimator: Any, seed: int, keeps_jobs: bool) -> Any:
    """Seeds what is unseeded, and fits on one core and without chatter. The fits run side by side."""
    for part in list(parts_of(estimator)):
        if hasattr(part, "get_params") and not isinstance(part, type):
            if changes := _changes(part, seed, keeps_jobs):
                part.set_params(**changes)
        elif hasattr(part, "get_n_splits") and getattr(part, "random_state", 0) is None:
            part.random_state = seed if getattr(part, "shuffle", True) else None
    return estimator


def _changes(estimator: Any, seed: int, keeps_jobs: bool) -> dict[str, Any]:
    values, package = estimator.get_params(deep=False), package_of(estimator)
    changes: dict[str, Any] = {"random_state": seed} if values.get("random_state", 0) is None else {}
    if "n_jobs" in values and not keeps_jobs and (values["n_jobs"] or package in ("lightgbm", "xgboost")):
        changes["n_jobs"] = 1
    if package == "lightgbm" and values.keys().isdisjoint(("verbose", "verbosity")):
        changes["verbose"] = -1
    if package == "catboost":
        changes |= _CATBOOST_QUIET | (
            {"verbose": False} if values.keys().isdisjoint(_CATBOOST_CHATTER) else {}
        )
    return changes


def split_by_groups(estimator: Any, x: Any, y: Any, groups: Integers) -> None:
    """Gives each outermost splitter that needs groups, such as GroupKFold, its splits of these rows.

    That works at any depth of a pipeline, whether or not metadata routing is on.
    """
    searches = [part for part in parts_of(estimator) if _needs_groups(getattr(part, "cv", None))]
    inner = {id(part) for search in searches for part in list(parts_of(search))[1:]}
    for search in searches:
        if id(search) not in inner:
            search.cv = list(search.cv.split(x, y, groups))


def _needs_groups(splitter: Any) -> bool:
    routing = getattr(splitter, "get_metadata_routing", None)
    return bool(routing and routing().consumes("split", ["groups"]))


def weights_name(estimator: Any) -> str | None:
    """The name under which its `fit` takes row weights, or None if it takes none."""
    from inspect import Parameter, signature

    from sklearn import get_config

    if get_config()["enable_metadata_routing"]:
        return "sample_weight"
    name, last = weight_parameter(estimator), estimator
    while hasattr(last, "steps"):
        last = last.steps[-1][1]
    parameters = signature(last.fit).parameters
    if "sample_weight" in parameters:
        return name
    # A search, or a transformed target, hands what it is given to the estimator inside.
    inner = getattr(last, "estimator", None) or getattr(last, "regressor", None)
    if all(each.kind != Parameter.VAR_KEYWORD for each in parameters.values()):
        return None
    inner_name = "sample_weight" if inner is None else weights_name(inner)
    return inner_name and name.removesuffix("sample_weight") + inner_name
