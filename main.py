"""The `bvlab` command. Heavy imports wait until a command needs them."""

import argparse
import io
import json
import multiprocessing
import os
import sys
from collections.abc import Sequence

USAGE = """bvlab [FILE]
       bvlab run LAB [KEY=VALUE ...] [--json]
       bvlab keys LAB
       bvlab --version"""
LABS = (
    "dartboard, tradeoff, compare, learning-curve, validation, estimators, bootstrap, intervals, classifier"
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
        return _command(words[0], words[1:]) if words and words[0] in ("run", "keys") else _window(words)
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
    parser.add_argument("file", nargs="?", metavar="FILE", help="a CSV table to open")
    parser.add_argument("--version", action="store_true", help="print the version")
    options = parser.parse_args(words)
    if options.version:
        from resources import VERSION

        print(f"bvlab {VERSION}")
        return 0
    if options.file and not os.path.isfile(options.file):  # noqa: PTH113
        parser.error(f"there is no file or command {options.file!r}")

    from gui.display import display_fault

    if fault := display_fault():
        print(f"bvlab: {fault}\nThe labs also run without a window, for example: {EXAMPLE}", file=sys.stderr)
        return 2

    from gui.app import launch

    return launch(options.file)


def _command(name: str, words: list[str]) -> int:
    parser = argparse.ArgumentParser(f"bvlab {name}", allow_abbrev=False)
    parser.add_argument("lab", metavar="LAB", help="the lab; `bvlab --help` lists them")
    if name == "run":
        parser.add_argument(
            "settings", nargs="*", default=[], metavar="KEY=VALUE", help="see `bvlab keys LAB`"
        )
        parser.add_argument("--json", action="store_true", help="print one JSON object")
    options = parser.parse_intermixed_args(words)

    import engine
    from engine.printing import keys_text, printable

    try:
        print(_run(options) if name == "run" else keys_text(engine.keys(options.lab)), flush=True)
    except (engine.SetupError, engine.SimulationError) as error:
        print(f"bvlab: {printable(str(error))}", file=sys.stderr)
        return 2 if isinstance(error, engine.SetupError) else 1
    return 0


def _run(options: argparse.Namespace) -> str:
    import engine
    from engine.printing import result_text

    settings: dict[str, str] = {}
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
    return json.dumps(result.to_json(), allow_nan=False) if options.json else result_text(result)


if __name__ == "__main__":
    sys.exit(main())
