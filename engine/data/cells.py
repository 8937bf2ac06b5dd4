"""From a delimited text file to named columns of text."""

import csv
import io
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from engine.messages import Notice, SetupError, quoted

MOST_BYTES = 200_000_000
MOST_ROWS = 1_000_000
MOST_COLUMNS = 2_000
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252", "cp1251", "cp932", "gb18030"]
_SAMPLE_LINES = 60
_NUMBER = re.compile(r"[-+]?[\d.,]*\d(e[-+]?\d+)?", re.IGNORECASE)
_SUMMARY_WORDS = {"total", "totals", "grand total", "sum", "mean", "average"}

Row = tuple[int, list[str]]


@dataclass(frozen=True)
class Cells:
    """`lines` gives each row's line in the file. A column with no heading has the name ""."""

    names: list[str]
    columns: list[tuple[str, ...]]
    lines: list[int]
    separator: str
    notices: tuple[Notice, ...]


def tidy(text: str) -> str:
    """One spelling for text that looks the same: composed letters and plain single spaces."""
    return " ".join((text if text.isascii() else unicodedata.normalize("NFKC", text)).split())


def read_cells(path: Path) -> Cells:
    text = _read_text(path)
    separator = _separator(text)
    rows = _rows(text, separator)
    start = _header_position(rows)
    (header_line, header), body = rows[start], rows[start + 1 :]
    if not body:
        raise _refusal("the file has column names but no rows.")
    if sum(bool(_NUMBER.fullmatch(name)) for name in header) > sum(map(bool, header)) / 2:
        raise _refusal(
            f"line {header_line} holds numbers where the column names should be. Add a header row."
        )
    notices: tuple[Notice, ...] = ()
    if _is_summary(body):
        notices = (Notice("dropped-rows", f"Line {body.pop()[0]} is a summary row and is left out."),)
    width = _filled_width(header)
    for line, cells in body:
        if len(cells) < width or any(cells[len(header) :]):
            raise _refusal(
                f"line {line} has {len(cells)} cells, but the header on line {header_line} has {len(header)}."
            )
    columns = zip(*(cells + [""] * (len(header) - len(cells)) for _, cells in body), strict=False)
    kept = [(name, column) for name, column in zip(header, columns, strict=False) if name or any(column)]
    names = [name for name, _ in kept]
    for name, count in Counter(filter(None, names)).items():
        if count > 1:
            raise _refusal(f"line {header_line} names the column {quoted(name)} {count} times.")
    return Cells(names, [column for _, column in kept], [line for line, _ in body], separator, notices)


def _refusal(reason: str) -> SetupError:
    return SetupError("data.path", reason)


def _read_text(path: Path) -> str:
    import chardet

    if path.stat().st_size > MOST_BYTES:
        raise _refusal(f"the file is larger than the limit of {MOST_BYTES // 10**6} MB.")
    raw = path.read_bytes()
    encoding = chardet.detect(raw, include_encodings=_ENCODINGS, max_bytes=MOST_BYTES)["encoding"]
    try:
        text = raw.decode(encoding or "utf-8")
    except UnicodeError:
        raise _refusal("the file is not a text table. Save it as CSV, in UTF-8.") from None
    if "\0" in text:
        raise _refusal("the file holds NUL bytes, so it is not a text table. Save it as CSV.")
    return text.removeprefix("\ufeff")


def _separator(text: str) -> str:
    import clevercsv

    sample = "\n".join(line for line in text[:100_000].splitlines()[:_SAMPLE_LINES] if line.strip())
    dialect = clevercsv.Detector().detect(sample, delimiters=[",", ";", "\t", "|"]) if sample else None
    return (dialect and dialect.delimiter) or ","


def _rows(text: str, separator: str) -> list[Row]:
    """The rows that hold anything, each with the line on which it starts."""
    reader = csv.reader(
        io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True, strict=True
    )
    rows: list[Row] = []
    line = 1
    try:
        for raw in reader:
            if len(raw) > MOST_COLUMNS or len(rows) > MOST_ROWS:
                raise _refusal(
                    f"the table is past the limit of {MOST_ROWS:,} rows or {MOST_COLUMNS:,} columns."
                )
            cells = list(map(tidy, raw))
            if any(cells) and not cells[0].startswith("```"):
                rows.append((line, cells))
            line = reader.line_num + 1
    except csv.Error as error:
        raise _refusal(f"line {line} has a stray or unclosed quotation mark ({error}).") from None
    if not rows:
        raise _refusal("the file is empty.")
    return rows


def _filled_width(cells: list[str]) -> int:
    return max(place for place, cell in enumerate(cells, 1) if cell)


def _header_position(rows: list[Row]) -> int:
    """The first row that is about as full as the table. Titles and notes above it fill fewer cells."""
    sample = [cells for _, cells in rows[:_SAMPLE_LINES]]
    usual = Counter(sum(map(bool, cells)) for cells in reversed(sample)).most_common(1)[0][0]
    for position, cells in enumerate(sample):
        filled = sum(map(bool, cells))
        names_all_but_row_labels = not cells[0] and filled == usual - 1 > 1
        is_comment = cells[0].startswith(("# ", "sep=")) and filled != usual
        if not is_comment and (filled >= usual or names_all_but_row_labels or filled > max(2, usual * 0.6)):
            return position
    return 0


def _is_summary(body: list[Row]) -> bool:
    """Whether the last row opens with a word such as "Total" that its column has nowhere else."""
    place, word = next((place, cell) for place, cell in enumerate(body[-1][1]) if cell)
    if len(body) < 3 or word.casefold().rstrip(":") not in _SUMMARY_WORDS:
        return False
    return all(cells[place : place + 1] != [word] for _, cells in body[:-1])
