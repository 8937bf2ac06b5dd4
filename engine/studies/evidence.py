"""What the folds of a diagnosis add up to."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

import numpy as np

from engine.messages import SimulationError
from engine.models.base import Model
from engine.models.remedies import Remedy
from engine.stats.means import Means
from engine.studies.folds import Folds
from engine.studies.out_of_fold import OutOfFold
from engine.task import Floats

# The model as set, on all of a fold's training rows; and the same on the forward folds.
OWN, FORWARD = 0, "forward"


def figure_of(subject: Hashable, figure: Hashable) -> Hashable:
    """The name of a count of halvings, or of a part of the error, for the model as set or for a remedy."""
    return figure if subject == OWN else (subject, figure) if figure else subject


@dataclass(frozen=True, eq=False)
class FoldLosses:
    """Each figure of one fold, shaped (metrics, test rows).

    `fitted` is what the model as set predicts, and `chosen` is the candidate that a remedy chose.
    `is_certain` if the model as set gives classes, but no probabilities.
    """

    losses: dict[Hashable, Floats]
    training: dict[Hashable, Floats] = field(default_factory=dict)
    fitted: Floats | None = None
    chosen: Model | None = None
    is_certain: bool = False


@dataclass(frozen=True, eq=False)
class Evidence:
    """`means` has the figures for each metric that is defined on some fold.

    They are named "baseline", "variance", "bias2_plus_noise", a remedy, or a count of halvings. The count
    stands for the model as set, trained on a fold's rows halved that many times. The decomposition is at one
    halving, and "earlier_variance" at two. The best remedies have these too: see `figure_of`.

    `chosen` has each finished remedy, with the candidate that most folds chose. `forward` has each metric's
    loss on the forward folds, once all are in.
    """

    means: dict[str, Means]
    training: dict[Hashable, dict[str, float]]
    chosen: dict[Remedy, Model]
    out_of_fold: OutOfFold
    forward: dict[str, float] | None
    # As in FoldLosses. The fits say so, as asking the model would load scikit-learn beside the workers.
    is_certain: bool

    @property
    def remedies(self) -> tuple[Remedy, ...]:
        return tuple(self.chosen)


class EvidenceAccumulator:
    """`places` has the fold of each run. `metrics` are the names of the rows of each trial's losses."""

    def __init__(
        self, folds: Folds, forward: Folds | None, places: Sequence[int], metrics: Sequence[str]
    ) -> None:
        self._folds, self._forward, self._places, self._metrics = folds, forward, places, metrics
        self._losses: dict[Hashable, dict[int, Floats]] = defaultdict(dict)
        self._training: dict[Hashable, list[Floats]] = defaultdict(list)
        self._choices: dict[Hashable, Counter[Model]] = defaultdict(Counter)
        self._fitted: dict[int, Floats] = {}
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
        if name == FORWARD:
            return bool(self._forward and len(self._losses[name]) == len(self._forward.each))
        return self._losses[name].keys() >= self._fitted.keys()

    def _evidence(self) -> Evidence:
        folds = self._folds
        names = [name for name in list(self._losses) if name != FORWARD and self._is_complete(name)]
        means = {}
        for row, metric in enumerate(self._metrics):
            places = [place for place in self._fitted if not np.isnan(self._losses[OWN][place][row]).any()]
            if places:
                losses = {name: [self._losses[name][place][row] for place in places] for name in names}
                units = [folds.units[folds.each[place].test] for place in places]
                means[metric] = Means.over_folds(losses, units, folds.overlap)
        training = {
            name: dict(zip(self._metrics, np.mean(errors, axis=0).tolist(), strict=True))
            for name, errors in self._training.items()
            if name in names
        }
        self._out_of_fold = self._out_of_fold or OutOfFold.of(
            folds, [(place, fitted, self._losses[OWN][place][0]) for place, fitted in self._fitted.items()]
        )
        chosen = {
            name: self._choices[name].most_common(1)[0][0] for name in names if isinstance(name, Remedy)
        }
        return Evidence(means, training, chosen, self._out_of_fold, self._forward_losses(), self._is_certain)

    def _forward_losses(self) -> dict[str, float] | None:
        if not self._is_complete(FORWARD):
            return None
        by_metric = zip(self._metrics, np.hstack(list(self._losses[FORWARD].values())), strict=True)
        return {name: float(np.nanmean(losses)) for name, losses in by_metric if not np.isnan(losses).all()}
