"""Known populations to draw one sample from."""

from math import log, sqrt
from typing import Literal, Self

import numpy as np

from engine.data.base import Data, FormHints
from engine.data.simulated.base import Population
from engine.settings import keys_of, setting
from engine.task import Floats

_NORMAL = {"mean": 0.0, "median": 0.0, "sd": 1.0}
_PARAMETERS = {
    "normal": _NORMAL,
    "skewed": {"mean": 1.0, "median": log(2), "sd": 1.0},
    "uniform": {"mean": 0.5, "median": 0.5, "sd": sqrt(1 / 12), "maximum": 1.0},
    "pair": _NORMAL,
}


class PopulationData(Population):
    kind: Literal["population"] = "population"
    noun = "a known population"

    shape: Literal["normal", "skewed", "uniform", "pair"] = setting(
        "skewed",
        "Population",
        "Standard normal, exponential with mean 1, uniform from 0 to 1, or two correlated normals",
        choices={"normal": "Normal", "skewed": "Skewed", "uniform": "Uniform", "pair": "Correlated pair"},
        editor="none",
        defines="picture",
        reveals_truth=True,
    )
    n: int = setting(25, "Points n", "Size of the sample", low=3, high=2000, slider=(5, 500), log=True)
    correlation: float = setting(
        0.6, "Correlation", "Of the pair", low=-0.999, high=0.999, slider=(-0.98, 0.98), reveals_truth=True
    )

    @classmethod
    def examples(cls) -> dict[str, Data]:
        return {title: cls.build({"shape": shape}) for shape, title in keys_of(cls)["shape"].choices.items()}

    def hints(self) -> FormHints:
        return FormHints(hidden=frozenset(() if self.shape == "pair" else {"data.correlation"}))

    def as_pairs(self) -> Self:
        return self.changed(shape="pair")

    def parameter(self, statistic: str) -> float | None:
        return self.correlation if statistic == "correlation" else _PARAMETERS[self.shape].get(statistic)

    def samples(self, rng: np.random.Generator, count: int) -> Floats:
        """Shaped (count, columns, n). A larger n keeps the points of a smaller one."""
        if self.shape == "pair":
            first, other = rng.standard_normal((self.n, 2, count)).transpose(1, 2, 0)
            return np.stack([first, self.correlation * first + sqrt(1 - self.correlation**2) * other], axis=1)
        draw = {"normal": "standard_normal", "skewed": "standard_exponential", "uniform": "random"}[
            self.shape
        ]
        return getattr(rng, draw)((self.n, 1, count)).T
