"""Several figures measured on the same rows, with their joint uncertainty."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from engine.task import Floats, Integers

LEVEL = 0.9
# The normal quantile of a two-sided interval at that level.
REACH = 1.6449
_DRAWS = 4000
_MIN_FOLDS, _NEARLY_ALL = 5, 0.85


@dataclass(frozen=True, eq=False)
class Means:
    names: tuple[Hashable, ...]
    values: Floats
    covariance: Floats
    # Each figure's mean in each fold, where it was measured on folds.
    by_fold: Floats | None = None

    @classmethod
    def over_folds(
        cls, losses: Mapping[Hashable, Sequence[Floats]], units: Sequence[Integers], test_share: float
    ) -> "Means":
        """The mean over folds of `losses`, which give each fold's loss at each of its test rows.

        `units` are the groups of those rows, and `test_share` is a fold's test rows over its training rows.
        The covariance is Nadeau and Bengio's (2003). A few folds say little about how much a fold's mean
        varies, so their spread is pooled with what the spread of the rows implies.
        """
        folds = [np.array(fold_losses) for fold_losses in zip(*losses.values(), strict=True)]
        fold_means = np.column_stack([fold.mean(axis=1) for fold in folds])
        values = fold_means.mean(axis=1)
        spread = np.zeros((len(values), len(values)))
        for fold, fold_units in zip(folds, units, strict=True):
            codes = np.unique(fold_units, return_inverse=True)[1]
            sums = np.array([np.bincount(codes, row) for row in fold - values[:, None]])
            spread += sums @ sums.T / len(codes) ** 2 / len(folds)
        if len(folds) > 2:
            spread = (spread + np.cov(fold_means)) / 2
        return cls(tuple(losses), values, (1 / len(folds) + test_share) * spread, fold_means)

    def __getitem__(self, name: Hashable) -> float:
        return float(self.values[self.names.index(name)])

    def error(self, name: Hashable) -> float:
        return float(self.of([name]).errors[0])

    @property
    def errors(self) -> Floats:
        return np.sqrt(np.maximum(np.diag(self.covariance), 0))

    def of(self, names: Sequence[Hashable], less: Hashable | None = None) -> "Means":
        """Some of the figures, or their paired differences from the figure `less`."""
        rows = np.eye(len(self.names))
        chosen = rows[[self.names.index(name) for name in names]]
        if less is not None:
            chosen = chosen - rows[self.names.index(less)]
        return Means(tuple(names), chosen @ self.values, chosen @ self.covariance @ chosen.T)

    def beside(self, name: Hashable, anchor: Hashable | None, gap: "Means") -> "Means":
        """With one more figure, known from other folds by its `gap` to the `anchor`, or else to 0."""
        rows = np.vstack([np.eye(len(self.names)), [each == anchor for each in self.names]])
        values, covariance = rows @ self.values, rows @ self.covariance @ rows.T
        values[-1] += gap.values[0]
        covariance[-1, -1] += gap.covariance[0, 0]
        return Means((*self.names, name), values, covariance)

    def draws(self) -> Floats:
        """Values that other rows might have given, shaped (figures, draws)."""
        scale = np.where(self.errors > 0, self.errors, 1)
        # In correlations, so that one runaway model does not swamp the rest in rounding error.
        strengths, directions = np.linalg.eigh(self.covariance / np.outer(scale, scale))
        root = directions * np.sqrt(np.maximum(strengths, 0)) @ directions.T
        noise = np.random.default_rng(0).standard_normal((len(scale), _DRAWS))
        return self.values[:, None] + scale[:, None] * (root @ noise)

    def joint_margins(self) -> Floats:
        """Half-widths of intervals that all hold at once, so the best of many is allowed for."""
        return max(self.joint_reach(LEVEL), REACH) * self.errors

    def joint_reach(self, level: float) -> float:
        """In standard errors."""
        misses = np.abs(self.draws() - self.values[:, None]) / np.maximum(self.errors, 1e-300)[:, None]
        return float(np.quantile(misses.max(axis=0), level))

    def wins(self, name: Hashable, over: Hashable, test_share: float, rivals: int) -> tuple[int, int] | None:
        """In how many folds, of how many, `name` has the lower mean, if that is beyond chance.

        A few huge losses widen an interval of the difference, but move only their own folds' ratios. Those
        ratios get Nadeau and Bengio's corrected t-test, at a level shared among the `rivals`.
        """
        from scipy.special import stdtrit

        assert self.by_fold is not None
        new, old = self.by_fold[[self.names.index(name), self.names.index(over)]]
        leads = (old - new) / np.maximum(np.abs(old) + np.abs(new), 1e-300)
        count = len(leads)
        won = int((leads > 0).sum())
        if count < _MIN_FOLDS or won < _NEARLY_ALL * count or self[name] >= self[over]:
            return None
        error = leads.std(ddof=1) * np.sqrt(1 / count + test_share)
        return (
            (won, count) if leads.mean() > error * stdtrit(count - 1, 1 - (1 - LEVEL) / 2 / rivals) else None
        )

    def lowest(self) -> float:
        """The lowest figure, raised by the luck that choosing the lowest brings."""
        draws = self.draws()
        luck = np.mean(self.values[draws.argmin(axis=0)] - draws.min(axis=0))
        return float(self.values.min() + max(luck, 0))
