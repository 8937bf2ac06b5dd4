"""The study behind Diagnose: a model's curve and decomposition, each remedy, then the best one's curve."""

import warnings
from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.data.tables.checks import FailedCheck
from engine.messages import Notice
from engine.models.base import Model
from engine.models.fitting import as_probabilities, model_seed, predict
from engine.models.remedies import Remedy
from engine.models.user.failure import UserCodeError
from engine.stats.decomposition import pair_decomposition
from engine.stats.metrics import METRICS, Metric
from engine.stats.rounding import snapped
from engine.studies.base import Study
from engine.studies.errors import require_finite
from engine.studies.evidence import FORWARD, OWN, Evidence, EvidenceAccumulator, FoldLosses, figure_of
from engine.studies.folds import Fold, Folds
from engine.studies.pacing import Pace
from engine.studies.shortcuts.stand_ins import numpy_stand_in, stand_in
from engine.studies.tuning import tuned
from engine.task import Floats, Integers, Task

_MAX_TRAINING_ROWS_SCORED = 1000
_DECOMPOSITION_NAMES = {1: ("variance", "bias2_plus_noise"), 2: ("earlier_variance",)}
# Past this many cells, only a few fits run at once, so that many cores do not take many times the memory.
_LARGE_CELLS = 200_000
# How many remedies get a learning curve too, as metrics may differ on which is best.
_LEADERS = 2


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
    # The best remedies and their candidates, once those are known.
    leaders: tuple[tuple[Remedy, Model], ...] = ()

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
            *((("leader", rank), place) for rank in range(_LEADERS) for place in places),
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

    @property
    def first_stage(self) -> int:
        return self.runs - _LEADERS * len(self.folds.each)

    @property
    def head_start(self) -> int:
        """Those of the first picture. The user's scorer may be slow, so it is left to the workers."""
        is_quick = self._numpy_model is not None and self.metrics[-1].name in METRICS
        return len(self.folds.each) * is_quick

    @cached_property
    def _numpy_model(self) -> Model | None:
        rows = max(max(len(fold.train), len(fold.test)) for fold in self.folds.each)
        return numpy_stand_in(self.model, self.task, rows)

    def continued(self, summary: Evidence) -> "DiagnosisStudy":
        bests = (min([OWN, *summary.remedies], key=means.__getitem__) for means in summary.means.values())
        leaders = [(best, summary.chosen[best]) for best in dict.fromkeys(bests) if isinstance(best, Remedy)]
        return replace(self, leaders=tuple(leaders[:_LEADERS]))

    def trial(self, runs: range) -> FoldLosses | None:
        """None if a remedy or a forward fold cannot be fitted, which need not stop the diagnosis."""
        which, place = self.tasks[runs[0]]
        seed = model_seed(self.seed, place)
        if which == OWN:
            return self._model_as_set(self.folds.each[place], seed)
        try:
            with warnings.catch_warnings(action="ignore"):
                return self._other(which, place, seed)
        except (ValueError, ArithmeticError):
            return None

    def accumulator(self) -> EvidenceAccumulator:
        places, metrics = [place for _, place in self.tasks], [metric.name for metric in self.metrics]
        return EvidenceAccumulator(self.folds, self.forward, places, metrics)

    def _other(self, which: Hashable, place: int, seed: int) -> FoldLosses | None:
        if isinstance(which, tuple):
            found = FoldLosses({})
            for remedy, model in self.leaders[which[1] :][:1]:
                fitter = _Fitter(stand_in(model, self.task), remedy.task(self.task), self.folds, self.metrics)
                self._add_curve(found, remedy, fitter, self.folds.each[place], seed, min(self.halvings, 2))
            return found
        folds = self.forward if which == FORWARD and self.forward else self.folds
        fold, model, task = folds.each[place], self.model, folds.table.task
        if isinstance(which, Remedy):
            task = which.task(task)
            model = tuned(which.candidates, task, folds, fold.train, seed)
        fitter = _Fitter(stand_in(model, task), task, folds, self.metrics)
        _, losses, training = fitter.fit(fold.train, fold.test, seed)
        return FoldLosses({which: losses}, {which: training}, chosen=model)

    def _model_as_set(self, fold: Fold, seed: int) -> FoldLosses:
        fitter = _Fitter(
            self._numpy_model or stand_in(self.model, self.task), self.task, self.folds, self.metrics
        )
        fitted, losses, training = fitter.fit(fold.train, fold.test, seed)
        found = FoldLosses(
            {"baseline": self._baseline(fold), OWN: losses},
            {OWN: training},
            fitted,
            is_certain=fitter.is_certain,
        )
        self._add_curve(found, OWN, fitter, fold, seed, self.halvings)
        return found

    def _baseline(self, fold: Fold) -> Floats:
        """The losses of the class shares or of the mean, even if models are fitted to the logarithm."""
        y, classes = self.folds.y[fold.train], self.task.classes
        level = np.bincount(y.astype(np.intp), minlength=classes) / len(y) if classes else y.mean()
        fitted = require_finite(np.tile(level, (len(fold.test), 1)))
        return np.array([metric.losses(fitted, self.folds.y[fold.test]) for metric in self.metrics])

    def _add_curve(
        self, found: FoldLosses, subject: Hashable, fitter: "_Fitter", fold: Fold, seed: int, depth: int
    ) -> None:
        is_forward = self.folds.table.times is not None
        for halvings in range(1, depth + 1):
            parts = _DECOMPOSITION_NAMES.get(halvings, ())
            sides = self.folds.pair(fold, halvings) if parts or not is_forward else ()
            try:
                pair = [fitter.fit(train, fold.test, seed + side) for side, train in enumerate(sides)]
                newest = fold.train[: len(fold.train) >> halvings]
                fits = [fitter.fit(newest, fold.test, seed)] if is_forward else pair
            except UserCodeError:
                # We cannot know how few rows their model can take, so the curve starts where it works.
                if halvings == 1:
                    raise
                return
            found.losses[figure_of(subject, halvings)] = np.mean([losses for _, losses, _ in fits], axis=0)
            found.training[figure_of(subject, halvings)] = np.mean(
                [training for _, _, training in fits], axis=0
            )
            if parts:
                y = self.folds.y[fold.test]
                targets = np.eye(self.task.classes)[y.astype(np.intp)] if self.task.classes else y[:, None]
                for name, part in zip(
                    parts, pair_decomposition(pair[0][0], pair[1][0], targets), strict=False
                ):
                    found.losses[figure_of(subject, name)] = np.pad(
                        part[None], ((0, len(self.metrics) - 1), (0, 0))
                    )


