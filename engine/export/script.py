"""A diagnosed model as a scikit-learn script that runs without this program."""

import json
import re
from functools import partial
from itertools import count
from pathlib import Path
from pprint import pformat
from typing import Any

import numpy as np

from engine.data.tables.as_given import as_read
from engine.data.tables.columns import Column
from engine.export.estimator_code import Writer, call_text
from engine.export.pipeline import gets_columns_as_given, pipeline_of, weights_argument
from engine.files import portable, write_whole
from engine.labs.diagnose.result import Diagnosis
from engine.messages import SetupError
from engine.models.fitting import model_seed
from engine.models.user.blueprint import split_reference
from engine.models.user.model import UserModel

_SCRIPT = '''\
"""The {name} pipeline from Bias-Variance Lab. It needs {needs}."""

import json
from pathlib import Path

import numpy as np
{imports}

# The rows that were diagnosed, after cleaning, and the folds that they were tested in.
ROWS = {path}
{columns}
TARGET = {target!r}
{helpers}
pipeline = {pipeline}

with open(ROWS, encoding="utf-8") as file:
    saved = json.load(file)
{inputs}
y = np.array(saved["columns"][TARGET])

weights = {weights}

{lists}
for {fold}:
    {training}pipeline.fit({rows}[train], y[train]{weighing})
    inputs, actual, weight = {rows}[test], y[test], weights[test]
{scoring}
{printing}
pipeline.fit(X, y{weighing_all})  # Ready for pipeline.predict(new_rows), with the columns in the same order.
'''
_ARRAY = """\
X = np.array([saved["columns"][name] for name in NUMBERS + CATEGORIES], dtype=object).T
X[np.equal(X, None)] = np.nan"""
_FRAME = """\
X = pandas.DataFrame({name: saved["columns"][name] for name in COLUMNS}).fillna(np.nan)
X[DATES] = X[DATES].apply(pandas.to_datetime)"""
# What a metric's `code` may use beside `pipeline`, `inputs`, `actual` and `weight`, and how a fold gets it.
_NAMES = {
    "predicted": "predicted = pipeline.predict(inputs)",
    "median": "median = pipeline.{median}(inputs)",
    "truth": "truth = actual[:, None] == np.unique(y)",
    "chances": "chances = {chances} @ (pipeline.classes_[:, None] == np.unique(y))",
    "ranks": """ranks = pipeline.{ranking}(inputs)
    ranks = ranks if ranks.ndim > 1 else np.column_stack([-ranks, ranks])
    ranks = ranks @ (pipeline.classes_[:, None] == np.unique(y))""",
    "judged": "judged = {judged}truth.any(axis=0)",
}


def save_script(result: Diagnosis, path: Path) -> None:
    """Writes the script, and beside it the rows that it reads, under a name that is free or was its own."""
    earlier = path.read_text("utf-8", "replace") if path.is_file() else ""
    if earlier and result.setup.user_models and "pipeline from Bias-Variance Lab" not in earlier:
        raise SetupError(path.name, "it is there already, and may be a part of your model.")
    names = (path.with_suffix(f".rows{f'-{number}' * (number > 1)}.json") for number in count(1))
    rows = next(name for name in names if not name.exists() or _located(name, path.parent) in earlier)
    write_whole(path, export_script(result, rows, path.parent).encode())


def export_script(result: Diagnosis, rows: Path, folder: Path | None = None) -> str:
    """Saves the diagnosed rows in `rows`, and returns a script, for `folder`, that fits the model to them."""
    script = _script_text(result, rows, folder)
    write_whole(rows, _rows_json(result).encode())
    return script


def _located(path: Path, folder: Path | None) -> str:
    """Code that gives the path."""
    text = portable(path, folder)
    return (
        f"Path(__file__).parent / {text!r}" if folder and text[0] != "~" else f"Path({text!r}).expanduser()"
    )


def _rows_json(result: Diagnosis) -> str:
    """JSON, because a spreadsheet would run a category such as "=1+1" in a CSV file."""
    table, folds, model = result.source, result.findings.study.folds, result.setup.model
    columns, is_as_given = {}, gets_columns_as_given(model, table.task)
    x = table.x if is_as_given else table.task.without_codes(table.x)
    for name, names, values in zip(table.features, table.categories, x.T, strict=True):
        column = Column(name, values, names, is_date=is_as_given and name in table.dates)
        cells = as_read(column, values) if names or is_as_given else values
        cells = cells.astype(str) if column.is_date else cells
        columns[name] = [
            None if gap else cell for gap, cell in zip(np.isnan(values), cells.tolist(), strict=True)
        ]
    columns[table.target] = (
        _labels(result)[table.y.astype(np.intp)].tolist() if table.labels else table.y.tolist()
    )
    trains: dict[str, Any] = (
        {"training": [fold.train.tolist() for fold in folds.each]} if table.has_set_splits else {}
    )
    weights = {} if table.weights is None else {"weights": table.weights.tolist()}
    tests = [fold.test.tolist() for fold in folds.each]
    return json.dumps({"columns": columns, "folds": tests, **trains, **weights})


