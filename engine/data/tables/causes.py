"""Why a column that looks like numbers or dates was read as text. Each cause follows the column's name."""

import re
from collections import Counter
from collections.abc import Sequence

from engine.data.tables.numbers import MISSING_QUANTITY, Numerals
from engine.data.tables.units import FEW_CELLS, unit_of
from engine.messages import listed, quoted

_SAMPLE_CELLS = 1000
_MAX_UNITS = 6
_DIGITS = re.compile(r"[0-9]+")
_DATE = re.compile(
    r"(\w+,? )?\d\d?\.?[-/ ][^\W\d]{3,}\.?[-/ ]\d{2,4}.{0,15}|\d{1,4}([-/.])\d\d?\2\d{2,4}.{0,20}"
)
_MONTH_AND_YEAR = re.compile(r"([^\W\d]{3,})\.?[-/ ](?:(?:19|20)\d\d|\d\d)")
_CODE_NAME = re.compile(
    r"(^|[\W_])(zip|(zip|post|postal|area)?code|plz|postleitzahl|fips|naics|sic|isco|sku|icd\d*|id)$",
    re.IGNORECASE,
)


def text_cause(column: str, lines: Sequence[int]) -> str:
    """Empty for ordinary text."""
    numbered = zip(column.split("\n", _SAMPLE_CELLS)[:_SAMPLE_CELLS], lines, strict=False)
    first: dict[str, int] = {}
    for cell, line in numbered:
        if cell.casefold() not in MISSING_QUANTITY:
            first.setdefault(cell[:100], line)
    if len(first) <= FEW_CELLS:
        return ""
    return _mixed_units(first) or _unread_dates(list(first)) or _mixed_with_text(first)


def code_cause(column: str, numerals: Numerals) -> str:
    """Why whole numbers are labels and not quantities, or "" if they are not."""
    readable = numerals.shapes - (numerals.unreadable["point"] & numerals.unreadable["comma"])
    unsigned = {shape.removeprefix("-") for shape in readable}
    # A program writes 1.2E+05, with one digit first and a sign.
    if any(re.fullmatch(r"\d\d+E\d+", shape) for shape in readable):
        return "has codes with an E among their digits"
    if not unsigned or not all(map(_DIGITS.fullmatch, unsigned)):
        return ""
    # A lone 0 may mark a gap. Two digits, as in 01 to 12, are usually months or hours.
    lengths = {len(shape) for shape in readable if shape != "0" and shape[0] != "-"}
    is_padded = any(shape[0] == "0" and len(shape) > 2 for shape in readable)
    if is_padded and min(lengths) > 2 and (padded := re.search(r"^0+[1-9]\d*$", column, re.MULTILINE)):
        return f"has leading zeros, as in {quoted(padded[0])}"
    if max(map(len, unsigned)) > 15:
        cells = set(re.findall(r"^-?[0-9]{16,}$", column, re.MULTILINE))
        if len(lengths) == 1 or len({f"{float(cell):.15g}" for cell in cells}) < len(cells):
            return "has more digits than a number keeps"
    return ""


def names_codes(name: str) -> bool:
    return bool(_CODE_NAME.search(re.sub(r"(?<=[a-z])(Code|I[Dd])$", r" \1", name)))


def _mixed_units(first: dict[str, int]) -> str:
    units = {cell: unit_of(cell) for cell in first}
    where: dict[str, int] = {}
    for cell, unit in units.items():
        if unit:
            where.setdefault(unit.strip(), first[cell])
    if not 2 <= len(where) <= _MAX_UNITS or Counter(units.values())[None] > len(first) / 5:
        return ""
    return "mixes units: " + listed((f"{quoted(unit)} on line {line}" for unit, line in where.items()), 3)


def _unread_dates(cells: list[str]) -> str:
    months = {cell: found[1] for cell in cells if (found := _MONTH_AND_YEAR.fullmatch(cell))}
    dated = list(months) if 7 <= len(set(months.values())) <= 12 else list(filter(_DATE.fullmatch, cells))
    if len(dated) <= 0.8 * len(cells):
        return ""
    return f"seems to hold dates, but {quoted(dated[0])} is not a form that is read, as 2021-05-31 is"


def _mixed_with_text(first: dict[str, int]) -> str:
    words = [cell for cell in first if unit_of(cell) != ""]
    if not 0 < len(words) < 0.7 * len(first):
        return ""
    return f"mixes numbers with text, such as {quoted(words[0])} on line {first[words[0]]}"
