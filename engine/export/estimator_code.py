"""A scikit-learn estimator as the code that builds it."""

import inspect
from functools import partial
from typing import Any

import numpy as np

from engine.models.parts import rough

_INDENT = "    "
_NEEDED_BY_OUR_STEPS = {
    **dict.fromkeys(("Any", "Self"), "typing"),
    **dict.fromkeys(
        ("BaseEstimator", "ClassifierMixin", "RegressorMixin", "TransformerMixin", "clone", "is_classifier"),
        "sklearn.base",
    ),
    "available_if": "sklearn.utils.metaestimators",
    "compute_sample_weight": "sklearn.utils.class_weight",
    "LogisticRegression": "sklearn.linear_model",
}


class Writer:
    """Writes an estimator as the call that builds it, and collects what that call needs."""

    def __init__(self) -> None:
        self.imports: dict[str, set[str]] = {}
        self.helpers: list[str] = []
        # Code that is already written for some objects, by their ids.
        self.written: dict[int, str] = {}

    def imported(self, module: str, name: str) -> str:
        self.imports.setdefault(module, set()).add(name)
        return name

    def source(self, value: Any) -> str:
        if id(value) in self.written:
            return self.written[id(value)]
        if inspect.isfunction(value) and value.__module__.startswith("sklearn."):
            return self.imported(value.__module__.split("._")[0], value.__name__)
        if hasattr(value, "steps"):
            steps = [self.source(step) for _, step in value.steps]
            return call_text(self.imported("sklearn.pipeline", "make_pipeline"), steps)
        if hasattr(value, "get_params"):
            return self._estimator(value)
        if isinstance(value, partial):
            self.imported("functools", "cache")
            self.helpers.append(inspect.getsource(rough).partition("import numpy as np\n")[2] + "\n")
            return call_text(
                self.imported("functools", "partial"), [value.func.__name__, *self._named(value.keywords)]
            )
        if isinstance(value, list | tuple):
            if value and list(value) == list(range(len(value))):
                return f"list(range({len(value)}))"
            return call_text("", list(map(self.source, value)), "[]" if isinstance(value, list) else "()")
        return "np.inf" if value == np.inf else repr(value)

    def _estimator(self, estimator: Any) -> str:
        from engine.models.parts.sparse import ForwardSelector, LogisticLasso
        from engine.models.parts.ties import TieBreaker
        from engine.models.parts.wrappers import Bagged, Balanced, Logged, Shares

        if isinstance(
            estimator, TieBreaker | ForwardSelector | LogisticLasso | Bagged | Balanced | Logged | Shares
        ):
            return call_text(self._quoted(type(estimator)), self._named(estimator.get_params(deep=False)))
        family = next(base for base in type(estimator).__mro__ if base.__module__.startswith("sklearn."))
        defaults = inspect.signature(family).parameters
        given = estimator.get_params(deep=False)
        changed = {
            name: value for name, value in given.items() if repr(value) != repr(defaults[name].default)
        }
        return call_text(
            self.imported(family.__module__.split("._")[0], family.__name__), self._named(changed)
        )

    def _quoted(self, step: type) -> str:
        """Copies one of our own classes into the script."""
        code = inspect.getsource(step)
        for name, module in _NEEDED_BY_OUR_STEPS.items():
            if name in code:
                self.imported(module, name)
        self.helpers.append(f"\n\n{code}\n")
        return step.__name__

    def _named(self, arguments: dict[str, Any]) -> list[str]:
        return [f"{name}={self.source(value)}" for name, value in arguments.items()]


def call_text(name: str, arguments: list[str], brackets: str = "()") -> str:
    line = ", ".join(arguments)
    if len(name + line) > 90 or "\n" in line:
        line = "".join(f"\n{argument}," for argument in arguments).replace("\n", f"\n{_INDENT}") + "\n"
    return f"{name}{brackets[0]}{line}{brackets[1]}"
