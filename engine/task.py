"""What data tells a model about the problem, and the array types that both use."""

from dataclasses import dataclass
from typing import Any, Literal, Protocol

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]
Flags = NDArray[np.bool_]
TrainTest = tuple[Integers, Integers]

MAX_CATEGORIES = 250


class AsGiven(Protocol):
    """Turns a table's numbers back into what its owner gave, for their own model."""

    # The features in the order in which they were given.
    names: tuple[str, ...]

    def inputs(self, x: Floats, rows: Integers | None = None) -> Any:
        """`rows` are the places of x in the owner's frame, which give it that frame's index."""

    def targets(self, y: Floats, rows: Integers | None = None) -> Any: ...


@dataclass(frozen=True)
class Task:
    """Inputs are `numeric` columns, then `categorical` columns of codes. `classes` is 0 for regression."""

    numeric: int = 1
    categorical: int = 0
    classes: int = 0
    has_missing: bool = False
    # The 0/1 columns that the categories become.
    indicators: int = 0
    # One feature becomes at most this many of them. Its rarest values share one.
    max_categories: int = MAX_CATEGORIES
    # Whether each number that a training set has gaps in gets a 0/1 column that marks them.
    flags_missing: bool = False
    # Whether models are fitted to the logarithm of the target. Predictions are in the target's units.
    is_log: bool = False
    has_weights: bool = False
    # Whether the rows come in order of time.
    is_in_time: bool = False
    # Codes such as −999, each after the place of its column. The user's model gets them, and ours get gaps.
    codes: tuple[tuple[int, float], ...] = ()
    as_given: AsGiven | None = None
    # Whether the columns are those that a selection step kept, and so no longer as they were given.
    is_selected: bool = False
    # The target's SD to one digit, if it is known, for settings that are in the target's units.
    target_sd: float | None = None
    # Rows are drawn from a curve over one input, drawn in some other way, or read. Only read rows can tie.
    origin: Literal["curve", "drawn", "table"] = "drawn"

    @property
    def width(self) -> int:
        return self.numeric + self.indicators

    def without_codes(self, x: Floats) -> Floats:
        """A copy, with a gap for each of the `codes`."""
        x = x.copy()
        for place, code in self.codes:
            x[x[:, place] == code, place] = np.nan
        return x

    @property
    def scores(self) -> int:
        """How many functions a model fits: one, or one for each of several classes."""
        return self.classes if self.classes > 2 else 1


CURVE = Task(origin="curve")
