"""The command line's output, on a terminal that may lack characters, be full, or not exist."""

import codecs
import io
import os
import sys
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from typing import TextIO

_PLAIN = {
    "−": "-",
    "–": "-",
    "—": "-",
    "×": "x",
    "·": "*",
    "±": "+/-",
    "≥": ">=",
    "≤": "<=",
    "≈": "~",
    "→": "->",
    "√": "sqrt ",
    "∞": "inf",
    "²": "^2",
    "³": "^3",
    "…": "...",
    "’": "'",
    "“": '"',
    "”": '"',
    "\N{COMBINING MACRON}": "-bar",
    **{chr(0x2080 + digit): str(digit) for digit in range(10)},
    **{letter: unicodedata.name(letter).split()[-1].lower() for letter in "αγεκπσ"},
}


class _OutputError(OSError):
    """A fault of stdout, and not of any other file."""


def run_command(command: Callable[[], int]) -> int:
    """Returns the command's exit code, or the one for what stopped it."""
    _prepare_streams()
    try:
        try:
            return command()
        finally:
            # What argparse printed is still in the buffers.
            tell("", end="")
            show("", end="")
    except KeyboardInterrupt:
        return 130
    except _OutputError as error:
        _silence(sys.stdout)
        if isinstance(error.__cause__, BrokenPipeError):
            return 141
        tell(f"bvlab: the output cannot be written: {error.strerror}.")
        return 2


def keep_stdout_for_results() -> None:
    """From now on, what compiled code prints goes to stderr. Python's own stdout stays where it was."""
    with suppress(OSError, AttributeError):  # A windowed executable has neither stream.
        encoding, own = sys.stdout.encoding, os.dup(1)
        os.dup2(2, 1)
        sys.stdout = os.fdopen(own, "w", encoding=encoding)


def show(text: str, end: str = "\n") -> None:
    """Prints to stdout. If that fails, `run_command` says so."""
    try:
        print(text, end=end, flush=True)
    except OSError as error:
        raise _OutputError(error.errno, error.strerror) from error


def tell(text: str, end: str = "\n") -> None:
    """Prints to stderr. A message that nobody can read does not stop the work."""
    try:
        print(text, end=end, file=sys.stderr, flush=True)
    except OSError:
        _silence(sys.stderr)


def show_progress(text: str) -> None:
    if sys.stderr.isatty():
        tell(f"\r{text:70}\r", end="")


def _prepare_streams() -> None:
    codecs.register_error("plain", _in_plain_characters)
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: PTH123, SIM115
        if isinstance(stream := getattr(sys, name), io.TextIOWrapper):
            stream.reconfigure(errors="plain")


def _in_plain_characters(error: UnicodeError) -> tuple[str, int]:
    """Our own signs are spelt out. Any other character is escaped, so that two names never look alike."""
    assert isinstance(error, UnicodeEncodeError)
    character = error.object[error.start]
    return _PLAIN.get(character) or ascii(character)[1:-1], error.start + 1


def _silence(stream: TextIO) -> None:
    """Python flushes the stream again when it exits, and would report the same fault."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
