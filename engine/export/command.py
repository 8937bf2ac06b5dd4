"""The command that gives a setup's numbers again."""

import json
import os
import re
import shlex
from functools import partial
from typing import Any

from engine.labs.base.setup import Setup
from engine.settings import Settings

_PLAIN_WORD = re.compile(r"[\w=.:/\\+-]+")
# Even between double quotes these act in PowerShell, or end the line, or differ between the two shells.
_UNQUOTABLE = r'[`“”„\r\n]|\$(?=[\w{(?^$:])|\\(?="|\Z)'
_as_json = partial(json.dumps, ensure_ascii=False, separators=(",", ":"))


def command_text(lab: str, setup: Setup) -> str:
    """Quoted for the shells of this system."""
    if os.name == "nt":
        return windows_command(lab, setup)
    return shlex.join(["bvlab", "run", lab, *command_settings(setup), *_model_flags(setup)])


def command_settings(setup: Setup) -> list[str]:
    return [_word(key, value) for key, value in _chosen(setup).items()]


def windows_command(lab: str, setup: Setup) -> str:
    """One line that means the same to Command Prompt and to PowerShell from 7.3.

    The two escape in different ways, so text that quotes cannot protect goes in JSON, with JSON's escapes.
    """
    settings = _chosen(setup)
    # Command Prompt takes what lies between two percent signs for a variable.
    unquotable = _UNQUOTABLE + "|%" * (_as_json(settings).count("%") > 1)
    for key, value in list(settings.items()):
        if key.startswith("data.") and isinstance(value, str) and re.search(unquotable, value):
            settings.setdefault("data", {})[key.removeprefix("data.")] = settings.pop(key)

    def word(key: str, value: Any) -> str:
        if isinstance(value, str):
            return _word(key, value)
        return re.sub(
            rf'\\[\\"]|{unquotable}', lambda found: f"\\u{ord(found[0][-1]):04x}", _word(key, value)
        )

    words = [
        "bvlab",
        "run",
        lab,
        *(word(key, value) for key, value in settings.items()),
        *_model_flags(setup),
    ]
    # A quote is doubled, since after \" Command Prompt would take the rest to be outside the quotes.
    return " ".join(w if _PLAIN_WORD.fullmatch(w) else '"' + w.replace('"', '""') + '"' for w in words)


def _model_flags(setup: Setup) -> list[str]:
    """An estimator from Python has no file, so the user must fill one in."""
    sources = dict.fromkeys(model.source or "FILE.py:NAME" for model in setup.user_models)
    return [word for source in sources for word in ("--model", source)]


def _word(key: str, value: Any) -> str:
    return f"{key}={value if isinstance(value, str) else _as_json(value)}"


def _chosen(setup: Setup) -> dict[str, Any]:
    """The kinds of data and model, and every key that differs from what those bring."""
    groups = [name for name, value in setup if isinstance(value, Settings)]
    kinds = {f"{name}.kind": setup.value(f"{name}.kind") for name in groups if name in ("data", "model")}
    current, usual = (_dotted(values, groups) for values in (setup, setup.build(kinds)))
    chosen = kinds | {key: value for key, value in current.items() if value != usual.get(key, ...)}
    if chosen.get("model.kind") == "user":
        del chosen["model.kind"]
        chosen.pop("model.source", None)
    if len(setup.data_kinds()) == 1 and not setup.data.file_key:
        del chosen["data.kind"]
    return chosen


def _dotted(setup: Setup, groups: list[str]) -> dict[str, Any]:
    values = setup.model_dump(mode="json")
    inner = {f"{group}.{name}": value for group in groups for name, value in values.pop(group).items()}
    return inner | values
