"""What the folds of a diagnosis add up to."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

import numpy as np

from engine.evaluation.curves import Point
from engine.evaluation.folds import Folds
from engine.evaluation.metrics import Metric
from engine.messages import SimulationError
from engine.models.base import Model
from engine.models.remedies import Remedy
from engine.models.sample import Responses
from engine.stats.means import Means
from engine.studies.out_of_fold import OutOfFold
from engine.task import Floats, Integers

# The model as set, on all of a fold's training rows.
OWN = 0


def figure_of(subject: Hashable, figure: Hashable) -> Hashable:
    """The name of a count of halvings, or of a part of the error, for the model as set or for a remedy."""
    return figure if subject == OWN else (subject, figure) if figure else subject


@dataclass(frozen=True, eq=False)
class FoldLosses:
    """Each figure of one fold: in each of its metrics, a loss for every test row.

    `fitted` is what the model as set predicts, and `chosen` is the candidate that a remedy chose.
    `is_certain` if the model as set gives classes, but no probabilities.
    """

    losses: dict[Hashable, dict[Metric, Floats]] = field(default_factory=dict)
    training: dict[Hashable, dict[Metric, float]] = field(default_factory=dict)
    fitted: Responses | None = None
    chosen: Model | None = None
    is_certain: bool = False
    # As in Point, for the model as set on half of the rows.
    guesses: tuple[tuple[Integers, Floats], ...] = ()

    def add(self, figure: Hashable, point: Point) -> None:
        metrics = point.fits[0].losses
        self.losses[figure] = {metric: point.losses(metric)[0] for metric in metrics}
        self.training[figure] = {metric: float(point.training(metric)[0]) for metric in metrics}


@dataclass(frozen=True, eq=False)
class Evidence:
    """`means` has the figures for each metric that is defined on some fold.

    They are named "baseline", "last_known", "variance", "bias2_plus_noise", a remedy, or a count of halvings.
    The count stands for the model as set, trained on a fold's rows halved that many times. The decomposition
    is at one halving, and "earlier_variance" at two. The best remedies have these too: see `figure_of`.

    Remedies get different numbers of folds. `on_folds` has, by that number, the figures that all of those
    folds have, and `fold_counts` has each remedy's. `chosen` has the candidate that most of its folds chose.
    """

    means: dict[Metric, Means]
    on_folds: dict[int, dict[Metric, Means]]
    fold_counts: dict[Remedy, int]
    training: dict[Hashable, dict[Metric, float]]
    chosen: dict[Remedy, Model]
    out_of_fold: OutOfFold
    # As in FoldLosses. The fits say so, as asking the model would load scikit-learn beside the workers.
    is_certain: bool

    @property
    def remedies(self) -> tuple[Remedy, ...]:
        return tuple(self.chosen)

    def wins(self, remedy: Remedy, metric: Metric, overlap: float) -> tuple[int, int] | None:
        """Over the model as set. See Means.wins."""
        return self.on_folds[self.fold_counts[remedy]][metric].wins(remedy, OWN, overlap, len(self.chosen))


class EvidenceAccumulator:
    """`tasks` has what each run fits, and its fold. Every remedy gets the first `heats` folds."""

    def __init__(self, folds: Folds, heats: int, tasks: Sequence[tuple[Hashable, int]]) -> None:
        self._folds, self._tasks, self._each = folds, tasks, (*folds.each, *folds.spare)
        self._ends = sorted({heats, len(folds.each), len(self._each)})
        self._losses: dict[Hashable, dict[int, dict[Metric, Floats]]] = defaultdict(dict)
        self._training: dict[Hashable, list[dict[Metric, float]]] = defaultdict(list)
        self._choices: dict[Hashable, Counter[Model]] = defaultdict(Counter)
        self._own: dict[int, FoldLosses] = {}
        self._failed: set[Hashable] = set()
        self._out_of_fold: OutOfFold | None = None
        self._summary: Evidence | None = None
        self._done = 0

    @property
    def is_ready(self) -> bool:
        """Once the model as set has had all its folds."""
        return self._done >= len(self._folds.each)

    def add(self, runs: range, trial: FoldLosses | None) -> None:
        self._done, (which, place) = runs[-1] + 1, self._tasks[runs[0]]
        if trial is None:
            self._failed.add(which)
            self._summary = None
            return
        for name, losses in trial.losses.items():
            self._losses[name][place] = losses
            self._choices[name].update([trial.chosen] if trial.chosen else [])
        for name, errors in trial.training.items() if place < len(self._folds.each) else ():
            self._training[name].append(errors)
        if trial.fitted is not None:
            self._own[place] = trial
        if trial.losses and place + 1 in self._ends:
            self._summary = None

    def summary(self) -> Evidence:
        if len(self._own) < 2:
            raise SimulationError("The model could not be fitted to this table.")
        self._summary = self._summary or self._evidence()
        return self._summary

    def _places(self, end: int) -> list[int]:
        """The first folds, less any of the usual ones on which the model as set failed."""
        return [place for place in range(end) if place in self._own or place >= len(self._folds.each)]

    def _evidence(self) -> Evidence:
        usual, first = len(self._folds.each), next(iter(self._own.values()))
        names = {
            end: [
                name
                for name, found in self._losses.items()
                if name not in self._failed and found.keys() >= set(self._places(end))
            ]
            for end in self._ends
        }
        ends = [end for end in self._ends if OWN in names[end] and self._places(end)]
        on_folds = {
            end: {m: found for m in first.losses[OWN] if (found := self._means(m, names[end], end))}
            for end in ends
        }
        # A remedy that some metric cannot score would be missing from that metric's ranking.
        shared = [metric for metric in on_folds[usual] if metric.judges_any_model]
        counts = {
            name: end
            for end in ends
            for name in names[end]
            if isinstance(name, Remedy)
            and all(m in on_folds[end] and name in on_folds[end][m].names for m in shared)
        }
        means = {
            m: _joined(m, usual, on_folds, counts) if m in shared else found
            for m, found in on_folds[usual].items()
        }
        training = {
            name: {metric: float(np.mean([each[metric] for each in errors])) for metric in errors[0]}
            for name, errors in self._training.items()
        }
        self._out_of_fold = self._out_of_fold or OutOfFold.of(
            self._folds,
            {place: trial.fitted for place, trial in self._own.items() if trial.fitted},
            [guess for trial in self._own.values() for guess in trial.guesses],
        )
        chosen = {name: self._choices[name].most_common(1)[0][0] for name in counts}
        return Evidence(means, on_folds, counts, training, chosen, self._out_of_fold, first.is_certain)

    def _means(self, metric: Metric, names: Sequence[Hashable], end: int) -> Means | None:
        """On the folds where the metric is defined, of the figures that it has on all of those."""
        own = self._losses[OWN]
        places = [place for place in self._places(end) if not np.isnan(own[place][metric]).any()]
        if not places:
            return None
        losses = {
            name: [self._losses[name][place][metric] for place in places]
            for name in names
            if metric in self._losses[name][places[0]]
        }
        defined = {name: each for name, each in losses.items() if not any(np.isnan(v).any() for v in each)}
        series = self._folds.table.series
        units = [
            (self._folds.units if series is None else series)[self._each[place].test] for place in places
        ]
        return Means.over_folds(defined, units, self._folds.overlap)


def _joined(
    metric: Metric, usual: int, on_folds: dict[int, dict[Metric, Means]], counts: dict[Remedy, int]
) -> Means:
    """The figures of the usual folds, with each remedy that had fewer or more.

    Such a remedy is placed by its gap, on its own folds, to the model that it follows most closely. So folds
    that happen to be easy or hard do not count for or against it.
    """
    others, means = {r: count for r, count in counts.items() if count != usual}, on_folds[usual][metric]
    kept = [name for name in means.names if name not in others]
    joined = means.of(kept)
    for remedy, count in others.items():
        found = on_folds[count][metric]
        anchors = [name for name in kept if (name == OWN or name in counts) and name in found.names]
        gaps = found.of(anchors, less=remedy).errors
        # One that is far steadier than all the others follows none of them.
        anchor = anchors[int(gaps.argmin())] if gaps.min() < 2 * found.error(remedy) else None
        joined = joined.beside(remedy, anchor, found.of([remedy], less=anchor))
    return joined
