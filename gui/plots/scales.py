"""Automatic ranges for curves of losses, which are shaped (figures, values). The first figure leads."""

import numpy as np

from engine.task import Floats

_ROOM = 1.14
_LOG_FLOOR = 1e-15


def linear_range(losses: Floats, simplest: int, headroom: float = 1) -> tuple[float, float]:
    """Shows the U, and leaves out runaway errors. It starts at 0 unless every curve stays far above that."""
    leading, lowest = _leading(losses), float(np.nanmin(losses))
    best = float(leading.min())
    if lowest > 0.7 * best > 0 and len(losses) > 1:
        low, high = _band(leading[::-1] if simplest else leading, lowest, headroom)
        if low > 0.3 * high:
            return low, high
    usual = max(min(leading[simplest], 100 * np.median(leading)), 1.6 * best)
    high = headroom * _ROOM * _with_the_rest(leading, usual)
    return max(1.3 * lowest, -high) if lowest < -0.01 * high else 0, high


def log_range(losses: Floats) -> tuple[float, float]:
    """As powers of ten. It reaches the largest loss, and goes no lower than there is something to see."""
    low = max(_leading(losses).min() / 300, np.nanmin(losses) / 2, _LOG_FLOOR)
    return float(np.log10(low)), float(np.log10(max(np.nanmax(losses) * 2.5, 1000 * _LOG_FLOOR)))


def including(low: float, high: float, losses: Floats, is_log: bool = False) -> tuple[float, float]:
    """The range, widened if need be to hold these losses: those of the model as set."""
    known = losses[np.isfinite(losses)]
    if is_log or not len(known):
        # A log range holds the largest already, and no range could hold a zero.
        return low, high
    room = (_ROOM - 1) * (max(high, known.max()) - low)
    lowest = 1.3 * known.min() if known.min() < low - 0.01 * (high - low) else low
    return float(min(low, lowest)), float(
        max(high, known.max() + room if known.max() > high - room else high)
    )


def _leading(losses: Floats) -> Floats:
    return np.nan_to_num(losses[0], nan=np.nanmax(losses[0]))


def _with_the_rest(errors: Floats, top: float) -> float:
    """The top, or the largest error if that is only a little more."""
    return float(max(top, errors.max() if errors.max() < 1.4 * top else 0))


def _band(errors: Floats, lowest: float, headroom: float) -> tuple[float, float]:
    """A range close round the curves. `errors` start at the simplest model."""
    rises = errors[:2] - errors.min()
    # A constant may be so much worse than the next model that it would flatten all that follows.
    is_outlier = rises[0] > 4 * rises[-1] > 0.4 * errors.min()
    rest = errors[int(is_outlier) :]
    size = _with_the_rest(rest - lowest, max(rest[0], 1.15 * errors.min()) - lowest)
    return lowest - 0.25 * size, lowest + headroom * _ROOM * size
