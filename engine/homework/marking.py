"""Marking the files that a class has handed in. No code is run from one, and no answer is taken from it."""

from collections import Counter
from collections.abc import Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from hashlib import sha256
from pathlib import Path
from typing import Any

from engine.document.exercise import Exercise, Response
from engine.document.lesson import Lesson, Step
from engine.document.lesson_file import is_lesson
from engine.document.student import in_variant, name_key, variant_for
from engine.execution.pool import Pool
from engine.homework.copies import OnWait, check_markable, exercise_of
from engine.homework.hand_ins import Submitted, submitted
from engine.homework.judging import Judge, Verdict
from engine.homework.matching import Asked, Matcher
from engine.homework.variants import GoalSearch, unfairness
from engine.messages import SetupError, SimulationError, listed


@dataclass(frozen=True)
class Answer:
    """`step` is the lecturer's, with the student's data, and `values` are its live numbers.

    `key` is the same for the same student's same answer to the same question, in whatever file.
    """

    key: str
    step: Step
    response: Response
    verdict: Verdict
    values: dict[str, Any] | None = field(default=None, repr=False)
    remark: str = ""

    @property
    def exercise(self) -> Exercise:
        return self.step.exercise or Exercise(kind="text")


@dataclass(frozen=True)
class HandIn:
    """`status` is marked, repeated, unnamed, foreign, damaged or missing. `answers` are by step number."""

    file: str
    status: str
    name: str = ""
    student_id: str = ""
    remark: str = ""
    answers: Mapping[int, Answer] = field(default_factory=dict)

    @property
    def student(self) -> str:
        return f"id {name_key(self.student_id)}" if name_key(self.student_id) else name_key(self.name)


@dataclass(frozen=True)
class _Attempt:
    """By the lesson's step number: what was asked, in which variant, and the response."""

    saved: datetime
    parts: dict[int, tuple[Asked, int | str, Response]]


def exercises_of(lesson: Lesson) -> dict[int, Exercise]:
    """By the step's number."""
    return {number: each for number, step in enumerate(lesson.steps, 1) if (each := exercise_of(step))}


def mark_files(lesson: Lesson, source: Path, on_wait: OnWait = lambda *_: None) -> list[HandIn]:
    """A row for each file in a folder or a zip. Raises SetupError."""
    check_markable(lesson)
    matcher, rows, attempts = Matcher(lesson), list[HandIn](), dict[int, _Attempt]()
    with submitted(source) as files:
        for file in files:
            on_wait(0, len(files))
            row, attempt = _read(file, matcher)
            attempts |= {len(rows): attempt} if attempt else {}
            rows.append(row)
    # A version that most of the class had is the one that was handed out. One student's own proves nothing.
    had = Counter(
        asked
        for asked, _ in {(p[0], rows[at].student) for at in attempts for p in attempts[at].parts.values()}
    )
    students = len({rows[at].student for at in attempts})
    handed_out = {asked for asked, count in had.items() if count > max(students / 2, 1)}
    with closing(Pool()) as pool:
        done = 0
        marker = _Marker(lesson, matcher, handed_out, Judge(pool, lambda: on_wait(done, len(attempts))))
        for at, attempt in attempts.items():
            rows[at], done = marker.marked(rows[at], attempt), done + 1
    latest = {rows[at].student: rows[at] for at in sorted(attempts, key=lambda at: attempts[at].saved)}
    for at in (at for at in attempts if latest[rows[at].student] is not rows[at]):
        remark = f"A later attempt counts: {latest[rows[at].student].file}. {rows[at].remark}"
        rows[at] = replace(rows[at], status="repeated", remark=remark.strip())
    return rows


