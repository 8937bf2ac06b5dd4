"""A table's learning curve: how a point of it is measured, and how it is carried on to more rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.data.dataset import Dataset
from engine.evaluation.folds import Fold
from engine.evaluation.forecast import TIMES, Forecast, Trend
from engine.evaluation.metrics import BRIER, Metric
from engine.evaluation.scoring import Scored, fit_and_score
from engine.evaluation.splitters import Split
from engine.models.base import Model
from engine.stats.decomposition import pair_decomposition
from engine.stats.means import REACH, Means
from engine.task import Floats, Integers


@dataclass(frozen=True, eq=False)
class Point:
    """Some models at one training size, on one fold. Their losses are the mean over `fits`.

    `parts` are "variance" and "bias2_plus_noise" of the squared error, shaped (models, test rows), if the
    fold has the rows for two fits.
    """

    fits: tuple[Scored, ...]
    parts: dict[str, Floats]
    # For each fit of the pair: some rows that it did not see, and its predictions for them.
    guesses: tuple[tuple[Integers, Floats], ...] = ()

    def losses(self, metric: Metric) -> Floats:
        return np.mean([fit.losses[metric] for fit in self.fits], axis=0)

    def training(self, metric: Metric) -> Floats:
        return np.mean([fit.training[metric] for fit in self.fits], axis=0)


def curve_point(
    models: Sequence[Model],
    table: Dataset,
    fold: Fold,
    n: int,
    metrics: Sequence[Metric],
    seed: int,
    *,
    slack: int | None = 0,
    takes_newest: bool = True,
    grid: Floats | None = None,
    others: Integers | None = None,
) -> Point:
    """Fits to two disjoint sets of n rows, with `slack` rows between them, or to one set if that is None.

    For two such fits, the mean of (p₁ − p₂)²/2 is unbiased for the variance, and that of (p₁ − y)(p₂ − y) for
    bias² + noise. With a time and `takes_newest`, the losses are those of a third fit, to the newest n rows.
    Each of the pair also predicts those of the `others` that it was not fitted to.
    """

    def fit(split: Split, side: int = 0, others: Integers | None = None) -> Scored:
        asked = None if side else grid
        return fit_and_score(
            models, table, split, metrics, seed + side, grid=asked, others=others, with_training=True
        )

    if slack is None:
        return Point((fit(fold.first(n)),), {})
    splits, others = fold.pair(n, slack), fold.test[:0] if others is None else others
    unseen = [others[~np.isin(fold.units[others], fold.units[split.train])] for split in splits]
    first, second = (fit(split, side, unseen[side]) for side, split in enumerate(splits))
    guesses = tuple(
        (np.r_[fold.test, rows], np.concatenate([each.on_test.values, each.on_others.values], axis=1))
        for rows, each in zip(unseen, (first, second), strict=True)
        if each.on_others
    )
    parts = pair_decomposition(first.on_test.values, second.on_test.values, table.outputs(fold.test))
    if table.weights is not None:
        shares = table.weights[fold.test] / max(table.weights[fold.test].mean(), 1e-300)
        means = [(part * shares).mean(axis=1, keepdims=True) for part in parts]
        parts = (parts[0] - means[0]) * shares + means[0], (parts[1] - means[1]) * shares + means[1]
    fits = (fit(fold.first(n)),) if fold.is_forward and takes_newest else (first, second)
    return Point(fits, dict(zip(("variance", "bias2_plus_noise"), parts, strict=True)), guesses)


@dataclass(frozen=True, eq=False)
class LearningCurve:
    """A metric's losses at training sizes that double, and the trend that carries them on.

    `check` forecasts the last point from the others.
    """

    sizes: list[int]
    test: Floats
    margins: Floats
    train: Floats
    trend: Trend
    check: Forecast | None
    fails_check: bool

    @classmethod
    def of(
        cls,
        metric: Metric,
        sizes: list[int],
        test: Means,
        train: Floats,
        variance_shares: Floats | None,
        is_in_time: bool,
    ) -> "LearningCurve":
        """If more rows leave the model's bias as it is, `variance_shares` are of its squared error at the
        last two sizes.
        """
        # Old rows can mislead, and log loss punishes the confidence that more rows bring.
        may_rise = is_in_time or metric.needs_probabilities
        # On classes, variance weighs about twice as much in other metrics as in the Brier score.
        weight = 2 if metric.is_for_classes and metric != BRIER else 1

        def trend(end: int) -> Trend:
            used = slice(max(end - 3, 0), end)
            share = None if variance_shares is None else weight * variance_shares[end - len(sizes) - 1]
            return Trend.of(
                sizes[used], test.of(test.names[used]), train[used], share, metric.power, may_rise
            )

        check, fails = None, False
        if len(sizes) > 2:
            check = trend(len(sizes) - 1).forecast(sizes[-1], sizes[-2])
            fall = test.of(test.names[-1:], less=test.names[-2])
            low, high = np.array(check.change_interval) * test.values[-2]
            fails = not low - REACH * fall.errors[0] <= fall.values[0] <= high + REACH * fall.errors[0]
        return cls(sizes, test.values, REACH * test.errors, train, trend(len(sizes)), check, fails)

    def forecasts(self, rows: int) -> dict[int, Forecast]:
        """For multiples of a table of that many rows."""
        return {times: self.trend.forecast(times * rows, rows) for times in TIMES}

    def records(self, rows: int, metric: Metric) -> list[dict[str, Any]]:
        """The forecasts as JSON. `error` is the metric's value, and `change` a share of its loss."""
        return [
            {
                "times": times,
                "n": ahead.n,
                "error": metric.shown(ahead.error),
                "change": ahead.change,
                "interval": ahead.change_interval,
            }
            for times, ahead in self.forecasts(rows).items()
        ]


def acts_fixed(errors: Floats, variances: Floats, training_error: float) -> bool:
    """Whether the variance halves with the rows, the rest of the error stays, and the model overfits little.

    The squared `errors` are on a quarter, a half and all of the rows, and the `variances` on the first two.
    """
    (quarter, half, whole), (earlier, variance) = errors, variances
    is_steady = quarter - earlier < 1.03 * (half - variance)
    return bool(variance < 0.62 * earlier and is_steady and whole - training_error < 0.2 * whole)


def typical_means(losses: Floats, sizes: Sequence[int], rows: int, metric: Metric) -> Means:
    """Losses from shuffles of one table, whose spread says little of another table.

    They get the standard errors of level and slope that are typical of a diagnosis of that many rows.
    """
    level, slope = np.array([2, 1.2]) / np.sqrt(rows) / metric.power
    spans = np.log(sizes[-1] / np.array(sizes))
    return Means(
        tuple(sizes), losses, np.outer(losses, losses) * (level**2 + slope**2 * np.outer(spans, spans))
    )
