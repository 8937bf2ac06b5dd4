"""`run` and `diagnose`: one lab without its window."""

import json
from argparse import Namespace
from contextlib import closing
from dataclasses import replace
from functools import partial

from bvlab.commands.options import draw, models_of, outputs_of
from engine.api import find_lab, work_on
from engine.document.lesson import Lesson, Step
from engine.document.lesson_file import find_step, lesson_for, save_lesson, source_files
from engine.document.trimming import contents_notice
from engine.execution.pool import Pool
from engine.export.csv_file import numbers_csv, records_csv
from engine.export.outputs import Outputs
from engine.export.script import save_script
from engine.export.text import printable, result_text
from engine.files import write_whole
from engine.labs.base.result import Result
from engine.labs.base.setup import Setup
from engine.labs.diagnose.result import Diagnosis
from engine.settings import parse_settings
from gui.shell.terminal import show_progress, tell


def run(options: Namespace) -> str:
    return _run_step(
        find_step(options.lab, options.step, parse_settings(options.settings), models_of(options)), options
    )


def diagnose(options: Namespace) -> str:
    named = {"data.path": options.table, "data.target": options.target}
    words = [f"{key}={value}" for key, value in named.items() if value is not None]
    return _run_step(
        find_step("diagnose", None, parse_settings(words + options.settings), models_of(options)), options
    )


def _run_step(step: Step, options: Namespace) -> str:
    lesson = lesson_for(getattr(options, "lab", ""), options.save)
    outputs = outputs_of(options, source_files(Lesson(steps=(step,))))
    # So that --save stores the very rows that were fitted.
    step = replace(step, setup=step.setup.with_snapshot())
    with closing(Pool()) as pool:
        result = _final(step.lab, step.setup, pool)
        pins = [_final(step.lab, pin, pool) for pin in step.pins if options.figure]
    _write_files(outputs, replace(lesson, steps=(step,)), result)
    if options.figure or "report" in outputs.paths:
        _draw_files(outputs, step, result, pins)
    return json.dumps(result.to_json(), allow_nan=False) if options.json else result_text(result)


def _final(lab: str, setup: Setup, pool: Pool) -> Result:
    with closing(work_on(find_lab(lab), setup, pool)) as work:
        for result in filter(None, work):
            show_progress("" if result.is_final else result.status_with_cost)
    return result


def _write_files(outputs: Outputs, lesson: Lesson, result: Result) -> None:
    outputs.write("save", partial(save_lesson, lesson))
    if "save" in outputs.paths and (contents := contents_notice(lesson)):
        tell(printable(f"bvlab: {outputs.paths['save'].name} {contents}"))
    outputs.write("csv", lambda path: write_whole(path, numbers_csv(result)))
    if isinstance(result, Diagnosis):
        outputs.write("script", partial(save_script, result))
        outputs.write("predictions", lambda path: write_whole(path, records_csv(result.predictions())))


def _draw_files(outputs: Outputs, step: Step, result: Result, pins: list[Result]) -> None:
    from gui.export.figure import save_figure
    from gui.export.offscreen import staged_view
    from gui.export.report import report_bytes

    if isinstance(result, Diagnosis):
        draw(outputs, "report", lambda path: write_whole(path, report_bytes(result)))
    draw(outputs, "figure", lambda path: save_figure(staged_view(step, result, pins), path))
