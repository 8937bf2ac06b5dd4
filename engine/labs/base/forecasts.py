"""Forecasts as the labs report them."""

from collections.abc import Callable, Mapping
from typing import Any

from engine.stats.forecast import Forecast


def forecast_records(
    forecasts: Mapping[int, Forecast], shown: Callable[[float], float]
) -> list[dict[str, Any]]:
    """`shown` turns a loss into the metric's value. `change` stays a share of the loss."""
    return [
        {
            "times": times,
            "n": ahead.n,
            "error": shown(ahead.error),
            "change": ahead.change,
            "interval": ahead.change_interval,
        }
        for times, ahead in forecasts.items()
    ]
