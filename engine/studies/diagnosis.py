"""The study behind Diagnose: a model's learning curve and decomposition, then each remedy."""

import warnings
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.data.tables.checks import FailedCheck
from engine.messages import Notice, SimulationError
from engine.models.base import Model
from engine.models.families.polynomial import Polynomial
from engine.models.fitting import model_seed, predict
from engine.models.remedies import Remedy
from engine.stats.decomposition import pair_decomposition
from engine.stats.means import Means
from engine.studies.base import Study
from engine.studies.errors import require_finite
from engine.studies.folds import Fold, Folds
from engine.studies.pacing import Pace
from engine.task import Floats, Integers, Task

_MAX_TRAINING_ROWS_SCORED = 1000
_DECOMPOSITION_NAMES = {1: ("variance", "bias2_plus_noise"), 2: ("earlier_variance",)}
# Past this many cells, only a few fits run at once, so that many cores do not take many times the memory.
_LARGE_CELLS = 200_000


@dataclass(frozen=True, eq=False)
class FoldLosses:
    """Each figure at each test row of one fold: its squared error, and whether its class is wrong."""

    losses: dict[Hashable, Floats]
    training: dict[int, Floats]


@dataclass(frozen=True, eq=False)
class Evidence:
    """Figures are named "baseline", "variance", "bias2_plus_noise", a remedy, or a count of halvings.

    The count stands for the model as set, trained on a fold's rows halved that many times. The decomposition
    is at one halving, and "earlier_variance" at two.
    """

    squared: Means
    misclassified: Means
    training: dict[int, Floats]
    remedies: tuple[Remedy, ...]


@dataclass(frozen=True)
class DiagnosisStudy(Study[FoldLosses | None, Evidence]):
    """Each run is one fold of one model. The model as set comes first, so that it is drawn first."""

    folds: Folds
    task: Task
    model: Model
    halvings: int
    remedies: tuple[Remedy, ...]
    seed: int
    # What the report says of the table. It is here so that it cannot be about other rows than the fits.
    failed_checks: tuple[FailedCheck, ...] = ()
    notices: tuple[Notice, ...] = ()

    @property
    def runs(self) -> int:
        return (1 + len(self.remedies)) * len(self.folds.each)

    @cached_property
    def pace(self) -> Pace:
        return Pace(max_at_once=3 if self.folds.rows * self.task.width > _LARGE_CELLS else None)

    def size(self, halvings: int) -> int:
        return round(float(np.mean([len(fold.train) >> halvings for fold in self.folds.each])))

    def trial(self, runs: range) -> FoldLosses | None:
        """None if a remedy cannot be fitted, which is no fault of the user's model."""
        which, place = divmod(runs[0], len(self.folds.each))
        fold, seed = self.folds.each[place], model_seed(self.seed, place)
        if not which:
            return self._model_as_set(fold, seed)
        remedy = self.remedies[which - 1]
        try:
            with warnings.catch_warnings(action="ignore"):
                fitted = self._predict(remedy.model, fold.train, fold.test, seed)
        except (ValueError, ArithmeticError):
            return None
        return FoldLosses({remedy: self._losses(fitted, fold.test)}, {})

    def accumulator(self) -> "_Accumulator":
        return _Accumulator(self)

    def _model_as_set(self, fold: Fold, seed: int) -> FoldLosses:
        test = fold.test
        trivial = self._predict(Polynomial(degree=0), fold.train, test, seed)
        found = FoldLosses({"baseline": self._losses(trivial, test)}, {})
        for halvings in range(self.halvings + 1):
            on_test, on_train = [], []
            for side, train in enumerate(self.folds.pair(fold, halvings) if halvings else [fold.train]):
                scored = train[:_MAX_TRAINING_ROWS_SCORED]
                fitted = self._predict(self.model, train, np.r_[test, scored], seed + side)
                on_test.append(fitted[: len(test)])
                on_train.append(self._losses(fitted[len(test) :], scored).mean(axis=1))
            found.losses[halvings] = np.mean(
                [self._losses(predictions, test) for predictions in on_test], axis=0
            )
            found.training[halvings] = np.mean(on_train, axis=0)
            if halvings in _DECOMPOSITION_NAMES:
                parts = pair_decomposition(on_test[0], on_test[1], self._targets(test))
                for name, part in zip(_DECOMPOSITION_NAMES[halvings], parts, strict=False):
                    found.losses[name] = np.array([part, np.zeros_like(part)])
        return found

    def _predict(self, model: Model, train: Integers, query: Integers, seed: int) -> Floats:
        x, y = self.folds.x, self.folds.y
        return require_finite(predict([model], self.task, x[train], y[train], x[query], seed)[0])

    def _targets(self, rows: Integers) -> Floats:
        y = self.folds.y[rows]
        return np.eye(self.task.classes)[y.astype(np.intp)] if self.task.classes else y[:, None]

    def _losses(self, fitted: Floats, rows: Integers) -> Floats:
        is_wrong = fitted.argmax(axis=1) != self.folds.y[rows]
        return np.array([np.square(fitted - self._targets(rows)).sum(axis=1), is_wrong])


class _Accumulator:
    def __init__(self, study: DiagnosisStudy) -> None:
        self._study = study
        self._losses: dict[Hashable, dict[int, Floats]] = defaultdict(dict)
        self._training: dict[int, list[Floats]] = defaultdict(list)
        self._summary: Evidence | None = None

    def add(self, runs: range, trial: FoldLosses | None) -> None:
        if trial is None:
            return
        place = runs[0] % len(self._study.folds.each)
        for name, losses in trial.losses.items():
            self._losses[name][place] = losses
        for halvings, errors in trial.training.items():
            self._training[halvings].append(errors)
        if all(self._is_complete(name) for name in trial.losses):
            self._summary = None

    def summary(self) -> Evidence:
        if not self._training:
            raise SimulationError("The model could not be fitted to this table.")
        self._summary = self._summary or self._evidence()
        return self._summary

    def _is_complete(self, name: Hashable) -> bool:
        return self._losses[name].keys() >= self._losses["baseline"].keys()

    def _evidence(self) -> Evidence:
        folds, places = self._study.folds, list(self._losses["baseline"])
        names = list(filter(self._is_complete, self._losses))
        units = [folds.units[folds.each[place].test] for place in places]
        squared, misclassified = (
            Means.over_folds(
                {name: [self._losses[name][place][loss] for place in places] for name in names},
                units,
                1 / (folds.parts - 1),
            )
            for loss in range(2)
        )
        training = {halvings: np.mean(errors, axis=0) for halvings, errors in self._training.items()}
        remedies = tuple(remedy for remedy in self._study.remedies if remedy in names)
        return Evidence(squared, misclassified, training, remedies)
