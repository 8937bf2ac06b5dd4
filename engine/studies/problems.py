"""The problem that a source of data poses to an error study."""

from engine.data.base import Data, Table
from engine.data.simulated.base import SimulatedPlane, SimulatedRegression
from engine.studies.curves import CurveProblem
from engine.studies.errors import Problem
from engine.studies.pairs import PairProblem
from engine.studies.planes import PlaneProblem

# The capabilities of the sources whose error can be decomposed.
DECOMPOSABLE = (SimulatedRegression, SimulatedPlane, Table)


def problem_of(data: Data, along: str | None = None) -> Problem:
    """Raises SetupError if the data cannot be used. `along` is the feature over which a table is drawn."""
    assert isinstance(data, DECOMPOSABLE)
    if isinstance(data, Table):
        return PairProblem.of(data, along)
    data.evaluation_points()
    return CurveProblem(data) if isinstance(data, SimulatedRegression) else PlaneProblem(data)
