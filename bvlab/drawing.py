"""Plots and the window, in another process: Qt then cannot clash with the caller's event loop or threads."""

import json
import pickle
import subprocess
import sys
from typing import Any

import cloudpickle

from engine.document.lesson import Step
from engine.labs.base.result import Result
from engine.messages import SimulationError

# The caller's path, so that the child finds this program and the modules that their model needs.
_CHILD = """
import json, sys
sys.path[:] = json.loads(sys.argv[1])
from bvlab.threads import use_one_thread
use_one_thread()
from bvlab.child import main
main()
"""


def figure(step: Step, result: Result, suffix: str) -> bytes:
    """Raises SimulationError if Qt cannot draw."""
    return _drawn("figure", step, result, suffix)


def pictures(step: Step, result: Result) -> list[bytes]:
    """PNG images of the plots alone. Raises SimulationError if Qt cannot draw."""
    return _drawn("pictures", step, result)


def open_window(step: Step, waits: bool) -> None:
    """Raises SimulationError if there is no display."""
    from gui.shell.display import missing_display

    if fault := missing_display():
        raise SimulationError(f"{fault[0].upper()}{fault[1:]} bvlab.diagnose needs none.")
    # A session of its own, so that interrupting a notebook's cell does not close it.
    child = subprocess.Popen(_command(), stdin=subprocess.PIPE, start_new_session=not waits)
    assert child.stdin is not None
    with child.stdin as pipe:
        pipe.write(cloudpickle.dumps(("window", step)))
    if waits and child.wait():
        raise SimulationError(f"The window ended with exit code {child.returncode}.")


def _drawn(*request: Any) -> Any:
    done = subprocess.run(_command(), input=cloudpickle.dumps(request), capture_output=True)
    if done.returncode:
        reason = (done.stderr.decode(errors="replace").strip().splitlines() or ["Qt stopped"])[-1]
        raise SimulationError(f"The plots cannot be drawn: {reason}")
    return pickle.loads(done.stdout)


def _command() -> list[str]:
    return [sys.executable, "-c", _CHILD, json.dumps(list(map(str, sys.path)))]
