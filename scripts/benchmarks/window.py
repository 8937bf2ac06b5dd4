"""How the window answers the hand. It needs a display, such as Xvfb, and a quiet machine."""

import gc
import random
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any
from unittest.mock import patch

import numpy as np
import psutil

from benchmarks import launch
from benchmarks.bench import (
    FRAME_MS,
    AfterPaint,
    as_a_hand,
    every_frame,
    frame_rate,
    open_window,
    pause,
    settle,
)
from benchmarks.table import Line, Table
from benchmarks.timing import duration
from engine.execution import work
from engine.labs import LABS
from engine.models import MODELS
from gui.panels.editors import SliderEditor
from gui.shell.window import MainWindow

_SLOW = {
    "pooled": {"data": {"kind": "classes"}, "model": {"kind": "forest", "trees": 100}, "runs": 5000},
    "batched": {"model": {"kind": "network"}, "runs": 100_000},
}
_ONE_LONG_FIT = {"data": {"kind": "classes", "n": 10_000}, "model": {"kind": "forest", "trees": 1000}}
_EDITS = 2000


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


def _sliders(window: MainWindow) -> dict[str, SliderEditor]:
    editors = (editor for dock in window.settings_docks for editor in dock.findChildren(SliderEditor))
    return {editor.path: editor for editor in editors if editor.isVisible()}


def _drag(kind: str, key: str) -> Line:
    """The hand moves a notch each frame. A move is answered by its own result or a later one."""
    with open_window() as window:
        idle = 1 / frame_rate(window, 2)
        window.document.edit({"model": {"kind": kind}})
        settle(window)
        editor = _sliders(window)[key]
        slider = editor.slider
        waiting: list[tuple[object, float]] = []
        delays: list[float] = []
        fresh: list[float] = []
        low, high = max(0, slider.value() - 12), min(slider.maximum(), slider.value() + 12)
        places = iter([*range(slider.value() + 1, high), *[*range(high, low, -1), *range(low, high)] * 99])

        def move(times: list[float]) -> None:
            slider.setValue([next(places) for _ in times][-1])
            waiting.extend((window.document.setup, moment) for moment in times)

        def on_paint() -> None:
            drawn = window.view.result and window.view.result.setup
            answered = max((n for n, (setup, _) in enumerate(waiting, 1) if setup is drawn), default=0)
            delays.extend(time.perf_counter() - started for _, started in waiting[:answered])
            del waiting[:answered]
            if answered:
                fresh.append(time.perf_counter())

        AfterPaint(window, window.view.plots()["fits"].canvas.viewport(), on_paint)  # type: ignore[attr-defined]
        slider.setSliderDown(True)
        as_a_hand(move, 5)
        slider.setSliderDown(False)
        settle(window)
    slow = float(np.quantile(delays, 0.95))
    gap = float(np.quantile(np.diff(fresh), 0.95))
    ours = f"{duration(slow)} (median {duration(float(np.median(delays)))}, gap {duration(gap)})"
    return Line((ours, f"{duration(idle)} a frame", f"{slow / idle:.1f} frames", "≤ 3"), slow <= 3 * idle)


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


def _edits() -> Line:
    """Memory is the most that the window's process held in each half of the second thousand edits."""
    rng, process, sizes = random.Random(0), psutil.Process(), []
    threads = threading.active_count()
    with open_window() as window:
        for edit in range(_EDITS):
            sliders, dice = list(_sliders(window).values()), rng.random()
            if dice < 0.08:
                window.tabs.setCurrentIndex(rng.randrange(len(LABS)))
            elif dice < 0.16 and window.model_dock.family.isVisible():
                window.document.edit({"model": {"kind": rng.choice(list(MODELS))}})
            elif sliders:
                slider = rng.choice(sliders).slider
                slider.setValue(rng.randint(0, slider.maximum() * 2 // 3))
            pause(rng.choice((1, 1, 2, 6)) * FRAME_MS / 1000)
            if edit % 20 == 0:
                gc.collect()
                sizes.append(process.memory_info().rss / 1e6)
    third, last = (max(quarter) for quarter in np.array_split(sizes, 4)[2:])
    time.sleep(2)
    left = threading.active_count() - threads + window.session.runner.isRunning() + _workers(process)
    cells = f"{last:.0f} MB, {left} left running", f"{third:.0f} MB", f"{last / third:.2f}x", "≤ 1.1x, 0"
    return Line(cells, last <= 1.1 * third and left == 0)


def _workers(process: psutil.Process) -> int:
    count = 0
    for child in process.children():
        with suppress(psutil.Error):
            count += "--multiprocessing-fork" in child.cmdline()
    return count


TABLE = Table(
    "The window, by the wall clock. A drag's figure is the 95th percentile, from a move to the paint.\n"
    "Its gap is the 95th percentile of the time from one fresh picture to the next.",
    ("Ours", "Beside", "Ratio", "Target"),
    {
        **launch.ROWS,
        **{f"frames-{name}": partial(_frames, changes) for name, changes in _SLOW.items()},
        **{
            f"drag-{kind}-{key.partition('.')[2]}": partial(_drag, kind, key)
            for kind, complexity in (("polynomial", "degree"), ("knn", "k"), ("tree", "depth"))
            for key in ("data.n", "data.sigma", f"model.{complexity}")
        },
        "refits": _refits,
        "stop": partial(_interrupt, lambda window: window.status.stop.trigger()),
        "new-edit": partial(
            _interrupt, lambda window: window.document.edit({"data": {}, "model": {"kind": "polynomial"}})
        ),
        "edits": _edits,
    },
)
