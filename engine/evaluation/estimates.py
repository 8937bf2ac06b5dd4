"""How the scores of a method's splits become an estimate of the test error, with its interval."""

from dataclasses import dataclass, field

import numpy as np

from engine.evaluation.rows import Rows
from engine.evaluation.splitters import BOOTSTRAPS, ResamplingPlan
from engine.stats.clusters import MIN_UNITS, OVERLAP, lingers, standard_error, t_value
from engine.task import Floats, Integers


@dataclass(frozen=True, eq=False)
class SplitScore:
    """`losses` is shaped (models, test rows). `inner` has the score of each inner split."""

    test: Integers
    trained_on: int
    losses: Floats
    inner: tuple["SplitScore", ...] = ()

    @property
    def is_defined(self) -> bool:
        """An AUC, for one, is not if the test rows are all of one class."""
        return not np.isnan(self.losses).any()


@dataclass(frozen=True, eq=False)
class Estimates:
    """Losses, one for each model, with their standard errors.

    `reach` is the half-width of a 95% interval for the loss of the fit to all rows, and NaN where none holds.
    """

    loss: Floats
    error: Floats
    reach: Floats
    # The share of the rows that each fit had.
    trained_share: float

    def interval(self, worst: float = np.inf) -> tuple[Floats, Floats]:
        """Symmetric in the log of the loss, as a sample that lacks hard rows also shows too little spread."""
        is_scale = self.loss > self.reach
        ratio = np.exp(self.reach / np.where(is_scale, self.loss, np.inf))
        low = np.where(is_scale, self.loss / ratio, np.where(self.loss < 0, self.loss - self.reach, 0))
        high = np.where(is_scale, self.loss * ratio, self.loss + (np.e - 1) * self.reach)
        # Beyond what five folds leave out, allow for an error that falls in proportion to the rows.
        low = low * np.where(low > 0, min(self.trained_share / 0.8, 1), 1)
        return low + 0 * self.reach, np.minimum(high, worst)


@dataclass(frozen=True, eq=False)
class Assessment:
    """A tuned method has `tuned`: the estimate for the model that tuning chose, which `choices` lists for
    each split. Its `each` is the score by which the final model would be chosen.

    `rule_error` is the standard error of the one-standard-error rule: fold SD / √K, where there are folds.
    `units` counts the rows, groups or stretches of time that were tested.
    """

    each: Estimates
    rule_error: Floats
    error_kind: str
    units: int
    split_errors: Floats
    choices: tuple[int, ...] = ()
    tuned: Estimates | None = None

    @property
    def curve(self) -> Floats:
        return self.each.loss

    @property
    def minimum(self) -> int:
        return int(self.curve.argmin())

    @property
    def rule_limit(self) -> float:
        return float(self.curve[self.minimum] + np.nan_to_num(self.rule_error[self.minimum]))

    def one_standard_error(self, is_reversed: bool) -> int:
        """The simplest model within one standard error of the minimum."""
        return int(np.flatnonzero(self.curve <= self.rule_limit)[-1 if is_reversed else 0])


@dataclass
class _RowLosses:
    """Each row's losses, summed over the splits that tested it."""

    count: int
    sums: Floats | None = None
    times_tested: Floats | None = None

    def add(self, rows: Integers, losses: Floats) -> None:
        if self.sums is None or self.times_tested is None:
            self.sums, self.times_tested = np.zeros((len(losses), self.count)), np.zeros(self.count)
        self.sums[:, rows] += losses
        self.times_tested[rows] += 1

    def means(self) -> tuple[Integers, Floats]:
        """The rows that were tested, and their mean losses."""
        assert self.sums is not None and self.times_tested is not None
        tested = np.flatnonzero(self.times_tested)
        return tested, self.sums[:, tested] / self.times_tested[tested]


