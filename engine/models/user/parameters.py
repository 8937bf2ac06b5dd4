"""An estimator's numeric parameters, as settings that can be shown and swept."""

import inspect
import math
from collections import Counter
from dataclasses import replace
from numbers import Integral, Real
from typing import Any

import numpy as np

from engine.settings import Key

# Parameters whose meaning libraries agree on: whether larger is more flexible, and values to try.
# The first of them that a model has is its complexity.
_KNOWN: dict[str, tuple[int, tuple[float, ...]]] = {
    "n_neighbors": (-1, (1, 2, 3, 5, 10, 15, 25, 50)),
    "num_leaves": (1, (2, 4, 8, 16, 31, 64, 128)),
    "max_depth": (1, (1, 2, 3, 4, 6, 8, 12)),
    "depth": (1, (1, 2, 3, 4, 6, 8, 10)),
    "C": (1, (0.001, 0.01, 0.1, 1.0, 10.0, 100.0)),
    "alpha": (-1, (0.0001, 0.001, 0.01, 0.1, 1.0, 10.0, 100.0, 1000.0)),
    "degree": (1, (1, 2, 3)),
    "n_estimators": (1, (5, 10, 25, 50, 100, 200, 400)),
    "iterations": (1, (10, 25, 50, 100, 200, 500, 1000)),
    "learning_rate": (1, (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5)),
    "max_leaf_nodes": (1, (2, 4, 8, 16, 31, 64, 128)),
    "min_samples_leaf": (-1, (1, 2, 5, 10, 20, 50)),
    "min_child_samples": (-1, (1, 2, 5, 10, 20, 50)),
    "reg_lambda": (-1, (0.0, 0.01, 0.1, 1.0, 10.0, 100.0)),
    "l2_leaf_reg": (-1, (0.1, 1.0, 3.0, 10.0, 30.0, 100.0)),
    "reg_alpha": (-1, (0.0, 0.01, 0.1, 1.0, 10.0, 100.0)),
    "gamma": (0, (0.0001, 0.001, 0.01, 0.1, 1.0, 10.0)),
}
_SHARES = ("subsample", "colsample_bytree", "colsample_bylevel", "colsample_bynode", "max_features")
# XGBoost reports None for a parameter that is left at its default.
_XGBOOST_DEFAULTS = {
    "n_estimators": 100,
    "max_depth": 6,
    "learning_rate": 0.3,
    "reg_lambda": 1.0,
    "reg_alpha": 0.0,
    "subsample": 1.0,
    "colsample_bytree": 1.0,
    "min_child_weight": 1.0,
}
_CATBOOST_DEPTH = 6
_NOT_SHOWN = (
    "random_state",
    "random_seed",
    "n_jobs",
    "thread_count",
    "verbose",
    "verbosity",
    "cache_size",
    "leaf_size",
    "sparse_threshold",
    "subsample_for_bin",
)
_FACTORS = (0.1, 0.2, 0.5, 1, 2, 5, 10)
_MAX_PROMINENT = 3


def parameter_keys(estimator: Any) -> dict[str, Key]:
    """Its complexity comes first. A default of None stands for a given value that is no number."""
    values = _values(estimator)
    keys = []
    for name, value in values.items():
        path, _, short = name.rpartition("__")
        owner = values.get(path, estimator)
        if key := _key(name, short, value, owner):
            if _is_superseded(owner, short):
                key = replace(key, editor="none", flexibility=0)
            keys.append(replace(key, flexibility=0) if _only_prepares(name, values) else key)
    # A search sets the parameters of the estimator inside it, whatever they were.
    searches = tuple(
        name.rpartition("param_")[0] + "estimator__"
        for name in values
        if name.endswith(("param_grid", "param_distributions"))
    )
    keys = [
        replace(key, editor="none", flexibility=0) if key.name.startswith(searches) else key for key in keys
    ]
    ranks = {name: rank for rank, name in enumerate(_KNOWN)}
    # Among equals, the last step of a pipeline leads.
    keys.reverse()
    keys.sort(key=lambda key: (not key.flexibility, ranks.get(key.label, len(ranks))))
    prominent = [
        key.name
        for place, key in enumerate(keys)
        if key.editor != "none" and (not key.rare or (place == 0 and key.flexibility))
    ]
    repeats = Counter(key.label for key in keys)
    return {
        key.name: replace(
            key,
            label=key.name if repeats[key.label] > 1 else key.label,
            rare=key.name not in prominent[:_MAX_PROMINENT],
            is_penalty=place == 0 and key.label == "alpha" and bool(key.flexibility),
        )
        for place, key in enumerate(keys)
    }


