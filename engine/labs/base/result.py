"""A result: what a lab has found so far, as figures and in words."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Generic, Self

from engine.labs.base.reading import Reading
from engine.labs.base.setup import SetupT
from engine.messages import Notice
from engine.studies.edited_fit import EditedFit


@dataclass(frozen=True, eq=False)
class Result(Generic[SetupT]):
    """What a lab has found after `done` of its `runs`. Results are cumulative and never change."""

    setup: SetupT
    done: int
    runs: int
    warnings: tuple[Notice, ...]
    # Whether to show only what an analyst would have. See `blind`.
    is_blind: bool = field(default=False, kw_only=True)
    # See Lab.plan_edited_fit.
    edited_fit: EditedFit | None = field(default=None, kw_only=True)

    @property
    def knows_truth(self) -> bool:
        """Whether there is a truth that can be hidden, with something left to show."""
        return False

    @cached_property
    def blind(self) -> Self:
        """This result as an analyst would have it."""
        return self.without_truth() if self.knows_truth and not self.is_blind else self

    def without_truth(self) -> Self:
        warnings = tuple(notice for notice in self.warnings if notice.code != "unstable-variance")
        return replace(self, is_blind=True, warnings=warnings)

    @property
    def is_final(self) -> bool:
        return self.done == self.runs

    @property
    def reading(self) -> Reading:
        raise NotImplementedError

    @property
    def status(self) -> str:
        return f"{self.done:,} of {self.runs:,} training sets"

    def figures(self) -> dict[str, Any]:
        raise NotImplementedError

    def plotted_records(self) -> dict[str, list[dict[str, Any]]]:
        """Numbers that are drawn, and too many for `figures`."""
        return {}

    def table(self) -> list[list[str]]:
        """A header row, then the main figures as text."""
        raise NotImplementedError

    def to_json(self) -> dict[str, Any]:
        """What `bvlab run --json` prints: plain values, with None for anything undefined."""
        return _strict(
            {
                **self.figures(),
                "reading": list(self.reading.sentences),
                "warnings": [notice.to_json() for notice in self.warnings],
                "setup": self.setup.model_dump(mode="json"),
            }
        )


def _strict(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _strict(inner) for name, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(inner) for inner in value]
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    return value
