"""The `bvlab` command. Heavy imports wait until a command needs them."""

import argparse
import io
import json
import multiprocessing
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

USAGE = """bvlab [FILE]
       bvlab run LAB [KEY=VALUE ...] [--json]
       bvlab diagnose TABLE --target COLUMN [KEY=VALUE ...] [--json] [--report OUT.pdf] [--script OUT.py]
       bvlab keys LAB
       bvlab --version"""
LABS = (
    "dartboard, tradeoff, compare, learning-curve, validation, estimators, bootstrap, intervals, classifier, "
    "diagnose"
)
EXAMPLE = "bvlab run tradeoff model.kind=knn model.k=3"


def main(arguments: Sequence[str] | None = None) -> int:
    multiprocessing.freeze_support()
    # The matrices are small: more BLAS threads only take cores from the window and the workers.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for output in (sys.stdout, sys.stderr):
        if isinstance(output, io.TextIOWrapper):
            output.reconfigure(errors="replace")
    words = list(sys.argv[1:] if arguments is None else arguments)
    try:
        is_command = words and words[0] in ("run", "diagnose", "keys")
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
    parser.add_argument("file", nargs="?", metavar="FILE", help="a table to open: CSV, Excel or ODS")
    parser.add_argument("--version", action="store_true", help="print the version")
    options = parser.parse_args(words)
    if options.version:
        from resources import VERSION

        print(f"bvlab {VERSION}")
        return 0
    if options.file and not Path(options.file).is_file():
        parser.error(f"there is no file or command {options.file!r}")

    from gui.display import display_fault

    if fault := display_fault():
        print(f"bvlab: {fault}\nThe labs also run without a window, for example: {EXAMPLE}", file=sys.stderr)
        return 2

    from gui.app import launch

    return launch(options.file)


def _command(name: str, words: list[str]) -> int:
    parser = argparse.ArgumentParser(f"bvlab {name}", allow_abbrev=False)
    if name == "diagnose":
        parser.set_defaults(lab=name)
        parser.add_argument("table", metavar="TABLE", help="a CSV, Excel or ODS file")
        parser.add_argument("--target", metavar="COLUMN", help="the column to predict")
        parser.add_argument("--report", metavar="OUT.pdf", type=Path, help="write the diagnosis as a PDF")
        parser.add_argument("--script", metavar="OUT.py", type=Path, help="write the model as scikit-learn")
    else:
        parser.set_defaults(table=None, target=None, report=None, script=None)
        parser.add_argument("lab", metavar="LAB", help="the lab; `bvlab --help` lists them")
    if name != "keys":
        parser.add_argument(
            "settings", nargs="*", default=[], metavar="KEY=VALUE", help="see `bvlab keys LAB`"
        )
        parser.add_argument("--json", action="store_true", help="print one JSON object")
    options = parser.parse_intermixed_args(words)

    import engine
    from engine.printing import keys_text, printable

    try:
        print(keys_text(engine.keys(options.lab)) if name == "keys" else _run(options), flush=True)
    except (engine.SetupError, engine.SimulationError) as error:
        print(f"bvlab: {printable(str(error))}", file=sys.stderr)
        return 2 if isinstance(error, engine.SetupError) else 1
    return 0


def _run(options: argparse.Namespace) -> str:
    import engine
    from engine.printing import result_text

    named = {"data.path": options.table, "data.target": options.target}
    settings = {key: value for key, value in named.items() if value is not None}
    _check_outputs(options)
    for word in options.settings:
        key, equals, value = word.partition("=")
        if not equals:
            raise engine.SetupError(word, "is not of the form KEY=VALUE.")
        if settings.setdefault(key, value) != value:
            raise engine.SetupError(key, "is given twice, with different values.")
    for result in engine.stream(options.lab, settings, parallel=True):
        if sys.stderr.isatty():
            line = " " * len(result.status) + "\r" if result.is_final else result.status
            print(f"\r{line}", end="", file=sys.stderr, flush=True)
    _write_outputs(result, options)
    return json.dumps(result.to_json(), allow_nan=False) if options.json else result_text(result)


def _check_outputs(options: argparse.Namespace) -> None:
    """Before the work, not after it. The fixed suffixes also keep a slip from overwriting the table."""
    from engine import SetupError
    from gui.display import qt_fault

    for flag, path, suffix in (("--report", options.report, ".pdf"), ("--script", options.script, ".py")):
        if path and path.suffix.lower() != suffix:
            raise SetupError(flag, f"the file's name must end in {suffix}.")
        if path and not path.parent.is_dir():
            raise SetupError(flag, f"there is no folder {path.parent}.")
    if options.report and (fault := qt_fault()):
        raise SetupError("--report", fault)


def _write_outputs(result: Any, options: argparse.Namespace) -> None:
    from engine import SetupError

    flag = "--script"
    try:
        if options.script:
            from engine.script import save_script

            save_script(result, options.script)
        if options.report:
            from gui.report import save_without_window

            flag = "--report"
            save_without_window(result, options.report)
    except OSError as error:
        raise SetupError(flag, f"the file cannot be written: {error.strerror or error}.") from None


if __name__ == "__main__":
    sys.exit(main())
