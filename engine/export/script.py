"""A diagnosed model as a scikit-learn script that runs without this program."""

import inspect
import json
import math
from functools import partial
from pathlib import Path
from pprint import pformat
from typing import Any

import numpy as np

from engine.files import write_whole
from engine.labs.diagnose.result import Diagnosis
from engine.models.base import Model
from engine.models.parts import rough
from engine.task import Task

_INDENT = "    "
_SCRIPT = '''\
"""The {name} pipeline from Bias-Variance Lab. It needs numpy and scikit-learn."""

import json

import numpy as np
{imports}

# The rows that were diagnosed, after cleaning, and the folds that they were tested in.
ROWS = {path!r}
NUMBERS = {numbers}
CATEGORIES = {categories}
TARGET = {target!r}
{helpers}
pipeline = {pipeline}

with open(ROWS, encoding="utf-8") as file:
    saved = json.load(file)
X = np.array([saved["columns"][name] for name in NUMBERS + CATEGORIES], dtype=object).T
X[np.equal(X, None)] = np.nan
y = np.array(saved["columns"][TARGET])

losses = []
for test in saved["folds"]:
    train = np.setdiff1d(np.arange(len(y)), test)
    pipeline.fit(X[train], y[train])
{scoring}
print(f"Cross-validated {loss}: {{np.mean(losses):.6g}}")

pipeline.fit(X, y)  # Ready for pipeline.predict(new_rows), with the columns in the same order.
'''
_SQUARED = "    losses.extend((pipeline.predict(X[test]) - y[test]) ** 2)"
_BRIER = """\
    truth = y[test, None] == pipeline.classes_
    unseen = ~truth.any(axis=1)
    losses.extend(((pipeline.predict_proba(X[test]) - truth) ** 2).sum(axis=1) + unseen)"""
_BRIER_OF_LABELS = "    losses.extend(2.0 * (pipeline.predict(X[test]) != y[test]))  # No probabilities."
_SHARES = '''

class Shares(ClassifierMixin, BaseEstimator):
    """Regresses a 0/1 column for each class, and rescales the positive outputs to sum to 1."""

    def __init__(self, regressor):
        self.regressor = regressor

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        self.fitted_ = clone(self.regressor).fit(X, (y[:, None] == self.classes_).astype(float))
        return self

    def predict_proba(self, X):
        shares = np.maximum(self.fitted_.predict(X), 1e-300).reshape(len(X), -1)
        return shares / shares.sum(axis=1, keepdims=True)

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]

'''


def save_script(result: Diagnosis, path: Path) -> None:
    """Writes the script, and beside it the rows that it reads."""
    write_whole(path, export_script(result, path.with_suffix(".rows.json")).encode())


def export_script(result: Diagnosis, rows: Path) -> str:
    """Saves the diagnosed rows in `rows`, and returns a script that fits the model as set to them."""
    write_whole(rows, _rows_json(result).encode())
    return _script_text(result, rows.absolute())


def _rows_json(result: Diagnosis) -> str:
    """JSON, because a spreadsheet would run a category such as "=1+1" in a CSV file."""
    table, folds = result.source, result.findings.study.folds
    names = (*table.categories, table.labels.names if table.labels else None)
    columns = {
        name: [None if math.isnan(v) else value_names[int(v)] if value_names else v for v in values.tolist()]
        for name, value_names, values in zip(
            (*table.features, table.target), names, (*folds.x.T, folds.y), strict=True
        )
    }
    return json.dumps({"columns": columns, "folds": [fold.test.tolist() for fold in folds.each]})


def _script_text(result: Diagnosis, rows: Path) -> str:
    table, model, writer = result.source, result.setup.model, _Writer()
    pipeline = _pipeline(writer, model, table.task, result.setup.seed)
    return _SCRIPT.format(
        name=model.name,
        imports="\n".join(
            f"from {module} import {', '.join(sorted(names))}"
            for module, names in sorted(writer.imports.items())
        ),
        path=str(rows),
        numbers=pformat(list(table.features[: table.task.numeric]), width=100, compact=True),
        categories=pformat(list(table.features[table.task.numeric :]), width=100, compact=True),
        target=table.target,
        helpers="".join(writer.helpers),
        pipeline=pipeline,
        scoring=_scoring(model, table.task),
        loss=result.findings.loss,
    )


