"""Telling what went wrong in the user's own code, and where."""

import sys
import sysconfig
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FrameType

_MAX_LENGTH = 500
_NOT_THEIRS = (str(Path(__file__).parents[2]), *(sysconfig.get_path(name) for name in ("stdlib", "purelib")))


class UserCodeError(ValueError):
    """Its text is one line, with the original error and its place."""


@contextmanager
def user_code() -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        raise UserCodeError(_described(error)) from error


def _described(error: BaseException) -> str:
    if isinstance(error, ModuleNotFoundError) and getattr(sys, "frozen", False):
        return (
            f"it needs {error.name}, which this executable does not include. Install Bias-Variance "
            "Lab with pip, in the environment where the model runs, and start it from there."
        )
    if isinstance(error, SyntaxError) and error.filename:
        return f"SyntaxError: {error.msg} ({Path(error.filename).name}, line {error.lineno})"
    words = " ".join(str(error).split())
    text = f"{type(error).__name__}: {words[:_MAX_LENGTH]}{'…' * (len(words) > _MAX_LENGTH)}".rstrip(": ")
    frames = [
        traceback.FrameSummary(_file_of(f), line, f.f_code.co_name)
        for f, line in traceback.walk_tb(error.__traceback__)
    ]
    theirs = [frame for frame in frames if _is_theirs(frame.filename)]
    frame = (theirs or frames)[-1]
    code = f": {frame.line}" if theirs and frame.line else ""
    return f"{text} ({Path(frame.filename).name}, line {frame.lineno}, in {frame.name}{code})"


def _file_of(frame: FrameType) -> str:
    """Code that was pickled for a worker has lost its file's name, but its globals have not."""
    name = frame.f_code.co_filename
    return frame.f_globals.get("__file__", "<your code>") if name == "<dynamic-code>" else name


def _is_theirs(file: str) -> bool:
    # Compiled and bundled modules have relative names. A notebook's cell may have one in angle brackets.
    is_named = Path(file).is_absolute() or (file.startswith("<") and not file.startswith("<frozen"))
    return is_named and not file.startswith(_NOT_THEIRS) and "site-packages" not in file
