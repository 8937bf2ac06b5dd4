"""From launch to the first paint and the first plotted result, beside a bare window."""

import os
import subprocess
import sys
import tempfile
import time
from functools import cache, partial
from pathlib import Path
from statistics import median

from benchmarks.table import Line
from benchmarks.timing import duration

_ROOT = Path(__file__).parents[2]
_LAUNCHES = 9
# A window counts as painted, and a curve as plotted, once the events of that frame have been handled.
_WATCH = """
import os, time
from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QMainWindow

class Watch(QObject):
    seen = 0
    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.UpdateRequest or event.type() == QEvent.Type.Paint:
            is_plotted = not hasattr(watched, "stage") or watched.stage.currentIndex() > 0
            for count in range(self.seen + 1, 2 + is_plotted):
                self.seen = count
                QTimer.singleShot(0, lambda count=count: report(count))
        return False

def report(count):
    print(time.time(), flush=True)
    if count == 2:
        os._exit(0)

watch, show = Watch(), QMainWindow.show
QMainWindow.show = lambda window: (window.installEventFilter(watch), show(window))
"""
_BARE = """
import pyqtgraph
from PySide6.QtWidgets import QApplication
app, window = QApplication([]), QMainWindow()
window.setCentralWidget(pyqtgraph.PlotWidget())
window.resize(1500, 900)
window.show()
app.exec()
"""
_OURS = "import main; main.main([])"


@cache
def _seconds() -> tuple[float, float, float]:
    """To the bare window's paint, to ours, and to our first result. The two programs take turns."""
    launches = [(_launch(_BARE)[0], *_launch(_OURS)) for _ in range(_LAUNCHES)]
    bare, painted, plotted = map(median, zip(*launches, strict=True))
    return bare, painted, plotted


def _launch(program: str) -> list[float]:
    with tempfile.TemporaryDirectory() as home:
        environment = os.environ | {
            "XDG_CONFIG_HOME": home,
            "XDG_DATA_HOME": home,
            "PYTHONDONTWRITEBYTECODE": "",
        }
        started = time.time()
        command = [sys.executable, "-c", _WATCH + program]
        output = subprocess.check_output(command, cwd=_ROOT, env=environment, timeout=60)
    return [float(moment) - started for moment in output.split()]


def _measure(moment: int, most: float) -> Line:
    bare, ours = _seconds()[0], _seconds()[moment]
    return Line(
        (duration(ours), f"{duration(bare)} bare", f"{ours / bare:.2f}x", f"≤ {most}x"), ours <= most * bare
    )


ROWS = {"first-paint": partial(_measure, 1, 1.5), "first-result": partial(_measure, 2, 2.5)}
