"""Filling the live numbers into a note: {{variance}}, {{models.0.bias2}}, {{pinned.auc}}, {{recall|%}}."""

import re
from typing import Any

from engine.labs.base.result import Result
from engine.messages import number

_PLACEHOLDER = re.compile(r"\{\{\s*([a-z_][a-z0-9_]+(?:\.[a-z0-9_-]+)*)\s*(?:\|\s*([%s\d])\s*)?\}\}")
_UNKNOWN = "?"
# A note's figures get the decimals that the reading gives this one.
_HEADLINES = ("test_error", "squared_error", "estimate", "error")


def note_values(result: Result | None, pinned: Result | None = None) -> dict[str, Any] | None:
    return None if result is None else {**result.to_json(), "pinned": pinned and pinned.to_json()}


def filled(note: str, values: dict[str, Any] | None) -> str:
    """With no values yet, each number is an ellipsis."""
    if values is None:
        return _PLACEHOLDER.sub("…", note)
    plain = (name for name, style in _PLACEHOLDER.findall(note) if not style)
    figures = (_find(values, name) for name in (*plain, *_HEADLINES))
    scale = max((abs(figure) for figure in figures if isinstance(figure, float)), default=None)
    return _PLACEHOLDER.sub(lambda match: _text(_find(values, match[1]), match[2], scale), note)


def number_names(values: Any, prefix: str = "") -> list[str]:
    """What a note may quote. Of a long list, only the first entry is named."""
    if isinstance(values, dict | list):
        items = (
            values.items() if isinstance(values, dict) else enumerate(values[: 1 if len(values) > 8 else 8])
        )
        return [name for key, inner in items for name in number_names(inner, f"{prefix}{key}.")]
    return [prefix[:-1]] if isinstance(values, int | float) and not isinstance(values, bool) else []


def _find(values: Any, path: str) -> Any:
    for name in path.split("."):
        try:
            values = values[int(name)] if isinstance(values, list) else values[name]
        except (KeyError, IndexError, TypeError, ValueError):
            return _UNKNOWN
    return values


def _text(value: Any, style: str | None, scale: float | None) -> str:
    if isinstance(value, str):
        # A name from a table must not become markup or maths.
        return (
            re.sub(r"[!-/:-@\[-`{-~]", lambda mark: f"&#{ord(mark[0])};", value)
            if value != _UNKNOWN
            else value
        )
    if value is None or isinstance(value, dict | list):
        return "–" if value is None else _UNKNOWN
    if style == "s":
        return number(value)
    if style:
        return (f"{value:z.1%}" if style == "%" else f"{value:z,.{style}f}").replace("-", "−")
    return f"{value:,}" if isinstance(value, int) else number(value, scale)


def asked(question: str, note: str) -> str:
    """The note, below the question that it answers."""
    return "".join(f"> {line}\n" for line in question.splitlines()) + f"\n{note}"
