"""The work of the commands that main.py parses. It is no part of the Python API.

Each command takes its options and returns what is to be printed. Qt is loaded only to draw.
"""

import sys
from argparse import Namespace
from contextlib import nullcontext, redirect_stdout
from pkgutil import resolve_name

from engine.export.text import printable
from engine.messages import SetupError, SimulationError
from gui.shell.terminal import show, tell


def carry_out(command: str, options: Namespace) -> int:
    """`command` is MODULE:FUNCTION in this package. Returns the exit code."""
    try:
        # What the user's model prints must not land among the results.
        with redirect_stdout(sys.stderr) if getattr(options, "model", None) else nullcontext():
            text = resolve_name(f"{__name__}.{command}")(options)
        if text:
            show(text)
    except (SetupError, SimulationError) as error:
        tell(f"bvlab: {printable(str(error))}")
        return 2 if isinstance(error, SetupError) else 1
    return 0
