"""The folds on which Diagnose and Compare score a model, and whether a table has the rows for them."""

from engine.data.dataset import Dataset
from engine.evaluation.folds import Folds, make_folds
from engine.evaluation.metrics import Metric
from engine.messages import SetupError
from engine.models.base import Model

_MIN_ROWS = 12
_MIN_GROUPS = 4
_MAX_GIVEN_SPLITS = 100
_MAX_HALVINGS = 4
_SMALLEST_TRAINING_SET = 8


def usable_folds(table: Dataset, max_rows: int, seed: int, job: str) -> Folds:
    """Raises SetupError, which names the `job`."""
    if table.rows < _MIN_ROWS:
        raise SetupError("data.path", f"{job} needs {_MIN_ROWS} usable rows, and the table has {table.rows}.")
    if len(table.splits) > _MAX_GIVEN_SPLITS:
        raise SetupError("cv", f"{job} takes {_MAX_GIVEN_SPLITS} splits at most, not {len(table.splits):,}.")
    folds = make_folds(table, min(max_rows, table.rows), seed)
    if table.times is not None and (len(folds.each) < 2 or smallest_part(folds, 1) < 2):
        reason = "too few rows come before those that are tested"
        raise SetupError("data.time", f"{reason}{', in other groups' * (table.groups is not None)}.")
    if folds.unit_count < _MIN_GROUPS or smallest_part(folds, 1) < 2:
        key, units = ("data.path", "distinct rows") if table.groups is None else ("data.group", "groups")
        raise SetupError(key, f"{job} needs {_MIN_GROUPS} {units} of similar size to keep its parts apart.")
    return folds


def check_defined(metric: Metric, folds: Folds) -> None:
    if not any(metric.is_defined_on(folds.table.y[fold.test]) for fold in folds.each):
        raise SetupError(
            "metric", f"{metric.title} is undefined, as each fold tests rows of only one target."
        )


def halvings_for(model: Model, folds: Folds) -> int:
    """How often its training rows can be halved. Raises SetupError if not once."""
    task = folds.table.task
    model.check(task, max(smallest_part(folds, 1), 1))
    return max(
        count
        for count in range(1, _MAX_HALVINGS + 1)
        if count == 1
        or ((n := smallest_part(folds, count)) >= _SMALLEST_TRAINING_SET and model.fits(task, n))
    )


def smallest_part(folds: Folds, halvings: int) -> int:
    return min(len(part.train) for fold in folds.each for part in fold.pair(len(fold.train) >> halvings))
