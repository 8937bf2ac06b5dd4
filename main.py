"""The `bvlab` command. Heavy imports wait until a command needs them."""

import argparse
import io
import multiprocessing
import os
import sys
from collections.abc import Sequence
from pathlib import Path

USAGE = """bvlab [FILE]
       bvlab run LAB|FILE.bvlab [KEY=VALUE ...] [--step N] [--json] [--figure OUT] [--csv OUT] [--save OUT]
       bvlab diagnose TABLE --target COLUMN [KEY=VALUE ...] [--json] [--report OUT.pdf] [--script OUT.py]
       bvlab keys LAB
       bvlab lessons [--json]
       bvlab handout LESSON OUT.pdf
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
    for output in (sys.stdout, sys.stderr):
        if isinstance(output, io.TextIOWrapper):
            output.reconfigure(errors="replace")
    words = list(sys.argv[1:] if arguments is None else arguments)
    try:
        is_command = words and words[0] in ("run", "diagnose", "keys", "lessons", "handout", "selftest")
        return _command(words[0], words[1:]) if is_command else _window(words)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141


def _window(words: list[str]) -> int:
    parser = argparse.ArgumentParser(
        "bvlab",
        USAGE,
        "Bias-Variance Lab. With no command, opens the window.",
        f"Labs: {LABS}. Example: {EXAMPLE}",
    )
    parser.add_argument(
        "file", nargs="?", metavar="FILE", help="a .bvlab lesson, or a CSV, Excel or ODS table"
    )
    parser.add_argument("--version", action="store_true", help="print the version")
    options = parser.parse_args(words)
    if options.version:
        from resources import VERSION

        print(f"bvlab {VERSION}")
        return 0
    if options.file and not Path(options.file).is_file():
        parser.error(f"there is no file or command {options.file!r}")

    from gui.shell.display import display_fault

    if fault := display_fault():
        print(f"bvlab: {fault}\nThe labs also run without a window, for example: {EXAMPLE}", file=sys.stderr)
        return 2

    from gui.shell.app import launch

    return launch(options.file)


def _parser(name: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(f"bvlab {name}", allow_abbrev=False)
    add = parser.add_argument
    if name == "diagnose":
        add("table", metavar="TABLE", help="a CSV, Excel or ODS file")
        add("--target", metavar="COLUMN", help="the column to predict")
        add("--report", metavar="OUT.pdf", type=Path, help="write the diagnosis as a PDF")
        add("--script", metavar="OUT.py", type=Path, help="write the model as a scikit-learn script")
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
    if name == "handout":
        add("lesson", metavar="LESSON", help="a name that `bvlab lessons` lists, or a .bvlab file")
        add("handout", metavar="OUT.pdf", type=Path)
    return parser


def _command(name: str, words: list[str]) -> int:
    options = _parser(name).parse_intermixed_args(words)

    from engine import SetupError, SimulationError
    from engine.export.text import printable
    from gui import commands

    try:
        if text := getattr(commands, name)(options):
            print(text, flush=True)
    except (SetupError, SimulationError) as error:
        print(f"bvlab: {printable(str(error))}", file=sys.stderr)
        return 2 if isinstance(error, SetupError) else 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
