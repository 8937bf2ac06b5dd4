"""The rows of a text file with a separator between its cells."""

import csv
from collections.abc import Iterator
from pathlib import Path

from engine.data.readers.rows import MAX_BYTES, Dialect, RawTable, Row, refusal
from engine.messages import SetupError

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "space": " "}
# Detection chooses among these. Unrestricted, it misreads small files.
ENCODINGS = {
    "ascii": "Plain (ASCII)",
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western (Windows)",
    "cp1251": "Cyrillic (Windows)",
    "cp932": "Japanese (Windows)",
    "gb18030": "Chinese",
}
_SAMPLE_LINES = 60


def read_delimited(path: Path, given: Dialect) -> RawTable:
    encoding = given.encoding or _encoding(path)
    separator = given.separator or _separator(_lines(path, encoding, given))
    rows = _rows(_lines(path, encoding, given), SEPARATORS[separator])
    return RawTable(rows, Dialect(separator=separator, encoding=encoding))


def _encoding(path: Path) -> str:
    import chardet

    options = [*ENCODINGS, "utf-8-sig"]
    return (
        chardet.detect(path.read_bytes(), include_encodings=options, max_bytes=MAX_BYTES)["encoding"]
        or "utf-8"
    )


def _lines(path: Path, encoding: str, given: Dialect) -> Iterator[str]:
    try:
        with path.open(encoding=encoding) as file:
            for line in file:
                if "\0" in line:
                    raise refusal("the file holds NUL bytes, so it is not a text table. Save it as CSV.")
                yield line.removeprefix("\ufeff")
    except UnicodeError:
        if given.encoding:
            raise SetupError("data.encoding", f"the file is not text in {encoding}.") from None
        raise refusal("the file is not a text table or a workbook. Save it as CSV, in UTF-8.") from None


def _separator(lines: Iterator[str]) -> str:
    import clevercsv

    opening = "".join(line for line, _ in zip(lines, range(_SAMPLE_LINES), strict=False) if line.strip())
    sample = opening[:100_000].rstrip("\n")
    names = {mark: name for name, mark in SEPARATORS.items() if mark != " "}
    dialect = clevercsv.Detector().detect(sample, delimiters=list(names)) if sample else None
    return names.get((dialect and dialect.delimiter) or ",", "comma")


def _rows(lines: Iterator[str], separator: str) -> Iterator[Row]:
    """Each row with the line on which it starts."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise refusal(f"line {line} has a stray or unclosed quotation mark ({error}).") from None
