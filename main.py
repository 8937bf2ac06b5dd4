"""The `bvlab` command.

Each command imports what it needs when it runs: `--version` then answers at once, and Qt is loaded only to
draw.
"""

import argparse
import gc
import json
import multiprocessing
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import closing, nullcontext, redirect_stdout
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from gui.shell.terminal import run_command, show, show_progress, tell

if TYPE_CHECKING:
    from engine.document.lesson import Step
    from engine.execution.pool import Pool
    from engine.export.outputs import Outputs
    from engine.labs.base.result import Result
    from engine.labs.base.setup import Setup
    from engine.models.user.model import UserModel

USAGE = """bvlab [FILE] [--model FILE.py:NAME]
       bvlab run LAB|FILE.bvlab [KEY=VALUE ...] [--step N] [--json] [--figure OUT] [--csv OUT] [--save OUT]
       bvlab diagnose TABLE --target COLUMN [KEY=VALUE ...] [--json] [--report OUT.pdf] [--script OUT.py]
       bvlab keys LAB
       bvlab lessons [--json]
       bvlab handout LESSON OUT.pdf [--no-answers]
       bvlab assign LESSON OUT.bvlab
       bvlab grade LESSON FOLDER [--csv OUT.csv]
       bvlab selftest
       bvlab --version"""
LABS = (
    "dartboard, tradeoff, compare, learning-curve, validation, estimators, bootstrap, intervals, classifier, "
    "diagnose"
)
EXAMPLE = "bvlab run tradeoff model.kind=knn model.k=3"


def main(arguments: Sequence[str] | None = None) -> int:
    multiprocessing.freeze_support()
    # The matrices are small: more threads only take cores from the window and the workers. And to count the
    # cores, scikit-learn would start another program, which flashes a console on Windows.
    for threads in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"):
        os.environ.setdefault(threads, "1")
    words = list(sys.argv[1:] if arguments is None else arguments)
    return run_command(
        lambda: _command(words[0], words[1:]) if words and words[0] in _COMMANDS else _window(words)
    )


def _window(words: list[str]) -> int:
    parser = argparse.ArgumentParser(
        "bvlab",
        USAGE,
        "Bias-Variance Lab. With no command, opens the window.",
        f"Labs: {LABS}. Example: {EXAMPLE}",
    )
    parser.add_argument(
        "file", nargs="?", metavar="FILE", help="a .bvlab lesson, or a CSV, Excel, ODS or Parquet table"
    )
    _add_model_flag(parser)
    parser.add_argument("--version", action="store_true", help="print the version")
    options = parser.parse_args(words)
    if options.version:
        from resources import VERSION

        show(f"bvlab {VERSION}")
        return 0
    if options.file and not Path(options.file).is_file():
        parser.error(f"there is no file or command {options.file!r}")

    from gui.shell.display import display_fault

    if fault := display_fault():
        tell(f"bvlab: {fault}\nThe labs also run without a window, for example: {EXAMPLE}")
        return 2

    from gui.shell.app import launch

    return launch(options.file, options.model)


def _add_model_flag(parser: argparse.ArgumentParser) -> None:
    help = "run this file, and use its scikit-learn-compatible estimator NAME"
    parser.add_argument("--model", metavar="FILE.py:NAME", action="append", default=[], help=help)


