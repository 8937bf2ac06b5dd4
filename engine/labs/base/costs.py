"""Refusing work so costly that its first picture would never come."""

from collections.abc import Iterable, Sequence

from engine.data.base import Data
from engine.data.simulated.base import Simulated
from engine.messages import SetupError, counted
from engine.models.base import Model
from engine.models.batched.fitting import are_batched, batch_cost
from engine.studies.errors import ErrorStudy
from engine.task import Task

_SECONDS_FOR_A_FIT = 60
_SECONDS_FOR_A_RUN = 120
# The limits grow with the rows, as a large table is expected to take longer.
_SECONDS_FOR_A_ROW = 0.001
_RUN_SECONDS_FOR_A_ROW = 0.005
# What scikit-learn takes over a fit, and over each stage of a cumulative one, however few the rows.
_CALL_SECONDS, _STAGE_SECONDS = 2e-3, 5e-4
_GRID = 256

# Models that are fitted together, the rows that they get, and how many times.
Fits = tuple[Sequence[Model], int, int]


def check_fit(model: Model, task: Task, n: int) -> None:
    """Raises SetupError if the model cannot be fitted to n rows, or would take too long."""
    model.check(task, n)
    seconds = model.fit_count * model.seconds(task, n)
    if seconds > _SECONDS_FOR_A_FIT + n * _SECONDS_FOR_A_ROW:
        raise _refusal([model], f"each fit to {n:,} rows", seconds, "or fewer rows")


def check_run(data: Data, task: Task, fits: Iterable[Fits], fewer: str) -> None:
    """Raises SetupError if one run would take too long. `fewer` names what would make its fits fewer."""
    listed = list(fits)
    _check_total(sum(times * _seconds(models, data, task, n) for models, n, times in listed), listed, fewer)


def check_data_sweep(sources: Sequence[Simulated], models: Sequence[Model]) -> None:
    """`check_run` for models that are fitted to each of the sources."""
    seconds = sum(_seconds(models, data, data.learning_task, data.n) for data in sources)
    _check_total(seconds, [(models, data.n, 1) for data in sources], "fewer sweep values")


def _check_total(seconds: float, listed: Sequence[Fits], fewer: str) -> None:
    if seconds > _SECONDS_FOR_A_RUN + max(n for _, n, _ in listed) * _RUN_SECONDS_FOR_A_ROW:
        models = [model for group, _, _ in listed for model in group]
        raise _refusal(models, "each run", seconds, f"fewer rows or {fewer}")


def checked(study: ErrorStudy, data: Data, fewer: str) -> ErrorStudy:
    """`check_run` for an error study. A quick one is far below the limit, and so is not costed again."""
    if not study.pace.is_quick:
        check_run(data, study.problem.task, ((models, n, 1) for n, models in study.by_size()), fewer)
    return study


def _seconds(models: Sequence[Model], data: Data, task: Task, n: int) -> float:
    if are_batched(models, data.learning_task if isinstance(data, Simulated) else task, n):
        return batch_cost(models, n, n + _GRID).row
    # Models that differ only in their bags or a shared setting are read off the largest of them.
    largest: dict[Model, float] = {}
    for model in models:
        stages = getattr(model, model.cumulative) * task.scores if model.cumulative else 0
        seconds = model.fit_count * (_CALL_SECONDS + stages * _STAGE_SECONDS + model.seconds(task, n))
        alike = model.model_copy(update={"bags": 0, model.shared_setting(task) or "bags": 0})
        largest[alike] = max(seconds, largest.get(alike, 0))
    return sum(largest.values())


def _refusal(models: Sequence[Model], work: str, seconds: float, other_cures: str) -> SetupError:
    is_bagged = all(model.bags for model in models)
    length = (
        counted(round(seconds / 3600), "hour") if seconds > 7200 else counted(round(seconds / 60), "minute")
    )
    key, cure = ("model.bags", "fewer bags") if is_bagged else ("model.kind", "a smaller model")
    return SetupError(key, f"{work} would take about {length}. Use {cure}, {other_cures}.")
