"""The sources of data, by the name that `data.kind` takes."""

from pkgutil import resolve_name

from engine.data.base import Data

# A new kind goes last: a command that names no kind gets the first that has all of its keys.
DATA_KINDS: dict[str, type[Data]] = {
    "formula": resolve_name("engine.data.simulated.formula:FormulaData"),
    "classes": resolve_name("engine.data.simulated.classes:ClassesData"),
    "table": resolve_name("engine.data.tables.table:TableData"),
    "scores": resolve_name("engine.data.tables.scores:ScoresData"),
    "population": resolve_name("engine.data.simulated.population:PopulationData"),
    "none": resolve_name("engine.data.base:NoData"),
    "multivariate": resolve_name("engine.data.simulated.multivariate:MultivariateData"),
}
