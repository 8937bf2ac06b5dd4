"""The study behind Diagnose: a model's learning curve and decomposition, then each remedy."""

import warnings
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from engine.data.tables.checks import FailedCheck
from engine.messages import Notice, SimulationError
from engine.models.base import Model
from engine.models.families.polynomial import Polynomial
from engine.models.fitting import as_probabilities, model_seed, predict
from engine.models.remedies import Remedy
from engine.models.user.failure import UserCodeError
from engine.stats.decomposition import pair_decomposition
from engine.stats.means import Means
from engine.stats.metrics import Metric
from engine.studies.base import Study
from engine.studies.errors import require_finite
from engine.studies.folds import Fold, Folds
from engine.studies.out_of_fold import OutOfFold
from engine.studies.pacing import Pace
from engine.task import Floats, Integers, Task

# The model as set, on all of a fold's training rows; and the same on the `forward` folds.
OWN, FORWARD = 0, "forward"
_MAX_TRAINING_ROWS_SCORED = 1000
_DECOMPOSITION_NAMES = {1: ("variance", "bias2_plus_noise"), 2: ("earlier_variance",)}
# Past this many cells, only a few fits run at once, so that many cores do not take many times the memory.
_LARGE_CELLS = 200_000


@dataclass(frozen=True, eq=False)
class FoldLosses:
    """Each figure of one fold, shaped (metrics, test rows). `fitted` is what the model as set predicts."""

    losses: dict[Hashable, Floats]
    training: dict[int, Floats] = field(default_factory=dict)
    fitted: Floats | None = None


@dataclass(frozen=True, eq=False)
class Evidence:
    """`means` has the figures for each metric that is defined on some fold.

    They are named "baseline", "variance", "bias2_plus_noise", a remedy, or a count of halvings. The count
    stands for the model as set, trained on a fold's rows halved that many times. The decomposition is at one
    halving, and "earlier_variance" at two. `forward` has each metric's loss on the forward folds, once all
    are in.
    """

    means: dict[str, Means]
    training: dict[int, dict[str, float]]
    remedies: tuple[Remedy, ...]
    out_of_fold: OutOfFold
    forward: dict[str, float] | None


@dataclass(frozen=True)
class DiagnosisStudy(Study[FoldLosses | None, Evidence]):
    """Each run is one fold of one model. The model as set comes first, so that it is drawn first.

    Every fit is scored in all the `metrics`, so that choosing another refits nothing. The first is squared.
    """

    folds: Folds
    task: Task
    model: Model
    halvings: int
    remedies: tuple[Remedy, ...]
    seed: int
    metrics: tuple[Metric, ...]
    # If the rows look ordered in time but no time is set, folds that show what setting it would give.
    forward: Folds | None = None
    # What the report says of the table. It is here so that it cannot be about other rows than the fits.
    failed_checks: tuple[FailedCheck, ...] = ()
    notices: tuple[Notice, ...] = ()

    @property
    def runs(self) -> int:
        return len(self.tasks)

    @property
    def patience(self) -> int:  # type: ignore[override]
        return len(self.folds.each)

    @cached_property
    def tasks(self) -> list[tuple[Hashable, int]]:
        """What each run fits, and on which fold."""
        places = range(len(self.folds.each))
        return [
            *((OWN, place) for place in places),
            *((FORWARD, place) for place in range(len(self.forward.each) if self.forward else 0)),
            *((remedy, place) for remedy in self.remedies for place in places),
        ]

    @cached_property
    def pace(self) -> Pace:
        return Pace(max_at_once=3 if self.folds.rows * self.task.width > _LARGE_CELLS else None)

    def size(self, halvings: int) -> int:
        return round(float(np.mean([len(fold.train) >> halvings for fold in self.folds.each])))

    @property
    def full_size(self) -> int:
        """What a forecast multiplies: the table's rows, or those that set splits train on."""
        return self.size(0) if self.folds.table.has_set_splits else self.folds.rows

    def trial(self, runs: range) -> FoldLosses | None:
        """None if a remedy or a forward fold cannot be fitted, which need not stop the diagnosis."""
        which, place = self.tasks[runs[0]]
        folds = self.forward if which == FORWARD and self.forward else self.folds
        fold, seed = folds.each[place], model_seed(self.seed, place)
        if which == OWN:
            return self._model_as_set(fold, seed)
        model = which.model if isinstance(which, Remedy) else self.model
        try:
            with warnings.catch_warnings(action="ignore"):
                scores = _predict(model, folds, fold.train, fold.test, seed)
        except (ValueError, ArithmeticError):
            return None
        return FoldLosses({which: self._losses(model, scores, folds.y[fold.test])})

    def accumulator(self) -> "_Accumulator":
        return _Accumulator(self)

    def _model_as_set(self, fold: Fold, seed: int) -> FoldLosses:
        x, y, trivial = self.folds.x, self.folds.y, Polynomial(degree=0)
        # The mean itself, even if models are fitted to the logarithm.
        (mean,) = predict(
            [trivial], replace(self.task, is_log=False), x[fold.train], y[fold.train], x[fold.test], seed
        )
        scores, losses, training = self._fit(fold.train, fold.test, seed)
        found = FoldLosses(
            {"baseline": self._losses(trivial, mean, y[fold.test]), OWN: losses},
            {OWN: training},
            self._fitted(self.model, scores),
        )
        for halvings in range(1, self.halvings + 1):
            try:
                self._add_halving(found, fold, halvings, seed)
            except UserCodeError:
                # We cannot know how few rows their model can take, so the curve starts where it works.
                if halvings == 1:
                    raise
                break
        return found

    def _add_halving(self, found: FoldLosses, fold: Fold, halvings: int, seed: int) -> None:
        is_forward, pair = self.folds.table.times is not None, []
        if halvings in _DECOMPOSITION_NAMES or not is_forward:
            pair = [
                self._fit(train, fold.test, seed + side)
                for side, train in enumerate(self.folds.pair(fold, halvings))
            ]
        fits = [self._fit(fold.train[: len(fold.train) >> halvings], fold.test, seed)] if is_forward else pair
        found.losses[halvings] = np.mean([losses for _, losses, _ in fits], axis=0)
        found.training[halvings] = np.mean([training for _, _, training in fits], axis=0)
        if halvings in _DECOMPOSITION_NAMES:
            y = self.folds.y[fold.test]
            targets = np.eye(self.task.classes)[y.astype(np.intp)] if self.task.classes else y[:, None]
            first, second = (self._fitted(self.model, scores) for scores, _, _ in pair)
            for name, part in zip(
                _DECOMPOSITION_NAMES[halvings], pair_decomposition(first, second, targets), strict=False
            ):
                found.losses[name] = np.pad(part[None], ((0, len(self.metrics) - 1), (0, 0)))

    def _fit(self, train: Integers, test: Integers, seed: int) -> tuple[Floats, Floats, Floats]:
        """The model as set: its scores and losses on the test rows, and its training loss in each metric."""
        scored, y = train[:_MAX_TRAINING_ROWS_SCORED], self.folds.y
        on_test, on_train = np.split(
            _predict(self.model, self.folds, train, np.r_[test, scored], seed), [len(test)]
        )
        training = np.nan_to_num(self._losses(self.model, on_train, y[scored]).mean(axis=1))
        return on_test, self._losses(self.model, on_test, y[test]), training

    def _fitted(self, model: Model, scores: Floats) -> Floats:
        return as_probabilities([model], self.task, scores[None])[0] if self.task.classes else scores

    def _losses(self, model: Model, scores: Floats, y: Floats) -> Floats:
        fitted = self._fitted(model, scores)
        return np.array(
            [metric.losses(scores if metric.needs == "ranking" else fitted, y) for metric in self.metrics]
        )