@dataclass(frozen=True)
class _Fitter:
    """Fits one model to some of the rows, and scores it in every metric."""

    model: Model
    task: Task
    folds: Folds
    metrics: tuple[Metric, ...]

    @property
    def is_certain(self) -> bool:
        """Whether it predicts classes, but no probabilities."""
        return bool(self.task.classes) and not (self.model.bags or self.model.gives_probabilities(self.task))

    def fit(self, train: Integers, test: Integers, seed: int) -> tuple[Floats, Floats, Floats]:
        """Its predictions and losses on the test rows, and its training loss in each metric."""
        scored = train[:_MAX_TRAINING_ROWS_SCORED]
        query = np.r_[test, scored]
        scores = self.scores(train, query, seed)
        if not self.task.classes:
            scores = snapped(scores, self.folds.y[query, None])
        on_test, on_train = np.split(scores, [len(test)])
        training = np.nan_to_num(self.losses(on_train, scored).mean(axis=1))
        return self._predictions(on_test), self.losses(on_test, test), training

    def scores(self, train: Integers, query: Integers, seed: int) -> Floats:
        x, y, model = self.folds.x, self.folds.y, self.model
        return require_finite(
            predict([model], self.task, x[train], y[train], x[query], seed, not model.bags)[0]
        )

    def losses(self, scores: Floats, rows: Integers) -> Floats:
        fitted, y = self._predictions(scores), self.folds.y[rows]
        return np.array(
            [metric.losses(scores if metric.needs == "ranking" else fitted, y) for metric in self.metrics]
        )

    def _predictions(self, scores: Floats) -> Floats:
        return as_probabilities([self.model], self.task, scores[None])[0] if self.task.classes else scores
