"""Bias-Variance Lab from Python. docs/python-api.md describes these names.

>>> import bvlab
>>> bvlab.diagnose(model, X, y)  # doctest: +SKIP
"""

from typing import TYPE_CHECKING, Any

from resources import VERSION as __version__

if TYPE_CHECKING:
    from bvlab.api import (
        Result,
        SetupError,
        SimulationError,
        compare,
        diagnose,
        keys,
        lab_names,
        run,
        show,
        stream,
    )

__all__ = [
    "Result",
    "SetupError",
    "SimulationError",
    "__version__",
    "compare",
    "diagnose",
    "keys",
    "lab_names",
    "run",
    "show",
    "stream",
]


def __getattr__(name: str) -> Any:
    """The engine is loaded on first use, so that the command answers at once and the window opens early."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from bvlab import api

    return getattr(api, name)


def __dir__() -> list[str]:
    return __all__
