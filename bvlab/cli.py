"""The `bvlab` command: it reads the arguments, and opens the window or hands them to bvlab/commands.

Everything else is imported once it is needed, so that `--version` answers at once and the window opens early.
"""

import gc
import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from bvlab.threads import use_one_thread
from gui.shell.terminal import keep_stdout_for_results, run_command, show, tell

if TYPE_CHECKING:
    from argparse import ArgumentParser

USAGE = """bvlab [FILE] [--model FILE.py:NAME]
       bvlab run LAB|FILE.bvlab [KEY=VALUE ...] [--step N] [--json] [--figure OUT] [--csv OUT] [--save OUT]
       bvlab diagnose TABLE --target COLUMN [KEY=VALUE ...] [--json] [--report OUT.pdf] [--script OUT.py]
       bvlab keys LAB
       bvlab lessons [--json]
       bvlab handout LESSON OUT.pdf [--no-answers]
       bvlab publish LESSON OUT.html
       bvlab slides LESSON OUT.pdf|OUT.pptx
       bvlab assign LESSON OUT.bvlab|OUT.html [--same-data]
       bvlab grade LESSON FOLDER|ZIP [--csv OUT.csv] [--roster CLASS.csv] [--feedback FOLDER]
       bvlab selftest
       bvlab --version"""
LABS = (
    "dartboard, tradeoff, compare, learning-curve, validation, estimators, bootstrap, intervals, classifier, "
    "diagnose"
)
EXAMPLE = "bvlab run tradeoff model.kind=knn model.k=3"
_OF_A_LESSON = "handout", "publish", "slides", "assign", "grade"
# The module of bvlab/commands that has each command's function.
_COMMANDS = {
    "run": "labs",
    "diagnose": "labs",
    "lessons": "teaching",
    "handout": "teaching",
    "publish": "teaching",
    "slides": "teaching",
    "assign": "teaching",
    "grade": "teaching",
    "keys": "inspecting",
    "selftest": "inspecting",
}


def main(arguments: Sequence[str] | None = None) -> int:
    if getattr(sys, "frozen", False):
        import multiprocessing

        # The executable is also its own workers.
        multiprocessing.freeze_support()
    use_one_thread()
    # To find plugins, pydantic would open the metadata of every installed package.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    words = list(sys.argv[1:] if arguments is None else arguments)
    if arguments is None and any(word.startswith("--model") for word in words):
        keep_stdout_for_results()
    if not words:
        return run_command(_open_window)
    return run_command(lambda: _command(words[0], words[1:]) if words[0] in _COMMANDS else _no_command(words))


def _open_window(file: str | None = None, models: Sequence[str] = ()) -> int:
    # Collecting during the imports finds nothing, and takes a tenth of the launch.
    gc.disable()
    from gui.shell.display import missing_display, qt_fault

    if fault := missing_display() or qt_fault():
        tell(f"bvlab: {fault}\nThe labs also run without a window, for example: {EXAMPLE}")
        return 2

    from gui.shell.app import launch

    return launch(file, models)


def _command(name: str, words: list[str]) -> int:
    options = _parser(name).parse_intermixed_args(words)

    from bvlab.commands import carry_out

    return carry_out(f"{_COMMANDS[name]}:{name}", options)


def _no_command(words: list[str]) -> int:
    from argparse import ArgumentParser
    from pathlib import Path

    parser = ArgumentParser(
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
    return _open_window(options.file, options.model)


def _add_model_flag(parser: "ArgumentParser") -> None:
    help = "run this file, and use its scikit-learn-compatible estimator NAME"
    parser.add_argument("--model", metavar="FILE.py:NAME", action="append", default=[], help=help)


def _parser(name: str) -> "ArgumentParser":
    from argparse import ArgumentParser
    from pathlib import Path

    parser = ArgumentParser(f"bvlab {name}", allow_abbrev=False)
    add = parser.add_argument
    if name == "diagnose":
        add("table", metavar="TABLE", help="a CSV, Excel, ODS or Parquet file")
        add("--target", metavar="COLUMN", help="the column to predict")
        add("--report", metavar="OUT.pdf", type=Path, help="write the diagnosis as a PDF")
        add("--script", metavar="OUT.py", type=Path, help="write the model as a scikit-learn script")
        add("--predictions", metavar="OUT.csv", type=Path, help="write the out-of-fold predictions")
    if name in ("run", "diagnose", *_OF_A_LESSON):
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
    if name in _OF_A_LESSON:
        add("lesson", metavar="LESSON", help="a name that `bvlab lessons` lists, or a .bvlab file")
    if name == "handout":
        add("handout", metavar="OUT.pdf", type=Path)
        add(
            "--no-answers",
            action="store_true",
            help="a worksheet: the questions, and nothing that answers them",
        )
    if name == "publish":
        add("page", metavar="OUT.html", type=Path, help="one file, which needs no network")
    if name == "slides":
        add("slides", metavar="OUT.pdf|OUT.pptx", type=Path)
    if name == "assign":
        add(
            "copy", metavar="OUT.bvlab|OUT.html", type=Path, help="the students' copy, which holds no answers"
        )
        add(
            "--same-data", action="store_true", help="give every student the same data, as a page always does"
        )
    if name == "grade":
        add("folder", metavar="FOLDER|ZIP", type=Path, help="the files that were handed in")
        add("--csv", metavar="OUT.csv", type=Path, help="write the marks for each file and question")
        add("--roster", metavar="CLASS.csv", type=Path, help="the class list, to see who is missing")
        add("--gradebook", metavar="OUT.csv", type=Path, help="write the totals for the roster's grade book")
        add("--feedback", metavar="FOLDER", type=Path, help="write a page of feedback for each student")
    return parser
