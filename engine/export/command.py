"""The command that gives a setup's numbers again."""

import json
import os
import shlex
import subprocess
from functools import partial
from typing import Any

from engine.labs.base.setup import Setup
from engine.settings import Settings


def command_text(lab: str, setup: Setup) -> str:
    words = ["bvlab", "run", lab, *command_settings(setup)]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def command_settings(setup: Setup) -> list[str]:
    """The kinds of data and model, and every key that differs from what those bring."""
    groups = [name for name, value in setup if isinstance(value, Settings)]
    kinds = {f"{name}.kind": setup.value(f"{name}.kind") for name in groups if name in ("data", "model")}
    current, usual = (_dotted(values, groups) for values in (setup, setup.build(kinds)))
    chosen = kinds | {key: value for key, value in current.items() if value != usual[key]}
    if len(setup.data_kinds()) == 1 and not setup.data.file_key:
        del chosen["data.kind"]
    as_json = partial(json.dumps, ensure_ascii=False, separators=(",", ":"))
    return [f"{key}={value if isinstance(value, str) else as_json(value)}" for key, value in chosen.items()]


def _dotted(setup: Setup, groups: list[str]) -> dict[str, Any]:
    values = setup.model_dump(mode="json")
    inner = {f"{group}.{name}": value for group in groups for name, value in values.pop(group).items()}
    return inner | values
