"""Tells rounding noise from small numbers, by the size of the values that they came from."""

import numpy as np

from engine.task import Floats

# Some hundreds of times the precision of a float, since a fit's rounding errors add up.
_PRECISION = 1e-13


def resolution(values: Floats) -> float:
    """A difference between such values is rounding noise if it is smaller than this."""
    return _PRECISION * float(np.abs(values).max(initial=0))


def snapped(values: Floats, onto: Floats, within: float | None = None) -> Floats:
    """`values`, made exactly `onto` where they differ by less than `within`, or else its resolution."""
    return np.where(np.abs(values - onto) < (resolution(onto) if within is None else within), onto, values)


def without_dust(squares: Floats, source: Floats) -> Floats:
    """Squared differences between values like those of `source`, with 0 for those that are rounding noise."""
    return np.where(np.abs(squares) < resolution(source) ** 2, 0.0, squares)
