"""The commands that open no window. Qt is imported only to draw a figure or a PDF."""

import gc
import json
import sys
from argparse import Namespace
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import engine
from engine.api import find_lab, work_on
from engine.document.lesson import Lesson, Step
from engine.document.lesson_file import (
    BUILT_IN,
    SUFFIX,
    find_lesson,
    is_lesson,
    load_lesson,
    save_lesson,
    table_files,
)
from engine.execution.pool import Pool
from engine.export.script import save_script
from engine.export.sharing import numbers_csv
from engine.export.text import keys_text, printable, result_text
from engine.files import write_whole
from engine.labs.base.lab import Result, Setup
from engine.messages import SetupError, SimulationError, counted, listed
from gui.shell.display import qt_fault

# The fixed suffixes also keep a slip from overwriting the table.
_SUFFIXES = {
    "figure": (".png", ".svg", ".pdf"),
    "report": (".pdf",),
    "handout": (".pdf",),
    "script": (".py",),
    "csv": (".csv",),
    "save": (SUFFIX,),
}
_DRAWN = ("figure", "report", "handout")


def keys(options: Namespace) -> str:
    return keys_text(engine.keys(options.lab))


def lessons(options: Namespace) -> str:
    found = {name: load_lesson(find_lesson(name)) for name in BUILT_IN}
    if options.json:
        return json.dumps(
            [{"name": n, "title": lesson.title, "steps": len(lesson.steps)} for n, lesson in found.items()]
        )
    return "\n".join(
        f"{n:22}{lesson.title} ({counted(len(lesson.steps), 'step')})" for n, lesson in found.items()
    )


def handout(options: Namespace) -> str:
    lesson = load_lesson(find_lesson(options.lesson))
    _check_outputs(options)
    from gui.export.handout import handout_bytes

    def on_wait(place: int) -> None:
        _show_progress(f"step {place + 1} of {len(lesson.steps)}")

    _draw(options, "handout", lambda _: handout_bytes(lesson, on_wait))
    _show_progress("")
    return ""


def selftest(options: Namespace) -> str:
    if fault := qt_fault():
        raise SimulationError(fault)
    from gui.shell.selftest import CHECKS, run_checks

    if failed := run_checks():
        raise SimulationError(f"{failed} of {len(CHECKS)} checks failed.")
    return f"All {len(CHECKS)} checks passed."


def diagnose(options: Namespace) -> str:
    named = {"data.path": options.table, "data.target": options.target}
    given = _settings(options.settings, {key: value for key, value in named.items() if value is not None})
    return _run_step(Step("diagnose", find_lab("diagnose").setup.build(given)), options)


def run(options: Namespace) -> str:
    given = _settings(options.settings, {})
    if not is_lesson(options.lab):
        if options.step is not None:
            raise SetupError("--step", f"applies to a {SUFFIX} file.")
        return _run_step(Step(options.lab, find_lab(options.lab).setup.build(given)), options)
    steps = load_lesson(Path(options.lab)).steps
    number = 1 if options.step is None else options.step
    if not 1 <= number <= len(steps):
        raise SetupError("--step", f"the file has {counted(len(steps), 'step')}.")
    return _run_step(replace(steps[number - 1], setup=steps[number - 1].setup.overridden(given)), options)


def _settings(words: list[str], settings: dict[str, str]) -> dict[str, str]:
    for word in words:
        key, equals, value = word.partition("=")
        if not equals:
            raise SetupError(word, "is not of the form KEY=VALUE.")
        if settings.setdefault(key, value) != value:
            raise SetupError(key, "is given twice, with different values.")
    return settings


def _run_step(step: Step, options: Namespace) -> str:
    lesson = Lesson(steps=(step,))
    _check_outputs(options, table_files(lesson))
    with closing(Pool()) as pool:
        result: Any = _final(step.lab, step.setup, pool)
        pinned = _final(step.lab, step.pinned, pool) if step.pinned and options.figure else None
    _write(options, "save", lambda path: save_lesson(lesson, path))
    if options.save and (tables := table_files(lesson)):
        names = listed(file.name for file in tables)
        print(printable(f"bvlab: {options.save.name} holds a whole copy of {names}."), file=sys.stderr)
    _write(options, "csv", lambda path: write_whole(path, numbers_csv(result)))
    _write(options, "script", lambda path: save_script(result, path))
    if options.figure or getattr(options, "report", None):
        from gui.export.figure import figure_bytes
        from gui.export.offscreen import staged_view
        from gui.export.report import report_bytes

        _draw(options, "report", lambda _: report_bytes(result))
        _draw(options, "figure", lambda suffix: figure_bytes(staged_view(step, result, pinned), suffix))
    return json.dumps(result.to_json(), allow_nan=False) if options.json else result_text(result)


def _final(lab: str, setup: Setup, pool: Pool) -> Result:
    with closing(work_on(find_lab(lab), setup, pool)) as work:
        for result in filter(None, work):
            _show_progress("" if result.is_final else result.status)
    return result


def _show_progress(text: str) -> None:
    if sys.stderr.isatty():
        print(f"\r{text:70}\r", end="", file=sys.stderr, flush=True)


def _flag(name: str) -> str:
    return "OUT" if name == "handout" else f"--{name}"


def _check_outputs(options: Namespace, tables: list[Path] | None = None) -> None:
    """Before the work, not after it."""
    for name, suffixes in _SUFFIXES.items():
        if (path := getattr(options, name, None)) is None:
            continue
        if path.suffix.lower() not in suffixes:
            raise SetupError(_flag(name), f"the file's name must end in {' or '.join(suffixes)}.")
        if not path.parent.is_dir():
            raise SetupError(_flag(name), f"there is no folder {path.parent}.")
        if path.resolve() in [table.resolve() for table in tables or ()]:
            raise SetupError(_flag(name), "that would overwrite the table.")
        if name in _DRAWN and (fault := qt_fault()):
            raise SetupError(_flag(name), fault)


def _draw(options: Namespace, name: str, content: Callable[[str], bytes]) -> None:
    """`content` is given the file's suffix."""
    from gui.export.offscreen import need_application
    from gui.shell.exceptions import shielded

    need_application()
    # A collection on one of the pool's threads could free a Qt object.
    gc.disable()
    try:
        _write(options, name, lambda path: write_whole(path, shielded(lambda: content(path.suffix.lower()))))
    finally:
        gc.enable()


def _write(options: Namespace, name: str, write: Callable[[Path], None]) -> None:
    try:
        if path := getattr(options, name, None):
            write(path)
    except OSError as error:
        raise SetupError(_flag(name), f"the file cannot be written: {error.strerror}.") from None
