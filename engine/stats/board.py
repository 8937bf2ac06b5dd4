"""Squared distance from a bull's-eye, split into bias² and variance, each summed over both axes."""

from dataclasses import dataclass

import numpy as np

from engine.stats.decomposition import SquaredDecomposition
from engine.stats.moments import Moments
from engine.stats.rounding import snapped, without_dust
from engine.task import Floats

FIGURE_NAMES = ("squared_error", "bias2", "variance")


@dataclass(frozen=True, eq=False)
class Board:
    """`darts` is shaped (darts, 2)."""

    truth: Floats
    darts: Floats
    value: dict[str, float]
    standard_error: dict[str, float]

    @classmethod
    def of(cls, truth: Floats, darts: Floats) -> "Board":
        darts = snapped(darts, truth)
        decomposition, squares = SquaredDecomposition(truth, np.ones(2), 1, len(darts)), Moments()
        squares.add(decomposition.add(darts[None]))
        parts = decomposition.estimates()
        estimates = {
            "squared_error": (parts["bias2"][0] + parts["variance"][0], squares.standard_error),
            **parts,
        }
        value, error = (
            {name: float(without_dust(pair[side][0], darts)) for name, pair in estimates.items()}
            for side in (0, 1)
        )
        return cls(truth, darts, value, error)

    @property
    def mean(self) -> Floats:
        return snapped(self.darts.mean(axis=0), self.truth)

    @property
    def spread(self) -> float:
        """The root mean square distance of the darts from their mean."""
        return self.value["variance"] ** 0.5

    def first(self, count: int | None) -> "Board":
        return self if count is None else Board.of(self.truth, self.darts[:count])

    def shrunk(self, prior: Floats, share: float) -> "Board":
        return Board.of(self.truth, (1 - share) * self.darts + share * prior)

    def shrinkage_curve(self, prior: Floats, shares: Floats) -> dict[str, Floats]:
        """The figures that `shrunk` would give at each share."""
        variance = (1 - shares) ** 2 * self.value["variance"]
        means = self.mean + shares[:, None] * (prior - self.mean)
        bias2 = np.maximum(np.square(means - self.truth).sum(axis=1) - variance / len(self.darts), 0)
        return {"squared_error": bias2 + variance, "bias2": bias2, "variance": variance}
