"""The setup of a lab that fits several models side by side."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, Self

from pydantic import SerializeAsAny, field_validator

from engine.labs.base.costs import check_fit
from engine.labs.base.setup import Setup, build_kind
from engine.messages import SetupError
from engine.models import MODEL_KINDS
from engine.models.base import Model
from engine.settings import setting
from engine.task import Task

MAX_MODELS = 8
_PLAIN = {"kind": "linear"}


def models_setting(*default: Model) -> Any:
    help = f'Up to {MAX_MODELS} objects with the keys of a model, such as [{{"kind": "knn", "k": 3}}]'
    return setting(default, "Models", help, editor="none")


def distinct_names(models: Sequence[Model]) -> list[str]:
    """Models that would share a name are numbered."""
    repeats = Counter(model.name for model in models)
    return [m.name + (f" ({i})" if repeats[m.name] > 1 else "") for i, m in enumerate(models, 1)]


class ModelListSetup(Setup):
    """In an edit, keys under "model" reach the model at `editing`."""

    models: tuple[SerializeAsAny[Model], ...] = models_setting()
    editing: int = setting(
        0, "Editing", "Which model is in focus, from 0", low=0, high=MAX_MODELS - 1, editor="none"
    )

    @field_validator("models", mode="before")
    @classmethod
    def _build_models(cls, given: Any) -> tuple[Model, ...]:
        if not isinstance(given, list | tuple) or not 1 <= len(given) <= MAX_MODELS:
            raise ValueError(f"must be a list of 1 to {MAX_MODELS} models.")
        return tuple(build_kind(f"models[{i}]", model, MODEL_KINDS, _PLAIN) for i, model in enumerate(given))

    @property
    def place(self) -> int:
        return min(self.editing, len(self.models) - 1)

    @property
    def model(self) -> Model:
        return self.models[self.place]

    @property
    def names(self) -> list[str]:
        return distinct_names(self.models)

    def edited(self, changes: Mapping[str, Any]) -> Self:
        model_changes = {
            key.removeprefix("model."): value for key, value in changes.items() if key.startswith("model.")
        }
        rest = {key: value for key, value in changes.items() if key.partition(".")[0] != "model"}
        if len(rest) < len(changes):
            model = build_kind(
                "model", {**dict(changes.get("model", self.model)), **model_changes}, MODEL_KINDS, _PLAIN
            )
            rest["models"] = (*self.models[: self.place], model, *self.models[self.place + 1 :])
        return super().edited(rest)

    def check_models(self, task: Task, n: int) -> None:
        for name, model in zip(self.names, self.models, strict=True):
            try:
                check_fit(model, task, n)
            except SetupError as error:
                which = name + f", {error.key.partition('.')[2]}" * error.key.startswith("model.")
                raise (
                    error if len(self.models) == 1 else SetupError("models", f"{which}: {error.reason}")
                ) from None