def _scoring(model: Model, task: Task) -> str:
    if not task.classes:
        return _SQUARED
    return _BRIER if model.bags or model.gives_probabilities(task) else _BRIER_OF_LABELS


def _pipeline(writer: "_Writer", model: Model, task: Task, seed: int) -> str:
    from sklearn.compose import ColumnTransformer
    from sklearn.impute import SimpleImputer
    from sklearn.preprocessing import OneHotEncoder

    fitter = writer.source(model.estimator(task, seed))
    if task.classes and model.regresses_classes:
        writer.imports.setdefault("sklearn.base", set()).update(("BaseEstimator", "ClassifierMixin", "clone"))
        writer.helpers.append(_SHARES)
        fitter = _call("Shares", [fitter])
    if model.bags:
        family = writer.imported(
            "sklearn.ensemble", "BaggingClassifier" if task.classes else "BaggingRegressor"
        )
        fitter = _call(family, [fitter, f"n_estimators={model.bags}", f"random_state={seed}"])
    encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False, max_categories=task.max_categories)
    steps = [
        ("numbers", SimpleImputer(strategy="median", keep_empty_features=True), slice(task.numeric)),
        ("categories", encoder, slice(task.numeric, None)),
    ]
    used = [step for step, count in zip(steps, (task.numeric, task.categorical), strict=True) if count]
    return _call(
        writer.imported("sklearn.pipeline", "make_pipeline"), [writer.source(ColumnTransformer(used)), fitter]
    )


class _Writer:
    """Writes an estimator as the call that builds it, and collects what that call needs."""

    def __init__(self) -> None:
        self.imports: dict[str, set[str]] = {}
        self.helpers: list[str] = []

    def imported(self, module: str, name: str) -> str:
        self.imports.setdefault(module, set()).add(name)
        return name

    def source(self, value: Any) -> str:
        if hasattr(value, "steps"):
            steps = [self.source(step) for _, step in value.steps]
            return _call(self.imported("sklearn.pipeline", "make_pipeline"), steps)
        if hasattr(value, "get_params"):
            return self._estimator(value)
        if isinstance(value, partial):
            self.imported("functools", "cache")
            self.helpers.append(inspect.getsource(rough).partition("import numpy as np\n")[2] + "\n")
            return _call(
                self.imported("functools", "partial"), [value.func.__name__, *self._named(value.keywords)]
            )
        if isinstance(value, list | tuple):
            if value and list(value) == list(range(len(value))):
                return f"list(range({len(value)}))"
            return _call("", list(map(self.source, value)), "[]" if isinstance(value, list) else "()")
        return "np.inf" if value == np.inf else repr(value)

    def _estimator(self, estimator: Any) -> str:
        family = next(base for base in type(estimator).__mro__ if base.__module__.startswith("sklearn."))
        defaults = inspect.signature(family).parameters
        given = estimator.get_params(deep=False)
        changed = {
            name: value for name, value in given.items() if repr(value) != repr(defaults[name].default)
        }
        return _call(self.imported(family.__module__.split("._")[0], family.__name__), self._named(changed))

    def _named(self, arguments: dict[str, Any]) -> list[str]:
        return [f"{name}={self.source(value)}" for name, value in arguments.items()]


def _call(name: str, arguments: list[str], brackets: str = "()") -> str:
    line = ", ".join(arguments)
    if len(name + line) > 90 or "\n" in line:
        line = "".join(f"\n{argument}," for argument in arguments).replace("\n", f"\n{_INDENT}") + "\n"
    return f"{name}{brackets[0]}{line}{brackets[1]}"
