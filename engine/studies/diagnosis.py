"""The study behind Diagnose: a model's curve and its parts, a race of remedies, and the winner's curve."""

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
from engine.evaluation.scoring import baseline_losses, fit_and_score, last_known_losses
from engine.evaluation.splitters import Split
from engine.evaluation.tuning import tuned
from engine.messages import Notice
from engine.models.base import Model
from engine.models.fitting import model_seed
from engine.models.remedies import Remedy
from engine.models.user.failure import UserCodeError
from engine.studies import racing
from engine.studies.base import Study
from engine.studies.evidence import OWN, Evidence, EvidenceAccumulator, FoldLosses, figure_of
from engine.studies.pacing import Pace
from engine.task import Integers, Task

# By the halvings of the training rows: the parts of the error that are kept, and their names as figures.
_PARTS = {
    1: {"variance": "variance", "bias2_plus_noise": "bias2_plus_noise"},
    2: {"variance": "earlier_variance"},
}
# Past this many cells, only a few fits run at once, so that many cores do not take many times the memory.
_LARGE_CELLS = 200_000
# How many remedies get a learning curve too, as metrics may differ on which is best.
_LEADERS = 3
_MAX_AT_HOME = 2_000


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
    # What earlier stages have shown: the remedies that were behind in the heats, the best ones with their
    # candidates, and those that get the spare folds, after the model as set.
    dropped: frozenset[Remedy] = frozenset()
    leaders: tuple[tuple[Remedy, Model], ...] = ()
    rematch: tuple[Hashable, ...] = ()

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
        spare = range(len(places), len(places) + len(self.folds.spare))
        return [
            *((OWN, place) for place in places),
            *((remedy, place) for remedy in self.remedies for place in places[: self.heats]),
            *((remedy, place) for remedy in self.remedies for place in places[self.heats :]),
            *((("leader", rank), place) for rank in range(_LEADERS) for place in places),
            *((("rematch", rank), place) for rank in range(racing.CONTENDERS + 1) for place in spare),
        ]

    @property
    def heats(self) -> int:
        return racing.heats(self.folds)

    @cached_property
    def pace(self) -> Pace:
        return Pace(max_at_once=3 if self.folds.rows * self.task.width > _LARGE_CELLS else None)

    def size(self, halvings: int) -> int:
        return round(float(np.mean([len(fold.train) >> halvings for fold in self.folds.each])))

    @property
    def full_size(self) -> int:
        """What a forecast multiplies: the table's rows, without a test file's."""
        return self.size(0) if self.folds.table.has_test_file else self.folds.rows

    @property
    def stages(self) -> tuple[int, ...]:
        folds, remedies = len(self.folds.each), len(self.remedies)
        return folds + remedies * self.heats, folds + remedies * folds

    @property
    def head_start(self) -> int:
        """Those of the first picture. The user's scorer may be slow, so it is left to the workers."""
        task, model = self.task, self.model
        rows = max(max(len(fold.train), len(fold.test)) for fold in self.folds.each)
        is_plain = not (
            task.categorical
            or task.has_missing
            or task.has_weights
            or model.fit_count > 1
            or model.select
            or model.is_adjusted(task)
        )
        is_quick = is_plain and model.solver(task, rows) == "sample" and not self.has_scorer
        return len(self.folds.each) * is_quick

    @property
    def has_scorer(self) -> bool:
        """Whether the last of the metrics is the user's own."""
        return isinstance(self.metrics[-1], ScorerMetric)

    def continued(self, summary: Evidence, stage: int) -> "DiagnosisStudy":
        if stage == 0:
            return replace(self, dropped=racing.behind(summary, self.heats, self._shared_metrics))
        bests = racing.bests(summary, len(self.folds.each), self._shared_metrics)
        leaders = tuple((best, summary.chosen[best]) for best in dict.fromkeys(bests.values()))[:_LEADERS]
        unproven = racing.unproven(summary, bests, self.folds.overlap)
        return replace(self, leaders=leaders, rematch=(OWN, *unproven) if unproven else ())

    def trial(self, runs: range) -> FoldLosses | None:
        """None if a remedy cannot be fitted, which need not stop the diagnosis."""
        which, place = self.tasks[runs[0]]
        fold = (*self.folds.each, *self.folds.spare)[place]
        if which == OWN:
            return self._model_as_set(fold)
        try:
            with warnings.catch_warnings(action="ignore"):
                return self._other(which, fold)
        except (ValueError, ArithmeticError):
            return None

    def accumulator(self) -> EvidenceAccumulator:
        return EvidenceAccumulator(self.folds, self.heats, self.tasks)

    @property
    def _shared_metrics(self) -> tuple[Metric, ...]:
        """Those in which other models can be scored too."""
        return tuple(metric for metric in self.metrics if metric.judges_any_model)

    def _model_as_set(self, fold: Fold) -> FoldLosses:
        table, split, model = self.folds.table, Split(fold.train, fold.test), self.model
        fit = fit_and_score([model], table, split, self.metrics, model_seed(self.seed, 0), with_training=True)
        found = FoldLosses(
            fitted=fit.on_test.map(itemgetter(0)),
            is_certain=bool(table.labels) and not model.has_probabilities(self.task),
        )
        found.add(OWN, Point((fit,), {}))
        has_past = table.times is not None and not table.labels
        for name, guess in {
            "baseline": baseline_losses,
            **({"last_known": last_known_losses} if has_past else {}),
        }.items():
            found.losses[name] = {m: v[0] for m, v in guess(table, split, self._shared_metrics).items()}
        half = self._add_curve(found, OWN, model, table, fold, self.halvings)
        return replace(found, guesses=half.guesses)

    def _other(self, which: Hashable, fold: Fold) -> FoldLosses:
        """Empty for a run that earlier stages have made needless."""
        table, found = self.folds.table, FoldLosses()
        match which:
            case ("leader", int(rank)) if rank < len(self.leaders):
                remedy, leader = self.leaders[rank]
                table = replace(table, task=remedy.task(table.task))
                self._add_curve(found, remedy, leader, table, fold, min(self.halvings, 2))
            case ("rematch", int(rank)) if rank < len(self.rematch):
                return self._scored(self.rematch[rank], fold)
            case Remedy() if which not in self.dropped:
                return self._scored(which, fold)
        return found

    def _scored(self, which: Hashable, fold: Fold) -> FoldLosses:
        table, model, metrics, seed = self.folds.table, self.model, self.metrics, model_seed(self.seed, 0)
        if isinstance(which, Remedy):
            table = replace(table, task=which.task(table.task))
            model, metrics = tuned(which.candidates, table, fold, seed), self._shared_metrics
        split, found = Split(fold.train, fold.test), FoldLosses(chosen=model)
        found.add(
            which, Point((fit_and_score([model], table, split, metrics, seed, with_training=True),), {})
        )
        return found

    def _add_curve(
        self, found: FoldLosses, subject: Hashable, model: Model, table: Dataset, fold: Fold, depth: int
    ) -> Point:
        """Returns the point at half of the rows."""
        metrics, seed = self.metrics if subject == OWN else self._shared_metrics, model_seed(*fold.seed)
        points = []
        for halvings in range(1, depth + 1):
            parts, n = _PARTS.get(halvings, {}), len(fold.train) >> halvings
            slack = 0 if parts or not fold.is_forward else None
            others = self._others(fold) if (subject, halvings) == (OWN, 1) else None
            try:
                points.append(curve_point([model], table, fold, n, metrics, seed, slack=slack, others=others))
            except UserCodeError:
                # We cannot know how few rows their model can take, so the curve starts where it works.
                if halvings == 1:
                    raise
                break
            found.add(figure_of(subject, halvings), points[-1])
            for part, name in parts.items():
                found.losses[figure_of(subject, name)] = {metrics[0]: points[-1].parts[part][0]}
        return points[0]

    def _others(self, fold: Fold) -> Integers:
        """Rows beside the fold's own that its half fits predict: the rest of those tested, for their spread.

        With a test file they are some training rows, whose error shows whether that file is harder.
        """
        if self.folds.table.has_test_file:
            return fold.train[:: len(fold.train) // _MAX_AT_HOME + 1]
        tested = np.setdiff1d(np.concatenate([each.test for each in self.folds.each]), fold.test)
        return tested[tested > fold.test.max()] if fold.is_forward else tested
