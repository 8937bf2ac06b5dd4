"""The user's own estimator, as a model that every lab can fit."""

import math
from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np
from pydantic import ConfigDict, Field, InstanceOf

from engine.messages import SetupError, listed, quoted, suggestion
from engine.models.base import Model, Sample, class_scores
from engine.models.grids import SweepValues
from engine.models.timing import timed_fit
from engine.models.user.blueprint import Blueprint, load_blueprints, split_reference
from engine.models.user.failure import user_code
from engine.models.user.parameters import package_of
from engine.settings import Key, keys_of, setting
from engine.task import Floats, Task

_FEW_BAGS = 5


class UserModel(Model):
    """Its extra fields are the parameters that differ from the estimator's.

    One without a `blueprint` is a reference from a lesson. It cannot be fitted until the user names its file.
    """

    model_config = ConfigDict(extra="allow")
    title = "Your model"
    is_random = True
    prepares_inputs = True

    kind: Literal["user"] = "user"
    source: str = setting(
        "", "Source", "FILE.py:NAME, or nothing for an estimator from Python", editor="none"
    )
    blueprint: InstanceOf[Blueprint] | None = Field(None, exclude=True)

    @classmethod
    def of(cls, estimator: Any) -> "UserModel":
        """Raises SetupError."""
        return cls(blueprint=Blueprint.of(estimator))

    @classmethod
    def all_in(cls, reference: str) -> list["UserModel"]:
        """Runs the file in FILE.py or FILE.py:NAME. Raises SetupError."""
        return [cls(source=source, blueprint=found) for source, found in load_blueprints(reference).items()]

    @classmethod
    def named(cls, reference: str) -> "UserModel":
        """As `all_in`, where one estimator must be meant."""
        first, *others = models = cls.all_in(reference)
        if others:
            names = listed(split_reference(model.source)[1] for model in models)
            raise SetupError("--model", f"the file has several estimators ({names}). Write FILE.py:NAME.")
        return first

    @classmethod
    def build(cls, values: Mapping[str, Any], prefix: str = "") -> Self:
        plain = super().build({name: values[name] for name in cls.model_fields if name in values}, prefix)
        keys, changed = plain.settings(), {}
        for name in sorted(values.keys() - cls.model_fields.keys()):
            if plain.blueprint and name not in keys:
                reason = f"{plain.blueprint.title} has no such numeric parameter."
                raise SetupError(prefix + name, f"{reason} {suggestion(name, plain.sweepable())}")
            value = _number(prefix + name, values[name], keys.get(name))
            if name not in keys or value != keys[name].default:
                changed[name] = value
        return cls.model_validate({**dict(plain), **changed})

    def __getattr__(self, name: str) -> Any:
        blueprint = self.__dict__.get("blueprint")
        if blueprint and name in blueprint.keys:
            return self.changes.get(name, blueprint.keys[name].default)
        return super().__getattr__(name)  # type: ignore[misc]

    def __hash__(self) -> int:
        return hash((self.source, self.bags, self.select, self.blueprint, *self.changes.items()))

    @property
    def changes(self) -> dict[str, float | None]:
        return self.model_extra or {}

    @property
    def short_source(self) -> str:
        file, name = split_reference(self.source.replace("\\", "/"))
        return f"{file.name}:{name}" if self.source else ""

    @property
    def complexity(self) -> str:  # type: ignore[override]
        return next(
            (name for name, key in self.settings().items() if key.editor != "none" and not key.rare), "bags"
        )

    @property
    def has_fixed_form(self) -> bool:
        return self.blueprint is not None and self.blueprint.is_linear and not self.select

    @property
    def family(self) -> Hashable:
        return self.kind, self.blueprint

    def settings(self) -> dict[str, Key]:
        theirs = self.blueprint.keys if self.blueprint else {}
        # A parameter that shares a name with one of our attributes cannot be a key.
        usable = {
            n: key
            for n, key in theirs.items()
            if n not in UserModel.model_fields and not hasattr(UserModel, n)
        }
        return usable | {name: replace(key, rare=True) for name, key in keys_of(UserModel).items()}

    def describe(self) -> str:
        keys = self.settings()
        changes = (
            f"{keys[n].label if n in keys else n} {value if value is None else format(value, 'g')}"
            for n, value in self.changes.items()
        )
        return ", ".join(
            [self.blueprint.title if self.blueprint else self.short_source or "your model", *changes]
        )

    def sweep_values(self, parameter: str, task: Task, n: int) -> SweepValues:
        if parameter == "bags":
            return (0, 2, _FEW_BAGS)
        if parameter == "select":
            return super().sweep_values(parameter, task, n)
        grid = self.settings()[parameter].grid or ()
        return [value for value in grid if self.changed(**{parameter: value}).fits(task, n)] or [
            getattr(self, parameter)
        ]

    def averaged(self, bags: int, trees: int) -> Self:
        """Its fits may be slow, so it gets few bags, and none if it is an ensemble already."""
        is_ensemble = any(name.endswith(("n_estimators", "learning_rate")) for name in self.settings())
        return self if is_ensemble else super().averaged(_FEW_BAGS, trees)

    def check(self, task: Task, n: int) -> None:
        if self.blueprint is None:
            which = quoted(self.short_source) if self.source else "an estimator that was given in Python"
            raise SetupError(
                "model.kind",
                f"this uses {which}, and a model runs only when you name it. If you trust its code, use "
                "File > Open a model, or --model FILE.py:NAME.",
            )
        if self.blueprint.is_classifier == (not task.classes):
            what = (
                "a regressor, and the target holds classes"
                if task.classes
                else "a classifier, and the target is a quantity"
            )
            raise SetupError("model.kind", f"{self.blueprint.title} is {what}.")
        for name in (name for name in self.settings() if name.endswith("n_neighbors")):
            if (getattr(self, name) or 0) > n:
                raise SetupError(f"model.{name}", f"is more than the {n:,} rows of a training set.")

    def gives_probabilities(self, task: Task) -> bool:
        return self.blueprint is None or self.blueprint.has_probabilities

    def comfortable_size(self, task: Task) -> int:
        return 30

    def estimator(self, task: Task, seed: int) -> Any:
        """A clone that draws by our seed where theirs is unset, on one core, and without chatter."""
        from sklearn.base import clone

        assert self.blueprint is not None
        estimator = clone(self.blueprint.estimator.value).set_params(**self.changes)
        values, ours = estimator.get_params(), {}
        for name, value in values.items():
            owner, _, short = name.rpartition("__")
            package = package_of(values.get(owner, estimator))
            if short == "random_state" and value is None:
                ours[name] = seed
            # The fits run side by side, so threads within each would only fight for the cores.
            if (
                short == "n_jobs"
                and name not in self.changes
                and (value or package in ("lightgbm", "xgboost"))
            ):
                ours[name] = 1
                if package == "lightgbm" and name.replace(short, "verbosity") not in values:
                    ours[name.replace(short, "verbose")] = values.get(name.replace(short, "verbose"), -1)
        return estimator.set_params(**ours)

    def _fit(self, sample: Sample) -> Floats:
        import sklearn

        assert self.blueprint is not None
        task, given = sample.task, sample.task.as_given
        inputs = given.inputs if given and not task.is_selected else np.copy
        x, query = inputs(sample.x), inputs(sample.query)
        y: Any = sample.y.copy()
        seen: Any = None
        if task.classes:
            codes, y = np.unique(sample.y, return_inverse=True)
            seen = np.arange(len(codes))
            if not self.blueprint.needs_class_codes:
                seen = given.targets(codes) if given else codes.astype(int)
                y = seen[y]
        with user_code(), sklearn.config_context(skip_parameter_validation=False):
            fitted = self.estimator(task, sample.seed)
            with timed_fit():
                fitted.fit(x, y)
            if not task.classes:
                return _checked(np.asarray(fitted.predict(query), dtype=float), len(sample.query), 1)
            order = list(getattr(fitted, "classes_", np.unique(seen)))
            scores = _checked(
                class_scores(fitted, query, np.array(order), sample), len(sample.query), len(seen)
            )
            return scores[:, [order.index(label) for label in seen]]


def _checked(predictions: Floats, rows: int, outputs: int) -> Floats:
    if predictions.size != rows * outputs:
        raise ValueError(f"it gave predictions of shape {predictions.shape} for {rows} rows.")
    if np.isnan(predictions).any():
        raise ValueError("it predicted NaN.")
    return predictions


def _number(path: str, given: Any, key: Key | None) -> float | None:
    if given in (None, "null", "None") and (key is None or key.nullable):
        return None
    try:
        value = float(given)
    except (TypeError, ValueError, OverflowError):
        value = math.nan
    if not math.isfinite(value):
        raise SetupError(path, f"must be a number, not {quoted(str(given))}.")
    # Some parameters mean one thing as 1 and another as 1.0. The estimator's own value shows which.
    is_real = (
        isinstance(given, float)
        if key is None
        else key.type == "number" and (key.default is not None or key.unset != "None")
    )
    return int(value) if value.is_integer() and not is_real else value
