"""From a delimited text file to named columns of text."""

import csv
import io
import unicodedata
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from engine.data.layout import Row, header_position, is_data_row, is_footer, is_spaced, summary_notice
from engine.messages import Notice, SetupError, counted, quoted

MOST_BYTES = 200_000_000
MOST_ROWS = 1_000_000
MOST_COLUMNS = 2_000
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252", "cp1251", "cp932", "gb18030"]
_SAMPLE_LINES = 60
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}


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
    return " ".join(
        (text if text.isascii() else unicodedata.normalize("NFC", text).translate(_FULL_WIDTH)).split()
    )


def read_cells(path: Path) -> Cells:
    text = _read_text(path)
    separator = _separator(text)
    rows = _rows(text, separator)
    start = header_position(rows)
    (header_line, header), body = rows[start], rows[start + 1 :]
    if not body:
        raise _refusal("the file has column names but no rows.")
    if is_data_row(header, body):
        raise _refusal(f"line {header_line} holds data where the column names should be. Add a header row.")
    if len(header) == 1 and is_spaced(rows):
        raise _refusal("the cells seem to be separated by spaces. Save the file with commas or tabs.")
    repeats = [line for line, cells in body if cells == header]
    body = [row for row in body if row[1] != header] or body
    footer = []
    while is_footer(body, len(header)):
        footer.append(body.pop()[0])
    notices = tuple(summary_notice(line) for line in reversed(footer))
    if repeats:
        notices += (
            Notice(
                "dropped-rows", f"The header is repeated, first on line {repeats[0]}; repeats are left out."
            ),
        )
    if all(len(cells) == len(header) + 1 and cells[-1] for _, cells in body):
        # R writes no heading over its row names.
        header = ["", *header]
    width = _filled_width(header)
    for line, cells in body:
        if len(cells) < width or any(cells[len(header) :]):
            raise _refusal(
                f"line {line} has {counted(len(cells), 'cell')}, "
                f"but the header on line {header_line} has {len(header)}."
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
