"""A result's numbers as a CSV file."""

import csv
import io
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from engine.labs.base.result import Result

_WORDS = ("reading", "warnings", "setup")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def numbers_csv(result: Result) -> bytes:
    """One block for each list of records, then one of the single figures. A blank row parts them."""
    figures = {name: value for name, value in result.to_json().items() if name not in _WORDS}
    figures |= result.plotted_records()
    lists = {
        name: value
        for name, value in figures.items()
        if isinstance(value, list) and value and isinstance(value[0], dict)
    }
    text = io.StringIO()
    writer = csv.writer(text)
    for name, records in lists.items():
        rows = [dict(_flat(record)) for record in records]
        columns = list(dict.fromkeys(column for row in rows for column in row))
        writer.writerow(["table", *columns])
        writer.writerows([name, *(_cell(row.get(column)) for column in columns)] for row in rows)
        writer.writerow([])
    writer.writerow(["figure", "value"])
    singles = _flat({name: value for name, value in figures.items() if name not in lists})
    writer.writerows([name, _cell(value)] for name, value in singles)
    # The mark tells Excel that the file is UTF-8.
    return text.getvalue().encode("utf-8-sig", "replace")


def is_numbers_csv(path: Path) -> bool:
    """Whether it is empty, or as `numbers_csv` writes one."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return (file.read(20) or "table,").startswith(("table,", "figure,value"))


def records_csv(records: Sequence[Mapping[str, Any]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(map(_cell, row) for row in (records[0], *(r.values() for r in records)))
    return text.getvalue().encode("utf-8-sig", "replace")


def _flat(value: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict | list):
        for name, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _flat(inner, f"{prefix}{name}.")
    else:
        yield prefix[:-1], value


def _cell(value: Any) -> Any:
    """A spreadsheet would run text such as =A1. After an apostrophe it stays text."""
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value
