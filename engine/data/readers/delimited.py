"""The rows of a text file with a separator between its cells."""

import codecs
import csv
import io
from collections.abc import Iterator
from itertools import islice

from engine.data.readers.encodings import DETECTED
from engine.data.readers.progress import report_progress
from engine.data.readers.quotes import swallows_rows
from engine.data.readers.rows import MAX_BYTES, Dialect, RawTable, Row, refusal
from engine.messages import SetupError

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "space": " "}
_SAMPLE_LINES, _SAMPLE_SIZE = 60, 100_000
_LINES_BETWEEN_REPORTS = 200


def read_delimited(content: bytes, given: Dialect) -> RawTable:
    encoding = given.encoding or _encoding(content)
    separator = given.separator or _separator(_lines(content, encoding, given))
    rows = _rows(_lines(content, encoding, given), SEPARATORS[separator])
    return RawTable(rows, Dialect(separator=separator, encoding=encoding))


def _encoding(content: bytes) -> str:
    import chardet

    found = chardet.detect(content, include_encodings=DETECTED, max_bytes=MAX_BYTES)
    return codecs.lookup(found["encoding"] or "utf-8").name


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
        raise refusal(
            "the file is not a text table or a workbook, or its encoding is not detected. "
            "Choose one (data.encoding), or save the file as CSV, in UTF-8."
        ) from None


def _separator(lines: Iterator[str]) -> str:
    import clevercsv

    first = [line for line in islice(lines, _SAMPLE_LINES) if line.strip()]
    # A very long line is most often one long cell. In a wide table, every line is long.
    opening = "".join([line for line in first if len(line.strip()) < _SAMPLE_SIZE] or first[:1])
    sample = opening[:_SAMPLE_SIZE].rstrip("\n")
    if sample.count('"') % 2:
        # The sample may end inside a long cell, whose commas would outvote the separator.
        sample = sample[: sample.rindex('"')].rpartition("\n")[0] or sample
    names = {mark: name for name, mark in SEPARATORS.items() if mark != " "}
    dialect = clevercsv.Detector().detect(sample, delimiters=list(names)) if sample else None
    return names.get((dialect and dialect.delimiter) or ",", "comma")


def _rows(lines: Iterator[str], separator: str) -> Iterator[Row]:
    """Each row with the line on which it starts."""
    # The module's own limit on a cell is 131,072 characters.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_BYTES))
    taken: list[str] = []
    reader = csv.reader(_noted(lines, taken), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    above: list[str] = []
    try:
        for cells in reader:
            if len(taken) > 1 and swallows_rows(taken, cells, above, separator):
                raise refusal(
                    f"line {line} has a stray quotation mark, which with the one on line {reader.line_num} "
                    "makes one cell of the rows between. Remove or replace them."
                )
            yield line, cells
            line, above = reader.line_num + 1, cells or above
            taken.clear()
    except csv.Error as error:
        raise refusal(f"line {line} has a stray or unclosed quotation mark ({error}).") from None


def _noted(lines: Iterator[str], taken: list[str]) -> Iterator[str]:
    for line in lines:
        taken.append(line)
        yield line