@dataclass
class Scores:
    """Collects split scores for one resampling plan on one data set."""

    resampling: ResamplingPlan
    rows: Rows
    _means: list[Floats] = field(default_factory=list)
    _choices: list[int] = field(default_factory=list)
    _last: SplitScore | None = None

    def __post_init__(self) -> None:
        self._each, self._chosen = _RowLosses(self.rows.count), _RowLosses(self.rows.count)

    def add(self, score: SplitScore) -> None:
        self._last = score
        self._means.append(score.losses.mean(axis=1))
        plotted = score.inner[0] if self.resampling.method == "three-way" else score
        self._each.add(plotted.test, plotted.losses)
        if score.inner:
            choice = int(np.mean([inner.losses.mean(axis=1) for inner in score.inner], axis=0).argmin())
            self._choices.append(choice)
            self._chosen.add(score.test, score.losses[[choice]])

    def assess(self, train_error: Floats, no_information: Floats) -> Assessment:
        """The arguments describe the fits to all the rows; only the .632 methods use them."""
        method, means, (tested, by_row) = self.resampling.method, np.array(self._means).T, self._each.means()
        if method in BOOTSTRAPS:
            curve = bootstrap_estimate(method, by_row.mean(axis=1), train_error, no_information)
        else:
            curve = (by_row if method == "three-way" else means).mean(axis=1)
        each, kind, units = self._estimates(curve, means, tested, by_row)
        rule_error = standard_error(means) if self._is_one_deal else each.error
        if not self._choices:
            return Assessment(each, rule_error, kind, units, means)
        chosen = means[self._choices, np.arange(len(self._choices))][None]
        tuned, kind, units = self._estimates(chosen.mean(axis=1), chosen, *self._chosen.means())
        return Assessment(each, rule_error, kind, units, means, tuple(self._choices), tuned)

    @property
    def _is_one_deal(self) -> bool:
        """Whether there are several splits, and no repeats."""
        return len(self._means) > 1 and self.resampling.repeats == 1

    def _estimates(
        self, loss: Floats, by_split: Floats, tested: Integers, by_row: Floats
    ) -> tuple[Estimates, str, int]:
        """Also what the standard error comes from, and how many independent units were tested."""
        assert self._last is not None
        clusters, splits = self.rows.clusters(tested), by_split.shape[1]
        kind = "rows" if clusters is None else "groups" if self.rows.times is None else "time"
        units = len(tested) if clusters is None else int(clusters.max()) + 1
        error = standard_error(by_row, clusters)
        reach = t_value(0.95, units) * OVERLAP * error
        holds = (error > 0) & (units >= MIN_UNITS // (2 if kind == "time" else 1))
        # The blends mix in the training error, which can bias them by more than any margin.
        holds &= self.resampling.method not in ("632", "632plus")
        if kind == "time":
            holds &= [not lingers(losses, clusters) for losses in by_row]
        if self._is_one_deal:
            error = OVERLAP * error
        elif splits > 1 and self.resampling.method not in BOOTSTRAPS:
            # Nadeau and Bengio's allowance for training sets that overlap.
            overlap = 1 + splits * len(self._last.test) / self._last.trained_on
            error, kind = standard_error(by_split) * np.sqrt(overlap), "nadeau-bengio"
        share = 0.632 if self.resampling.method in BOOTSTRAPS else self._last.trained_on / self.rows.count
        return Estimates(loss, error, np.where(holds, reach, np.nan), share), kind, units


def bootstrap_estimate(method: str, out_of_bag: Floats, train: Floats, no_information: Floats) -> Floats:
    """Efron and Tibshirani's estimates (1997), from the mean over rows of each row's out-of-bag error."""
    if method == "oob":
        return out_of_bag
    plain = 0.368 * train + 0.632 * out_of_bag
    if method == "632":
        return plain
    excess = np.maximum(np.minimum(out_of_bag, no_information) - train, 0)
    overfitting = np.divide(excess, no_information - train, out=np.zeros_like(excess), where=excess > 0)
    return plain + excess * 0.368 * 0.632 * overfitting / (1 - 0.368 * overfitting)
