"""An answer beside the right one, in words, and the page that shows a student why they got each mark."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from engine.document.exercise import SKETCH_POINTS, Exercise, curve_of, number_in
from engine.document.notes import filled
from engine.document.student import permitted_values
from engine.document.typed_numbers import read_as
from engine.export.markup import page
from engine.files import write_whole
from engine.homework.gradebook import Gradebook
from engine.homework.judging import quantity_label, true_sketch
from engine.homework.marking import Answer
from engine.messages import plain


def given_text(answer: Answer) -> str:
    exercise, response = answer.exercise, answer.response
    if not response.answers(exercise.kind):
        return "No answer"
    if exercise.kind == "choice":
        return dict(enumerate(exercise.choices, 1)).get(response.choice or 0, "No such choice")
    if exercise.kind == "goal":
        # Any others were not used in marking.
        used = (
            key for key in permitted_values(answer.step, answer.step.asked_setup) if key in response.settings
        )
        return ", ".join(f"{key} = {response.settings[key]}" for key in used)[:300]
    if exercise.kind == "number" and (read := read_as(response.text)) not in ("", response.text.strip()):
        return f"{response.text} (read as {read})"
    return "A sketch" if exercise.kind == "sketch" else response.text


def right_text(exercise: Exercise, values: dict[str, Any] | None) -> str:
    if exercise.kind == "choice":
        return dict(enumerate(exercise.choices, 1)).get(exercise.right_choice(values) or 0, "")
    if exercise.kind == "goal":
        return " and ".join(
            f"{quantity_label(bound.quantity)} {'≥' if bound.at_least else '≤'} {plain(bound.limit, 4)}"
            for bound in exercise.bounds(values)
        )
    rights = [right for text in exercise.answers if (right := number_in(text, values)) is not None]
    if exercise.kind != "number" or not rights:
        return "The dashed curve" * (exercise.kind == "sketch")
    within = f"{plain(100 * exercise.tolerance)}%" if exercise.relative else plain(exercise.tolerance)
    return f"{' or '.join(plain(right, 4) for right in rights)}, within {within}"


def sketch_svg(answer: Answer) -> str:
    """The student's curve over the true one. It holds only numbers."""
    if answer.exercise.kind != "sketch":
        return ""

    def line(heights: Sequence[float | None], style: str) -> str:
        drawn = ((at / (SKETCH_POINTS - 1), y) for at, y in enumerate(heights) if y is not None)
        points = " ".join(f"{240 * x:.0f},{100 * (1 - y):.1f}" for x, y in drawn)
        return f'<polyline fill="none" stroke-width="2" {style} points="{points}"/>'

    is_known = curve_of(answer.values, answer.exercise.quantity)
    truth = true_sketch(answer.exercise, answer.values).tolist() if is_known else ()
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="-3 -3 246 106" width="246" height="106" role="img" '
        'aria-label="The sketch, over the true curve">'
        '<rect width="240" height="100" fill="#fff" stroke="#bbb"/>'
        + line(truth, 'stroke="#222" stroke-dasharray="5 4"')
        + line(answer.response.sketch, 'stroke="#A8327F"')
        + "</svg>"
    )


def save_feedback(book: Gradebook, folder: Path) -> None:
    """A page for each student's counted attempt. Raises OSError."""
    folder.mkdir(exist_ok=True)
    taken, out_of = set[str](), book.out_of
    for row in book.counted:
        name = re.sub(r"[^\w -]", "_", f"{row.name[:60]} {row.student_id[:30]}".strip())
        while name.casefold() in taken:
            name += "_"
        taken.add(name.casefold())
        answers = [
            {
                "number": number,
                "question": filled(answer.step.question, answer.values),
                "note": filled(answer.step.note, answer.values),
                "given": given_text(answer),
                "right": right_text(answer.exercise, answer.values),
                "sketch": sketch_svg(answer),
                "mark": book.decisions.mark_of(answer),
                "points": answer.exercise.points,
                "why": answer.verdict.feedback
                * (answer.exercise.kind != "text" and answer.response.answers(answer.exercise.kind)),
                "decision": book.decisions.about(answer),
            }
            for number, answer in row.answers.items()
        ]
        text = page(
            "feedback.html",
            title=book.lesson.title,
            row=row,
            total=book.total(row),
            out_of=out_of,
            answers=answers,
        )
        write_whole(folder / f"{name} feedback.html", text.encode(errors="replace"))
