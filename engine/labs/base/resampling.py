"""The settings and checks that Validation and Estimators share."""

from collections.abc import Iterable

from engine.evaluation.rows import Rows
from engine.evaluation.splitters import (
    DEFAULT_REPEATS,
    FOLDED,
    FORWARD,
    HELD_OUT,
    METHOD_NAMES,
    Method,
    ResamplingPlan,
)
from engine.labs.base.setup import ModelSetup
from engine.labs.base.sweep import Sweep
from engine.messages import Fix, Notice, SetupError, listed
from engine.settings import setting
from engine.studies.preselection import SelectOn
from engine.task import Task

_SPLITS_CHECKED = 20
_MAX_SPLITS = 100_000
SELECTION_LEAK = Notice(
    "selection-leak",
    "The features were chosen on all the rows, test rows included, so the estimate is not to be trusted.",
    fix=Fix("Select on training rows", {"select_on": "training-rows"}),
)


class ResamplingSetup(ModelSetup):
    folds: int = setting(
        5, "Folds K", "Parts into which the rows are dealt", low=2, high=10_000, slider=(2, 20)
    )
    repeats: int | None = setting(
        None,
        "Repeats",
        "Reshuffles of K-fold (automatic: 1), random subsamples (20) or bootstrap resamples (50)",
        low=1,
        high=10_000,
    )
    holdout: float = setting(
        0.3, "Hold-out", "Share of the rows kept for testing", low=0.01, high=0.99, slider=(0.1, 0.9)
    )
    select_on: SelectOn = setting(
        "training-rows",
        "Select on",
        "The rows on which the model's features are chosen. With all of them, the test rows help to choose",
        choices={"training-rows": "Training rows", "all-rows": "All rows (a mistake)"},
    )
    sweep: Sweep = Sweep()

    def can_select(self, task: Task, is_swept: bool = True) -> bool:
        """Whether any of the models that are fitted may have a selection step."""
        is_select_swept = is_swept and self.sweep.parameter in ("select", "model.select")
        return self.model.is_selecting(task) or (is_select_swept and task.width > 1)

    def resampling_plan(self, method: Method, folds: int | None = None) -> ResamplingPlan:
        """Only the settings that the method uses, so that changing another refits nothing."""
        return ResamplingPlan(
            method,
            folds or self.folds if method in FOLDED else 0,
            self.repeats or DEFAULT_REPEATS[method] if method in DEFAULT_REPEATS else 1,
            self.holdout if method in HELD_OUT else 0,
        )


def unused_keys(methods: Iterable[str]) -> set[str]:
    used = set(methods)
    users = {"folds": FOLDED, "repeats": DEFAULT_REPEATS, "holdout": HELD_OUT}
    return {key for key, takers in users.items() if used.isdisjoint(takers)}


def smallest_training_set(resampling: ResamplingPlan, rows: Rows, seed: tuple[int, ...]) -> int:
    """Raises SetupError if the rows cannot be split in this way."""
    unit, size_key = ("rows", "data.n") if rows.groups is None else ("groups", "data.group")
    if rows.times is not None:
        unit, size_key = "rows from different times" + " and groups" * (rows.groups is not None), "data.time"
        _check_forward(resampling, rows)
    if resampling.folds > rows.units and not rows.given:
        raise SetupError("folds", f"{resampling.folds:,} folds is more than the {rows.units:,} {unit}.")
    if resampling.folds * resampling.repeats > _MAX_SPLITS:
        raise SetupError("repeats", f"folds × repeats may be at most {_MAX_SPLITS:,}.")
    splits = (
        list(resampling.splits(rows, seed, range(min(resampling.count(rows), _SPLITS_CHECKED))))
        if rows.units > 1
        else []
    )
    splits += [inner for split in splits for inner in split.inner]
    if not splits or not all(len(split.train) and len(split.test) for split in splits):
        raise SetupError(size_key, f"there are too few {unit} to split in this way.")
    return min(len(split.train) for split in splits)


def _check_forward(resampling: ResamplingPlan, rows: Rows) -> None:
    if resampling.method not in FORWARD:
        name = METHOD_NAMES[resampling.method].lower()
        raise SetupError("method", f"{name} would train on the future. With a time, use {listed(FORWARD)}.")
    if resampling.repeats > 1:
        raise SetupError("repeats", "splits in order of time are always the same, so they are not repeated.")
    if resampling.folds > rows.max_folds:
        raise SetupError("folds", f"{rows.units:,} different times allow {rows.max_folds:,} folds at most.")
