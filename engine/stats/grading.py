"""How close a method's estimates come to the values that they estimate."""

from dataclasses import dataclass

import numpy as np

from engine.task import Floats


@dataclass(frozen=True)
class Grade:
    """The bias, SD and RMSE of estimate − truth. `correlation` is None if either never varies."""

    value: dict[str, float]
    standard_error: dict[str, float]
    correlation: float | None

    @classmethod
    def of(cls, estimates: Floats, truths: Floats) -> "Grade":
        misses, count = estimates - truths, len(truths)
        value = {
            "bias": misses.mean(),
            "sd": misses.std(),
            "rmse": np.sqrt(np.square(misses).mean()),
        }

        def of_root(deviations: Floats, root: float) -> float:
            """The delta method, for the square root of a mean square."""
            return root * np.square(deviations / root).std() / 2 if root else 0.0

        spread = {
            "bias": misses.std(ddof=min(1, count - 1)),
            "sd": of_root(misses - value["bias"], value["sd"]),
            "rmse": of_root(misses, value["rmse"]),
        }
        varies = all(
            np.ptp(values) > 1e-12 * max(np.abs(values).max(), 1e-12) for values in (estimates, truths)
        )
        return cls(
            {name: float(figure) for name, figure in value.items()},
            {name: float(figure / np.sqrt(count)) for name, figure in spread.items()},
            float(np.corrcoef(estimates, truths)[0, 1]) if varies else None,
        )
