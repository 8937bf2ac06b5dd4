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
# What acts even between double quotes: in PowerShell, and at the end of a line in any shell.
_UNQUOTABLE = r"[`“”„\r\n]|\$(?=[\w{(?^$:])"


def command_text(lab: str, setup: Setup) -> str:
    """Quoted for the shells of this system."""
    words = ["bvlab", "run", lab, *command_settings(setup)]
    return windows_command(words) if os.name == "nt" else shlex.join(words)


def windows_command(words: list[str]) -> str:
    """One line that means the same to Command Prompt and to PowerShell from 7.3.

    The two escape in different ways, so text that quotes cannot protect goes in JSON, with JSON's escapes.
    """
    # Command Prompt takes what lies between two percent signs for a variable.
    unquotable = re.compile(_UNQUOTABLE + "|%" * ("".join(words).count("%") > 1))
    safe_words, texts = [], {}
    for word in words:
        key, _, value = word.partition("=")
        if unquotable.search(value) and key.startswith("data."):
            texts[key.removeprefix("data.")] = value
        else:
            safe_words.append(word)
    if texts:
        group = json.dumps(texts, ensure_ascii=False, separators=(",", ":"))
        safe_words.append("data=" + unquotable.sub(lambda found: f"\\u{ord(found[0]):04x}", group))
    return " ".join(map(_windows_word, safe_words))


def _windows_word(word: str) -> str:
    if _PLAIN_WORD.fullmatch(word):
        return word
    # A quote is doubled, since after \" Command Prompt would take the rest to be outside the quotes.
    return '"' + re.sub(r'(\\+)(?="|\Z)', r"\1\1", word).replace('"', '""') + '"'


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