def _parser(name: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(f"bvlab {name}", allow_abbrev=False)
    add = parser.add_argument
    if name == "diagnose":
        add("table", metavar="TABLE", help="a CSV, Excel, ODS or Parquet file")
        add("--target", metavar="COLUMN", help="the column to predict")
        add("--report", metavar="OUT.pdf", type=Path, help="write the diagnosis as a PDF")
        add("--script", metavar="OUT.py", type=Path, help="write the model as a scikit-learn script")
        add("--predictions", metavar="OUT.csv", type=Path, help="write the out-of-fold predictions")
    if name in ("run", "diagnose", "handout", "grade"):
        _add_model_flag(parser)
    if name == "run":
        add("lab", metavar="LAB", help="a lab that `bvlab --help` lists, or a .bvlab file")
        add("--step", metavar="N", type=int, help="the step of the file to run; by default the first")
    if name in ("run", "diagnose"):
        add("settings", nargs="*", default=[], metavar="KEY=VALUE", help="see `bvlab keys LAB`")
        add("--figure", metavar="OUT", type=Path, help="draw the lab as .png, .svg or .pdf")
        add("--csv", metavar="OUT.csv", type=Path, help="write its numbers")
        add("--save", metavar="OUT.bvlab", type=Path, help="save the setup, with a copy of its table")
    if name in ("run", "diagnose", "lessons"):
        add("--json", action="store_true", help="print one JSON value")
    if name == "keys":
        add("lab", metavar="LAB", help="a lab that `bvlab --help` lists")
    if name in ("handout", "assign", "grade"):
        add("lesson", metavar="LESSON", help="a name that `bvlab lessons` lists, or a .bvlab file")
    if name == "handout":
        add("handout", metavar="OUT.pdf", type=Path)
        add(
            "--no-answers",
            action="store_true",
            help="a worksheet: the questions, and nothing that answers them",
        )
    if name == "assign":
        add("copy", metavar="OUT.bvlab", type=Path, help="the students' copy, which holds no answers")
    if name == "grade":
        add("folder", metavar="FOLDER", type=Path, help="the files that were handed in")
        add("--csv", metavar="OUT.csv", type=Path, help="write the marks for a grade book")
    return parser


def _command(name: str, words: list[str]) -> int:
    options = _parser(name).parse_intermixed_args(words)

    from engine import SetupError, SimulationError
    from engine.export.text import printable

    try:
        # What the user's model prints must not land among the results.
        with redirect_stdout(sys.stderr) if getattr(options, "model", None) else nullcontext():
            text = _COMMANDS[name](options)
        if text:
            show(text)
    except (SetupError, SimulationError) as error:
        tell(f"bvlab: {printable(str(error))}")
        return 2 if isinstance(error, SetupError) else 1
    return 0


def _keys(options: argparse.Namespace) -> str:
    import engine
    from engine.export.text import keys_text

    return keys_text(engine.keys(options.lab))


def _lessons(options: argparse.Namespace) -> str:
    from engine.document.lesson_file import BUILT_IN, find_lesson, load_lesson
    from engine.messages import counted

    lessons = [(name, load_lesson(find_lesson(name))) for name in BUILT_IN]
    if options.json:
        return json.dumps([{"name": n, "title": it.title, "steps": len(it.steps)} for n, it in lessons])
    return "\n".join(f"{n:22}{it.title} ({counted(len(it.steps), 'step')})" for n, it in lessons)


def _handout(options: argparse.Namespace) -> str:
    from engine.document.lesson_file import find_lesson, load_lesson
    from engine.document.user_models import lesson_with_models
    from engine.homework.copies import for_print, without_answers

    lesson = load_lesson(find_lesson(options.lesson))
    outputs = _outputs(options)
    lesson = lesson_with_models(lesson, _models(options))
    lesson = for_print(without_answers(lesson) if options.no_answers else lesson)

    from gui.export.handout import save_handout

    def on_wait(place: int) -> None:
        show_progress(f"step {place + 1} of {len(lesson.steps)}")

    _draw(outputs, "handout", partial(save_handout, lesson, on_wait))
    show_progress("")
    return ""


def _assign(options: argparse.Namespace) -> str:
    from engine.document.lesson_file import find_lesson, load_lesson, save_lesson
    from engine.homework.copies import students_copy

    source, outputs = find_lesson(options.lesson), _outputs(options)
    copy = students_copy(load_lesson(source))
    if options.copy.exists() and options.copy.samefile(source):
        raise outputs.fault("copy", "that would replace the lesson, and lose its answers.")
    outputs.write("copy", partial(save_lesson, copy))
    return ""


def _grade(options: argparse.Namespace) -> str:
    from engine.document.lesson_file import find_lesson, load_lesson
    from engine.document.user_models import with_references_bound
    from engine.files import write_whole
    from engine.homework.gradebook import marks_csv, marks_text
    from engine.homework.marking import mark_folder

    outputs = _outputs(options)
    lesson = with_references_bound(load_lesson(find_lesson(options.lesson)), _models(options))
    rows = mark_folder(
        lesson, options.folder, lambda done, count: show_progress(f"file {done + 1} of {count}")
    )
    show_progress("")
    outputs.write("csv", lambda path: write_whole(path, marks_csv(lesson, rows)))
    return marks_text(lesson, rows)


def _selftest(options: argparse.Namespace) -> str:
    from engine import SimulationError
    from gui.shell.display import qt_fault

    if fault := qt_fault():
        raise SimulationError(fault)

    from gui.shell.selftest import CHECKS, run_checks

    if failed := run_checks():
        raise SimulationError(f"{failed} of {len(CHECKS)} checks failed.")
    return f"All {len(CHECKS)} checks passed."


def _diagnose(options: argparse.Namespace) -> str:
    from engine.document.lesson_file import find_step
    from engine.settings import parse_settings

    named = {"data.path": options.table, "data.target": options.target}
    words = [f"{key}={value}" for key, value in named.items() if value is not None]
    return _run_step(
        find_step("diagnose", None, parse_settings(words + options.settings), _models(options)), options
    )


def _run(options: argparse.Namespace) -> str:
    from engine.document.lesson_file import check_saving_over, find_step
    from engine.settings import parse_settings

    check_saving_over(options.lab, options.save)
    return _run_step(
        find_step(options.lab, options.step, parse_settings(options.settings), _models(options)), options
    )


def _models(options: argparse.Namespace) -> "list[UserModel]":
    from engine.models.user.model import UserModel

    return list(map(UserModel.named, options.model))


def _run_step(step: "Step", options: argparse.Namespace) -> str:
    from engine.document.lesson import Lesson
    from engine.document.lesson_file import table_files
    from engine.execution.pool import Pool
    from engine.export.text import result_text
    from engine.models.user.blueprint import split_reference

    model_files = [split_reference(model.source)[0] for model in step.setup.user_models]
    outputs = _outputs(options, [*table_files(Lesson(steps=(step,))), *model_files])
    # So that --save stores the very rows that were fitted.
    step = replace(step, setup=step.setup.with_snapshot())
    with closing(Pool()) as pool:
        result = _final(step.lab, step.setup, pool)
        pins = [_final(step.lab, pin, pool) for pin in step.pins if options.figure]
    _write_files(outputs, step, result)
    if options.figure or "report" in outputs.paths:
        _draw_files(outputs, step, result, pins)
    return json.dumps(result.to_json(), allow_nan=False) if options.json else result_text(result)


def _final(lab: str, setup: "Setup", pool: "Pool") -> "Result":
    from engine.api import find_lab, work_on

    with closing(work_on(find_lab(lab), setup, pool)) as work:
        for result in filter(None, work):
            show_progress("" if result.is_final else result.status_with_cost)
    return result


def _outputs(options: argparse.Namespace, tables: Sequence[Path] = ()) -> "Outputs":
    from engine.export.outputs import Outputs
    from gui.shell.display import qt_fault

    outputs = Outputs(vars(options), tables)
    for name in outputs.paths.keys() & {"figure", "report", "handout"}:
        if fault := qt_fault():
            raise outputs.fault(name, fault)
    return outputs


def _write_files(outputs: "Outputs", step: "Step", result: "Result") -> None:
    from engine.document.lesson import Lesson
    from engine.document.lesson_file import save_lesson, table_files
    from engine.export.csv_file import numbers_csv, records_csv
    from engine.export.script import save_script
    from engine.export.text import printable
    from engine.files import write_whole
    from engine.labs.diagnose.result import Diagnosis
    from engine.messages import listed

    lesson = Lesson(steps=(step,))
    outputs.write("save", partial(save_lesson, lesson))
    if "save" in outputs.paths and (names := listed(file.name for file in table_files(lesson))):
        tell(printable(f"bvlab: {outputs.paths['save'].name} holds a whole copy of {names}."))
    outputs.write("csv", lambda path: write_whole(path, numbers_csv(result)))
    if isinstance(result, Diagnosis):
        outputs.write("script", partial(save_script, result))
        outputs.write(
            "predictions", lambda path: write_whole(path, records_csv(result.hotspots.predictions()))
        )


def _draw_files(outputs: "Outputs", step: "Step", result: "Result", pins: "list[Result]") -> None:
    from engine.files import write_whole
    from engine.labs.diagnose.result import Diagnosis
    from gui.export.figure import save_figure
    from gui.export.offscreen import staged_view
    from gui.export.report import report_bytes

    if isinstance(result, Diagnosis):
        _draw(outputs, "report", lambda path: write_whole(path, report_bytes(result)))
    _draw(outputs, "figure", lambda path: save_figure(staged_view(step, result, pins), path))


def _draw(outputs: "Outputs", name: str, write: Callable[[Path], None]) -> None:
    from gui.export.offscreen import need_application
    from gui.shell.exceptions import shielded

    need_application()
    # A collection on one of the pool's threads could free a Qt object.
    gc.disable()
    try:
        outputs.write(name, lambda path: shielded(partial(write, path)))
    finally:
        gc.enable()


# Each returns what is to be printed.
_COMMANDS: dict[str, Callable[[argparse.Namespace], str]] = {
    "run": _run,
    "diagnose": _diagnose,
    "keys": _keys,
    "lessons": _lessons,
    "handout": _handout,
    "assign": _assign,
    "grade": _grade,
    "selftest": _selftest,
}

if __name__ == "__main__":
    sys.exit(main())
