"""An unfitted copy of the user's estimator, from which every fit is cloned."""

import sys
from collections.abc import Mapping
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any

from engine.messages import SetupError, quoted, suggestion
from engine.models.user.clones import parts_of, weights_name
from engine.models.user.failure import UserCodeError, user_code
from engine.models.user.parameters import package_of, parameter_keys
from engine.models.user.shipped import Folder, Shipped
from engine.settings import Key
from engine.task import Integers

_MODULE = "__bvlab_model__"
_KEY = "--model"


@dataclass(frozen=True)
class FitParameters:
    """What goes to `fit` beside X and y. Those `by_row` have a value for each row, and are split with X."""

    fixed: Mapping[str, Any] = field(default_factory=dict)
    by_row: Mapping[str, Any] = field(default_factory=dict)

    def of_rows(self, rows: Integers | None) -> dict[str, Any]:
        from sklearn.utils import _safe_indexing

        return {**self.fixed, **{name: _safe_indexing(values, rows) for name, values in self.by_row.items()}}


@dataclass(frozen=True)
class Blueprint:
    """All but `shipped` can be used without running the user's code. `is_classifier` is None if unknown."""

    # The estimator and its FitParameters.
    shipped: Shipped
    title: str = field(compare=False)
    keys: dict[str, Key] = field(compare=False, repr=False)
    is_classifier: bool | None = field(compare=False)
    has_probabilities: bool = field(compare=False)
    # XGBoost takes only the classes 0, 1, 2, ...
    needs_class_codes: bool = field(compare=False)
    is_linear: bool = field(compare=False)
    # See `clones.weights_name`.
    weights_name: str | None = field(compare=False)
    # scikit-learn's global settings where the model was made, such as `transform_output`.
    config: dict[str, Any] = field(compare=False, repr=False)
    has_fit_parameters: bool = field(compare=False)

    @classmethod
    def of(
        cls, given: Any, key: str = "model", folder: Folder | None = None, params: FitParameters | None = None
    ) -> "Blueprint":
        """Raises SetupError, which names `key`."""
        from sklearn import get_config
        from sklearn.base import clone
        from sklearn.frozen import FrozenEstimator

        if isinstance(given, type):
            raise SetupError(
                key, f"{given.__name__} is a class. Give an estimator, as in {given.__name__}()."
            )
        if not _is_estimator(given):
            raise SetupError(
                key, f"a {type(given).__name__} is no estimator: it needs fit, predict and get_params."
            )
        try:
            with user_code():
                estimator = last = clone(given)
                while hasattr(last, "steps"):
                    last = last.steps[-1][1]
                parts = list(parts_of(estimator))
                blueprint = cls(
                    Shipped((estimator, params or FitParameters()), folder),
                    type(last).__name__,
                    parameter_keys(estimator),
                    _is_classifier(estimator),
                    hasattr(estimator, "predict_proba"),
                    "xgboost" in map(package_of, parts),
                    type(last).__module__.startswith("sklearn.linear_model"),
                    weights_name(estimator),
                    get_config() | {"skip_parameter_validation": False},
                    bool(params and (params.fixed or params.by_row)),
                )
        except UserCodeError as error:
            raise SetupError(key, f"the estimator cannot be cloned: {error}") from error
        if any(isinstance(part, FrozenEstimator) for part in parts):
            raise SetupError(
                key,
                "it holds a FrozenEstimator, which stays fitted and may have seen the test rows. Give the "
                "estimator inside it unfrozen, so that each training set fits it afresh.",
            )
        return blueprint


def split_reference(reference: str) -> tuple[Path, str]:
    """The file and the name in FILE.py:NAME. The name is empty if it was left out."""
    file, colon, name = reference.rpartition(":")
    return (Path(file), name) if colon and name.isidentifier() else (Path(reference), "")


def load_blueprints(reference: str) -> dict[str, Blueprint]:
    """Runs the file. With no name, gives all its estimators, by their references. Raises SetupError."""
    given, name = split_reference(reference)
    file = given.expanduser().absolute()
    if file.suffix.lower() != ".py":
        raise SetupError(_KEY, f"{quoted(reference)} is not of the form FILE.py:NAME.")
    import sklearn

    folder = Folder(file.parent)
    # A file that changes scikit-learn's settings changes them for its own estimators only.
    with folder.reading(), sklearn.config_context():
        blueprints = _blueprints_in(file, name, folder)
    for blueprint in blueprints.values():
        check_shipping(blueprint.shipped, _KEY)
    return blueprints


def _blueprints_in(file: Path, name: str, folder: Folder) -> dict[str, Blueprint]:
    found = _run(file)
    estimators = [n for n, value in found.items() if _is_estimator(value) and not isinstance(value, type)]
    if not (name in found or estimators):
        raise SetupError(_KEY, f"{file.name} makes no estimator. It needs a line such as model = Ridge().")
    if name and name not in found:
        raise SetupError(_KEY, f"{file.name} has no {quoted(name)}. {suggestion(name, estimators)}")
    return {f"{file}:{n}": Blueprint.of(found[n], _KEY, folder) for n in ([name] if name else estimators)}


def check_shipping(shipped: Shipped, key: str) -> None:
    try:
        shipped.pickled()
    except Exception as error:  # Pickling runs the user's code, which may fail in any way.
        raise SetupError(key, f"it cannot be sent to another process: {error}.") from error


def _run(file: Path) -> dict[str, Any]:
    try:
        source = file.read_bytes()
    except OSError as error:
        raise SetupError(_KEY, f"cannot read {file}: {(error.strerror or '').lower()}.") from None
    module = sys.modules[_MODULE] = ModuleType(_MODULE)
    module.__file__ = str(file)
    try:
        with user_code(), redirect_stdout(sys.stderr):
            exec(compile(source, str(file), "exec"), vars(module))
    except UserCodeError as error:
        raise SetupError(_KEY, f"{file.name} failed: {error}{_path_hint(error.__cause__, file)}") from error
    finally:
        # No other process can import it, so its classes must be pickled whole.
        sys.modules.pop(_MODULE, None)
    return vars(module)


def _path_hint(error: BaseException | None, file: Path) -> str:
    """Started from the desktop, the program has a working folder that the user never chose."""
    name = error.filename if isinstance(error, FileNotFoundError) else None
    if isinstance(name, str) and (file.parent / name).exists():
        return f". To read it from beside the model, write Path(__file__).parent / {name!r}."
    return ""


def _is_estimator(value: Any) -> bool:
    return all(hasattr(value, method) for method in ("fit", "predict", "get_params"))


def _is_classifier(estimator: Any) -> bool | None:
    from sklearn.utils import get_tags

    try:
        kind = get_tags(estimator).estimator_type
    except AttributeError:
        kind = getattr(estimator, "_estimator_type", None)
    return {"classifier": True, "regressor": False}.get(
        kind or "", hasattr(estimator, "predict_proba") or None
    )
