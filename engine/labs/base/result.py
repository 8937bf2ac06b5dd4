"""A result: what a lab has found so far, as figures and in words."""

import math
import textwrap
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Generic, Self

from engine.labs.base.reading import Reading
from engine.labs.base.setup import SetupT
from engine.messages import Notice, listed
from engine.studies.edited_fit import EditedFit

_WIDTH = 110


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

    # See Progress. It is measured, so it stays out of the figures, which must not depend on the machine.
    fit_seconds: float = field(default=0, kw_only=True)

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        # Or each dataclass would get a repr of its own, with every array in it.
        cls.__repr__ = Result.__repr__  # type: ignore[method-assign]

    def __repr__(self) -> str:
        reading = self.reading
        terms = " ".join(
            f"{term.sign or ('·' if place else '')} {term.caption} {term.value}".strip()
            for place, term in enumerate(reading.terms)
        )
        warnings = [f"Warnings: {listed(dict.fromkeys(notice.code for notice in self.warnings))}"] * bool(
            self.warnings
        )
        words = textwrap.fill(" ".join(reading.sentences), _WIDTH, max_lines=6, placeholder=" …")
        return "\n".join(filter(None, [f"{type(self).__name__}: {self.status}", terms, words, *warnings]))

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

    def as_drawn(self) -> Self:
        """The same picture and reading, without what only another position of the marker would need."""
        return self

    @property
    def is_final(self) -> bool:
        return self.done == self.runs

    @property
    def share_done(self) -> float:
        return self.done / self.runs

    @property
    def reading(self) -> Reading:
        raise NotImplementedError

    @property
    def status(self) -> str:
        return f"{self.done:,} of {self.runs:,} training sets"

    @property
    def status_with_cost(self) -> str:
        seconds = self.fit_seconds
        length = f"{seconds:.1f} s" if seconds >= 1 else f"{math.ceil(1000 * seconds)} ms"
        return self.status + f". A fit of your model takes up to {length}" * (seconds > 0)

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
