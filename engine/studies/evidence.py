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
from engine.task import Floats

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

    def add(self, figure: Hashable, point: Point) -> None:
        metrics = point.fits[0].losses
        self.losses[figure] = {metric: point.losses(metric)[0] for metric in metrics}
        self.training[figure] = {metric: float(point.training(metric)[0]) for metric in metrics}


@dataclass(frozen=True, eq=False)
class Evidence:
    """`means` has the figures for each metric that is defined on some fold.

    They are named "baseline", "variance", "bias2_plus_noise", a remedy, or a count of halvings. The count
    stands for the model as set, trained on a fold's rows halved that many times. The decomposition is at one
    halving, and "earlier_variance" at two. The best remedies have these too: see `figure_of`.

    `chosen` has each finished remedy, with the candidate that most folds chose.
    """

    means: dict[Metric, Means]
    training: dict[Hashable, dict[Metric, float]]
    chosen: dict[Remedy, Model]
    out_of_fold: OutOfFold
    # As in FoldLosses. The fits say so, as asking the model would load scikit-learn beside the workers.
    is_certain: bool

    @property
    def remedies(self) -> tuple[Remedy, ...]:
        return tuple(self.chosen)


class EvidenceAccumulator:
    """`places` has the fold of each run."""

    def __init__(self, folds: Folds, places: Sequence[int]) -> None:
        self._folds, self._places = folds, places
        self._losses: dict[Hashable, dict[int, dict[Metric, Floats]]] = defaultdict(dict)
        self._training: dict[Hashable, list[dict[Metric, float]]] = defaultdict(list)
        self._choices: dict[Hashable, Counter[Model]] = defaultdict(Counter)
        self._fitted: dict[int, Responses] = {}
        self._out_of_fold: OutOfFold | None = None
        self._summary: Evidence | None = None
        self._done = 0
        self._is_certain = False

    @property
    def is_ready(self) -> bool:
        """Once the model as set has had all its folds."""
        return self._done >= len(self._folds.each)

    def add(self, runs: range, trial: FoldLosses | None) -> None:
        self._done = runs[-1] + 1
        if trial is None:
            return
        place = self._places[runs[0]]
        for name, losses in trial.losses.items():
            self._losses[name][place] = losses
            self._choices[name].update([trial.chosen] if trial.chosen else [])
        for name, errors in trial.training.items():
            self._training[name].append(errors)
        if trial.fitted is not None:
            self._fitted[place], self._is_certain = trial.fitted, trial.is_certain
        if any(map(self._is_complete, trial.losses)):
            self._summary = None

    def summary(self) -> Evidence:
        if len(self._fitted) < 2:
            raise SimulationError("The model could not be fitted to this table.")
        self._summary = self._summary or self._evidence()
        return self._summary

    def _is_complete(self, name: Hashable) -> bool:
        return self._losses[name].keys() >= self._fitted.keys()

    def _evidence(self) -> Evidence:
        names = [name for name in list(self._losses) if self._is_complete(name)]
        metrics = self._losses[OWN][next(iter(self._fitted))]
        means = {metric: found for metric in metrics if (found := self._means(metric, names))}
        # A remedy that some metric cannot score would be missing from that metric's ranking.
        shared = [found.names for metric, found in means.items() if metric.judges_any_model]
        training = {
            name: {metric: float(np.mean([each[metric] for each in errors])) for metric in errors[0]}
            for name, errors in self._training.items()
            if name in names
        }
        self._out_of_fold = self._out_of_fold or OutOfFold.of(self._folds, self._fitted)
        chosen = {
            name: self._choices[name].most_common(1)[0][0]
            for name in names
            if isinstance(name, Remedy) and all(name in each for each in shared)
        }
        return Evidence(means, training, chosen, self._out_of_fold, self._is_certain)

    def _means(self, metric: Metric, names: Sequence[Hashable]) -> Means | None:
        """On the folds where the metric is defined, of the figures that it has on all of those."""
        places = [place for place in self._fitted if not np.isnan(self._losses[OWN][place][metric]).any()]
        if not places:
            return None
        losses = {
            name: [self._losses[name][place][metric] for place in places]
            for name in names
            if metric in self._losses[name][places[0]]
        }
        defined = {name: each for name, each in losses.items() if not any(np.isnan(v).any() for v in each)}
        units = [self._folds.units[self._folds.each[place].test] for place in places]
        return Means.over_folds(defined, units, self._folds.overlap)
