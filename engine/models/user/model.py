"""The user's own estimator, as a model that every lab can fit."""

import math
import re
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, Literal, Self

import numpy as np
from pydantic import ConfigDict, Field, InstanceOf

from engine.messages import SetupError, quoted, suggestion
from engine.models.base import Model
from engine.models.grids import SweepValues
from engine.models.sample import Responses, Sample, class_responses
from engine.models.timing import timed_fit
from engine.models.user.blueprint import Blueprint, FitParameters, load_blueprints, split_reference
from engine.models.user.clones import readied, split_by_groups
from engine.models.user.failure import user_code
from engine.models.user.stopping import held_out, stops_early, with_held_rows
from engine.settings import Key, keys_of, setting
from engine.task import Floats, Integers, Task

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
    label: str = setting("", "Name", "What results call it. By default, its class", editor="none")
    blueprint: InstanceOf[Blueprint] | None = Field(None, exclude=True)

    @classmethod
    def of(cls, estimator: Any, params: FitParameters | None = None, label: str = "") -> "UserModel":
        """Raises SetupError."""
        return cls(label=label, blueprint=Blueprint.of(estimator, params=params))

    @classmethod
    def all_in(cls, reference: str) -> list["UserModel"]:
        """Runs the file in FILE.py or FILE.py:NAME. Raises SetupError."""
        return [cls(source=source, blueprint=found) for source, found in load_blueprints(reference).items()]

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
        return hash((*(getattr(self, name) for name in UserModel.model_fields), *self.changes.items()))

    @property
    def changes(self) -> dict[str, float | None]:
        return self.model_extra or {}

    @property
    def short_source(self) -> str:
        file, name = split_reference(self.source.replace("\\", "/"))
        return f"{file.name}:{name}" if self.source else ""

    @property
    def reference(self) -> str:
        """What a lesson knows it by: FILE.py:NAME or, for one from Python, its label as a NAME."""
        return self.source or ":" * bool(self.label) + re.sub(r"\W+", "_", self.label).strip("_").lower()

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
        title = self.blueprint.title if self.blueprint else self.short_source or "your model"
        return ", ".join([self.label or title, *changes])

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
            name = f" Call it {self.reference[1:]} there." * bool(self.label and not self.source)
            raise SetupError(
                "model.kind",
                f"this uses {which}, and a model runs only when you name it. If you trust its code, use "
                f"File > Open a model, or --model FILE.py:NAME.{name}",
            )
        if self.blueprint.is_classifier == (not task.classes):
            what = (
                "a regressor, and the target holds classes"
                if task.classes
                else "a classifier, and the target is a quantity"
            )
            raise SetupError("model.kind", f"{self.blueprint.title} is {what}.")
        if task.has_weights and not self.blueprint.weights_name:
            raise SetupError("data.weight", f"the fit of {self.blueprint.title} takes no sample_weight.")
        if task.classes and self.class_weight != "none" and not self.blueprint.weights_name:
            raise SetupError(
                "model.class_weight", f"the fit of {self.blueprint.title} takes no sample_weight."
            )
        for name, key in self.settings().items():
            if name.endswith("n_neighbors") and key.flexibility and (getattr(self, name) or 0) > n:
                raise SetupError(f"model.{name}", f"is more than the {n:,} rows of a training set.")

    def gives_probabilities(self, task: Task) -> bool:
        return self.blueprint is None or self.blueprint.has_probabilities

    def comfortable_size(self, task: Task) -> int:
        return 30

    def estimator(self, task: Task, seed: int) -> Any:
        from sklearn.base import clone

        assert self.blueprint is not None
        with self.blueprint.shipped.opened() as (given, _):
            keeps_jobs = any(name.endswith("n_jobs") for name in self.changes)
            return readied(clone(given).set_params(**self.changes), seed, keeps_jobs)

    def _fit(self, sample: Sample) -> Responses:
        import sklearn

        assert self.blueprint is not None
        with (
            user_code(),
            sklearn.config_context(**self.blueprint.config),
            self.blueprint.shipped.opened() as (_, params),
        ):
            fitted, held = self.estimator(sample.task, sample.seed), None
            if stops_early(fitted, params.fixed):
                is_held = held_out(sample)
                sample, held = sample.taking(np.flatnonzero(~is_held)), sample.taking(np.flatnonzero(is_held))
            x, y, arguments = *self._as_given(sample, sample), params.of_rows(sample.rows)
            if sample.weights is not None:
                arguments[self.blueprint.weights_name] = sample.weights
            if held:
                arguments = with_held_rows(
                    fitted, arguments, (x, y), (*self._as_given(held, sample), held.weights)
                )
            if sample.groups is not None:
                split_by_groups(fitted, x, y, sample.groups)
            with timed_fit():
                fitted.fit(x, y, **arguments)
            found = Responses.joined(list(_responses(fitted, sample, np.asarray(y))), axis=-2)
        # Fitted to other names for the classes, it could not be scored against the real ones.
        is_as_given = np.array_equal(y, targets_as_given(sample.task, sample.y, sample.rows))
        return replace(found, estimators=(fitted if is_as_given else None,))

    def _as_given(self, rows: Sample, training: Sample) -> tuple[Any, Any]:
        x = inputs_as_given(rows.task, rows.x, rows.rows)
        if rows.task.classes and self.blueprint and self.blueprint.needs_class_codes:
            return x, np.unique(training.y).searchsorted(rows.y)
        return x, targets_as_given(rows.task, rows.y, rows.rows)


def inputs_as_given(task: Task, x: Floats, rows: Integers | None) -> Any:
    return task.as_given.inputs(x, rows) if task.as_given and not task.is_selected else x.copy()


def targets_as_given(task: Task, y: Floats, rows: Integers | None = None) -> Any:
    return task.as_given.targets(y, rows) if task.as_given else y.astype(int if task.classes else float)


def _responses(fitted: Any, sample: Sample, y: Any) -> Iterator[Responses]:
    """For each part of the query, with the classes of `y` in the order of our codes."""
    seen = y[np.unique(sample.y, return_index=True)[1]] if sample.task.classes else ()
    start = 0
    for count, rows in sample.parts or [(len(sample.query), None)]:
        if not count:
            continue
        query, start = inputs_as_given(sample.task, sample.query[start : start + count], rows), start + count
        if not sample.task.classes:
            yield Responses(_checked(np.asarray(fitted.predict(query), dtype=float), count, 1))
            continue
        order = list(getattr(fitted, "classes_", np.unique(seen)))
        found = class_responses(fitted, query, np.array(order), sample.is_for_ranking)
        if not found["classes"].any(axis=1).all():
            raise ValueError("it predicted something that is none of the classes.")
        found = found.map(partial(_checked, rows=count, outputs=len(seen)))
        yield found.map(partial(np.take, indices=[order.index(label) for label in seen], axis=1))


def _checked(predictions: Floats, rows: int, outputs: int) -> Floats:
    if predictions.size != rows * outputs:
        raise ValueError(f"it gave predictions of shape {predictions.shape} for {rows} rows.")
    if np.isnan(predictions).any():
        raise ValueError("it predicted NaN.")
    return predictions.reshape(rows, outputs)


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
