"""Bias-Variance Lab from Python. docs/python-api.md describes these names.

>>> import bvlab
>>> bvlab.diagnose(model, X, y)  # doctest: +SKIP
"""

from bvlab.hiding import check_not_hidden

check_not_hidden()

from bvlab.api import diagnose, run, show  # noqa: E402
from bvlab.result import Result  # noqa: E402
from engine import SetupError, SimulationError, keys, lab_names  # noqa: E402
from resources import VERSION as __version__  # noqa: E402

__all__ = [
    "Result",
    "SetupError",
    "SimulationError",
    "__version__",
    "diagnose",
    "keys",
    "lab_names",
    "run",
    "show",
]