def _predict(model: Model, folds: Folds, train: Integers, query: Integers, seed: int) -> Floats:
    x, y, task = folds.x, folds.y, folds.table.task
    return require_finite(predict([model], task, x[train], y[train], x[query], seed, not model.bags)[0])


class _Accumulator:
    def __init__(self, study: DiagnosisStudy) -> None:
        self._study = study
        self._losses: dict[Hashable, dict[int, Floats]] = defaultdict(dict)
        self._training: dict[int, list[Floats]] = defaultdict(list)
        self._fitted: dict[int, Floats] = {}
        self._out_of_fold: OutOfFold | None = None
        self._summary: Evidence | None = None
        self._done = 0

    @property
    def is_ready(self) -> bool:
        """Once the model as set has had all its folds."""
        return self._done >= len(self._study.folds.each)

    def add(self, runs: range, trial: FoldLosses | None) -> None:
        self._done = runs[-1] + 1
        if trial is None:
            return
        place = self._study.tasks[runs[0]][1]
        for name, losses in trial.losses.items():
            self._losses[name][place] = losses
        for halvings, errors in trial.training.items():
            self._training[halvings].append(errors)
        if trial.fitted is not None:
            self._fitted[place] = trial.fitted
        if any(map(self._is_complete, trial.losses)):
            self._summary = None

    def summary(self) -> Evidence:
        if len(self._fitted) < 2:
            raise SimulationError("The model could not be fitted to this table.")
        self._summary = self._summary or self._evidence()
        return self._summary

    def _is_complete(self, name: Hashable) -> bool:
        if name == FORWARD:
            return bool(self._study.forward and len(self._losses[name]) == len(self._study.forward.each))
        return self._losses[name].keys() >= self._fitted.keys()

    def _evidence(self) -> Evidence:
        study, folds = self._study, self._study.folds
        names = [name for name in list(self._losses) if name != FORWARD and self._is_complete(name)]
        means = {}
        for row, metric in enumerate(study.metrics):
            places = [place for place in self._fitted if not np.isnan(self._losses[OWN][place][row]).any()]
            if places:
                losses = {name: [self._losses[name][place][row] for place in places] for name in names}
                units = [folds.units[folds.each[place].test] for place in places]
                means[metric.name] = Means.over_folds(losses, units, folds.overlap)
        metrics = [metric.name for metric in study.metrics]
        training = {
            halvings: dict(zip(metrics, np.mean(errors, axis=0).tolist(), strict=True))
            for halvings, errors in self._training.items()
            if halvings in names
        }
        self._out_of_fold = self._out_of_fold or OutOfFold.of(
            folds, [(place, fitted, self._losses[OWN][place][0]) for place, fitted in self._fitted.items()]
        )
        forward = None
        if self._is_complete(FORWARD):
            by_row = np.hstack(list(self._losses[FORWARD].values()))
            forward = {
                name: float(v[~np.isnan(v)].mean())
                for name, v in zip(metrics, by_row, strict=True)
                if not np.isnan(v).all()
            }
        remedies = tuple(remedy for remedy in study.remedies if remedy in names)
        return Evidence(means, training, remedies, self._out_of_fold, forward)
