"""Drawing and pacing the training sets of simulated data that has several inputs."""

import numpy as np

from engine.data.simulated.base import Simulated
from engine.models.batch import Cost
from engine.models.fitting import model_seed
from engine.models.stack import Stack
from engine.models.stacked.fitting import stack_cost
from engine.studies.errors import ErrorStudy
from engine.studies.pacing import Pace
from engine.task import Floats


def draw_stack(
    data: Simulated, seed: int, runs: range, n: int, query: Floats, is_for_ranking: bool = False
) -> Stack:
    seeds = np.array([model_seed(seed, run) for run in runs])
    return Stack(*data.training_sets(seed, runs, n), query, data.learning_task, seeds, runs, is_for_ranking)


def stack_pace(study: ErrorStudy, points: int) -> Pace:
    """For fits that are asked at that many points, and at their own inputs."""
    task, groups = study.problem.task, list(study.by_size())
    costs = [stack_cost(models, task, n, points + n) for n, models in groups]
    # Another metric is worked out fit by fit, which takes longer than the fitting.
    if study.metric or not all(costs):
        return Pace()
    drawing = sum(5e-5 + 2e-8 * n * max(task.width, 16) for n, _ in groups)
    cost = sum(filter(None, costs), Cost(1e-3, drawing + 4e-9 * points * len(study.cases)))
    values = points * len(study.cases) + (points + max(n for n, _ in groups)) * task.width // 4
    return Pace.of_stacks(cost, values)
