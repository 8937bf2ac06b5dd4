"""Times of day and lengths of time, rewritten as seconds."""

import re
from datetime import date

from engine.data.tables.numbers import MISSING_QUANTITY

_SECONDS = r"[0-5]\d(?:[.,]\d{1,9})?"
_CLOCK = re.compile(
    r"(?:(?P<days>-?\d{1,6}) days?,? \+?|(?P<sign>[-−+]))?"
    rf"(?P<first>\d{{1,9}}):(?:(?P<minutes>[0-5]\d):)?(?P<last>{_SECONDS})(?: ?(?P<half>[ap])\.?m\.?)?",
    re.IGNORECASE | re.ASCII,
)
# ISO 8601, as in OpenDocument and Parquet files.
_PERIOD = re.compile(
    r"(-)?P(?=T\d|\d+DT|0D)(?:(\d{1,6})D)?T?(?:(\d{1,9})H)?(?:(\d{1,9})M)?(?:(\d{1,12}(?:\.\d+)?)S)?",
    re.ASCII,
)
# A spreadsheet holds 30:00 as a day and a quarter from the start of its calendar, in 1900 or 1904.
_OVERFLOW = re.compile(r"(190[04]-\d\d-\d\d)(?:[T ](\d\d:\d\d:\d\d(?:\.\d+)?))?", re.ASCII)
_PLAIN = re.compile(r"\d{1,9}(?:[.,]\d+)?", re.ASCII)


def looks_like_durations(sample: list[str]) -> bool:
    """`sample` has the first cells that are not missing."""
    overflows = [cell for cell in sample if _OVERFLOW.fullmatch(cell)]
    clocks = [bool(_CLOCK.fullmatch(cell) or _PERIOD.fullmatch(cell)) for cell in sample]
    # Beside 1:5, a cell such as 6:10 is a ratio or a range.
    if any(clocks) and not any(re.fullmatch(r"\d+:\d", cell) for cell in sample):
        return clocks[0] or 2 * (sum(clocks) + len(overflows)) >= len(sample)
    # The last cell of the sample may be cut short.
    return len(overflows) >= max(len(sample) - 1, 2) and all(cell < "1900-01-15" for cell in overflows)


def as_seconds(column: str) -> tuple[str, str]:
    """The column in seconds, and how a time of two parts, such as 12:30, was understood."""
    cells = column.split("\n")
    clocks = {cell: _CLOCK.fullmatch(cell) for cell in set(cells)}
    short = [clock for clock in clocks.values() if clock and not clock["minutes"]]
    hours = [int(clock["first"]) for clock in clocks.values() if clock and clock["minutes"]]
    # Only seconds take a fraction. And beside 1:02:10, 58:40 is a time of just under an hour.
    in_minutes = any(not clock["last"].isdigit() for clock in short) or bool(
        short and hours and max(hours) < 24 <= max(int(clock["first"]) for clock in short) < 60
    )
    texts = {cell: _text(cell, clock, in_minutes) for cell, clock in clocks.items()}
    reading = ", from minutes:seconds" if in_minutes else ", from hours:minutes" if short else ""
    return "\n".join(map(texts.__getitem__, cells)), "seconds" + reading


def _text(cell: str, clock: re.Match[str] | None, in_minutes: bool) -> str:
    if clock:
        seconds = _clock_seconds(clock, in_minutes)
    elif period := _PERIOD.fullmatch(cell):
        parts = zip(period.groups("0")[1:], (86400, 3600, 60, 1), strict=True)
        seconds = sum(float(part) * size for part, size in parts) * (-1 if period[1] else 1)
    elif (overflow := _overflow_seconds(cell)) is not None:
        seconds = overflow
    elif _PLAIN.fullmatch(cell) and (in_minutes or cell == "0"):
        seconds = float(cell.replace(",", "."))
    else:
        # Among hours, a bare 8 is not 8 seconds.
        return cell if cell.casefold() in MISSING_QUANTITY else f"{cell} is no time"
    # Without a decimal mark, it reads the same whichever mark the file uses.
    return f"{round(seconds * 1e6)}e-6"


def _clock_seconds(clock: re.Match[str], in_minutes: bool) -> float:
    first, last = int(clock["first"]), float(clock["last"].replace(",", "."))
    if clock["half"]:
        first = first % 12 + 12 * (clock["half"].lower() == "p")
    if clock["minutes"]:
        seconds = 3600 * first + 60 * int(clock["minutes"]) + last
    else:
        seconds = (60 * first + last) * (1 if in_minutes else 60)
    return 86400 * int(clock["days"] or 0) + (-seconds if clock["sign"] in ("-", "−") else seconds)


def _overflow_seconds(cell: str) -> float | None:
    overflow = _OVERFLOW.fullmatch(cell)
    try:
        day = date.fromisoformat(overflow[1] if overflow else "")
    except ValueError:
        return None
    # Excel counts from 1 January 1900 as day 1, and takes that year for a leap year.
    days = (day - date(day.year, 1, 1)).days + (1 + (day.month > 2) if day.year == 1900 else 0)
    clock = _CLOCK.fullmatch((overflow and overflow[2]) or "0:00:00")
    return 86400 * days + _clock_seconds(clock, False) if clock else None
