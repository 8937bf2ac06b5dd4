"""The marks and comments that a lecturer has given by hand, in a file of their own."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from engine.files import write_whole
from engine.homework.marking import Answer
from engine.messages import SetupError


class Decision(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    mark: float | None = Field(None, ge=0)
    comment: str = ""


class _Stored(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format: Literal["bvlab-marks"] = "bvlab-marks"
    version: Literal[1] = 1
    decisions: dict[str, Decision] = {}


def decisions_file(lesson: Path | None, source: Path) -> Path:
    """Beside the lesson, so that it serves each new download. Without one, beside what was handed in."""
    beside = (lesson or source).resolve()
    return beside.with_name(f"{beside.stem}.marks.json")


class Decisions:
    """Each is about one answer, and so lapses if a later attempt changes that answer."""

    def __init__(self, path: Path) -> None:
        """Raises SetupError, and leaves a damaged file as it is."""
        self.path = path
        self._stored = self._read()

    def about(self, answer: Answer) -> Decision:
        return self._stored.decisions.get(answer.key, Decision())

    def mark_of(self, answer: Answer) -> float | None:
        """The lecturer's, or else the program's. None while it waits for the lecturer."""
        given, is_right = self.about(answer).mark, answer.verdict.is_right
        return given if given is not None or is_right is None else answer.exercise.points * is_right

    def decide(self, answer: Answer, decision: Decision) -> None:
        """It is on disk at once, with whatever another window has put there. Raises SetupError."""
        stored = self._read()
        stored.decisions[answer.key] = decision
        try:
            write_whole(self.path, stored.model_dump_json(indent=1).encode())
        except OSError as error:
            raise SetupError(self.path.name, f"it cannot be written: {error.strerror}.") from None
        self._stored = stored

    def _read(self) -> _Stored:
        try:
            return _Stored.model_validate_json(self.path.read_bytes()) if self.path.exists() else _Stored()
        except (OSError, ValidationError):
            raise SetupError(self.path.name, "these marks are damaged, or from a newer version.") from None
