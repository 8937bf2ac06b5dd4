"""The axis ranges that a user has chosen in place of the automatic ones."""

from collections.abc import Iterable
from typing import Literal, Self

from pydantic import Field, model_validator

from engine.settings import Settings

MAX_RANGES = 100
_MAX_NAME_LENGTH = 1000
Axis = Literal["x", "y"]


class AxisRange(Settings):
    """It holds only while that axis of that plot shows the same `quantity`, on the same kind of scale."""

    plot: str = Field(max_length=_MAX_NAME_LENGTH)
    axis: Axis
    low: float = Field(ge=-1e300)
    high: float = Field(le=1e300)
    # The axis's name. An empty one goes with any.
    quantity: str = ""
    log: bool = False

    @model_validator(mode="after")
    def _is_a_range(self) -> Self:
        if self.low >= self.high:
            raise ValueError("low must be below high")
        if self.log and self.low <= 0:
            raise ValueError("a log scale starts above 0")
        return self

    def is_for(self, plot: str, axis: Axis, quantity: str, log: bool) -> bool:
        is_same = quantity == self.quantity or not (quantity and self.quantity)
        return is_same and (plot, axis, log) == (self.plot, self.axis, self.log)


def latest(ranges: Iterable[AxisRange]) -> tuple[AxisRange, ...]:
    """No more than a step can hold."""
    return tuple(ranges)[-MAX_RANGES:]