def _read(file: Submitted, matcher: Matcher) -> tuple[HandIn, _Attempt | None]:
    if file.is_linked_folder:
        return HandIn(
            file.name, "foreign", remark="It is a link to a folder, whose files were not read."
        ), None
    if not is_lesson(file.name):
        return HandIn(file.name, "foreign", remark="Only a .bvlab file can be marked."), None
    try:
        stored = file.stored()
    except ValueError as error:
        return HandIn(file.name, "damaged", remark=str(error)[:1].upper() + str(error)[1:300]), None
    row = HandIn(file.name, "marked", " ".join(stored.student.split()), " ".join(stored.student_id.split()))
    if not (stored.assignment and (matches := matcher.match(stored))):
        return replace(row, status="foreign", remark="It is not a students' copy of these questions."), None
    if not row.student:
        return replace(row, status="unnamed", remark="It has no student's name."), None
    who = Lesson(student=row.name, student_id=row.student_id, seeded_by_name=stored.seeded_by_name)
    parts = {
        number: (asked, variant_for(who, place, stored.steps[place].variants), stored.steps[place].response)
        for number, (place, asked) in matches.items()
    }
    return row, _Attempt(stored.saved or file.modified, parts)


class _Marker:
    def __init__(self, lesson: Lesson, matcher: Matcher, handed_out: set[Asked], judge: Judge) -> None:
        self._lesson, self._matcher, self._handed_out, self._judge = lesson, matcher, handed_out, judge
        self._restored: dict[tuple[int, Asked], Step | None] = {}

    def marked(self, row: HandIn, attempt: _Attempt) -> HandIn:
        answers = {number: self._answer(row.student, number, *part) for number, part in attempt.parts.items()}
        remarks = [f"Q{number}: {answer.remark}" for number, answer in answers.items() if answer.remark]
        remarks += [
            f"Q{number} is not in this copy." for number in self._matcher.now if number not in answers
        ]
        return replace(row, answers=answers, remark=" ".join(remarks))

    def _answer(
        self, student: str, number: int, asked: Asked, variant: int | str, response: Response
    ) -> Answer:
        key = sha256(ascii((student, asked.question, response.model_dump_json())).encode()).hexdigest()[:20]
        step, changes = self._lesson.steps[number - 1], asked.changes_from(self._matcher.now[number])
        restored = self._as_handed_out(number, asked) if changes else None
        step = in_variant(restored or step, variant)
        response = _with_choice_found(response, asked, step)
        verdict, remark = self._verdict(step, response, is_unchecked=isinstance(variant, str))
        if changes:
            is_doubtful = not (restored or verdict.is_right) and response.answers(
                (step.exercise or Exercise(kind="text")).kind
            )
            outcome = (
                "marked as it was handed out"
                if restored
                else "left for you to mark"
                if is_doubtful
                else "marked by the lesson"
            )
            remark = f"The lesson differs from this copy in {listed(changes, 3)}, so it is {outcome}."
            verdict = Verdict(None, "The question has changed since it was set.") if is_doubtful else verdict
        values = None
        if "{{" in step.question + step.note or (step.exercise and step.exercise.is_computed):
            with suppress(SetupError, SimulationError):
                values = self._judge.values(step)
        return Answer(key, replace(step, question=asked.question), response, verdict, values, remark)

    def _as_handed_out(self, number: int, asked: Asked) -> Step | None:
        if asked in self._handed_out and (number, asked) not in self._restored:
            with suppress(SetupError):
                self._restored[number, asked] = asked.restored(self._lesson.steps[number - 1])
        return self._restored.get((number, asked))

    def _verdict(self, step: Step, response: Response, is_unchecked: bool) -> tuple[Verdict, str]:
        """With a remark. An `is_unchecked` variant was not tried before it was given to the student."""
        verdict, kind = self._judge.verdict(step, response), step.exercise.kind if step.exercise else "text"
        if kind == "goal" and not verdict.is_right and not self._judge.shortfall(step, {}):
            return Verdict(True, "The goal was met from the start."), "The goal was met from the start."
        is_suspect = kind == "goal" and is_unchecked and verdict.is_right is False
        if is_suspect and (fault := unfairness(step, self._judge, GoalSearch(self._judge))):
            verdict = Verdict(None, f"It cannot be marked. {fault}")
        return verdict, verdict.feedback * (verdict.is_right is None and kind != "text")


def _with_choice_found(response: Response, asked: Asked, step: Step) -> Response:
    """The choices may have been put in another order since."""
    then = asked.step.exercise.choices if asked.step and asked.step.exercise else ()
    now, chosen = (
        step.exercise.choices if step.exercise else (),
        dict(enumerate(then, 1)).get(response.choice or 0),
    )
    return (
        response.changed(choice=now.index(chosen) + 1)
        if chosen in now and now.count(chosen) == 1
        else response
    )
