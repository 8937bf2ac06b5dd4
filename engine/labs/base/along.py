"""The `along` setting of the labs that draw fits to several features as curves."""

from typing import Any

from engine.data.base import Data, FormHints
from engine.data.simulated.base import Simulated
from engine.settings import setting
from engine.studies.errors import Problem


def along_setting() -> Any:
    return setting(
        None, "Plot along", "With several features, the one over which the fits are drawn", editor="option"
    )


def along_hints(problem: Problem) -> FormHints:
    if not problem.drawn_features:
        return FormHints(hidden=frozenset({"along"}))
    options = {name: name for name in problem.drawn_features}
    return FormHints({"along": options}, {"along": problem.drawn_feature})


def is_along_outdated(along: str | None, old: Data, new: Data) -> bool:
    if along and isinstance(new, Simulated) and along not in new.input_names:
        return True
    features = new.chosen_features
    return old.problem != new.problem or (features != old.chosen_features and along not in (features or ()))
