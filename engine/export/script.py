"""A diagnosed model as a scikit-learn script that runs without this program."""

import json
import re
from functools import partial
from pathlib import Path
from pprint import pformat
from typing import Any

import numpy as np

from engine.data.tables.as_given import as_read
from engine.data.tables.columns import Column
from engine.export.estimator_code import Writer, call_text
from engine.export.pipeline_code import gets_columns_as_given, pipeline_code
from engine.files import write_whole
from engine.labs.diagnose.result import Diagnosis
from engine.models.base import Model
from engine.models.families.knn import Neighbours
from engine.models.fitting import model_seed
from engine.models.user.model import UserModel
from engine.task import Task

_SCRIPT = '''\
"""The {name} pipeline from Bias-Variance Lab. It needs {needs}."""

import json

import numpy as np
{imports}

# The rows that were diagnosed, after cleaning, and the folds that they were tested in.
ROWS = {path!r}
{columns}
TARGET = {target!r}
{helpers}
pipeline = {pipeline}

with open(ROWS, encoding="utf-8") as file:
    saved = json.load(file)
{inputs}
y = np.array(saved["columns"][TARGET])

{lists}
for {fold}:
    {training}pipeline.fit({rows}[train], y[train])
{scoring}
print(f"Cross-validated {loss}: {{np.mean(losses):.6g}}")
{in_metric}
pipeline.fit(X, y)  # Ready for pipeline.predict(new_rows), with the columns in the same order.
'''
_ARRAY = """\
X = np.array([saved["columns"][name] for name in NUMBERS + CATEGORIES], dtype=object).T
X[np.equal(X, None)] = np.nan"""
_FRAME = """\
X = pandas.DataFrame({name: saved["columns"][name] for name in COLUMNS}).fillna(np.nan)
X[DATES] = X[DATES].apply(pandas.to_datetime)"""
_TIES_AS_DIAGNOSED = """\
ties = [name for name in pipeline.get_params() if name.endswith("tiebreaker__random_state")]
    pipeline.set_params(**dict.fromkeys(ties, seed))
    """
_SQUARED = "    losses.extend((pipeline.predict({rows}[test]) - y[test]) ** 2)"
_BRIER = """\
    truth = y[test, None] == pipeline.classes_
    unseen = ~truth.any(axis=1)
    losses.extend(((pipeline.predict_proba({rows}[test]) - truth) ** 2).sum(axis=1) + unseen)"""
_BRIER_OF_LABELS = "    losses.extend(2.0 * (pipeline.predict({rows}[test]) != y[test]))  # No probabilities."
# The function of sklearn.metrics for each metric, and the call that scores one fold.
_FOLD_SCORES = {
    "mae": ("mean_absolute_error", "mean_absolute_error(y[test], pipeline.predict({rows}[test]))"),
    "error": ("accuracy_score", "1 - accuracy_score(y[test], pipeline.predict({rows}[test]))"),
    "balanced-error": (
        "balanced_accuracy_score",
        "1 - balanced_accuracy_score(y[test], pipeline.predict({rows}[test]))",
    ),
    "log-loss": (
        "log_loss",
        "log_loss(y[test], pipeline.predict_proba({rows}[test]), labels=pipeline.classes_)",
    ),
}
_RANKED = """\
    ranks, truth = pipeline.{method}({rows}[test]), y[test, None] == pipeline.classes_
    ranks = ranks if ranks.ndim > 1 else np.column_stack([-ranks, ranks])
    judged = {judged} & truth.any(axis=0) & ~truth.all(axis=0)
    if judged.any():
        scores.append(({function}(truth[:, judged], ranks[:, judged]), len(test)))"""


def save_script(result: Diagnosis, path: Path) -> None:
    """Writes the script, and beside it the rows that it reads."""
    write_whole(path, export_script(result, path.with_suffix(".rows.json")).encode())


def export_script(result: Diagnosis, rows: Path) -> str:
    """Saves the diagnosed rows in `rows`, and returns a script that fits the model as set to them."""
    write_whole(rows, _rows_json(result).encode())
    return _script_text(result, rows.absolute())


def _rows_json(result: Diagnosis) -> str:
    """JSON, because a spreadsheet would run a category such as "=1+1" in a CSV file."""
    table, folds, model = result.source, result.findings.study.folds, result.setup.model
    columns, is_as_given = {}, gets_columns_as_given(model, table.task)
    for name, names, values in zip(table.features, table.categories, folds.x.T, strict=True):
        column = Column(name, values, names, is_date=is_as_given and name in table.dates)
        cells = as_read(column, values) if names or is_as_given else values
        cells = cells.astype(str) if column.is_date else cells
        columns[name] = [
            None if gap else cell for gap, cell in zip(np.isnan(values), cells.tolist(), strict=True)
        ]
    columns[table.target] = (
        _labels(result)[folds.y.astype(np.intp)].tolist() if table.labels else folds.y.tolist()
    )
    trains: dict[str, Any] = (
        {"training": [np.sort(fold.train).tolist() for fold in folds.each]} if table.has_set_splits else {}
    )
    if isinstance(model, Neighbours):
        # The order of the training rows and each fold's seed decide between tied neighbours.
        seeds = [model_seed(result.setup.seed, place) for place in range(len(folds.each))]
        trains = {"training": [fold.train.tolist() for fold in folds.each], "seeds": seeds}
    return json.dumps({"columns": columns, "folds": [fold.test.tolist() for fold in folds.each], **trains})


