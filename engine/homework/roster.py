"""A class list, as a course site exports it, and the marks in the form that the site takes back."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from engine.data.readers.rows import Dialect
from engine.data.readers.snapshot import Snapshot
from engine.data.tables.sheet import cells_of
from engine.document.student import name_key
from engine.document.typed_numbers import parse_number
from engine.homework.marking import HandIn
from engine.messages import SetupError, listed

# The likeliest to be what a student types comes first.
_IDS = (
    "student.?(id|no\\.?|number)",
    "id.?number",
    "sis user id",
    "sis login id",
    "user.?name",
    "id",
    "e-?mail.*",
)
_NAMES = "(student|full)?.?name|student", "(first|given).?name", "(last|sur|family).?name"
_POINTS = "Points Possible"

Person = dict[str, str]


@dataclass(frozen=True)
class Roster:
    people: tuple[Person, ...]
    id_columns: tuple[str, ...]
    name_columns: tuple[str, ...]

    @classmethod
    def read(cls, path: Path) -> "Roster":
        """Raises SetupError."""
        try:
            cells = cells_of(Snapshot.of_file(str(path)).content, Dialect())[0]
        except SetupError as error:
            raise SetupError("--roster", error.reason) from None

        def named(*patterns: str) -> tuple[str, ...]:
            return tuple(name for each in patterns for name in cells.names if re.fullmatch(each, name, re.I))

        ids, names = named(*_IDS), named(_NAMES[0])[:1] or named(*_NAMES[1:])
        if not (ids or names) or cells.typed:
            raise SetupError(
                "--roster", f"a column such as ID or Name is needed. It has {listed(cells.names)}."
            )
        rows = zip(*(column.split("\n") for column in cells.columns), strict=True)
        people = (dict(zip(cells.names, row, strict=True)) for row in rows)
        # Canvas has rows that are about its columns, and name nobody.
        return cls(
            tuple(p for p in people if _POINTS not in p.values() and any(map(p.get, ids + names))), ids, names
        )

    def name_of(self, person: Person) -> str:
        return " ".join(person[column] for column in self.name_columns)

    def id_of(self, person: Person) -> str:
        return next(filter(None, map(person.get, self.id_columns)), "")

    def place_of(self, row: HandIn) -> int | None:
        """By an ID, or else by a name that only one person has, with its words in any order."""
        wanted, words = _id_key(row.student_id), _words(row.name)
        for column in self.id_columns if wanted else ():
            if places := [at for at, person in enumerate(self.people) if _id_key(person[column]) == wanted]:
                return places[0]
        places = [
            at for at, person in enumerate(self.people) if words and _words(self.name_of(person)) == words
        ]
        return places[0] if len(places) == 1 else None

    def table(
        self, title: str, marks: Mapping[int, float | None], out_of: float
    ) -> list[Mapping[str, object]]:
        """The list's own columns that say who is who, and the marks, by place."""
        columns = list(self.people[0]) if self.people else []
        if {"Identifier", "Grade", "Maximum Grade"} <= set(columns):
            # Moodle's grading worksheet, whose assignment may be out of another total.
            tops = [parse_number(person["Maximum Grade"]) or out_of for person in self.people]
            scaled = {at: round(m * tops[at] / (out_of or 1), 2) for at, m in marks.items() if m is not None}
            return [
                {**person, "Grade": scaled.get(at, person["Grade"])} for at, person in enumerate(self.people)
            ]
        kept = [c for c in columns if c in (*self.id_columns, *self.name_columns, "Section")]
        # Canvas writes an assignment's number after its name, and makes a new one of any other column.
        name = next((c for c in columns if re.fullmatch(rf"{re.escape(title)} \(\d+\)", c)), title)
        rows: list[Mapping[str, object]] = [
            {**{column: person[column] for column in kept}, name: marks.get(at)}
            for at, person in enumerate(self.people)
        ]
        points = {**dict.fromkeys(kept, ""), "Student": _POINTS, name: out_of}
        return [points, *rows] if "SIS Login ID" in kept else rows


def _id_key(text: str) -> str:
    """A spreadsheet drops leading zeros."""
    return name_key(text).lstrip("0")


def _words(name: str) -> Sequence[str]:
    return sorted(name_key(name.replace(",", " ")).split())
