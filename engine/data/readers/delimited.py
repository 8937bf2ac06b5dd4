"""The rows of a text file with a separator between its cells."""

import codecs
import csv
import io
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from engine.data.readers.encodings import DETECTED
from engine.data.readers.progress import report_progress
from engine.data.readers.quotes import swallows_rows
from engine.data.readers.rows import MAX_BYTES, Block, Dialect, RawTable, Row, refusal
from engine.messages import SetupError

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "space": " "}
_SAMPLE_LINES, _SAMPLE_SIZE = 60, 100_000
_BLOCK_CHARACTERS = 2**16


def read_delimited(content: bytes, given: Dialect) -> RawTable:
    encoding = given.encoding or _encoding(content)
    lines = chain.from_iterable(map(_lines, _texts(content, encoding, given)))
    separator = given.separator or _separator(lines)
    rows = _rows(_texts(content, encoding, given), SEPARATORS[separator])
    return RawTable(rows, Dialect(separator=separator, encoding=encoding))


def _encoding(content: bytes) -> str:
    import chardet

    found = chardet.detect(content, include_encodings=DETECTED, max_bytes=MAX_BYTES)
    return codecs.lookup(found["encoding"] or "utf-8").name


def _texts(content: bytes, encoding: str, given: Dialect) -> Iterator[str]:
    """The file in pieces of whole lines."""
    try:
        with io.TextIOWrapper(io.BytesIO(content), encoding) as file:
            while text := file.read(_BLOCK_CHARACTERS) + file.readline():
                report_progress(file.buffer.tell() / len(content))
                yield text
    except UnicodeError:
        if given.encoding:
            raise SetupError("data.encoding", f"the file is not text in {encoding}.") from None
        raise refusal(
            "the file is not a text table or a workbook, or its encoding is not detected. "
            "Choose one (data.encoding), or save the file as CSV, in UTF-8."
        ) from None


def _lines(text: str) -> Iterator[str]:
    for line in io.StringIO(text):
        if "\0" in line:
            raise refusal("the file holds NUL bytes, so it is not a text table. Save it as CSV.")
        yield line.removeprefix("\ufeff")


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


def _rows(texts: Iterator[str], separator: str) -> Iterator[Row | Block]:
    """Each row or block with the line on which it starts."""
    # The module's own limit on a cell is 131,072 characters.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_BYTES))
    line = 1
    above: list[str] = []
    for text in texts:
        if (block := _as_block(text, separator)) is not None:
            yield Block(line, block)
            line += block.count("\n") + 1
            above = next(_parsed([text.rstrip("\n").rpartition("\n")[2]], separator)) or above
            continue
        for cells, taken in _row_by_row(text, texts, separator, line):
            if len(taken) > 1 and swallows_rows(taken, cells, above, separator):
                raise refusal(
                    f"line {line} has a stray quotation mark, which with the one on line "
                    f"{line + len(taken) - 1} makes one cell of the rows between. Remove or replace them."
                )
            yield line, cells
            line, above = line + len(taken), cells or above


def _as_block(text: str, separator: str) -> str | None:
    """The text of a Block, or None unless each line is a sound row."""
    if "\0" in text or "\ufeff" in text:
        return None
    text = text.removesuffix("\n")
    if '"' not in text and separator != " ":
        return text.replace(separator, "\0")
    lines = text.split("\n")
    try:
        rows = list(map("\0".join, _parsed(lines, separator)))
    except csv.Error:
        return None
    return "\n".join(rows) if len(rows) == len(lines) else None


def _row_by_row(
    text: str, later: Iterator[str], separator: str, line: int
) -> Iterator[tuple[list[str], list[str]]]:
    """Each row's cells and lines. A row that runs past the end of `text` draws on the `later` ones."""
    waiting = deque(_lines(text))
    taken: list[str] = []

    def lines() -> Iterator[str]:
        while True:
            if not waiting:
                waiting.extend(_lines(next(later, "")))
            if not waiting:
                return
            taken.append(waiting.popleft())
            yield taken[-1]

    try:
        for cells in _parsed(lines(), separator):
            yield cells, taken
            line += len(taken)
            taken.clear()
            if not waiting:
                return
    except csv.Error as error:
        raise refusal(f"line {line} has a stray or unclosed quotation mark ({error}).") from None


def _parsed(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
