"""Bias-Variance Lab without its window. docs/python-api.md describes these names.

>>> import engine
>>> engine.run("tradeoff", {"model.kind": "knn", "model.k": 3}).to_json()["noise"]
0.09
"""

from engine.api import keys, lab_names, run, stream
from engine.labs.base.result import Result
from engine.messages import SetupError, SimulationError

__all__ = ["Result", "SetupError", "SimulationError", "keys", "lab_names", "run", "stream"]
