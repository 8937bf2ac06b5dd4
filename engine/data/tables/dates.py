"""Dates as people write them, read as years with a fraction so that a model can use them."""

import re
from calendar import isleap
from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from functools import cache, lru_cache
from itertools import product
from typing import Any

import numpy as np

from engine.data.tables.numbers import MISSING_QUANTITY, is_bare
from engine.data.years import moments_of
from engine.task import Floats

_NAME = r"(?P<month>[a-zà-öø-ÿа-я]{3,10})\.?"
_TIME = r"(?:,?[ t](\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))? ?(am|pm)? ?(?:z|utc|gmt)?(?:([-+]\d\d?):?(\d\d)?)?)?"
_DAYS = (
    r"(?P<year>\d{4})[-/.年](?P<month>\d\d?)[-/.月](?P<day>\d\d?)日?",
    r"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?(?P<year>\d{4}|\d\d)",
    r"(?P<first>\d\d?)[-/](?P<second>\d\d?)[-/](?P<year>\d{4}|\d\d)",
    rf"(?P<day>\d\d?)(?:st|nd|rd|th|er|\.)?(?: de |[-/ ])?{_NAME}"
    r"(?: de |[-/, ]*)(?P<year>\d{4}|\d\d)(?: г\.)?",
    rf"{_NAME} (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>\d{{4}})",
    rf"{_NAME}(?: de |[- ])(?P<year>\d{{4}})",
    r"(?P<month>\d\d?)/(?P<year>(?:19|20)\d\d)",
    r"(?P<year>(?:19|20)\d\d)-(?P<month>\d\d)",
    r"(?P<year>\d{4})[- ]?(?:q(?P<quarter>[1-4])|w(?P<week>\d\d?))",
    r"q(?P<quarter>[1-4])[- /]?(?P<year>\d{4})",
)
_DAY_PATTERNS = [re.compile(pattern, re.ASCII) for pattern in _DAYS]
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? |[a-zà-ÿ-]{2,13}\.?,? (?=\d\d?(?:er)?[. ]+\w+[. ]))?"
_DAY_AND_TIME = re.compile(rf"{_WEEKDAY}(.+?){_TIME}", re.ASCII)
# Dates without separators: each form, where its separators go, and how many different dates rule out chance.
_CENTURY = r"((?:19|20)\d\d)"
_COMPACT = (
    (rf"{_CENTURY}(\d\d)(\d\d)(?:\.0)?", r"\1-\2-\3", 3),
    (rf"{_CENTURY}(\d\d)(\d\d)[T _]?([0-2]\d):?([0-5]\d):?([0-5]\d)Z?", r"\1-\2-\3 \4:\5:\6", 3),
    (rf"{_CENTURY}(\d\d)(\d\d)[T _]?([0-2]\d):?([0-5]\d)", r"\1-\2-\3 \4:\5", 3),
    (rf"{_CENTURY}(\d\d)(\d\d)([01]\d|2[0-3])", r"\1-\2-\3 \4:00", 5),
    (rf"(\d\d?)(\d\d){_CENTURY}(?:\.0)?", r"\1/\2/\3", 5),
    (rf"{_CENTURY}(\d\d)(?:\.0)?", r"\1-\2", 6),
)
_COMPACT_PATTERNS = [(re.compile(f"^{form}$", re.M | re.ASCII), new, n) for form, new, n in _COMPACT]
_COMPACT_START = re.compile(r"^\d{6}", re.M)
_CONVERTED = re.compile(r"^(\d{4})-(\d\d)-(\d\d)", re.M)
_LEFT_AS_TEXT = re.compile(r"^(\d\d?)[-/.](\d\d?)[-/.]\d\d", re.M)
LANGUAGES = ("en", "de", "de_AT", "fr", "es", "it", "pt", "nl", "sv", "da", "nb", "ru")
_LONGEST = 50
_EARLIEST_SHORT_YEAR = 1935
_SAMPLE_CHARACTERS = 4000
ORDERS = ("day-first", "month-first")


def looks_like_dates(column: str) -> bool:
    if is_bare(column):
        return False
    cells = [cell for cell in column.lstrip()[:_SAMPLE_CHARACTERS].split("\n") if _is_present(cell)]
    dated = sum(any(np.isfinite(_year(cell, order)) for order in ORDERS) for cell in cells)
    return dated > 0.8 * len(cells) > 0


