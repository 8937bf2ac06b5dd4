"""A setting is declared once; the form, the validation and the command line all read that declaration."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Self, Union, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic_core import ErrorDetails

from engine.messages import SetupError, listed, quoted, suggestion

ValueType = Literal["integer", "number", "text", "choice", "boolean", "list", "object"]
_SCALARS: dict[type, ValueType] = {int: "integer", float: "number", str: "text", bool: "boolean"}


@dataclass(frozen=True)
class Key:
    """One setting, as the form and `bvlab keys` see it."""

    name: str
    type: ValueType
    default: Any
    nullable: bool
    label: str
    help: str
    low: float | None = None
    high: float | None = None
    slider: tuple[float, float] | None = None
    log: bool = False
    rare: bool = False
    unset: str = "automatic"
    choices: Mapping[str, str] = field(default_factory=dict)
    editor: str | None = None
    # Lower comes earlier in a form, whichever class declared it.
    order: int = 0
    # For a model's setting: 1 if larger is more flexible, -1 if it is simpler, 0 if neither.
    flexibility: int = 1
    # For a model's setting: the values that a sweep tries. Without it, they are spread over its range.
    grid: tuple[float | None, ...] | None = None
    # For a model's setting: whether it is a ridge penalty, which a diagnosis may strengthen.
    is_penalty: bool = False
    # Whether Hide truth hides it.
    reveals_truth: bool = False
    # For a setting of the data: "problem" if errors under two values cannot be compared, and "picture" if
    # they can, but the plots need new axes.
    defines: Literal["problem", "picture"] | None = None

    def range_text(self, style: str) -> str:
        """Such as " from 1 to 100", with the numbers in a format `style`."""
        ends = {"from": self.low, "up to" if self.low is None else "to": self.high}
        return "".join(f" {word} {end:{style}}" for word, end in ends.items() if end is not None)


def setting(default: Any, label: str, help: str, **hints: Any) -> Any:
    """Declare a field. `hints` are the optional fields of Key."""
    return Field(
        default,
        title=label,
        description=help,
        ge=hints.get("low"),
        le=hints.get("high"),
        json_schema_extra=hints,
    )


class Settings(BaseModel):
    """An immutable, validated group of settings."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def build(cls, values: Mapping[str, Any], prefix: str = "") -> Self:
        """Validate `values`, in which a list or null may still be the text that the user typed."""
        keys = keys_of(cls)
        for name, value in values.items():
            # An excluded field holds an object that the program made, and nothing that can be typed.
            if name not in cls.model_fields or (cls.model_fields[name].exclude and isinstance(value, str)):
                known = [prefix + other for other, info in cls.model_fields.items() if not info.exclude]
                raise SetupError(prefix + name, f"no such key here. {suggestion(prefix + name, known)}")
        typed = {name: _typed(keys.get(name), value, prefix) for name, value in values.items()}
        try:
            return cls.model_validate(typed)
        except ValidationError as error:
            fault = error.errors()[0]
            name = str(fault["loc"][0])
            raise SetupError(prefix + name, _reason(fault, keys.get(name))) from None

    def changed(self, prefix: str = "", /, **values: Any) -> Self:
        return self.build({**dict(self), **values}, prefix)


@cache
def keys_of(settings: type[Settings]) -> dict[str, Key]:
    """The fields that were declared with `setting`."""
    keys = {}
    for name, info in settings.model_fields.items():
        if not isinstance(info.json_schema_extra, dict):
            continue
        is_union = get_origin(info.annotation) in (Union, UnionType)
        options = get_args(info.annotation) if is_union else (info.annotation,)
        hints: dict[str, Any] = info.json_schema_extra
        keys[name] = Key(
            name,
            _value_type(options[0]),
            info.default,
            NoneType in options,
            info.title or name,
            info.description or "",
            **hints,
        )
    return dict(sorted(keys.items(), key=lambda item: item[1].order))


def parse_settings(words: Iterable[str]) -> dict[str, str]:
    """From words of the form KEY=VALUE. The values stay text until `Settings.build` knows their types."""
    settings: dict[str, str] = {}
    for word in words:
        key, equals, value = word.partition("=")
        if not equals:
            raise SetupError(word, "is not of the form KEY=VALUE.")
        if settings.setdefault(key, value) != value:
            raise SetupError(key, "is given twice, with different values.")
    return settings


def nested(values: Mapping[str, Any]) -> dict[str, Any]:
    """Turn {"data.n": 5} into {"data": {"n": 5}}, whatever the order of the keys."""
    tree: dict[str, Any] = {}
    for path in sorted(values):
        head, dot, rest = path.partition(".")
        if not dot:
            tree[head] = values[path]
            continue
        group = as_group(head, tree.get(head, {}))
        if rest in group:
            raise SetupError(path, "is given twice.")
        tree[head] = {**group, rest: values[path]}
    return tree


def as_group(key: str, value: Any) -> dict[str, Any]:
    group = _from_json(key, value, '{"key": 1}') if isinstance(value, str) else value
    if not isinstance(group, Mapping | Settings):
        raise SetupError(key, f"takes a JSON object, or keys that start with {key}.")
    return dict(group)


def _value_type(annotation: Any) -> ValueType:
    origin = get_origin(annotation)
    if origin is Annotated:
        return _value_type(get_args(annotation)[0])
    if origin is None:
        return _SCALARS.get(annotation, "object")
    return "choice" if origin is Literal else "list"


def _typed(key: Key | None, value: Any, prefix: str) -> Any:
    if key is None or not isinstance(value, str):
        return value
    if key.nullable and value == "null":
        return None
    if key.type == "list":
        return _from_json(prefix + key.name, value, '[1, 2] or ["a", "b"]')
    return (value.strip().lower() or value) if key.type == "choice" else value


def _from_json(key: str, text: str, example: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        raise SetupError(key, f"{quoted(text)} is not JSON, such as {example}.") from None


def _reason(fault: ErrorDetails, key: Key | None) -> str:
    if fault["type"] == "value_error":
        return str(fault["ctx"]["error"])
    given = quoted(str(fault["input"]))
    if key is None or key.type in ("text", "object"):
        return f"{given}: {fault['msg'].lower()}."
    if key.type == "boolean":
        return f"must be true or false, not {given}."
    if key.type == "choice":
        return f"{given} is not one of {listed(key.choices)}."
    if key.type == "list":
        return f"{given} does not fit: {fault['msg'].lower().replace('tuple', 'list')}."
    noun = "a whole number" if key.type == "integer" else "a number"
    return f"must be {noun}{key.range_text(',.10g')}, not {given}."
