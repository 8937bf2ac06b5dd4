"""Early stopping for LightGBM, XGBoost and CatBoost, on rows that are held out from each training set."""

from collections.abc import Mapping
from copy import deepcopy
from inspect import signature
from typing import Any

import numpy as np

from engine.models.sample import Sample, weight_parameter
from engine.models.user.parameters import package_of
from engine.task import Flags

_HELD_SHARE = 0.15
_ROUNDS = "early_stopping_rounds", "early_stopping_round", "early_stopping", "n_iter_no_change", "od_wait"
_WEIGHTS = {"lightgbm": "eval_sample_weight", "xgboost": "sample_weight_eval_set", "catboost": None}
# Rows of the user's own choosing may be among those that are tested, so they are never passed on.
_THEIRS = "eval_set", "eval_X", "eval_y", "eval_names", *filter(None, _WEIGHTS.values())


def stops_early(estimator: Any, arguments: Mapping[str, Any]) -> bool:
    """`arguments` are those for its `fit`."""
    last = _steps(estimator)[-1]
    if package_of(last) not in _WEIGHTS:
        return False
    values = last.get_params() | {name.rpartition("__")[2]: value for name, value in arguments.items()}
    has_callback = any("EarlyStopping" in type(each).__name__ for each in values.get("callbacks") or ())
    has_rounds = any((values.get(name) or 0) > 0 for name in _ROUNDS)
    return has_callback or has_rounds or any(values.get(name) is not None for name in _THEIRS)


def held_out(sample: Sample) -> Flags:
    """The newest rows, or else whole groups, or an even share of each class."""
    count, rng = len(sample.y), np.random.default_rng(sample.seed)
    units = np.arange(count) if sample.groups is None else np.unique(sample.groups, return_inverse=True)[1]
    if sample.task.is_in_time:
        is_held = np.arange(count) >= min((1 - _HELD_SHARE) * count, count - 1)
    else:
        order = rng.permutation(units.max() + 1)
        if sample.task.classes and sample.groups is None:
            order = order[sample.y[order].argsort(kind="stable")]
        step = min(round(1 / _HELD_SHARE), len(order))
        is_held = np.isin(units, order[step - 1 :: step])
    # No class may be lost to the fit.
    lost = np.setdiff1d(sample.y, sample.y[~is_held]) if sample.task.classes else ()
    return is_held & ~np.isin(units, units[np.isin(sample.y, lost)])


def with_held_rows(
    estimator: Any, arguments: Mapping[str, Any], fitted_to: tuple[Any, Any], held: tuple[Any, Any, Any]
) -> dict[str, Any]:
    """The `arguments`, with the `held` inputs, targets and weights to stop by."""
    from sklearn.base import clone

    *before, last = _steps(estimator)
    (x, y), (held_x, held_y, weights) = fitted_to, held
    for step in map(clone, before):
        # A pipeline hands these rows to its last step as they are, so they are prepared here.
        x = step.fit_transform(x, y)
        held_x = step.transform(held_x)
    # LightGBM 4.7 renames them.
    is_renamed = "eval_X" in signature(last.fit).parameters
    ours: dict[str, Any] = (
        {"eval_X": held_x, "eval_y": held_y} if is_renamed else {"eval_set": [(held_x, held_y)]}
    )
    if weights is not None and (name := _WEIGHTS[package_of(last)]):
        ours[name] = [weights]
    if package_of(last) == "xgboost":
        ours["verbose"] = False
    prefix = weight_parameter(estimator).removesuffix("sample_weight")
    # Callbacks remember their best round.
    theirs = {n: deepcopy(v) for n, v in arguments.items() if n.rpartition("__")[2] not in _THEIRS}
    return theirs | {prefix + name: value for name, value in ours.items()}


def _steps(estimator: Any) -> list[Any]:
    if not hasattr(estimator, "steps"):
        return [estimator]
    return [part for _, step in estimator.steps if step not in (None, "passthrough") for part in _steps(step)]
