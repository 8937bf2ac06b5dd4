"""The students' copy of a lesson, and the lesson as it is printed."""

import re
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from hashlib import sha256
from typing import Any

from engine.document.exercise import Exercise, Response
from engine.document.lesson import Lesson, Step
from engine.document.notes import asked
from engine.document.student import students_step
from engine.execution.pool import Pool
from engine.homework.judging import Judge, quantity_label
from engine.homework.variants import fair_variants
from engine.messages import SetupError

# Is given how many are done, and of how many. It may raise to cancel.
OnWait = Callable[[int, int], None]


def exercise_of(step: Step) -> Exercise | None:
    """A question that is no exercise is answered in words."""
    return (step.exercise or Exercise(kind="text")) if step.question else None


def check_markable(lesson: Lesson) -> None:
    """Raises SetupError."""
    if lesson.assignment:
        raise SetupError("lesson", "this is a students' copy. Use the lesson that it was made from.")
    if not any(step.question for step in lesson.steps):
        raise SetupError("lesson", "none of its steps has a question.")
    for number, step in enumerate(lesson.steps, 1):
        if step.question and step.exercise and (fault := step.exercise.fault()):
            raise SetupError(f"step {number}", fault)


def students_copy(lesson: Lesson, is_shared: bool = False, on_wait: OnWait = lambda *_: None) -> Lesson:
    """With `is_shared`, everyone has the same data. Raises SetupError."""
    check_markable(lesson)
    steps: list[Step] = []
    with closing(Pool()) as pool:
        judge = Judge(pool, lambda: on_wait(len(steps), len(lesson.steps)))
        for step in lesson.steps:
            try:
                steps.append(replace(sealed(step), variants=fair_variants(step, judge, is_shared)))
            except ValueError as error:
                raise SetupError(f"step {len(steps) + 1}", str(error)) from None
    identity = [(step.question, step.variants, step.setup.seed) for step in steps]
    return Lesson(
        lesson.title, tuple(steps), sha256(ascii((lesson.title, identity)).encode()).hexdigest()[:16]
    )


def without_answers(lesson: Lesson) -> Lesson:
    return Lesson(lesson.title, tuple(map(sealed, lesson.steps)))


def for_print(lesson: Lesson) -> Lesson:
    """With the choices written out and, in a students' copy, the student's name, settings and answers."""
    steps = tuple(
        _printed(students_step(lesson, place), bool(lesson.student)) for place in range(len(lesson.steps))
    )
    return Lesson(
        ": ".join(filter(None, (lesson.title, f"{lesson.student} {lesson.student_id}".strip()))), steps
    )


def sealed(step: Step) -> Step:
    exercise = exercise_of(step)
    if exercise is None:
        return replace(step, exercise=None, response=Response())
    is_before = step.asking == "pinned" and step.pinned is not None
    return replace(
        step,
        # A title may give the answer away.
        title="Exercise",
        note="",
        setup=step.asked_setup,
        view_state=step.view_state.carried(step.setup, step.asked_setup),
        hide_truth=step.hide_truth or step.asking == "hidden-truth",
        asking="blank" if step.asking == "blank" else "shown",
        exercise=exercise.without_answer(),
        response=Response(),
        sealed=True,
    ).with_pins(step.earlier_pins if is_before else step.pins)


def with_answer(question: str, exercise: Exercise, note: str, values: dict[str, Any] | None) -> str:
    """For a preview: the question as a student has it, with the right answer ticked, and then the note."""
    right = exercise.right_choice(values)
    lines = [
        f"{'**✓' if at == right else '○'} {_literal(text)}{'**' * (at == right)}"
        for at, text in enumerate(exercise.choices, 1)
    ]
    if exercise.kind == "number" and not exercise.fault(values):
        lines = [f"**✓ {exercise.answer}**"]
    return "\n\n".join([question, "  \n".join(lines), asked(note, "")])


def _printed(step: Step, has_student: bool) -> Step:
    exercise = step.exercise
    if exercise is None:
        return step
    # Letters, because the choices themselves may be numbers.
    lettered = {
        place: f"({chr(96 + place)}) {_literal(text)}" for place, text in enumerate(exercise.choices, 1)
    }
    choices = "".join(f"\n{text}\n" for text in lettered.values())
    step = replace(step, question=f"{step.question}\n{choices}".strip())
    if not step.sealed:
        return step
    response, words = step.response, ""
    if has_student and not response.answers(exercise.kind):
        words = "Not answered."
    elif exercise.kind == "choice" and has_student:
        words = lettered.get(response.choice or 0, "")
    elif exercise.kind == "goal" and has_student:
        words = f"the {_literal(quantity_label(exercise.quantity))} is {exercise.quantity}."
    elif has_student:
        words = _literal(response.text) or ("sketched above" if exercise.kind == "sketch" else "")
    settings = _literal(", ".join(f"{key} = {value}" for key, value in response.settings.items()))
    room = "\n\n&nbsp;" * (4 if exercise.kind == "text" and not has_student else 0)
    return replace(step, note=f"**Answer:** {words}{room}" + f"\n\nSettings: {settings}" * bool(settings))


def _literal(text: str) -> str:
    """So that it is not read as Markdown, maths or a live number."""
    lines = (
        re.sub(r"[!-/:-@\[-`{-~]", lambda mark: f"&#{ord(mark[0])};", line) for line in text.splitlines()
    )
    return "\n\n".join(line.strip() for line in lines)
