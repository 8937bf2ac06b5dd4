"""The `along` setting of the labs that draw a table's fits as curves."""

from typing import Any

from engine.data import Data
from engine.data.base import FormHints
from engine.labs.base.lab import is_other_problem
from engine.settings import setting
from engine.studies.errors import Problem
from engine.studies.pairs import PairProblem


def along_setting() -> Any:
    return setting(
        None, "Plot along", "On a table, the feature over which the fits are drawn", editor="option"
    )


def along_hints(problem: Problem) -> FormHints:
    if not isinstance(problem, PairProblem) or len(problem.table.features) == 1:
        return FormHints(hidden=frozenset({"along"}))
    return FormHints(
        {"along": {name: name for name in problem.table.features}}, {"along": problem.drawn_feature}
    )


def is_along_outdated(along: str | None, old: Data, new: Data) -> bool:
    features = getattr(new, "features", None)
    return is_other_problem(old, new) or (
        features != getattr(old, "features", None) and along not in (features or ())
    )
