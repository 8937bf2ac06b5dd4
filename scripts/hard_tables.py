"""Simulated tables that mislead plain cross-validation: drifting, grouped, wide and rare-class."""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas
from real_tables import Population, as_data
from scipy.special import expit
from simulated_tables import SIGNALS

from engine.data.tables.table import TableData
from engine.models.base import Model
from engine.models.fitting import predict
from engine.task import Floats, Task

_VISITS, _WIDE = 6, 200
_FRESH_ROWS, _FRESH_DAYS = 3000, 100
_DRAWS = 20


@dataclass(frozen=True)
class Hard(Population):
    kind: str
    signal: str

    @property
    def name(self) -> str:
        return f"{self.kind}: {self.signal}"

    @property
    def _fresh(self) -> int:
        return _FRESH_DAYS if self.kind == "drifting" else _FRESH_ROWS

    def _draw(self, rng: np.random.Generator, n: int) -> tuple[Floats, Floats]:
        """Rows in order of time, with a subject's visits side by side."""
        x = rng.uniform(-2, 2, (n, _WIDE if self.kind == "wide" else 5))
        noise = rng.normal(size=n)
        if self.kind == "grouped":
            who = np.arange(n) // _VISITS
            x, noise = x[who] + rng.normal(0, 0.1, x.shape), noise[who] + rng.normal(0, 0.4, n)
        if self.kind == "drifting":
            noise += np.cumsum(rng.normal(0, 0.15, n))
        signal = SIGNALS[self.signal](x)
        if self.kind == "rare":
            return x, (rng.random(n) < expit(signal - signal.mean() - 3.6)).astype(float)
        return x, signal + noise + x[:, 5:].sum(axis=1) / 10

    def sample(self, rows: int, seed: int, with_fresh: bool = False) -> TableData:
        x, y = self._draw(np.random.default_rng(seed), rows + self._fresh)
        frame: Any = pandas.DataFrame(x.round(5)).add_prefix("x").assign(y=y)
        if self.kind == "drifting":
            frame["date"] = np.datetime64("2020-01-01") + np.arange(len(y))
        if self.kind == "grouped":
            frame["patient_id"] = [f"P{row // _VISITS}" for row in range(len(y))]
        task = "classification" if self.kind == "rare" else "regression"
        return as_data(frame[:rows], "y", task, frame[rows:] if with_fresh else None)

    def true_errors(self, model: Model, sizes: list[int]) -> list[float]:
        """More rows of a series are older ones."""
        rng, classes, errors = np.random.default_rng(0), 2 * (self.kind == "rare"), []
        for draw in range(2 if (self.kind, model.kind) == ("wide", "forest") else _DRAWS):
            x, y = self._draw(rng, max(sizes) + self._fresh)
            trains, test = (slice(max(sizes) - n, max(sizes)) for n in sizes), slice(max(sizes), None)
            task = Task(x.shape[1], classes=classes)
            fits = [predict([model], task, x[t], y[t], x[test], draw)[0, :, -1] for t in trains]
            errors.append(np.square(np.array(fits) - y[test]).mean(axis=1) * (classes or 1))
        return np.mean(errors, axis=0).tolist()


HARD = tuple(Hard(*each) for each in product(("drifting", "grouped", "wide", "rare"), ("linear", "curved")))
