"""The kinds of data, by the name that `data.kind` takes."""

from engine.data.base import Data
from engine.data.classes import ClassesData
from engine.data.formula import FormulaData
from engine.data.population import NoData, PopulationData
from engine.data.scores import ScoresData
from engine.data.table import TableData

DATA_KINDS: dict[str, type[Data]] = {
    "formula": FormulaData,
    "classes": ClassesData,
    "table": TableData,
    "scores": ScoresData,
    "population": PopulationData,
    "none": NoData,
}
