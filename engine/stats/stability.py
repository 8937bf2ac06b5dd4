"""How much each row's prediction changes from one training set to another (Riley and Collins, 2023)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.task import Floats, Integers


@dataclass(frozen=True, eq=False)
class Stability:
    """For each row: the SD of its prediction, and for classes how often two fits give it different ones."""

    spreads: Floats
    flips: Floats | None

    @classmethod
    def of(
        cls,
        guesses: Sequence[tuple[Integers, Floats]],
        shown: Integers,
        variance: float,
        offsets: Floats | None,
    ) -> "Stability":
        """`guesses` has, for each of many fits, some rows that it did not see and its outputs for them.

        Those fits overlap and have fewer rows than the table, so they give only the pattern over rows. Its
        size comes from `variance`, the mean over rows of the sum over outputs. `shown` is the output whose SD
        is wanted, for each row. A fit's class is its largest output, less the `offsets`.
        """
        rows, values = (np.concatenate(part) for part in zip(*guesses, strict=True))
        counts = np.maximum(np.bincount(rows, minlength=len(shown)), 2)

        def sums(each: Floats) -> Floats:
            return np.column_stack([np.bincount(rows, column, len(shown)) for column in each.T])

        centres = (sums(values) / counts[:, None])[rows]
        variances = sums(np.square(values - centres)) / (counts - 1)[:, None]
        scale = np.sqrt(max(variance, 0) / max(variances.sum(axis=1).mean(), 1e-300))
        spreads = scale * np.sqrt(variances[np.arange(len(shown)), shown])
        if offsets is None:
            return cls(spreads, None)
        # No probability has a larger SD.
        spreads = np.minimum(spreads, 0.5)
        if np.isin(values, (0, 1)).all():
            # Two fits that are certain are √2 apart if they differ at all, so their variance is that chance.
            return cls(spreads, np.minimum(scale**2 * variances.sum(axis=1), 1))
        votes = sums(np.eye(len(offsets))[(centres + scale * (values - centres) - offsets).argmax(axis=1)])
        return cls(spreads, 1 - (votes * (votes - 1)).sum(axis=1) / (counts * (counts - 1)))
