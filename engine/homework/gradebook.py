"""The marks of a class, as tables for a spreadsheet or a grade book, and as a report."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from engine.document.lesson import Lesson
from engine.export.csv_file import records_csv
from engine.export.text import printable
from engine.homework.decisions import Decisions
from engine.homework.marking import HandIn, exercises_of
from engine.homework.roster import Roster
from engine.messages import counted

# What a spreadsheet would turn into a number, a date, a time or a truth value.
_CONVERTED = re.compile(
    r"(?=.*\d)([\W\d]|[ap]m\b|(?<=\d)e|\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}+)++|true|false",
    re.I,
)
_WHOLE_NUMBER = re.compile(r"[1-9]\d{0,10}")


@dataclass(frozen=True)
class Gradebook:
    lesson: Lesson
    hand_ins: tuple[HandIn, ...]
    decisions: Decisions
    roster: Roster | None = None

    @cached_property
    def _places(self) -> dict[str, int | None]:
        """In the roster, by file."""
        roster = self.roster
        return {row.file: roster.place_of(row) for row in self.counted} if roster else {}

    @property
    def counted(self) -> list[HandIn]:
        return [row for row in self.hand_ins if row.status == "marked"]

    @cached_property
    def rows(self) -> list[HandIn]:
        """With a roster, also those who handed in nothing."""
        roster, places = self.roster, list(self._places.values())
        if roster is None:
            return list(self.hand_ins)

        def checked(row: HandIn) -> HandIn:
            place = self._places.get(row.file, -1)
            doubt = (
                "Not on the roster."
                if place is None
                else "Another file is of the same person." * (places.count(place) > 1)
            )
            return replace(row, remark=f"{doubt} {row.remark}".strip())

        absent = (person for at, person in enumerate(roster.people) if at not in places)
        return [
            *map(checked, self.hand_ins),
            *(HandIn("", "missing", roster.name_of(p), roster.id_of(p)) for p in absent),
        ]

    def total(self, row: HandIn) -> float | None:
        return (
            _tidy(sum(self.decisions.mark_of(each) or 0 for each in row.answers.values()))
            if row.answers
            else None
        )

    @property
    def out_of(self) -> int:
        """A written question counts from the first score that it is given."""
        answers = (pair for row in self.hand_ins for pair in row.answers.items())
        scored = {number for number, answer in answers if self.decisions.about(answer).mark is not None}
        exercises = exercises_of(self.lesson)
        return sum(
            each.points for number, each in exercises.items() if each.kind != "text" or number in scored
        )

    def waiting(self) -> Counter[int]:
        """How many answers to each question have no mark yet."""
        answers = (pair for row in self.counted for pair in row.answers.items())
        return Counter(number for number, answer in answers if self.decisions.mark_of(answer) is None)

    def records(self) -> list[dict[str, Any]]:
        """A written answer stands in its question's column, and its mark in the next."""
        exercises, out_of, table = exercises_of(self.lesson), self.out_of, []
        for row in self.rows:
            cells = {"file": row.file, "name": row.name, "student_id": row.student_id, "status": row.status}
            record: dict[str, Any] = cells | {"marks": self.total(row), "out_of": out_of}
            for number, exercise in exercises.items():
                answer, is_written = row.answers.get(number), exercise.kind == "text"
                record |= {f"Q{number}": answer and answer.response.text} if is_written else {}
                record[f"Q{number}" + " mark" * is_written] = answer and _tidy(self.decisions.mark_of(answer))
            table.append(record | {"remark": row.remark})
        return table

    def csv(self) -> bytes:
        return records_csv(
            [{name: _as_text(name, cell) for name, cell in row.items()} for row in self.records()]
        )

    def import_csv(self) -> bytes:
        """For the grade book that the roster came from."""
        assert self.roster is not None
        marks = {at: self.total(row) for row in self.counted if (at := self._places[row.file]) is not None}
        return records_csv(self.roster.table(self.lesson.title or "Homework", marks, self.out_of) or [{}])

    def text(self) -> str:
        table = [["File", "Name", "ID", "Status", "Marks", "Remark"]]
        for row in self.records():
            marks = "" if row["marks"] is None else f"{row['marks']}/{row['out_of']}"
            cells = row["file"], row["name"], row["student_id"], row["status"], marks, row["remark"]
            table.append(list(map(printable, cells)))
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in table)
        return "\n\n".join(filter(None, ["\n".join(lines), self.summary(), *self._still_to_read()]))

    def summary(self) -> str:
        marked, lines = self.counted, []
        for number, exercise in exercises_of(self.lesson).items():
            answers = [row.answers[number] for row in marked if number in row.answers]
            if answers and exercise.kind != "text":
                missed = [
                    each
                    for each in answers
                    if self.decisions.mark_of(each) == 0 and not each.verdict.is_right
                ]
                blank = sum(not each.response.answers(exercise.kind) for each in missed)
                title, share = printable(self.lesson.steps[number - 1].title), len(missed) / len(answers)
                line = f"  Q{number} {title}: {len(missed)} missed ({share:.0%})"
                lines.append((-len(missed), number, line + f", {blank} of them blank" * bool(blank)))
        heading = [f"Most missed first, of {counted(len(marked), 'student')}:"] * bool(lines)
        return "\n".join([*heading, *(line for *_, line in sorted(lines))])

    def _still_to_read(self) -> list[str]:
        blocks = []
        for number in (n for n, exercise in exercises_of(self.lesson).items() if exercise.kind == "text"):
            lines = [
                f"  {_line(row.name)} ({_line(row.file)}): {_line(answer.response.text)}"
                for row in self.counted
                if (answer := row.answers.get(number)) and self.decisions.mark_of(answer) is None
            ]
            heading = f"To read, Q{number}: {_line(self.lesson.steps[number - 1].question)}"
            blocks += ["\n".join([heading, *lines])] * bool(lines)
        return blocks


def _tidy(mark: float | None) -> float | None:
    return mark if mark is None else int(mark) if mark == int(mark) else round(mark, 6)


def _as_text(column: str, cell: Any) -> Any:
    """After an apostrophe, a spreadsheet leaves it as it is. An ID that is a plain number loses nothing."""
    if not isinstance(cell, str) or (column == "student_id" and _WHOLE_NUMBER.fullmatch(cell)):
        return cell
    is_converted = _CONVERTED.fullmatch(cell) or (column == "name" and cell[:1].isdigit())
    return f"'{cell}" if is_converted else cell


def _line(text: str) -> str:
    return printable(" ".join(text.split()))
