"""Refusing a model so costly that its first picture would never come."""

from engine.messages import SetupError, counted
from engine.models import Model
from engine.task import Task

_SECONDS_FOR_A_FIT = 60
# Whoever brings a huge table expects to wait for it.
_SECONDS_FOR_A_ROW = 0.001


def check_fit(model: Model, task: Task, n: int) -> None:
    """Raises SetupError if the model cannot be fitted to n rows, or would take too long."""
    model.check(task, n)
    seconds = max(model.bags, 1) * model.seconds(task, n)
    if seconds > _SECONDS_FOR_A_FIT + n * _SECONDS_FOR_A_ROW:
        raise SetupError(
            "model.bags" if model.bags else "model.kind",
            f"each fit to {n:,} rows would take about {counted(round(seconds / 60), 'minute')}. "
            f"Use {'fewer bags' if model.bags else 'a smaller model'}, or fewer rows.",
        )
