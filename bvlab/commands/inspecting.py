"""`keys` and `selftest`: what this copy of the program takes, and whether it is whole."""

from argparse import Namespace

from engine import api
from engine.export.text import keys_text
from engine.messages import SimulationError
from gui.shell.display import qt_fault


def keys(options: Namespace) -> str:
    return keys_text(api.keys(options.lab))


def selftest(options: Namespace) -> str:
    if fault := qt_fault():
        raise SimulationError(fault)

    from gui.shell.selftest import CHECKS, run_checks

    if failed := run_checks():
        raise SimulationError(f"{failed} of {len(CHECKS)} checks failed.")
    return f"All {len(CHECKS)} checks passed."
