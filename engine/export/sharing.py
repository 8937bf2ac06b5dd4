"""A result for use elsewhere: its numbers as CSV, and the command that gives them again."""

import csv
import io
import json
import os
import shlex
import subprocess
from collections.abc import Iterator
from functools import partial
from typing import Any

from engine.labs.base.lab import Result, Setup
from engine.settings import Settings

_WORDS = ("reading", "warnings", "setup")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def numbers_csv(result: Result) -> bytes:
    """One block for each list of records, then one of the single figures. A blank row parts them."""
    figures = {name: value for name, value in result.to_json().items() if name not in _WORDS}
    figures |= result.plotted_records()
    lists = {
        name: value
        for name, value in figures.items()
        if isinstance(value, list) and value and isinstance(value[0], dict)
    }
    text = io.StringIO()
    writer = csv.writer(text)
    for name, records in lists.items():
        rows = [dict(_flat(record)) for record in records]
        columns = list(dict.fromkeys(column for row in rows for column in row))
        writer.writerow(["table", *columns])
        writer.writerows([name, *(_cell(row.get(column)) for column in columns)] for row in rows)
        writer.writerow([])
    writer.writerow(["figure", "value"])
    singles = _flat({name: value for name, value in figures.items() if name not in lists})
    writer.writerows([name, _cell(value)] for name, value in singles)
    # The mark tells Excel that the file is UTF-8.
    return text.getvalue().encode("utf-8-sig", "replace")


def _flat(value: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict | list):
        for name, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _flat(inner, f"{prefix}{name}.")
    else:
        yield prefix[:-1], value


def _cell(value: Any) -> Any:
    """A spreadsheet would run text such as =A1. After an apostrophe it stays text."""
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value


def command_text(lab: str, setup: Setup) -> str:
    words = ["bvlab", "run", lab, *command_settings(setup)]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def command_settings(setup: Setup) -> list[str]:
    """The kinds of data and model, and every key that differs from what those bring."""
    groups = [name for name, value in setup if isinstance(value, Settings)]
    kinds = {f"{name}.kind": setup.value(f"{name}.kind") for name in groups if name in ("data", "model")}
    current, usual = (_dotted(values, groups) for values in (setup, setup.build(kinds)))
    chosen = kinds | {key: value for key, value in current.items() if value != usual[key]}
    if len(setup.data_kinds) == 1 and setup.data.kind != "table":
        del chosen["data.kind"]
    as_json = partial(json.dumps, ensure_ascii=False, separators=(",", ":"))
    return [f"{key}={value if isinstance(value, str) else as_json(value)}" for key, value in chosen.items()]


def _dotted(setup: Setup, groups: list[str]) -> dict[str, Any]:
    values = setup.model_dump(mode="json")
    inner = {f"{group}.{name}": value for group in groups for name, value in values.pop(group).items()}
    return inner | values
