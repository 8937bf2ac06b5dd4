"""Filling the live numbers into a note: {{variance}}, {{models.0.bias2}}, {{pinned.auc}}, {{recall|%}}."""

import re
from difflib import get_close_matches
from typing import Any

from engine.labs.base.result import Result
from engine.messages import number

_PLACEHOLDER = re.compile(r"\{\{\s*([a-z_][a-z0-9_]+(?:\.[a-z0-9_-]+)*)\s*(?:\|\s*([%s\d])\s*)?\}\}")
# Any other double braces are a mistake, unless they are in maths or code.
_MALFORMED = re.compile(r"\$\$.*?\$\$|\$[^\s$][^$\n]*\$|`[^`]*`|(\{\{([^{}\n]{0,200})\}\})", re.DOTALL)
# What `filled` puts in place of a live number that it cannot fill in. A note shows it as an error.
MISTAKE = re.compile("⟦([^⟦⟧<>]*)⟧")
# Looking for a name that was meant is slow, and a note is filled in every frame.
_MAX_SUGGESTIONS = 5
_UNKNOWN = object()
# A note's figures get the decimals that the reading gives this one.
_HEADLINES = ("test_error", "squared_error", "estimate", "error")


def note_values(result: Result | None, pinned: Result | None = None) -> dict[str, Any] | None:
    return None if result is None else {**result.to_json(), "pinned": pinned and pinned.to_json()}


def filled(note: str, values: dict[str, Any] | None, now: dict[str, Any] | None = None) -> str:
    """With no values yet, each number is an ellipsis. A mistyped one is marked, with the reason.

    The words are about `values`. A number that a change has moved is followed by what it is `now`.
    """
    plain = (name for name, style in _PLACEHOLDER.findall(note) if not style)
    figures = (_find(values, name) for name in (*plain, *_HEADLINES))
    scale = max((abs(figure) for figure in figures if isinstance(figure, float)), default=None)
    maths = [range(*match.span()) for match in _MALFORMED.finditer(note) if not match[1]]
    suggestions = iter(range(_MAX_SUGGESTIONS))

    def marked(typed: str) -> str:
        reason = _reason(typed, values or {}, suggests=next(suggestions, None) is not None)
        return f"⟦{_escaped(f'{typed.strip()}: {reason}')}⟧"

    def text_in(source: dict[str, Any] | None, match: re.Match[str]) -> str | None:
        value = _find(source, match[1])
        is_wrong = value is _UNKNOWN or isinstance(value, dict | list)
        return None if is_wrong else _text(value, match[2], scale)

    def fill(match: re.Match[str]) -> str:
        if (text := "…" if values is None else text_in(values, match)) is None:
            return marked(match[1])
        moved = text_in(now, match) if now and not any(match.start() in span for span in maths) else ""
        return f"{text} (now {moved})" if moved and moved != text else text

    text = _PLACEHOLDER.sub(fill, note)
    return _MALFORMED.sub(lambda match: marked(match[2]) if match[1] else match[0], text) if values else text


def about_the_pin(text: str) -> str:
    """With its live numbers taken from the pin."""
    return re.sub(r"(\{\{\s*)(?=[a-z_])(?!pinned\.)", r"\1pinned.", text)


def number_names(values: Any, prefix: str = "") -> list[str]:
    """What a note may quote. Of a long list, only the first entry is named."""
    if isinstance(values, dict | list):
        items = (
            values.items() if isinstance(values, dict) else enumerate(values[: 1 if len(values) > 8 else 8])
        )
        return [name for key, inner in items for name in number_names(inner, f"{prefix}{key}.")]
    return [prefix[:-1]] if isinstance(values, int | float) and not isinstance(values, bool) else []


def _find(values: Any, path: str) -> Any:
    for depth, name in enumerate(path.split(".")):
        # A group of figures is null until it has been measured, which is no mistake of the note's.
        if values is None and (depth > 1 or not path.startswith("pinned.")):
            return None
        try:
            values = values[int(name)] if isinstance(values, list) else values[name]
        except (KeyError, IndexError, TypeError, ValueError):
            return _UNKNOWN
    return values


def _reason(typed: str, values: dict[str, Any], suggests: bool) -> str:
    name, has_style, style = (part.strip() for part in typed.partition("|"))
    if has_style and not re.fullmatch(r"[%s\d]", style):
        return "after the bar comes %, s or a digit"
    *path, last = name.split(".")
    if path[:1] == ["pinned"] and not values.get("pinned"):
        return "nothing is pinned"
    if isinstance(group := _find(values, name), dict | list):
        inner = number_names(group, f"{name}.")
        return "not a single number" + (f". Try {inner[0]}" if inner else "")
    for depth in range(1, len(path) + 1):
        entries, place = _find(values, ".".join(path[:depth])), (*path, last)[depth]
        if (
            isinstance(entries, list)
            and place.isdecimal()
            and len(place) < 9
            and 0 < len(entries) <= int(place)
        ):
            return f"{path[depth - 1]} runs from 0 to {len(entries) - 1}"
    close = get_close_matches(name.lower(), number_names(values), 1) if suggests else []
    return "no such number" + (f". Did you mean {close[0]}?" if close else "")


def _escaped(text: str) -> str:
    return re.sub(r"[!-/:-@\[-`{-~]", lambda mark: f"&#{ord(mark[0])};", text)


def _text(value: Any, style: str | None, scale: float | None) -> str:
    if isinstance(value, str):
        # A name from a table must not become markup or maths.
        return _escaped(value)
    if value is None:
        return "–"
    if style == "s":
        return number(value)
    if style:
        return (f"{value:z.1%}" if style == "%" else f"{value:z,.{style}f}").replace("-", "−")
    return f"{value:,}" if isinstance(value, int) else number(value, scale)


def asked(question: str, note: str) -> str:
    """The note, below the question that it answers."""
    return "".join(f"> {line}\n" for line in question.splitlines()) + f"\n{note}"
