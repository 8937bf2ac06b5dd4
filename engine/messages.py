"""What the engine says when something is wrong or worth knowing."""

import difflib
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any


class SetupError(Exception):
    """Bad input. `key` names the setting at fault, such as "model.k"."""

    def __init__(self, key: str, reason: str) -> None:
        super().__init__(key, reason)
        self.key = key
        self.reason = reason

    def __str__(self) -> str:
        return f"{self.key}: {self.reason}"


class SimulationError(Exception):
    """A valid setup gave no result: every fit failed, or a worker process died."""


@dataclass(frozen=True)
class Fix:
    """A button's label, and the new values that it gives to dotted keys such as "data.group"."""

    label: str
    changes: Mapping[str, Any] = field(hash=False)


@dataclass(frozen=True)
class Notice:
    """A warning that travels with a result. The window offers its `fix` as a button.

    One with a `question` is a fault that only the user can settle, and `dismissal` says that it is none.
    """

    code: str
    text: str
    column: str | None = None
    fix: Fix | None = None
    question: str = ""
    dismissal: Fix | None = None
    # The text for a report or a figure, if `text` quotes a part of the file that was not used.
    for_others: str = ""

    @property
    def shared(self) -> "Notice":
        return replace(self, text=self.for_others or self.text)

    def to_json(self) -> dict[str, str]:
        fields = {"code": self.code, "text": self.text}
        return fields if self.column is None else {**fields, "column": self.column}


class NoticeWarning(UserWarning):
    """Raised as a warning during a fit, so that its notice reaches the result."""

    def __init__(self, notice: Notice) -> None:
        super().__init__(notice.text)
        self.notice = notice


# What is done to any table, and what one line calls it.
_ROUTINE = {
    **dict.fromkeys(("identifier-column", "empty-column", "nested-column"), "left out"),
    **dict.fromkeys(("assumed-type", "assumed-unit", "assumed-category"), "type guessed"),
    **dict.fromkeys(("merged-categories", "similar-categories"), "alike categories"),
    "mostly-missing": "mostly missing",
    "stray-words": "words taken as missing",
    "imputed-values": "gaps filled",
}


def folded(notices: Iterable[Notice]) -> tuple[Notice, ...]:
    """For people: several routine notices become one line, after the others."""
    every = tuple(notices)
    routine = [notice for notice in every if notice.code in _ROUTINE]
    if len(routine) < 2:
        return every
    columns: dict[str, dict[str, None]] = {}
    for notice in routine:
        columns.setdefault(_ROUTINE[notice.code], {}).update(
            {quoted(notice.column): None} if notice.column else {}
        )
    parts = (what + f" ({listed(names, 3)})" * bool(names) for what, names in columns.items())
    return *(n for n in every if n.code not in _ROUTINE), Notice(
        "routine", f"In the table: {'; '.join(parts)}."
    )


def quoted(text: str) -> str:
    """A user's text, short enough for a message."""
    return f'"{text}"' if len(text) <= 60 else f'"{text[:57]}..."'


def listed(names: Iterable[str], most: int = 12) -> str:
    shown = list(names)
    return ", ".join(shown[:most]) + (f" and {len(shown) - most} more" if len(shown) > most else "")


def suggestion(wrong: str, known: Iterable[str]) -> str:
    """The sentence that follows "there is no such name"."""
    names = {name.casefold(): name for name in known}
    close = difflib.get_close_matches(wrong.casefold(), names, n=1)
    return f"Did you mean {quoted(names[close[0]])}?" if close else f"Choose from {listed(names.values())}."


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def percent(share: float) -> str:
    return f"{100 * share:.4g}%"


def number(value: float | None, scale: float | None = None) -> str:
    """A figure for people. Figures given the same `scale` share their decimals, so a sum reads as one."""
    if value is None or not math.isfinite(value):
        return "–"
    size = abs(value if scale is None else scale)
    if 1e6 <= size < 1e12:
        unit, letter = (1e6, "M") if size < 1e9 else (1e9, "B")
        return number(value / unit, size / unit * 10 if size / unit < 100 else 1000) + letter
    if size >= 1e12 or 0 < size < 1e-4:
        text = f"{value:.2e}".replace("e+0", "e").replace("e+", "e").replace("e-0", "e-") if value else "0"
    else:
        decimals = 3 if size == 0 else max(0, (3 if size >= 1 else 2) - math.floor(math.log10(size)))
        text = f"{value:z,.{decimals}f}"
    return text.replace("-", "−")


def rounded(value: float, scale: float | None = None) -> float:
    """The value that `number` shows."""
    text = number(value, scale).replace("−", "-").replace(",", "")
    return float(text.replace("M", "e6").replace("B", "e9")) if math.isfinite(value) else value


def plain(value: float, digits: int = 6) -> str:
    """A setting's value as people write it: 20,000 and 0.25, with an exponent only at the extremes."""
    rounded = float(f"{value:.{digits}g}")
    return f"{rounded:,.15g}".replace("-", "−")