def _labels(result: Diagnosis) -> Any:
    """Each class as the model gets it."""
    table, model = result.source, result.setup.model
    codes = np.arange(table.task.classes)
    if not (isinstance(model, UserModel) and model.blueprint and table.task.as_given):
        return np.array(table.labels.names if table.labels else ())
    return codes if model.blueprint.needs_class_codes else table.task.as_given.targets(codes.astype(float))


def _script_text(result: Diagnosis, path: Path) -> str:
    table, model, writer = result.source, result.setup.model, Writer()
    task, seed, listing = table.task, result.setup.seed, partial(pformat, width=100, compact=True)
    pipeline, is_as_given = pipeline_code(writer, model, task, seed), gets_columns_as_given(model, task)
    if is_as_given:
        inputs, rows = _FRAME, "X.iloc"
        names = task.as_given.names if task.as_given else table.features
        columns = f"COLUMNS = {listing(list(names))}\nDATES = {listing(list(table.dates))}"
    else:
        inputs, rows = _ARRAY, "X"
        numbers, categories = list(table.features[: task.numeric]), list(table.features[task.numeric :])
        columns = f"NUMBERS = {listing(numbers)}\nCATEGORIES = {listing(categories)}"
    if task.is_log:
        logged = writer.imported("sklearn.compose", "TransformedTargetRegressor")
        pipeline = call_text(logged, [pipeline, "func=np.log", "inverse_func=np.exp"])
    scoring, in_metric = _metric_lines(writer, result, rows)
    imports = [
        f"from {module} import {', '.join(sorted(names))}" for module, names in sorted(writer.imports.items())
    ]
    return _SCRIPT.format(
        name=re.sub(r"[^\w ,.=α-ω-]", "", model.name),
        needs="pandas and your model's packages" if model.prepares_inputs else "numpy and scikit-learn",
        imports="\n".join(["import pandas"] * is_as_given + imports),
        path=str(path),
        columns=columns,
        target=table.target,
        helpers="".join(writer.helpers),
        pipeline=pipeline,
        inputs=inputs,
        **_fold_lines(result),
        rows=rows,
        scoring=_scoring(model, task).format(rows=rows) + scoring,
        loss=result.findings.loss,
        in_metric=in_metric,
        lists="losses, scores = [], []" if scoring else "losses = []",
    )


def _fold_lines(result: Diagnosis) -> dict[str, str]:
    """What the loop runs over, and what it does before each fit."""
    if isinstance(result.setup.model, Neighbours):
        fold = 'train, test, seed in zip(saved["training"], saved["folds"], saved["seeds"])'
        return {"fold": fold, "training": _TIES_AS_DIAGNOSED}
    if result.source.has_set_splits:
        return {"fold": 'train, test in zip(saved["training"], saved["folds"])', "training": ""}
    return {
        "fold": 'test in saved["folds"]',
        "training": "train = np.setdiff1d(np.arange(len(y)), test)\n    ",
    }


def _metric_lines(writer: Writer, result: Diagnosis, rows: str) -> tuple[str, str]:
    """What scores a fold in the chosen metric, and what prints the result."""
    metric, table = result.findings.metric, result.source
    pooled = {
        "rmse": "np.mean(losses) ** 0.5",
        "r2": "1 - np.mean(losses) / y[np.unique(np.concatenate(saved['folds']))].var()",
    }
    if metric.name in _FOLD_SCORES:
        function, call = _FOLD_SCORES[metric.name]
        writer.imported("sklearn.metrics", function)
        scoring = f"\n    scores.append(({call.format(rows=rows)}, len(test)))"
    elif metric.name in ("auc", "average-precision"):
        positive = _labels(result).tolist()[table.positive]
        scoring = "\n" + _RANKED.format(
            method="predict_proba"
            if result.setup.model.bags or result.setup.model.gives_probabilities(table.task)
            else "decision_function",
            rows=rows,
            judged=f"(pipeline.classes_ == {positive!r})" if table.task.classes == 2 else "True",
            function=writer.imported(
                "sklearn.metrics", "roc_auc_score" if metric.name == "auc" else "average_precision_score"
            ),
        )
    elif metric.name in pooled:
        scoring = ""
    else:
        return "", ""
    value = pooled.get(
        metric.name, "np.average([score for score, _ in scores], weights=[rows for _, rows in scores])"
    )
    return (
        scoring,
        f'value = {value}\nprint(f"Cross-validated {metric.title.replace("²", "2")}: {{value:.6g}}")\n',
    )


def _scoring(model: Model, task: Task) -> str:
    if not task.classes:
        return _SQUARED
    return _BRIER if model.bags or model.gives_probabilities(task) else _BRIER_OF_LABELS