def _labels(result: Diagnosis) -> Any:
    """Each class as the model gets it."""
    table, model = result.source, result.setup.model
    codes = np.arange(table.task.classes)
    if not (isinstance(model, UserModel) and model.blueprint and table.task.as_given):
        return np.array(table.labels.names if table.labels else ())
    return codes if model.blueprint.needs_class_codes else table.task.as_given.targets(codes.astype(float))


def _script_text(result: Diagnosis, path: Path, folder: Path | None) -> str:
    table, model, writer = result.source, result.setup.model, Writer()
    task, seed, listing = (
        table.task,
        model_seed(result.setup.seed, 0),
        partial(pformat, width=100, compact=True),
    )
    bare, is_as_given = model.estimator(model.kept(task), seed), gets_columns_as_given(model, task)
    if isinstance(model, UserModel):
        writer.written[id(bare)] = _theirs(writer, model, folder)
    pipeline = writer.source(pipeline_of(model, bare, task, seed))
    if is_as_given:
        inputs, rows = _FRAME, "X.iloc"
        names = task.as_given.names if task.as_given else table.features
        columns = f"COLUMNS = {listing(list(names))}\nDATES = {listing(list(table.dates))}"
    else:
        inputs, rows = _ARRAY, "X"
        numbers, categories = list(table.features[: task.numeric]), list(table.features[task.numeric :])
        columns = f"NUMBERS = {listing(numbers)}\nCATEGORIES = {listing(categories)}"
    weighing = weights_argument(model, task) if table.weights is not None else None
    writer.imported("sklearn", "metrics")
    imports = [
        f"from {module} import {', '.join(sorted(names))}" for module, names in sorted(writer.imports.items())
    ]
    return _SCRIPT.format(
        name=re.sub(r"[^\w ,.=α-ω-]", "", model.name),
        needs="pandas and your model's packages" if model.prepares_inputs else "numpy and scikit-learn",
        imports="\n".join(["import pandas"] * is_as_given + imports),
        path=_located(path, folder),
        columns=columns,
        target=table.target,
        helpers="".join(writer.helpers),
        pipeline=pipeline,
        inputs=inputs,
        **_fold_lines(result),
        rows=rows,
        **_metric_lines(result),
        weights="np.ones(len(y))" if table.weights is None else 'np.array(saved["weights"])',
        weighing=f", **{{{weighing!r}: weights[train]}}" if weighing else "",
        weighing_all=f", **{{{weighing!r}: weights}}" if weighing else "",
    )


def _theirs(writer: Writer, model: UserModel, folder: Path | None) -> str:
    file, name = split_reference(model.source)
    made = "model  # Your estimator: make it above this line."
    if model.source:
        made = f"{writer.imported('runpy', 'run_path')}(str(MODEL))[{name!r}]"
        writer.helpers.append(
            f"MODEL = {_located(file, folder)}\n{writer.imported('sys', 'path')}.append(str(MODEL.parent))\n"
        )
    writer.helpers.append(f"yours = {made}\n")
    changes = call_text(".set_params", [f"{key}={value!r}" for key, value in model.changes.items()])
    return f"{writer.imported('sklearn.base', 'clone')}(yours)" + changes * bool(model.changes)


def _fold_lines(result: Diagnosis) -> dict[str, str]:
    """What the loop runs over, and what it does before each fit."""
    if result.source.has_set_splits:
        return {"fold": 'train, test in zip(saved["training"], saved["folds"])', "training": ""}
    return {
        "fold": 'test in saved["folds"]',
        "training": "train = np.setdiff1d(np.arange(len(y)), test)\n    ",
    }


def _metric_lines(result: Diagnosis) -> dict[str, str]:
    """What scores a fold in the squared metric and in the chosen one, and what prints their means."""
    table, model = result.source, result.setup.model
    metrics = [metric for metric in dict.fromkeys((result.findings.squared, result.metric)) if metric.code]
    has_chances = not table.labels or model.has_probabilities(table.task)
    positive = _labels(result).tolist()[table.positive] if table.task.classes == 2 else None
    lines = [
        line.format(
            chances="pipeline.predict_proba(inputs)"
            if has_chances
            else "1.0 * (pipeline.predict(inputs)[:, None] == pipeline.classes_)",
            median="predict_median" if table.task.is_log else "predict",
            ranking="predict_proba" if has_chances else "decision_function",
            judged="" if positive is None else f"(np.unique(y) == {positive!r}) & ",
        )
        for name, line in _NAMES.items()
        if any(re.search(rf"\b{name}\b", metric.code) for metric in metrics)
    ]
    lists = ("losses", "scores")[: len(metrics)]
    for name, metric in zip(lists, metrics, strict=True):
        lines += ["if len(set(actual)) > 1:"] * metric.needs_variety
        lines.append(f"{'    ' * metric.needs_variety}{name}.append({metric.code})")
    return {
        "lists": f"{', '.join(lists)} = {', '.join(['[]'] * len(lists))}",
        "scoring": "\n".join(f"    {line}" for line in lines),
        "printing": "\n".join(
            f'print(f"Cross-validated {metric.title.replace("²", "2")}: {{np.mean({name}):.6g}}")'
            for name, metric in zip(lists, metrics, strict=True)
        ),
    }
