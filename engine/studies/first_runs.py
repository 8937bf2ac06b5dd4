"""Keeping the first runs of a study, to be drawn one by one."""

from dataclasses import dataclass, field

import numpy as np

from engine.task import Floats


@dataclass
class FirstRuns:
    """Keeps what the first runs gave, along axis 1. What it has handed out never changes."""

    capacity: int
    dtype: type = float
    runs: list[int] = field(default_factory=list)
    _values: Floats | None = None

    def add(self, runs: range, values: Floats) -> None:
        start = len(self.runs)
        self.runs += runs[: self.capacity - start]
        new = values[:, : len(self.runs) - start]
        if self._values is None:
            # The full array waits for a second batch: a drag needs only one, and allocating is slow.
            self._values = new.astype(self.dtype)
            return
        if self._values.shape[1] < len(self.runs):
            first = self._values
            self._values = np.empty((len(values), self.capacity, *values.shape[2:]), self.dtype)
            self._values[:, :start] = first
        self._values[:, start : len(self.runs)] = new

    @property
    def values(self) -> Floats:
        assert self._values is not None
        return self._values[:, : len(self.runs)]
