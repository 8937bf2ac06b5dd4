"""Which models have a quicker route. A stand-in serves one fit, and is never shown, saved or applied."""

from engine.models.base import Model
from engine.models.families.forest import Forest
from engine.models.families.kernel import Kernel
from engine.models.families.knn import Neighbours
from engine.models.families.linear import Linear
from engine.studies.shortcuts.forest import PresortedForest
from engine.studies.shortcuts.kernel import CholeskyKernel
from engine.studies.shortcuts.neighbours import BaggedNeighbours, PartitionedNeighbours
from engine.task import Task

# The rows, and the rows × columns², up to which a fold's whole curve takes numpy about 50 ms.
_QUICK_NEIGHBOUR_ROWS, _QUICK_NEIGHBOUR_WIDTH = 2_000, 200
_QUICK_LINEAR_ROWS, _QUICK_LINEAR_WORK = 20_000, 1e7


def stand_in(model: Model, task: Task) -> Model:
    """`model`, or one that gives its predictions sooner."""
    # A rare category's column is stretched so much in a bag that no shortlist would hold.
    if type(model) is Neighbours and model.bags and not (model.select or task.categorical):
        return BaggedNeighbours(k=model.k, rounds=model.bags)
    if type(model) is Forest:
        return PresortedForest(**dict(model))
    return CholeskyKernel(**dict(model)) if type(model) is Kernel else model


def numpy_stand_in(model: Model, task: Task, n: int) -> Model | None:
    """One that is fitted to n rows in a moment, and without loading scikit-learn, if there is one."""
    if task.categorical or task.has_missing or model.bags or model.select:
        return None
    if type(model) is Neighbours and n <= _QUICK_NEIGHBOUR_ROWS and task.width <= _QUICK_NEIGHBOUR_WIDTH:
        return PartitionedNeighbours(k=model.k)
    is_small = n <= _QUICK_LINEAR_ROWS and n * task.width**2 <= _QUICK_LINEAR_WORK
    return model if type(model) is Linear and model.is_weighted and is_small and not task.classes else None
