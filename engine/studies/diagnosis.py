"""The study behind Diagnose: a model's curve and decomposition, each remedy, then the best one's curve."""

import warnings
from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from operator import itemgetter

import numpy as np

from engine.data.dataset import Dataset
from engine.evaluation.curves import Point, curve_point
from engine.evaluation.folds import Fold, Folds
from engine.evaluation.metrics import Metric
from engine.evaluation.scorers import ScorerMetric
from engine.evaluation.scoring import baseline_losses, fit_and_score
from engine.evaluation.splitters import Split
from engine.evaluation.tuning import tuned
from engine.messages import Notice
from engine.models.base import Model
from engine.models.fitting import model_seed
from engine.models.remedies import Remedy
from engine.models.user.failure import UserCodeError
from engine.studies.base import Study
from engine.studies.evidence import OWN, Evidence, EvidenceAccumulator, FoldLosses, figure_of
from engine.studies.pacing import Pace
from engine.task import Task

# By the halvings of the training rows: the parts of the error that are kept, and their names as figures.
_PARTS = {
    1: {"variance": "variance", "bias2_plus_noise": "bias2_plus_noise"},
    2: {"variance": "earlier_variance"},
}
# Past this many cells, only a few fits run at once, so that many cores do not take many times the memory.
_LARGE_CELLS = 200_000
# How many remedies get a learning curve too, as metrics may differ on which is best.
_LEADERS = 3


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
    # What the report says of the table. It is here so that it cannot be about other rows than the fits.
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
        task, model = self.task, self.model
        rows = max(max(len(fold.train), len(fold.test)) for fold in self.folds.each)
        is_plain = not (
            task.categorical or task.has_missing or task.has_weights or model.bags or model.select
        )
        is_quick = is_plain and model.solver(task, rows) == "sample" and not self.has_scorer
        return len(self.folds.each) * is_quick

    @property
    def has_scorer(self) -> bool:
        """Whether the last of the metrics is the user's own."""
        return isinstance(self.metrics[-1], ScorerMetric)

    def continued(self, summary: Evidence) -> "DiagnosisStudy":
        # The user's scorer has the first say, and then the metrics that differ most from one another.
        metrics = sorted(
            self._shared_metrics, key=lambda m: (not isinstance(m, ScorerMetric), not m.is_row_mean)
        )
        rankings = (summary.means[metric] for metric in metrics if metric in summary.means)
        bests = (min([OWN, *summary.remedies], key=means.__getitem__) for means in rankings)
        leaders = [(best, summary.chosen[best]) for best in dict.fromkeys(bests) if isinstance(best, Remedy)]
        return replace(self, leaders=tuple(leaders[:_LEADERS]))

    def trial(self, runs: range) -> FoldLosses | None:
        """None if a remedy or a forward fold cannot be fitted, which need not stop the diagnosis."""
        which, place = self.tasks[runs[0]]
        if which == OWN:
            return self._model_as_set(self.folds.each[place])
        try:
            with warnings.catch_warnings(action="ignore"):
                return self._other(which, place)
        except (ValueError, ArithmeticError):
            return None

    def accumulator(self) -> EvidenceAccumulator:
        return EvidenceAccumulator(self.folds, [place for _, place in self.tasks])

    @property
    def _shared_metrics(self) -> list[Metric]:
        """Those in which other models can be scored too."""
        return [metric for metric in self.metrics if metric.judges_any_model]

    def _model_as_set(self, fold: Fold) -> FoldLosses:
        table, split, model = self.folds.table, Split(fold.train, fold.test), self.model
        fit = fit_and_score([model], table, split, self.metrics, model_seed(self.seed, 0), with_training=True)
        found = FoldLosses(
            fitted=fit.on_test.map(itemgetter(0)),
            is_certain=bool(table.labels) and not (model.bags or model.gives_probabilities(self.task)),
        )
        found.add(OWN, Point((fit,), {}))
        found.losses["baseline"] = {
            m: v[0] for m, v in baseline_losses(table, split, self._shared_metrics).items()
        }
        self._add_curve(found, OWN, model, table, fold, self.halvings)
        return found

    def _other(self, which: Hashable, place: int) -> FoldLosses:
        folds = self.folds
        table, fold, model, seed = folds.table, folds.each[place], self.model, model_seed(self.seed, 0)
        if isinstance(which, tuple):
            found = FoldLosses()
            for remedy, leader in self.leaders[which[1] :][:1]:
                table = replace(table, task=remedy.task(table.task))
                self._add_curve(found, remedy, leader, table, fold, min(self.halvings, 2))
            return found
        if isinstance(which, Remedy):
            table = replace(table, task=which.task(table.task))
            model = tuned(which.candidates, table, fold, seed)
        split, found = Split(fold.train, fold.test), FoldLosses(chosen=model)
        fit = fit_and_score([model], table, split, self._shared_metrics, seed, with_training=True)
        found.add(which, Point((fit,), {}))
        return found

    def _add_curve(
        self, found: FoldLosses, subject: Hashable, model: Model, table: Dataset, fold: Fold, depth: int
    ) -> None:
        metrics, seed = self.metrics if subject == OWN else self._shared_metrics, model_seed(*fold.seed)
        for halvings in range(1, depth + 1):
            parts, n = _PARTS.get(halvings, {}), len(fold.train) >> halvings
            slack = 0 if parts or not fold.is_forward else None
            try:
                point = curve_point([model], table, fold, n, metrics, seed, slack=slack)
            except UserCodeError:
                # We cannot know how few rows their model can take, so the curve starts where it works.
                if halvings == 1:
                    raise
                return
            found.add(figure_of(subject, halvings), point)
            for part, name in parts.items():
                found.losses[figure_of(subject, name)] = {metrics[0]: point.parts[part][0]}
