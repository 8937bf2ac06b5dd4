"""Telling a cell of several lines from the rows that lie between two stray quotation marks."""

import re

_FIGURE = re.compile(r"\W{0,3}\d[\d\W]*(e[-+]?\d+)?", re.IGNORECASE)
_SAMPLE_LINES = 200


def swallows_rows(lines: list[str], cells: list[str], above: list[str], separator: str) -> bool:
    """`cells` were read from several `lines` as one row, which follows the row `above`."""
    model = above if above and len(above) != len(cells) else cells
    if len(model) < 2:
        return False
    ditto_ends = {(separator, separator), (separator, "\n"), ("\n", separator)}
    if separator.strip() and any("\n" in cell and (cell[0], cell[-1]) in ditto_ends for cell in cells):
        return True
    figures = [place for place, cell in enumerate(model) if _is_figure(cell)]
    filled = [line.rstrip("\n") for line in lines[:_SAMPLE_LINES] if line.strip()]
    rows = [line.split(None if separator == " " else separator) for line in filled]
    alike = sum(len(row) == len(model) and _has_figures(row, figures) for row in rows)
    # Without numbers to go by, two lines with the right count of separators may be chance.
    return alike > max(len(rows) / 2, 1 if figures else 2)


def _has_figures(row: list[str], places: list[int]) -> bool:
    return not places or 2 * sum(_is_figure(row[place].strip()) for place in places) > len(places)


def _is_figure(cell: str) -> bool:
    return len(cell) < 40 and "\n" not in cell and bool(_FIGURE.fullmatch(cell))