def with_separators(column: str) -> str | None:
    """The column with 20210501 as 2021-05-01, if it holds such dates."""
    if not _COMPACT_START.search(column.lstrip()[:_SAMPLE_CHARACTERS]):
        return None
    opening = list(filter(_is_present, column.lstrip()[:_SAMPLE_CHARACTERS].split("\n")))
    if 2 * sum(any(form.match(cell) for form, _, _ in _COMPACT_PATTERNS) for cell in opening) <= len(opening):
        return None
    cells = sorted(filter(_is_present, set(column.split("\n"))))
    # Spread over the whole column, since a run of serial numbers can start like a run of days.
    sample = cells[:: len(cells) // 200 + 1]
    for pattern, separated, fewest in _COMPACT_PATTERNS:
        rewritten = (pattern.sub(separated, cell) for cell in sample if pattern.match(cell))
        dated = sum(any(np.isfinite(_year(cell, order)) for order in ORDERS) for cell in rewritten)
        if dated >= fewest and dated > 0.8 * len(sample):
            return pattern.sub(separated, column)
    return None


def may_be_short_dates(numbers: Floats) -> bool:
    """Whether all are like 210501, which does not say whether its year comes first or last."""
    if not len(numbers) or numbers.min() < 10**5 or numbers.max() >= 10**6 or np.any(numbers % 1):
        return False
    distinct = np.unique(numbers)
    first, middle, last = distinct // 10**4, distinct // 100 % 100, distinct % 100
    orders = ((middle, last), (middle, first), (first, middle))
    fits = (((month > 0) & (month <= 12) & (day > 0) & (day <= 31)).all() for month, day in orders)
    return len(distinct) > 12 and len(set(middle)) > 5 and any(fits)


def read_dates(column: str, order: str) -> Floats:
    """NaN where a cell is missing, and infinite where it is no date. `order` settles 01/02/2024."""
    cells = column.split("\n")
    known = {cell: _year(cell, order) if _is_present(cell) else np.nan for cell in set(cells)}
    return np.fromiter(map(known.__getitem__, cells), float, len(cells))


def century_remark(column: str) -> str:
    first = next(filter(_is_present, column.lstrip()[:_SAMPLE_CHARACTERS].split("\n")), "")
    span = f"two-digit years are read as {_EARLIEST_SHORT_YEAR} to {_EARLIEST_SHORT_YEAR + 99}"
    return "" if re.search(r"\d{4}", first) else span


def date_texts(years: Iterable[float]) -> list[str]:
    return moments_of(np.array(list(years), float)).astype("datetime64[D]").astype(str).tolist()


def with_swaps_undone(column: str) -> str:
    """A spreadsheet that expects the other order makes 02/03 the wrong date, and leaves 13/03 as text."""
    converted, left = _CONVERTED.findall(column), _LEFT_AS_TEXT.findall(column)
    is_parted = all(int(day) <= 12 for *_, day in converted) and all(max(map(int, two)) > 12 for two in left)
    is_beyond_chance = len(set(converted)) > 3 and len(set(left)) > 1
    return _CONVERTED.sub(r"\1-\3-\2", column) if is_parted and is_beyond_chance else column


def _is_present(cell: str) -> bool:
    return cell.casefold() not in MISSING_QUANTITY and cell != "NaT"


def _year(cell: str, order: str) -> float:
    match = _DAY_AND_TIME.fullmatch(cell.lower()) if len(cell) < _LONGEST else None
    day = match and _day(match[1], order)
    if not (match and day):
        return np.inf
    _, hour, minute, second, half, zone, zone_minutes = match.groups("")
    hours = int(hour or 0) % 12 + 12 * (half == "pm") if half else int(hour or 0)
    hours -= int(zone or 0)
    minutes = int(minute or 0) - int(zone_minutes or 0) * (-1 if zone.startswith("-") else 1)
    days = (day - date(day.year, 1, 1)).days + (hours + minutes / 60 + float(second or 0) / 3600) / 24
    return day.year + days / (365 + isleap(day.year))


@lru_cache(maxsize=2**14)
def _day(text: str, order: str) -> date | None:
    match = next(filter(None, (pattern.fullmatch(text) for pattern in _DAY_PATTERNS)), None)
    if match is None:
        return None
    parts = match.groupdict()
    if "first" in parts:
        parts["day"], parts["month"] = (parts["first"], parts["second"])[:: 1 if order == "day-first" else -1]
    year = int(parts["year"])
    if len(parts["year"]) == 2:
        year += 1900 if year >= _EARLIEST_SHORT_YEAR % 100 else 2000
    if quarter := parts.get("quarter"):
        parts["month"] = str(3 * int(quarter) - 2)
    try:
        if week := parts.get("week"):
            return date.fromisocalendar(year, int(week), 1)
        day = date(year, _month(parts["month"]), int(parts.get("day", 1)))
    except ValueError:
        return None
    return day if year > 1000 else None


def _month(text: str) -> int:
    """0 if it is none."""
    return (
        int(text) if text.isdigit() else _months(LANGUAGES[:1]).get(text) or _months(LANGUAGES).get(text, 0)
    )


@cache
def _months(languages: tuple[str, ...]) -> dict[str, int]:
    """Names and their first letters, unless those fit two months, as "jui" does."""
    from babel.dates import get_month_names

    meanings = defaultdict(set)
    forms: Any = product(("wide", "abbreviated"), ("format", "stand-alone"), languages)
    for number, name in (pair for form in forms for pair in get_month_names(*form).items()):
        for length in (3, 4, 5, len(name)):
            meanings[name.lower().rstrip(".")[:length]].add(number)
    # Excel's German for March.
    return {name: numbers.pop() for name, numbers in meanings.items() if len(numbers) == 1} | {"mrz": 3}