def _values(estimator: Any) -> dict[str, Any]:
    """`get_params`, with CatBoost's depth, which it leaves out unless it was set."""
    values = dict(estimator.get_params())
    for path, part in [("", estimator), *((f"{name}__", value) for name, value in values.items())]:
        if package_of(part) == "catboost" and f"{path}max_depth" not in values:
            values.setdefault(f"{path}depth", _CATBOOST_DEPTH)
    return values


def _is_superseded(owner: Any, short: str) -> bool:
    """From scikit-learn 1.10, LogisticRegression has both C and alpha, and takes only one of them."""
    if short not in ("C", "alpha") or not (hasattr(owner, "C") and hasattr(owner, "alpha")):
        return False
    return (short == "C") == isinstance(owner.C, str)


def _only_prepares(name: str, values: dict[str, Any]) -> bool:
    """Whether it belongs to a step such as an imputer or a selector. A degree makes a fit more flexible."""
    path = name.split("__")
    owners = (values.get("__".join(path[:end])) for end in range(1, len(path)))
    return path[-1] != "degree" and any(hasattr(o, "transform") and not hasattr(o, "predict") for o in owners)


def package_of(estimator: Any) -> str:
    """The library of its class, or of the class that it inherits."""
    packages = [base.__module__.partition(".")[0] for base in type(estimator).__mro__]
    return next((name for name in packages if name in ("xgboost", "lightgbm", "catboost")), packages[0])


def _key(name: str, short: str, given: Any, owner: Any) -> Key | None:
    value: Any = _XGBOOST_DEFAULTS.get(short) if given is None and package_of(owner) == "xgboost" else given
    # scikit-learn declares what each parameter may be. Other libraries do not.
    allowed = (
        getattr(owner, "_parameter_constraints", {}).get(short)
        if type(owner).__module__.startswith("sklearn.")
        else None
    )
    allowed = allowed if isinstance(allowed, list) else None
    ranges = [rule for rule in allowed or () if hasattr(rule, "closed")]
    is_number = isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)
    is_unlimited = short in ("max_depth", "max_leaf_nodes") and (value is None or (is_number and value < 0))
    if not (
        is_number
        or (ranges and (value is None or isinstance(value, str)))
        or (value is None and allowed is None)
    ):
        return None
    usual = getattr(inspect.signature(type(owner)).parameters.get(short), "default", None)
    flexibility, grid = _KNOWN.get(short, (0, ()))
    if len(ranges) == 1:
        is_integer = ranges[0].type is Integral
    else:
        is_integer = isinstance(value if is_number else (*grid, 0.0)[0], Integral) and not isinstance(
            usual, float
        )
    default = None if is_unlimited or not is_number else int(value) if is_integer else float(value)
    rule = next((rule for rule in ranges if (rule.type is Integral) == is_integer), None)
    if short == "alpha" and rule and rule.right == 1:
        flexibility, grid = 0, ()  # A quantile here, and no penalty.
    is_share = not is_integer and (short in _SHARES or bool(rule and (rule.left, rule.right) == (0, 1)))
    values = _grid(grid, default, is_integer, is_share)
    values = [v for v in values if rule is None or rule.is_satisfied_by(v)]
    positive = [v for v in values if v > 0]
    has_slider = len(positive) > 1 and (default is not None or is_unlimited)
    is_shown = short not in _NOT_SHOWN and (default is not None or bool(grid))
    return Key(
        name,
        "integer" if is_integer else "number",
        default,
        default is None or None in (allowed or ()),
        short,
        f"The estimator's parameter {name}",
        low=rule.left
        if rule and rule.closed in ("left", "both")
        else 2
        if short == "num_leaves"
        else min(values, default=None)
        if has_slider and rule is None and 0 in values
        else None,
        slider=(min(positive), max(positive)) if has_slider else None,
        log=len(positive) > 1 and max(positive) > 20 * min(positive),
        rare=given is None or not is_number or given == usual,
        unset="unlimited"
        if short in ("max_depth", "max_leaf_nodes")
        else str(value if default is None else None),
        editor=None if is_shown else "none",
        flexibility=flexibility,
        grid=(*values, *[None] * (default is None)),
    )


def _grid(known: tuple[float, ...], value: float | None, is_integer: bool, is_share: bool) -> list[float]:
    """The given value is among them, so that moving the marker back to it needs no refit."""
    if known:
        spread = list(known)
    elif is_share:
        spread = np.linspace(0.1, 1, 10).tolist()
    else:
        spread = [abs(value or 1) * factor for factor in _FACTORS]
    rounded = [max(round(v), 1) if is_integer else float(f"{v:.3g}") for v in spread]
    return sorted({*rounded, *([] if value is None else [value])})
