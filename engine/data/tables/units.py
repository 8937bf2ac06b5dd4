"""Quantities that a spreadsheet's cell format has dressed up, rewritten as plain numbers."""

import re
from collections import Counter

from engine.data.tables.durations import as_seconds, looks_like_durations
from engine.data.tables.numbers import CURRENCY, MISSING_QUANTITY, is_bare

_CODES = r"[A-Z]{1,2}\$|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|CZK|Rs\.?|Fr\.|kr\.?"
_MONEY = re.compile(f"{_CODES}|[{CURRENCY}]")
_SIGNS = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹"}
# Only these count as units when they touch the number. Other endings make codes, such as seat 12A.
_ATTACHED = r"°[CF]?|[kmc]?m[23²³]?|[kmµ]?g|m[lLs]|lbs?|oz|ft|sqft|kWh?|[kMG]?Hz|[kKMGT]B|min|hrs?|mph|km/h"
_DRESSED = re.compile(
    rf"[-−]?(?:({_CODES}) ?)?[-−]?\d[\d.,'’ ]*?( (?:[^\W\d]|[°²³/]){{1,8}}[23]?\.?|{_ATTACHED})?"
)
_POWERS = {
    **dict.fromkeys(("k", "K", "thousand", "Tsd"), 3),
    **dict.fromkeys(("M", "m", "mn", "million", "Million", "Mio"), 6),
    **dict.fromkeys(("B", "bn", "billion", "Billion", "Mrd"), 9),
}
_SCALED = re.compile(
    rf"^([-−(]?[{CURRENCY}]? ?[-−]?\d[\d.,]{{0,20}})( ?)({'|'.join(_POWERS)})\.?(?= ?[{CURRENCY})]?$)",
    re.MULTILINE,
)
_TRAILING_MINUS = re.compile(r"^(.*\d)-$", re.MULTILINE)
_ACCOUNTANTS_ZERO = re.compile(f"^(?:[{CURRENCY}] ?-|- ?[{CURRENCY}])$", re.MULTILINE)
_SAMPLE_CHARACTERS = 2000
_LONGEST = 60
# Up to this many different cells, such as 4K and 8K, are likelier to be names than measurements.
FEW_CELLS = 12


def plain_numbers(column: str) -> tuple[str, str]:
    """The column, and how its numbers were understood, if that is worth saying."""
    opening = column.lstrip()[:_SAMPLE_CHARACTERS]
    cells = [] if is_bare(opening) else opening.split("\n")
    sample = [cell for cell in cells if cell.casefold() not in MISSING_QUANTITY]
    if looks_like_durations(sample):
        column, unit = as_seconds(column)
        return column, f"the numbers are read in {unit}"
    column, remark = _unscaled(column)
    if not remark and (unit := _unit_to_drop(sample, column)):
        column = re.sub(
            rf"(?m)^([-−]?){re.escape(unit)} ?(?=[-−\d])|(?<=\d){re.escape(unit)}$", r"\1", column
        )
        remark = f"the numbers are read in {unit.strip()}"
    if "-\n" in column or column.endswith("-"):
        column = _TRAILING_MINUS.sub(r"-\1", column)
    if any(sign in column for sign in CURRENCY):
        column = _ACCOUNTANTS_ZERO.sub("0", column)
    return column, remark


def unit_of(cell: str) -> str | None:
    """The unit beside a number, with its space. None if the cell is no number."""
    dressed = _DRESSED.fullmatch(cell) if len(cell) < _LONGEST else None
    return (dressed[1] or dressed[2] or "") if dressed else None


def currencies(column: str) -> list[str]:
    """Each cell's currency, or "". The list is empty unless there are several."""
    if column.isascii() and not re.search("[$A-Zk]", column):
        return []
    if len({_SIGNS.get(sign, sign) for sign in set(_MONEY.findall(column))}) < 2:
        return []
    signs = (_MONEY.search(cell) for cell in column.split("\n"))
    return [_SIGNS.get(sign[0], sign[0]) if sign else "" for sign in signs]


def _unit_to_drop(sample: list[str], column: str) -> str:
    units = Counter(map(unit_of, sample))
    unit = next((unit for unit, _ in units.most_common() if unit), "")
    if not unit or (unit != unit_of(sample[0]) and 2 * units[unit] < len(sample)):
        return ""
    # Beside 3.2 M, a bare 950 may or may not be in millions.
    if unit in (" K", " M", " B") and units[""]:
        return ""
    is_set_off = unit.startswith((" ", "°")) or _MONEY.fullmatch(unit)
    return unit if is_set_off or _has_many_values(column) else ""


def _unscaled(column: str) -> tuple[str, str]:
    """3.2k as 3.2e3."""
    if not any(letter in column for letter in "kKMmBbtT") or not (found := _SCALED.findall(column)):
        return column, ""
    endings = {space + letters for _, space, letters in found}
    letters = {ending.strip() for ending in endings}
    is_money = any(sign in column for sign in CURRENCY)
    # Alone, these may be kelvins, moles, metres or the letter of a flat.
    if not is_money and (letters <= {"m", "B"} or endings in ({" K"}, {" M"})):
        return column, ""
    has_fractions = not all(number.isdigit() for number, _, _ in found)
    may_be_names = all(len(ending) == 1 for ending in endings) and not (is_money or has_fractions)
    if may_be_names and not _has_many_values(column):
        return column, ""
    words = {3: "thousand", 6: "million", 9: "billion"}
    meanings = (f"{ending} is read as a {words[_POWERS[ending]]}" for ending in _POWERS if ending in letters)
    return _SCALED.sub(lambda cell: f"{cell[1]}e{_POWERS[cell[3]]}", column), " and ".join(meanings)


def _has_many_values(column: str) -> bool:
    return len(set(column.split("\n"))) > FEW_CELLS
