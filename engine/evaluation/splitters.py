"""The methods of estimating test error from one data set, as the splits that they make."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from engine.evaluation.rows import Rows
from engine.stats.draws import Stream, subkeys
from engine.task import Integers

Method = Literal["holdout", "three-way", "subsampling", "kfold", "loo", "nested", "oob", "632", "632plus"]
METHOD_NAMES: dict[str, str] = {
    "holdout": "Holdout",
    "three-way": "Train, validate, test",
    "subsampling": "Random subsampling",
    "kfold": "K-fold",
    "loo": "Leave-one-out",
    "nested": "Nested K-fold",
    "oob": "Out-of-bag",
    "632": ".632 bootstrap",
    "632plus": ".632+ bootstrap",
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
