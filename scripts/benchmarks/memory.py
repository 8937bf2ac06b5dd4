"""What the window and its processes hold together, through minutes of quick and random use."""

import multiprocessing
import random
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import partial
from unittest.mock import patch

import numpy as np
import psutil

from benchmarks.bench import FRAME_MS, open_window, pause, settle, sliders
from benchmarks.table import Line, Table
from engine.execution.memory import keep_memory_low
from engine.labs import LABS
from engine.models import MODELS
from gui.shell.app import collect_garbage_here
from gui.shell.window import MainWindow

_LIMIT_MB = 800
_IDLE_SECONDS = 10


def _held() -> float:
    """Resident MB. Pages that the processes share count once for each."""
    total, process = 0, psutil.Process()
    for each in (process, *process.children()):
        with suppress(psutil.Error):
            # Until a child has started its own program, it shows its parent's memory.
            if each is process or each.cmdline() != process.cmdline():
                total += each.memory_info().rss
    return total / 1e6


def _workers() -> int:
    count = 0
    for child in psutil.Process().children():
        with suppress(psutil.Error):
            count += "--multiprocessing-fork" in child.cmdline()
    return count


def _edit(window: MainWindow, rng: random.Random, labs: list[str]) -> None:
    editors, dice = list(sliders(window).values()), rng.random()
    if dice < 0.08:
        window.tabs.setCurrentIndex(list(LABS).index(rng.choice(labs)))
    elif dice < 0.16 and window.model_dock.family.isVisible():
        window.document.edit({"model": {"kind": rng.choice(list(MODELS))}})
    elif editors:
        slider = rng.choice(editors).slider
        slider.setSliderDown(dice > 0.7)
        slider.setValue(rng.randint(0, slider.maximum() * 2 // 3))
        slider.setSliderDown(False)
    pause(rng.choice((1, 1, 2, 6)) * FRAME_MS / 1000)


def _use(labs: list[str], edits: int, limit: int | None) -> Line:
    keep_memory_low()
    rng, sizes = random.Random(0), []
    with (
        patch("engine.execution.runner.IDLE_SECONDS", _IDLE_SECONDS),
        patch("gui.prefetch.IDLE_SECONDS", _IDLE_SECONDS),
        open_window() as window,
    ):
        collect_garbage_here()
        window.session.warm_up()
        pause(6)
        at_launch, started = _held(), time.perf_counter()
        for _ in range(edits):
            _edit(window, rng, labs)
            sizes.append(_held())
        minutes = (time.perf_counter() - started) / 60
        window.session.stop()
        settle(window)
        pause(_IDLE_SECONDS + 3)
        idle, left = _held(), _workers()
    peaks = [max(quarter) for quarter in np.array_split(sizes, 4)]
    cells = (
        f"{edits:,} edits in {minutes:.1f} min",
        f"{at_launch:.0f} MB",
        ", ".join(f"{peak:.0f}" for peak in peaks) + " MB",
        f"{idle:.0f} MB, {left} workers",
        (f"≤ {limit} MB, " if limit else "") + "level, no idle workers",
    )
    is_level = peaks[3] <= 1.1 * max(peaks[:3])
    return Line(cells, max(peaks) <= (limit or np.inf) and is_level and left == 0)


def _in_a_new_process(labs: list[str], edits: int, limit: int | None) -> Line:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as executor:
        return executor.submit(_use, labs, edits, limit).result()


TABLE = Table(
    "Memory of the window with its processes, on random edits.",
    ("Use", "At launch", "Peak of each quarter", "Idle", "Target"),
    {
        "memory": partial(_in_a_new_process, [lab for lab in LABS if lab != "diagnose"], 2400, _LIMIT_MB),
        "memory-diagnose": partial(_in_a_new_process, list(LABS), 1200, None),
    },
)
