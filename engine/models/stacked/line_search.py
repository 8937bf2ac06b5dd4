"""The line search of Moré and Thuente (1994), for a convex loss, with the constants of scipy's L-BFGS-B."""

from collections.abc import Generator
from math import copysign, inf, sqrt
from typing import NamedTuple

# A step must gain this share of what its slope promised, and leave at most this share of the slope.
DECREASE, CURVATURE = 1e-3, 0.9
_TRIALS = 50


class Point(NamedTuple):
    step: float
    loss: float
    slope: float


def search(start: Point, new: Point) -> Generator[float | None, Point, None]:
    """Yields each step to try after `new`, and is sent what was found there, so searches can run together.

    It yields None after a step that meets the strong Wolfe conditions, or else after the best that it tried.
    """
    best, far, step = start, None, new.step
    for _ in range(_TRIALS):
        is_lower = new.loss <= start.loss + DECREASE * step * start.slope
        if is_lower and abs(new.slope) <= -CURVATURE * start.slope:
            yield None
        cubic = _cubic_minimum(best, new)
        if new.loss > best.loss:
            span = step - best.step
            parabola = best.step + best.slope * span**2 / (2 * (best.loss - new.loss + best.slope * span))
            step = cubic if abs(cubic - best.step) < abs(parabola - best.step) else (cubic + parabola) / 2
            far = new
        elif new.slope * best.slope < 0:
            step = max(cubic, _secant(best, new), key=lambda trial: abs(trial - new.step))
            best, far = new, best
        else:
            step, best = _further(best, new, far, cubic), new
        if far and not min(best.step, far.step) < step < max(best.step, far.step):
            step = (best.step + far.step) / 2
        if step == best.step:
            break
        new = yield step
    yield best.step
    yield None


def _further(best: Point, new: Point, far: Point | None, cubic: float) -> float:
    """The next trial, where the loss is still falling at `new`."""
    span = new.step - best.step
    reaches = [(trial - new.step) / span for trial in (cubic, _secant(best, new))]
    reaches = [reach if reach > 0 else inf for reach in reaches]
    if far:
        return new.step + span * min(*reaches, 0.66 * (far.step - new.step) / span)
    return new.step + span * min(max(*reaches, 1.1 if best.step else 0), 4)


def _secant(a: Point, b: Point) -> float:
    return b.step + b.slope / (b.slope - a.slope) * (a.step - b.step) if a.slope != b.slope else inf


def _cubic_minimum(a: Point, b: Point) -> float:
    """Of the cubic that has the loss and the slope of both points. Infinite if it has none."""
    bend = a.slope + b.slope - 3 * (a.loss - b.loss) / (a.step - b.step)
    root = copysign(sqrt(max(bend * bend - a.slope * b.slope, 0)), b.step - a.step)
    divisor = b.slope - a.slope + 2 * root
    return b.step - (b.step - a.step) * (b.slope + root - bend) / divisor if root and divisor else inf
