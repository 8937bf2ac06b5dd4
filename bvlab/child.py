"""The process that draws for `bvlab.drawing`. Its request comes from its parent, on the standard input."""

import gc
import pickle
import sys
from dataclasses import replace
from typing import Any

from engine.document.lesson import Step
from engine.labs.base.result import Result
from engine.labs.diagnose.result import Diagnosis


def main() -> None:
    task, *arguments = pickle.load(sys.stdin.buffer)
    if task == "window":
        from gui.shell.app import launch

        sys.exit(launch(None, step=arguments[0]))

    from gui.export.offscreen import need_application
    from gui.shell.exceptions import shielded

    output, sys.stdout = sys.stdout.buffer, sys.stderr
    need_application()
    gc.disable()
    draw: Any = _figure if task == "figure" else _pictures
    output.write(pickle.dumps(shielded(lambda: draw(*arguments))))
    output.flush()


def _figure(step: Step, result: Result, suffix: str) -> bytes:
    from gui.export.figure import figure_bytes
    from gui.export.offscreen import staged_view
    from gui.export.report import report_bytes

    if suffix == ".pdf" and isinstance(result, Diagnosis):
        return report_bytes(result)
    return figure_bytes(staged_view(step, result, None), suffix)


def _pictures(step: Step, result: Result) -> list[bytes]:
    from PySide6.QtCore import QSize

    from gui.export.figure import plots_png
    from gui.export.offscreen import staged_view

    pages = [(result, QSize(1000, 520))]
    if isinstance(result, Diagnosis):
        heights = {"remedies": 520, "errors": 400, "stability": 430}
        pages = [
            (replace(result, setup=result.setup.changed(show=page)), QSize(1000, height))
            for page, height in heights.items()
        ]
    return [plots_png(staged_view(replace(step, setup=page.setup), page, None, size)) for page, size in pages]
