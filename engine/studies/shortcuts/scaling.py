"""StandardScaler's arithmetic."""

import numpy as np

from engine.models.base import Sample
from engine.task import Floats


def spreads(x: Floats) -> Floats:
    """A column that varies only by rounding keeps its scale."""
    found = x.std(axis=0)
    return np.where(found > len(x) * np.finfo(float).eps * np.abs(x.mean(axis=0)), found, 1)


def standardised_rows(sample: Sample) -> tuple[Floats, Floats]:
    """The training rows and the query."""
    centre, spread = sample.x.mean(axis=0), spreads(sample.x)
    return (sample.x - centre) / spread, (sample.query - centre) / spread
