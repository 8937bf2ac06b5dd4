"""What the engine says when something is wrong or worth knowing."""

import difflib
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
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
    """A warning that travels with a result. The window offers its `fix` as a button."""

    code: str
    text: str
    column: str | None = None
    fix: Fix | None = None

    def to_json(self) -> dict[str, str]:
        fields = {"code": self.code, "text": self.text}
        return fields if self.column is None else {**fields, "column": self.column}


class NoticeWarning(UserWarning):
    """Raised as a warning during a fit, so that its notice reaches the result."""

    def __init__(self, notice: Notice) -> None:
        super().__init__(notice.text)
        self.notice = notice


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


def plain(value: float, digits: int = 6) -> str:
    """A setting's value as people write it: 20,000 and 0.25, with an exponent only at the extremes."""
    rounded = float(f"{value:.{digits}g}")
    return f"{rounded:,.15g}".replace("-", "−")
