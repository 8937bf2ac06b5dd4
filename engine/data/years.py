"""Dates as years with a fraction, which is how a model gets them."""

from typing import Any

import numpy as np

from engine.task import Floats


def years_of(moments: Any) -> Floats:
    """From an array of datetime64. NaN where there is none."""
    moments = moments.astype("datetime64[us]")
    start, days = _year_and_days(moments.astype("datetime64[Y]"))
    return 1970 + start.astype(float) + (moments - start) / np.timedelta64(1, "D") / days


def moments_of(years: Floats) -> Any:
    """To the nearest second."""
    known = np.nan_to_num(years, nan=1970)
    start, days = _year_and_days((known // 1 - 1970).astype(int).astype("datetime64[Y]"))
    moments = start + np.round(known % 1 * days * 86_400).astype("timedelta64[s]")
    return np.where(np.isnan(years), np.datetime64("NaT", "s"), moments)


def _year_and_days(start: Any) -> tuple[Any, Floats]:
    following = start + np.timedelta64(1, "Y")
    return start, (following.astype("datetime64[D]") - start) / np.timedelta64(1, "D")


# What databases write for "no end yet".
LAST_DAY = float(years_of(np.array(["9999-12-31"], "datetime64[D]"))[0])
