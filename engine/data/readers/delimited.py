"""The rows of a text file with a separator between its cells."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from engine.data.readers.encodings import DETECTED
from engine.data.readers.layout import NUMBER, SAMPLE_ROWS
from engine.data.readers.progress import report_progress
from engine.data.readers.quotes import swallows_rows
from engine.data.readers.rows import MAX_BYTES, Block, Dialect, RawTable, Row, check_size, refusal
from engine.messages import SetupError

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "space": " "}
_SAMPLE_SIZE = _BLOCK_SIZE = 100_000
# One number with spaces between its thousands is not two.
_TWO_NUMBERS = re.compile(r"(^|\s)[-+]?[\d.]+ +(?!\d{3}\b(?!\.))[-+]?[\d.]+($|\s)")
_QUOTED = re.compile(r'"[^"]*"')
_OTHER_FORMATS = {
    rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01\0": ("Stata", "export delimited, in Stata"),
    rb"\$FL[23]": ("SPSS", "File > Export > CSV Data, in SPSS"),
    rb"\0{12}\xc2\xea\x81\x60": ("SAS", "PROC EXPORT, in SAS"),
    rb"(?i)(\s*+%[^\n]*+)*+\s*+@relation\s": ("ARFF", "Save, as CSV, in Weka"),
}


def read_delimited(content: bytes, given: Dialect) -> RawTable:
    for start, (name, how) in _OTHER_FORMATS.items():
        if re.match(start, content):
            raise refusal(f"{name} files are not read. Convert this one to CSV with {how}.")
    encoding = given.encoding or _encoding(content)
    lines = _lines(content, encoding, given)
    separator = given.separator or _separator(lines)
    if (
        separator == "space"
        and lines[0].startswith("# ")
        and len(lines[0].split()) == len("".join(lines[1:2]).split()) + 1
    ):
        # numpy's savetxt writes its header as a comment.
        lines[0] = lines[0][2:]
    return RawTable(_rows(lines, SEPARATORS[separator]), Dialect(separator=separator, encoding=encoding))


def _encoding(content: bytes) -> str:
    import chardet

    found = chardet.detect(content, include_encodings=DETECTED, max_bytes=MAX_BYTES)
    return codecs.lookup(found["encoding"] or "utf-8").name


def _lines(content: bytes, encoding: str, given: Dialect) -> list[str]:
    try:
        text = io.TextIOWrapper(io.BytesIO(content), encoding).read()
    except UnicodeError:
        if given.encoding:
            raise SetupError("data.encoding", f"the file is not text in {encoding}.") from None
        raise refusal(
            "the file is not a text table or a workbook, or its encoding is not detected. "
            "Choose one (data.encoding), or save the file as CSV, in UTF-8."
        ) from None
    if "\0" in text:
        raise refusal("the file holds NUL bytes, so it is not a text table. Save it as CSV.")
    # Ten lines for each row leave room for empty ones. Many more would take gigabytes as a list.
    check_size(text.count("\n") // 10, 1)
    return text.replace("\ufeff", "").split("\n")


def _separator(lines: list[str]) -> str:
    import clevercsv

    first = [line for line in lines[:SAMPLE_ROWS] if line.strip()]
    # A very long line is most often one long cell. In a wide table, every line is long.
    opening = "\n".join([line for line in first if len(line.strip()) < _SAMPLE_SIZE] or first[:1])
    sample = opening[:_SAMPLE_SIZE].rstrip("\n")
    if sample.count('"') % 2:
        # The sample may end inside a long cell, whose commas would outvote the separator.
        sample = sample[: sample.rindex('"')].rpartition("\n")[0] or sample
    names = {mark: name for name, mark in SEPARATORS.items() if mark != " "}
    dialect = clevercsv.Detector().detect(sample, delimiters=list(names))
    mark = (dialect and dialect.delimiter) or ","
    return "space" if _is_lined_up(sample.split("\n"), mark) else names.get(mark, "comma")


def _is_lined_up(lines: list[str], mark: str) -> bool:
    """Whether it is spaces, and any tabs among them, that part the cells, where `mark` seemed to."""
    if re.fullmatch(r'"[^"]*"( "[^"]*")+', lines[0]):
        return True
    spaced, last = list(_parsed(lines, " ", False)), lines[len(lines) // 2 + 1 :]
    body, marked = list(_parsed(last, " ", False)), [_QUOTED.sub("a", line).split(mark) for line in last]
    if len({len(row) for row in body}) != 1 or not all(any(map(NUMBER.fullmatch, row)) for row in body):
        return False
    # R writes no heading over its row names.
    has_header = any(len(body[0]) - 1 <= len(row) > 1 and not NUMBER.fullmatch(row[-1]) for row in spaced)
    is_run_together = all(any(map(_TWO_NUMBERS.search, row)) for row in marked)
    if min(map(len, marked)) > 1:
        return mark == "\t" and has_header and is_run_together
    # Two columns could also be one of amounts with a unit, or with spaces between their thousands.
    return is_run_together or (has_header and len(body[0]) > 2 and len({row[-1] for row in body}) > 1)


def _rows(lines: list[str], separator: str) -> Iterator[Row | Block]:
    """Each with the line on which it starts. The last rows come singly, as they may be totals or notes."""
    # The module's own limit on a cell is 131,072 characters.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_BYTES))
    at, above, step = 0, list[str](), _BLOCK_SIZE * len(lines) // (sum(map(len, lines)) + len(lines)) + 1
    while at < len(lines):
        report_progress(at / len(lines))
        start, end = at, at + step
        if end < len(lines) - 2 * SAMPLE_ROWS and (columns := _columns(lines[at:end], separator)):
            yield Block(at + 1, columns)
            at, above = end, [column[-1] for column in columns]
            continue
        reader = _parsed((lines[place] + "\n" for place in range(start, len(lines))), separator)
        try:
            while at < end and (cells := next(reader, None)) is not None:
                line, at = at + 1, start + reader.line_num
                if at > line and swallows_rows(lines[line - 1 : at], cells, above, separator):
                    raise refusal(
                        f"line {line} has a stray quotation mark, which with the one on line {at} makes one "
                        "cell of the rows between. Remove or replace them."
                    )
                yield line, cells
                above = cells or above
        except csv.Error as error:
            raise refusal(f"line {at + 1} has a stray or unclosed quotation mark ({error}).") from None


def _columns(lines: list[str], separator: str) -> Sequence[Sequence[str]]:
    """Empty unless each line is a whole row, and all have as many cells."""
    if separator != " " and '"' not in (text := separator.join(lines)):
        width, cells = lines[0].count(separator) + 1, text.split(separator)
        is_even = all(line.count(separator) == width - 1 for line in lines)
        return [cells[place::width] for place in range(width)] if is_even else ()
    with suppress(csv.Error, ValueError):
        if len(rows := list(_parsed(lines, separator))) == len(lines):
            return list(zip(*rows, strict=True))
    return ()


def _parsed(lines: Iterable[str], separator: str, is_strict: bool = True) -> Any:
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=is_strict)
