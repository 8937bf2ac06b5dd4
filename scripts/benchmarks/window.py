"""How the window answers the hand. It needs a display, such as Xvfb, and a quiet machine."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any
from unittest.mock import patch

from benchmarks import launch
from benchmarks.bench import (
    every_frame,
    frame_rate,
    open_window,
    pause,
    settle,
)
from benchmarks.table import Line, Table
from benchmarks.timing import duration
from engine.execution import work
from gui.shell.window import MainWindow

_SLOW = {
    "pooled": {"data": {"kind": "classes"}, "model": {"kind": "forest", "trees": 100}, "runs": 5000},
    "batched": {"model": {"kind": "network"}, "runs": 100_000},
}
_ONE_LONG_FIT = {"data": {"kind": "classes", "n": 10_000}, "model": {"kind": "forest", "trees": 1000}}


def _frames(changes: dict[str, Any]) -> Line:
    with open_window() as window:
        idle = frame_rate(window, 3)
        window.document.edit(changes)
        every_frame(lambda: None, lambda: window.session.result is not None)
        pause(1)
        busy = frame_rate(window, 6)
        assert window.session.is_running
    return Line(
        (f"{busy:.0f} a second", f"{idle:.0f} idle", f"{busy / idle:.0%}", "≥ 85%"), busy >= 0.85 * idle
    )


def _refits() -> Line:
    with open_window() as window, patch.object(work, "Simulation", wraps=work.Simulation) as started:

        def count(*edits: dict[str, Any]) -> int:
            started.reset_mock()
            for edit in edits:
                window.document.edit(edit)
                settle(window)
            return started.call_count

        refits = count(*({"model.degree": degree} for degree in range(1, 11)))
        count({"data.n": 60})
        refits += count({"data.n": 40}, {"data.n": 60})
        window.document.apply(lambda workspace: workspace.in_lab("classifier"))
        settle(window)
        refits += count(*({"threshold": place / 10} for place in range(1, 9)))
    return Line((f"{refits} refits", "20 edits", "", "0"), refits == 0)


def _interrupt(act: Callable[[MainWindow], object]) -> Line:
    """From an action in the middle of a long fit until the window is at rest."""
    with open_window() as window:
        window.document.edit(_ONE_LONG_FIT)
        pause(4)
        assert window.session.is_running and window.session.result is None
        started = time.perf_counter()
        act(window)
        every_frame(lambda: None, lambda: not window.session.is_running)
        taken = time.perf_counter() - started
    return Line((duration(taken), "a fit of over 4 s", "", "no wait"), taken < 0.5)


TABLE = Table(
    "The window, by the wall clock.",
    ("Ours", "Beside", "Ratio", "Target"),
    {
        **launch.ROWS,
        **{f"frames-{name}": partial(_frames, changes) for name, changes in _SLOW.items()},
        "refits": _refits,
        "stop": partial(_interrupt, lambda window: window.status.stop.trigger()),
        "new-edit": partial(
            _interrupt, lambda window: window.document.edit({"data": {}, "model": {"kind": "polynomial"}})
        ),
    },
)
