"""The marks of a class, as a table for a grade book and as a report."""

from collections.abc import Sequence
from typing import Any

from engine.document.lesson import Lesson
from engine.export.csv_file import records_csv
from engine.export.text import printable
from engine.homework.marking import HandIn, exercises_of
from engine.messages import counted


def records(lesson: Lesson, rows: Sequence[HandIn]) -> list[dict[str, Any]]:
    """A written answer stands in place of its mark, and is no part of the total."""
    exercises = exercises_of(lesson)
    out_of = sum(exercise.points for exercise in exercises.values() if exercise.kind != "text")

    def record(row: HandIn) -> dict[str, Any]:
        cells: dict[str, Any] = {f"Q{number}": None for number in exercises}
        for number, verdict in row.verdicts.items():
            if exercises[number].kind == "text":
                cells[f"Q{number}"] = row.responses[number].text
            elif verdict.is_right is not None:
                cells[f"Q{number}"] = exercises[number].points * verdict.is_right
        total = sum(cell for cell in cells.values() if isinstance(cell, int)) if row.verdicts else None
        head = {"file": row.file, "name": row.name, "status": row.status, "marks": total, "out_of": out_of}
        return head | cells | {"remark": row.remark}

    return list(map(record, rows))


def marks_csv(lesson: Lesson, rows: Sequence[HandIn]) -> bytes:
    """A spreadsheet would turn a name such as 007 or 3-4 into a number or a date."""
    table = records(lesson, rows)
    return records_csv([row | {"name": "'" * row["name"][:1].isdigit() + row["name"]} for row in table])


def marks_text(lesson: Lesson, rows: Sequence[HandIn]) -> str:
    table = [["File", "Name", "Status", "Marks", "Remark"]]
    for row in records(lesson, rows):
        marks = "" if row["marks"] is None else f"{row['marks']}/{row['out_of']}"
        table.append(
            [printable(cell) for cell in (row["file"], row["name"], row["status"], marks, row["remark"])]
        )
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in table)
    return "\n\n".join(filter(None, ["\n".join(lines), summary(lesson, rows), written_answers(lesson, rows)]))


def summary(lesson: Lesson, rows: Sequence[HandIn]) -> str:
    """Each student counts once, by their first file."""
    marked = [row for row in rows if row.status == "marked"]
    exercises = {number: each for number, each in exercises_of(lesson).items() if each.kind != "text"}
    if not (marked and exercises):
        return ""
    missed = {number: sum(row.verdicts[number].is_right is False for row in marked) for number in exercises}
    lines = [f"Most missed first, of {counted(len(marked), 'student')}:"]
    for number in sorted(missed, key=lambda number: -missed[number]):
        blank = sum(not row.responses[number].answers(exercises[number].kind) for row in marked)
        lines.append(
            f"  Q{number} {printable(lesson.steps[number - 1].title)}: {missed[number]} missed "
            f"({missed[number] / len(marked):.0%})" + f", {blank} of them blank" * bool(blank)
        )
    return "\n".join(lines)


def written_answers(lesson: Lesson, rows: Sequence[HandIn]) -> str:
    blocks = []
    for number, exercise in exercises_of(lesson).items():
        answers = [
            f"  {_line(row.name)} ({_line(row.file)}): {_line(row.responses[number].text)}"
            for row in rows
            if exercise.kind == "text" and row.responses and row.responses[number].answers("text")
        ]
        if answers:
            blocks.append(
                "\n".join([f"To read, Q{number}: {_line(lesson.steps[number - 1].question)}", *answers])
            )
    return "\n\n".join(blocks)


def _line(text: str) -> str:
    return printable(" ".join(text.split()))
