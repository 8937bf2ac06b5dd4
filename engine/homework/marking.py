"""Marking a folder of files that were handed in.

Only the name and the responses are taken from such a file. Its setups, tables and models are never built.
"""

from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from engine.document.exercise import Exercise, Response
from engine.document.lesson import Lesson
from engine.document.lesson_file import is_lesson, read_stored
from engine.document.student import name_key, seeded
from engine.execution.pool import Pool
from engine.homework.copies import check_markable, exercise_of, fingerprint
from engine.homework.judging import Judge, Verdict
from engine.messages import SetupError


@dataclass(frozen=True)
class HandIn:
    """`status` is marked, repeated, unnamed, foreign or damaged. Mappings are by the step's number."""

    file: str
    status: str
    name: str = ""
    remark: str = ""
    responses: Mapping[int, Response] = field(default_factory=dict)
    verdicts: Mapping[int, Verdict] = field(default_factory=dict)


def exercises_of(lesson: Lesson) -> dict[int, Exercise]:
    """By the step's number."""
    return {number: each for number, step in enumerate(lesson.steps, 1) if (each := exercise_of(step))}


def handed_in(folder: Path) -> list[Path]:
    """Course sites give each student a folder, so those are searched too. Raises SetupError."""
    if not folder.is_dir():
        raise SetupError("folder", f"there is no folder {folder}.")
    found = (path for path in folder.rglob("*") if not path.is_dir())
    files = sorted(f for f in found if not any(part.startswith(".") for part in f.relative_to(folder).parts))
    if not any(is_lesson(file.name) for file in files):
        raise SetupError("folder", f"{folder} holds no .bvlab file.")
    return files


def mark_folder(
    lesson: Lesson, folder: Path, on_wait: Callable[[int, int], None] = lambda *_: None
) -> list[HandIn]:
    """`on_wait` is given how many files are done, and of how many. It may raise to cancel."""
    check_markable(lesson)
    files, assignment = handed_in(folder), fingerprint(lesson)
    rows: list[HandIn] = []
    firsts: dict[str, str] = {}
    with closing(Pool()) as pool:
        judge = Judge(pool, lambda: on_wait(len(rows), len(files)))
        for path in files:
            on_wait(len(rows), len(files))
            rows.append(_marked(lesson, assignment, path, path.relative_to(folder).as_posix(), judge, firsts))
    return rows


def _marked(
    lesson: Lesson, assignment: str, path: Path, file: str, judge: Judge, firsts: dict[str, str]
) -> HandIn:
    """`firsts` has the first file of each name, and is added to."""
    if not is_lesson(path.name):
        return HandIn(file, "foreign", remark="Only a .bvlab file can be marked.")
    try:
        stored = read_stored(path)
    except SetupError as error:
        return HandIn(file, "damaged", remark=error.reason[:1].upper() + error.reason[1:300])
    name = " ".join(stored.student.split())
    if stored.assignment != assignment or len(stored.steps) != len(lesson.steps):
        return HandIn(file, "foreign", name, "It is not a students' copy of these questions.")
    if not name_key(name):
        return HandIn(file, "unnamed", remark="It has no student's name.")
    responses = {number: stored.steps[number - 1].response for number in exercises_of(lesson)}
    verdicts = {
        number: judge.verdict(seeded(lesson.steps[number - 1], name), response)
        for number, response in responses.items()
    }
    first = firsts.setdefault(name_key(name), file)
    remarks = [f"The same name as in {first}."] * (first != file) + [
        f"Q{number}: {verdict.feedback}"
        for number, verdict in verdicts.items()
        if verdict.is_right is None and exercises_of(lesson)[number].kind != "text"
    ]
    return HandIn(
        file, "marked" if first == file else "repeated", name, " ".join(remarks), responses, verdicts
    )
