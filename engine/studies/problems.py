"""The problem that each kind of data poses to an error study."""

from collections.abc import Callable
from typing import Any

from engine.data import Data
from engine.studies.curves import CurveProblem
from engine.studies.errors import Problem
from engine.studies.pairs import PairProblem
from engine.studies.planes import PlaneProblem

PROBLEMS: dict[str, Callable[[Any, str | None], Problem]] = {
    "formula": CurveProblem.of,
    "classes": PlaneProblem.of,
    "table": PairProblem.of,
}


def problem_of(data: Data, along: str | None = None) -> Problem:
    """Raises SetupError if the data cannot be used. `along` is the feature over which a table is drawn."""
    return PROBLEMS[data.kind](data, along)
