"""Known populations to draw one sample from, and the absence of data."""

from math import log, sqrt
from typing import Literal

import numpy as np

from engine.data.base import Data
from engine.settings import setting
from engine.task import Floats

_NORMAL = {"mean": 0.0, "median": 0.0, "sd": 1.0}
_PARAMETERS = {
    "normal": _NORMAL,
    "skewed": {"mean": 1.0, "median": log(2), "sd": 1.0},
    "uniform": {"mean": 0.5, "median": 0.5, "sd": sqrt(1 / 12), "maximum": 1.0},
    "pair": _NORMAL,
}


class PopulationData(Data):
    kind: Literal["population"] = "population"
    noun = "a known population"

    shape: Literal["normal", "skewed", "uniform", "pair"] = setting(
        "skewed",
        "Population",
        "Standard normal, exponential with mean 1, uniform from 0 to 1, or two correlated normals",
        choices={"normal": "Normal", "skewed": "Skewed", "uniform": "Uniform", "pair": "Correlated pair"},
        editor="none",
    )
    n: int = setting(25, "Points n", "Size of the sample", low=3, high=2000, slider=(5, 500), log=True)
    correlation: float = setting(
        0.6, "Correlation", "Of the pair", low=-0.999, high=0.999, slider=(-0.98, 0.98)
    )

    def parameter(self, statistic: str) -> float | None:
        """The population's own value. None if it has none, as for the maximum of a normal."""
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


class NoData(Data):
    """For a lab whose own settings are all that it needs."""

    kind: Literal["none"] = "none"
    noun = "no data"
