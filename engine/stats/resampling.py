"""The methods of estimating test error from one data set: their splits, and how scores become an estimate."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from engine.stats.clusters import standard_error
from engine.stats.draws import Stream, subkeys
from engine.stats.splits import Rows
from engine.task import Floats, Integers

Method = Literal["holdout", "three-way", "subsampling", "kfold", "loo", "nested", "oob", "632", "632plus"]
METHOD_NAMES: dict[str, str] = {
    "holdout": "Holdout",
    "three-way": "Train, validate, test",
    "subsampling": "Random subsampling",
    "kfold": "K-fold",
    "loo": "Leave-one-out",
    "nested": "Nested K-fold",
    "oob": "Out-of-bag",
    "632": "Bootstrap blend",
    "632plus": "Adaptive blend",
}
BOOTSTRAPS = ("oob", "632", "632plus")
FOLDED = ("kfold", "nested")
HELD_OUT = ("holdout", "three-way", "subsampling")
# Those that can keep to the order of time.
FORWARD = ("holdout", "three-way", "kfold", "nested")
TUNED = ("three-way", "nested")
DEFAULT_REPEATS = {"subsampling": 20, "kfold": 1, "nested": 1, **dict.fromkeys(BOOTSTRAPS, 50)}


@dataclass(frozen=True, eq=False)
class Split:
    """`inner` are the splits on which a setting is chosen. They never touch `test`."""

    train: Integers
    test: Integers
    inner: tuple["Split", ...] = ()


@dataclass(frozen=True)
class ResamplingPlan:
    method: Method
    folds: int
    repeats: int
    share: float

    def count(self, rows: Rows) -> int:
        if rows.given:
            return len(rows.given)
        return (
            rows.units
            if self.method == "loo"
            else self.repeats * (self.folds if self.method in FOLDED else 1)
        )

    @property
    def inner_count(self) -> int:
        """The most inner splits that one split has."""
        return {"nested": self.folds, "three-way": 1}.get(self.method, 0)

    def splits(self, rows: Rows, seed: tuple[int, ...], wanted: range) -> Iterator[Split]:
        """Split i depends on the seed and i alone."""
        everyone, assigned = np.arange(rows.count), {}
        unit = rows.unit_of_row()

        def rng(*place: int) -> np.random.Generator:
            return np.random.default_rng([*seed, Stream.SHUFFLE, *place])

        if self.method == "loo":
            # In a random order, so that the splits done so far are a fair sample of a sorted table.
            unit = rng(0).permutation(rows.units)[unit]
        for index in wanted:
            if self.method == "loo":
                yield Split(everyone[unit != index], everyone[unit == index])
            elif self.method in BOOTSTRAPS:
                yield Split(*rows.bootstrap(bootstrap_keys([seed], range(index, index + 1)), rng(index)))
            elif self.method in FOLDED:
                repeat, fold = divmod(index, len(rows.given) or self.folds)
                if repeat not in assigned:
                    assigned = {repeat: rows.k_fold(self.folds, rng(repeat))}
                train, test = assigned[repeat](fold)
                yield Split(
                    train, test, self._inner(rows, train, rng(index, 1)) if self.method == "nested" else ()
                )
            else:
                train, test = rows.holdout(self.share, rng(index))
                if self.method == "three-way":
                    kept, checked = rows.subset(train).holdout(self.share, rng(index, 1))
                    yield Split(train[kept], test, (Split(train[kept], train[checked]),))
                else:
                    yield Split(train, test)

    def _inner(self, rows: Rows, train: Integers, rng: np.random.Generator) -> tuple[Split, ...]:
        training = rows.subset(train)
        count = max(min(self.folds, training.max_folds), 1)
        inner = map(training.k_fold(count, rng), range(count))
        return tuple(Split(train[kept], train[checked]) for kept, checked in inner)


def bootstrap_keys(seeds: list[tuple[int, ...]], wanted: range) -> NDArray[np.uint64]:
    """What decides each of the wanted resamples, under each seed."""
    roots = [np.random.SeedSequence([*seed, Stream.BAG, 1]).generate_state(1, np.uint64) for seed in seeds]
    return subkeys(np.concatenate(roots), wanted)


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
