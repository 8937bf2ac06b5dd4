"""What ten times the steps of a lesson, or the hand-ins of a class, cost."""

import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from unittest.mock import patch

from benchmarks.bench import open_window, settle
from benchmarks.table import Line, Table
from benchmarks.timing import cpu_seconds, duration
from engine.document.exercise import Response
from engine.document.lesson import MAX_STEPS, Lesson
from engine.document.lesson_file import find_lesson, load_lesson, save_lesson
from engine.document.state import DocumentState
from engine.homework.copies import students_copy
from engine.homework.judging import Judge
from engine.homework.marking import mark_files

_STEPS, _STUDENTS = MAX_STEPS // 10, 30
_TURNS = 10


def _lesson(steps: int) -> Lesson:
    lesson = load_lesson(find_lesson("bias-variance"))
    return replace(lesson, steps=tuple(islice(cycle(lesson.steps), steps)))


def _saving(steps: int, folder: Path) -> float:
    lesson, path = _lesson(steps), folder / "lesson.bvlab"

    def save_and_open() -> None:
        save_lesson(lesson, path)
        load_lesson(path)

    return cpu_seconds(save_and_open)


def _turning(steps: int, _: Path) -> float:
    with open_window() as window:
        window.document.start(window.document.state.opening(_lesson(steps)))

        def turn() -> None:
            window.document.turn(lambda state: state.at(0))
            for _ in range(_TURNS):
                window.document.turn(DocumentState.forward)
                window.repaint()

        settle(window)
        return cpu_seconds(turn)


def _marking(students: int, folder: Path) -> float:
    lesson = load_lesson(find_lesson("problem-set"))
    copy = students_copy(lesson)
    steps = tuple(replace(step, response=Response(text="0.5", choice=1)) for step in copy.steps)
    for number in range(students):
        handed_in = replace(copy, student=f"Student {number}", student_id=str(number), steps=steps)
        save_lesson(handed_in, folder / f"{number}.bvlab")
    # With no workers, all the fits count towards this process's time.
    with patch("engine.homework.marking.Judge", lambda *_: Judge()):
        return cpu_seconds(partial(mark_files, lesson, folder))


def _tenfold(title: str, seconds: Callable[[int, Path], float], size: int, most: float) -> Line:
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        few, many = seconds(size, Path(small)), seconds(10 * size, Path(large))
    cells = f"{title}, {size} → {10 * size}", f"{duration(few)} → {duration(many)}", f"{many / few:.1f}x"
    return Line((*cells, f"{most}x"), many <= most * few)


TABLE = Table(
    "Ten times the steps or the hand-ins.",
    ("Work", "Time", "Ratio", "At most"),
    {
        "steps-saving": partial(_tenfold, "Saving and opening steps", _saving, _STEPS, 11),
        "steps-turning": partial(_tenfold, "Ten turns among steps", _turning, _STEPS, 1.5),
        "hand-ins": partial(_tenfold, "Marking problem sets", _marking, _STUDENTS, 11),
    },
)
