"""The kinds of data, by the name that `data.kind` takes."""

from engine.data.base import Data
from engine.data.simulated.classes import ClassesData
from engine.data.simulated.formula import FormulaData
from engine.data.simulated.population import NoData, PopulationData
from engine.data.tables.scores import ScoresData
from engine.data.tables.table import TableData

DATA_KINDS: dict[str, type[Data]] = {
    "formula": FormulaData,
    "classes": ClassesData,
    "table": TableData,
    "scores": ScoresData,
    "population": PopulationData,
    "none": NoData,
}
# The keys that would give away a hidden truth. "data.source" stands for the name of a preset.
TRUTH_KEYS = frozenset(
    f"data.{name}" for name in ("source", "f", "sigma", "shape", "separation", "prevalence", "correlation")
)
