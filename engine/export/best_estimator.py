"""A diagnosis's best remedy, as an unfitted estimator for the columns that were given."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.data.tables.as_given import GivenColumns
from engine.data.tables.columns import find_name
from engine.data.tables.frames import columns_of
from engine.data.tables.sparse import SparseRows
from engine.export.pipeline import gets_columns_as_given, pipeline_of
from engine.labs.diagnose.result import Diagnosis
from engine.messages import quoted
from engine.models.fitting import model_seed
from engine.task import Integers


def best_estimator(result: Diagnosis) -> Any:
    """The model as set, if no remedy scored better. Raises SetupError."""
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import FunctionTransformer

    table, best, seed = result.source, result.decision.best, model_seed(result.setup.seed, 0)
    model, task = result.setup.model, table.task
    if best and best.remedy and best.model and best.change < 0:
        model, task = best.model, best.remedy.task(task)
    pipeline = pipeline_of(model, model.estimator(model.kept(task), seed), task, seed)
    if gets_columns_as_given(model, task):
        return pipeline
    sparse = task.as_given.sparse if isinstance(task.as_given, GivenColumns) else None
    features = _Features(table.features, task.numeric, task.codes, sparse.kept if sparse else None)
    return make_pipeline(FunctionTransformer(features), pipeline)


@dataclass(frozen=True, eq=False)
class _Features:
    """Takes a built-in model's features from a frame or an array: numbers first, and dates as years."""

    names: tuple[str, ...]
    numeric: int
    codes: tuple[tuple[int, float], ...]
    dense_columns: Integers | None

    def __call__(self, X: Any) -> Any:
        columns, _ = columns_of(SparseRows.of(X, self.dense_columns) if hasattr(X, "tocsr") else X)
        given = [column.name for column in columns]
        cells = np.empty((len(columns[0].values), len(self.names)), object)
        for place, name in enumerate(self.names):
            column = columns[find_name(name, given, "X")]
            if place >= self.numeric:
                column = column.as_categories()
                words = np.array([*(column.categories or ()), np.nan], object)
                cells[:, place] = words[np.nan_to_num(column.values, nan=-1).astype(np.intp)]
            elif column.categories:
                raise ValueError(f"{quoted(name)} must hold numbers or dates.")
            else:
                is_code = np.isin(column.values, [code for at, code in self.codes if at == place])
                cells[:, place] = np.where(is_code, np.nan, column.values)
        return cells
