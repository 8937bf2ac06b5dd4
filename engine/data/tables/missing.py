"""Which cells count as missing: a spreadsheet's errors, the user's own codes, and NA unless it is a name."""

import math
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from engine.data.readers.rows import ByColumn, Cell, CellList, tidy
from engine.data.tables.columns import Column, find_name
from engine.data.tables.dates import read_dates
from engine.messages import quoted

EVERY_COLUMN = "*"
MAX_LISTED = 200
# Excel's errors in any language, such as #NAME? and #¡VALOR!, and LibreOffice's, such as Err:502.
_ERROR = re.compile(
    r"^(?:#[¡¿]?[A-ZÀ-ÞĀ-žА-Я][A-ZÀ-ÞĀ-žА-Я/0_. ]{1,20}[!?]|#(?:N/[ADB]|N\.A\.|Н/Д|GETTING_DATA)|Err:\d{3})$",
    re.MULTILINE,
)
_REGIONS = {"EU", "EMEA", "APAC", "APJ", "LATAM", "LAC", "MEA", "MENA", "ANZ", "AMER", "ROW"}
_SHORT_WORDS = {"NO", "OK", "ON", "UP", "IN", "HI", "LO", "SI", "JA"}
# These are no countries, and no state is called NA.
_US_STATES = {"TX", "NY", "FL", "OH", "NJ", "WA"}
_ELEMENTS = {"Mg", "Ca", "Cl", "Fe", "Li", "Zn", "Cu"}


def cell_list(value: Any) -> CellList:
    """Validates a setting that is a list of cells, or an object of such lists by column."""
    if not isinstance(value, dict):
        return _cells(value)
    return ByColumn({str(name): _cells(cells) for name, cells in value.items()}) or ()


def _cells(value: Any) -> tuple[Cell, ...]:
    cells = tuple(value) if isinstance(value, list | tuple) else (value,)
    if len(cells) > MAX_LISTED:
        raise ValueError(f"at most {MAX_LISTED} values can be listed.")
    for cell in cells:
        if not (isinstance(cell, str) or (type(cell) in (int, float) and abs(cell) < 1e300)):
            raise ValueError(f'{quoted(str(cell))} is not a number or a text. Give a list: [-999, "n.d."].')
    return cells


def cells_by_place(listing: CellList, names: Sequence[str], key: str) -> list[tuple[Cell, ...]]:
    """What the setting `key` lists for each column."""
    named = _by_column(listing)
    cells = [named.pop(EVERY_COLUMN, ())] * len(names)
    for name, listed in named.items():
        cells[find_name(name, names, key)] += listed
    return cells


def with_cells(listing: CellList, names: Sequence[str], cells: Sequence[Cell]) -> ByColumn:
    """The setting, with `cells` added for each of the columns `names`."""
    named = _by_column(listing)
    return ByColumn(named | {name: (*named.get(name, ()), *cells) for name in names})


def listed_for(listing: CellList, name: str) -> tuple[Cell, ...]:
    """What the setting lists under this very name, which may be EVERY_COLUMN."""
    return _by_column(listing).get(name, ())


def relisted(listing: CellList, name: str, cells: Sequence[Cell]) -> CellList:
    """The setting with other `cells` under `name`, as a plain list if that says it all."""
    named = {
        column: listed for column, listed in (_by_column(listing) | {name: tuple(cells)}).items() if listed
    }
    return named.get(EVERY_COLUMN, ()) if set(named) <= {EVERY_COLUMN} else ByColumn(named)


def _by_column(listing: CellList) -> dict[str, tuple[Cell, ...]]:
    return dict(listing) if isinstance(listing, dict) else {EVERY_COLUMN: listing} if listing else {}


def spellings(cells: Sequence[Cell]) -> set[str]:
    return {tidy(str(cell)).casefold() for cell in cells}


def numbers_among(cells: Sequence[Cell]) -> list[float]:
    numbers = []
    for cell in cells:
        with suppress(ValueError):
            numbers.append(float(str(cell).replace("−", "-")))
    return list(filter(math.isfinite, numbers))


def blanked(column: str, missing: Sequence[Cell], kept: Sequence[Cell]) -> str:
    """The column without its errors and its `missing` cells, so that they have no say in its type."""
    keep = spellings(kept)
    # One character is found far sooner than several.
    if "#" in column or (":" in column and "Err:" in column):
        column = _ERROR.sub(lambda error: error[0] if error[0].casefold() in keep else "", column)
    if not missing:
        return column
    whole = [f"{number:.0f}" for number in numbers_among(missing) if number.is_integer() and number < 1e15]
    gaps = (spellings(missing) | {text + end for text in whole for end in ("", ".0", ".00")}) - keep
    return "\n".join("" if cell.casefold() in gaps else cell for cell in column.split("\n"))


def without_values(column: Column, missing: Sequence[Cell], kept: Sequence[Cell]) -> Column:
    """Catches the codes that the file spells in another way, such as -999,00 or 1/1/1900."""
    if not missing:
        return column
    gaps = np.setdiff1d(values_of(missing, column), values_of(kept, column))
    is_gap = np.isin(column.values, gaps)
    if not is_gap.any():
        return column
    return replace(column, values=np.where(is_gap, np.nan, column.values), original=None)


def values_of(cells: Sequence[Cell], column: Column) -> list[float]:
    if column.categories is not None:
        wanted = spellings(cells)
        return [code for code, name in enumerate(column.categories) if name.casefold() in wanted]
    if column.is_date:
        return read_dates("\n".join(spellings(cells)), "day-first").tolist()
    return numbers_among(cells)


def na_as_name(cells: Collection[str], is_gap_elsewhere: bool) -> str | None:
    """The spelling of NA that stands for North America, Namibia or sodium among these different `cells`."""
    if "Na" in cells and not _ELEMENTS.isdisjoint(cells):
        return "Na"
    if "na" in cells and any(region.lower() in cells for region in _REGIONS - {"ROW"}):
        return "na"
    if "NA" not in cells:
        return None
    others = set(cells) - {"NA", ""}
    pairs = {cell for cell in others if re.fullmatch("[A-Z]{2}", cell)}
    is_coded = len(pairs) >= len(others) / 2 and bool(pairs - _SHORT_WORDS) and not is_gap_elsewhere
    return "NA" if (is_coded and _US_STATES.isdisjoint(pairs)) or not _REGIONS.isdisjoint(others) else None
