"""The same models on data that differs in one setting. Run i draws the same random numbers for each value."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from engine.studies.base import Study
from engine.studies.errors import Errors, ErrorStudy
from engine.studies.pacing import Pace
from engine.task import Floats


@dataclass(frozen=True)
class DataSweepStudy(Study[tuple[Any, ...], Errors]):
    """Each part has one case. Those are the cases of the summary, which keeps their pictures apart."""

    parts: tuple[ErrorStudy, ...]

    @property
    def runs(self) -> int:
        return self.parts[0].runs

    @cached_property
    def pace(self) -> Pace:
        paces = [part.pace for part in self.parts]
        smallest = min(pace.later_batch or pace.batch for pace in paces)
        # The parts share the time that each would have had for its batch.
        batch = smallest // len(paces)
        is_quick = bool(batch) and all(pace.is_quick and not pace.later_batch for pace in paces)
        return Pace(batch or min(smallest, 1), is_quick)

    def trial(self, runs: range) -> tuple[Any, ...]:
        return tuple(part.trial(runs) for part in self.parts)

    def accumulator(self) -> "_Accumulator":
        return _Accumulator(self)


class _Accumulator:
    def __init__(self, study: DataSweepStudy) -> None:
        self._parts = [part.accumulator() for part in study.parts]

    def add(self, runs: range, trial: tuple[Any, ...]) -> None:
        for part, own in zip(self._parts, trial, strict=True):
            part.add(runs, own)

    def summary(self) -> Errors:
        each = [part.summary() for part in self._parts]
        means = [errors.sample_means for errors in each if errors.sample_means is not None]
        return replace(
            each[0],
            value=_stacked([errors.value for errors in each]),
            standard_error=_stacked([errors.standard_error for errors in each]),
            singles=_stacked([errors.singles for errors in each]),
            is_unstable=np.concatenate([errors.is_unstable for errors in each]),
            is_rough=np.concatenate([errors.is_rough for errors in each]),
            sample_means=np.concatenate(means) if means else None,
            by_input={name: _padded([errors.by_input[name] for errors in each]) for name in each[0].by_input},
            pictures=tuple(errors.picture for errors in each),
        )


def _stacked(groups: list[dict[str, Floats]]) -> dict[str, Floats]:
    return {name: np.concatenate([group[name] for group in groups]) for name in groups[0]}


def _padded(values: list[Floats]) -> Floats:
    """An input that a case lacks is NaN."""
    width = max(own.shape[2] for own in values)
    gaps = (((0, 0), (0, 0), (0, width - own.shape[2])) for own in values)
    return np.concatenate(
        [np.pad(v, gap, constant_values=np.nan) for v, gap in zip(values, gaps, strict=True)]
    )
