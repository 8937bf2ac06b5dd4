"""Results and keys as text for a terminal."""

import json
import re
import textwrap

from engine.labs.base.reading import Term
from engine.labs.base.result import Result
from engine.messages import folded
from engine.settings import Key, Settings, keys_of

_WIDTH = 100
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Text from a user's file must not be able to steer the terminal."""
    return _CONTROL.sub("?", text)


def result_text(result: Result) -> str:
    reading = result.reading
    blocks = [
        _columns([_term_row(term) for term in reading.terms], right=(1,)),
        textwrap.fill(" ".join(reading.sentences), _WIDTH),
        _columns(result.table(), right=range(len(result.table()[0]) - 1)),
        *(
            textwrap.fill(f"Warning ({notice.code}): {notice.text}", _WIDTH)
            for notice in folded(result.warnings)
        ),
        result.status_with_cost,
    ]
    return printable("\n\n".join(blocks))


def keys_text(groups: dict[str, list[Key]]) -> str:
    blocks = []
    for heading, keys in groups.items():
        lines = [heading] if heading else []
        for key in keys:
            default = f"null ({key.unset})" if key.default is None else _default_text(key)
            lines += [f"  {key.name}: {_range_text(key)}; default {default}", f"      {key.help}."]
        blocks.append("\n".join(lines))
    return "\n\n".join(blocks)


def _term_row(term: Term) -> list[str]:
    # A ratio's lines are a formula and its numbers. Any others are separate remarks.
    joint = " = " if all("/" in line for line in term.workings) else "; "
    return [term.sign, term.value, term.caption, joint.join(filter(None, term.workings))]


def _default_text(key: Key) -> str:
    return f"{key.default:g}" if isinstance(key.default, float) else json.dumps(key.default, default=_usual)


def _usual(settings: Settings) -> dict[str, object]:
    """Without the rare ones that are at their defaults."""
    keys = keys_of(type(settings))
    return {
        name: value
        for name, value in settings
        if not (name in keys and keys[name].rare and value == keys[name].default)
    }


def _range_text(key: Key) -> str:
    if key.type == "choice":
        return " | ".join(key.choices)
    bounds = key.range_text(".10g")
    nullable = f", or null ({key.unset})" if key.nullable and key.default is not None else ""
    return ("JSON list" if key.type == "list" else key.type) + bounds + nullable


def _columns(rows: list[list[str]], right: range | tuple[int, ...]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(
            cell.rjust(width) if place in right else cell.ljust(width)
            for place, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in rows
    )
