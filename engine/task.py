"""What data tells a model about the problem, and the array types that both use."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]
Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Task:
    """Inputs are `numeric` columns, then `categorical` columns of codes. `classes` is 0 for regression."""

    numeric: int = 1
    categorical: int = 0
    classes: int = 0
    has_gaps: bool = False
