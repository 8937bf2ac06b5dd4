"""What an error study hands over to be drawn. Arrays have cases on their first axis."""

from collections.abc import Callable
from dataclasses import dataclass

from engine.data.classes import Plane
from engine.task import Floats, Integers

_MOST_FITS = 500
_MOST_VALUES = 2_500_000


@dataclass(frozen=True, eq=False)
class CurvePicture:
    """Fits as curves over `x`, and the parts of the error over `layer_x`, bottom layer first."""

    x: Floats
    truth: Floats | None
    fits: Floats
    average: Floats
    layer_x: Floats
    layers: dict[str, Floats]
    training_set: Callable[[int], tuple[Floats, Floats]]
    y_range: tuple[float, float]
    x_label: str = "x"
    y_label: str = "y"
    x_names: dict[float, str] | None = None
    is_slice: bool = False


@dataclass(frozen=True, eq=False)
class PlanePicture:
    """Each fit's probability of the positive class over the plane, and the share of fits that choose it."""

    plane: Plane
    fits: Floats
    positive_share: Floats
    training_set: Callable[[int], tuple[Floats, Integers]]


def fits_to_keep(runs: int, cases: int, points: int) -> int:
    return min(runs, _MOST_FITS, max(20, _MOST_VALUES // (cases * points)))
