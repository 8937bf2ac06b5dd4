"""The rows of a text file with a separator between its cells."""

import csv
import io
from collections.abc import Iterator

from engine.data.readers.progress import report_progress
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
_LINES_BETWEEN_REPORTS = 200


def read_delimited(content: bytes, given: Dialect) -> RawTable:
    encoding = given.encoding or _encoding(content)
    separator = given.separator or _separator(_lines(content, encoding, given))
    rows = _rows(_lines(content, encoding, given), SEPARATORS[separator])
    return RawTable(rows, Dialect(separator=separator, encoding=encoding))


def _encoding(content: bytes) -> str:
    import chardet

    options = [*ENCODINGS, "utf-8-sig"]
    return chardet.detect(content, include_encodings=options, max_bytes=MAX_BYTES)["encoding"] or "utf-8"


def _lines(content: bytes, encoding: str, given: Dialect) -> Iterator[str]:
    try:
        with io.TextIOWrapper(io.BytesIO(content), encoding) as file:
            for count, line in enumerate(file, 1):
                if count % _LINES_BETWEEN_REPORTS == 0:
                    report_progress(file.buffer.tell() / len(content))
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
