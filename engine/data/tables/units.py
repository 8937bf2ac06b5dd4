"""Quantities that a spreadsheet's cell format has dressed up, rewritten as plain numbers."""

import re

from engine.data.tables.numbers import CURRENCY, MISSING_QUANTITY

_CODES = r"[A-Z]{1,2}\$|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|CZK|Rs\.?|Fr\.|kr\.?"
_DRESSED = re.compile(rf"-?(?:({_CODES}) ?)?-?\d[\d.,'’ ]*?( (?:[^\W\d]|[°²³/]){{1,8}}\.?|°[CF]?)?")
_CLOCK = re.compile(
    r"^(\d+):([0-5]\d)(?::([0-5]\d))?(?: ?([ap])m)?$", re.MULTILINE | re.IGNORECASE | re.ASCII
)
_TRAILING_MINUS = re.compile(r"^(.*\d)-$", re.MULTILINE)
_ACCOUNTANTS_ZERO = re.compile(f"^(?:[{CURRENCY}] ?-|- ?[{CURRENCY}])$", re.MULTILINE)
_SAMPLE_CHARACTERS = 2000


def plain_numbers(column: str) -> tuple[str, str]:
    """The column, and the unit that its numbers are then in, if that is worth saying."""
    cells = column.lstrip()[:_SAMPLE_CHARACTERS].split("\n")
    first = next((cell for cell in cells if cell.casefold() not in MISSING_QUANTITY), "")
    if _CLOCK.fullmatch(first):
        return _CLOCK.sub(_seconds, column), "seconds, from hours:minutes"
    dressed = _DRESSED.fullmatch(first)
    unit = (dressed and (dressed[1] or dressed[2])) or ""
    if unit:
        column = re.sub(rf"(?m)^(-?){re.escape(unit)} ?|{re.escape(unit)}$", r"\1", column)
    if "-\n" in column or column.endswith("-"):
        column = _TRAILING_MINUS.sub(r"-\1", column)
    if any(sign in column for sign in CURRENCY):
        column = _ACCOUNTANTS_ZERO.sub("0", column)
    return column, unit.strip()


def _seconds(clock: re.Match[str]) -> str:
    hours = int(clock[1]) % 12 + 12 * (clock[4].lower() == "p") if clock[4] else int(clock[1])
    return str(3600 * hours + 60 * int(clock[2]) + int(clock[3] or 0))
