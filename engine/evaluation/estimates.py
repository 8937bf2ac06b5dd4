"""How the scores of a method's splits become an estimate of the test error, with its standard error."""

from dataclasses import dataclass, field

import numpy as np

from engine.evaluation.rows import Rows
from engine.evaluation.splitters import BOOTSTRAPS, ResamplingPlan
from engine.stats.clusters import standard_error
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
class Assessment:
    """`curve` and `error` have one value for each model. A tuned method has `tuned`: the estimate and
    standard error of the model that tuning chose, which `choices` lists for each split.
    Its curve is the score by which the final model would be chosen.
    `units` counts the rows, groups, stretches of time or splits whose spread gave the standard error.
    """

    curve: Floats
    error: Floats
    error_kind: str
    units: int
    split_errors: Floats
    choices: tuple[int, ...] = ()
    tuned: tuple[float, float] | None = None

    @property
    def minimum(self) -> int:
        return int(self.curve.argmin())

    def one_standard_error(self, is_reversed: bool) -> int:
        """The simplest model within one standard error of the minimum."""
        near = np.flatnonzero(
            self.curve <= self.curve[self.minimum] + np.nan_to_num(self.error[self.minimum])
        )
        return int(near[-1 if is_reversed else 0])


@dataclass
class Scores:
    """Collects split scores for one resampling plan on one data set."""

    resampling: ResamplingPlan
    rows: Rows
    _means: list[Floats] = field(default_factory=list)
    _choices: list[int] = field(default_factory=list)
    _last: SplitScore | None = None
    _row_sums: Floats | None = None
    _row_counts: Floats | None = None

    def add(self, score: SplitScore) -> None:
        self._last = score
        self._means.append(score.losses.mean(axis=1))
        if score.inner:
            self._choices.append(
                int(np.mean([inner.losses.mean(axis=1) for inner in score.inner], axis=0).argmin())
            )
        if self.resampling.method in BOOTSTRAPS:
            if self._row_sums is None or self._row_counts is None:
                self._row_sums, self._row_counts = (
                    np.zeros((len(score.losses), self.rows.count)),
                    np.zeros(self.rows.count),
                )
            self._row_sums[:, score.test] += score.losses
            self._row_counts[score.test] += 1

    def assess(self, train_error: Floats, no_information: Floats) -> Assessment:
        """The arguments describe the fits to all the rows; only the .632 methods use them."""
        assert self._last is not None
        means = np.array(self._means).T
        if self._row_sums is not None and self._row_counts is not None:
            tested = np.flatnonzero(self._row_counts)
            by_row = self._row_sums[:, tested] / self._row_counts[tested]
            curve = bootstrap_estimate(
                self.resampling.method, by_row.mean(axis=1), train_error, no_information
            )
            return Assessment(curve, *self._spread_of_rows(by_row, tested), means)
        plotted = self._last.inner[0] if self.resampling.method == "three-way" else self._last
        curve = means.mean(axis=1) if plotted is self._last else plotted.losses.mean(axis=1)
        error, kind, units = self._spread(means, plotted.losses, plotted.test)
        if not self._choices:
            return Assessment(curve, error, kind, units, means)
        chosen = means[self._choices, np.arange(len(self._choices))][None]
        tuned_error, kind, units = self._spread(
            chosen, self._last.losses[self._choices[-1:]], self._last.test
        )
        tuned = float(chosen.mean()), tuned_error.item()
        return Assessment(curve, error, kind, units, means, tuple(self._choices), tuned)

    def _spread(self, means: Floats, losses: Floats, tested: Integers) -> tuple[Floats, str, int]:
        """The standard error, what it comes from, and how many of those there are."""
        assert self._last is not None
        splits = means.shape[1]
        if splits == 1:
            return self._spread_of_rows(losses, tested)
        if self.resampling.repeats == 1:
            return standard_error(means), "folds", splits
        # Nadeau and Bengio's allowance for training sets that overlap.
        overlap = 1 + splits * len(self._last.test) / self._last.trained_on
        return standard_error(means) * np.sqrt(overlap), "nadeau-bengio", splits

    def _spread_of_rows(self, losses: Floats, tested: Integers) -> tuple[Floats, str, int]:
        clusters = self.rows.clusters(tested)
        if clusters is None:
            return standard_error(losses), "rows", len(tested)
        kind = "groups" if self.rows.times is None else "time"
        return standard_error(losses, clusters), kind, int(clusters.max()) + 1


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
