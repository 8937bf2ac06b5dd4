"""The columns of a Parquet file, as the text that a CSV of it would hold."""

import re
from collections import Counter
from typing import Any

from engine.data.readers import unpacking
from engine.data.readers.cells import Cells
from engine.data.readers.progress import Interrupted, report_progress
from engine.data.readers.rows import Dialect, check_size, refusal, tidy
from engine.messages import Notice, SetupError, quoted

# Few, because the size of a batch is known only once it has been unpacked.
_BATCH_ROWS = 256
_PANDAS_INDEX = re.compile(r"__index_level_\d+__")
_THREE_DECIMALS = re.compile(r"\.\d{3}$", re.MULTILINE)


def is_parquet(content: bytes) -> bool:
    """The second test tells it from a text whose first column is called PAR1."""
    return content.startswith(b"PAR1") and (content.endswith(b"PAR1") or b"\0" in content[:1000])


def read_parquet(content: bytes, given: Dialect) -> Cells:
    """A row's line is its number, from 1."""
    try:
        return _cells(content, _count_rows(content), "," if given.decimal == "comma" else ".")
    except (SetupError, KeyboardInterrupt, Interrupted):
        raise
    except BaseException:  # A panic in the reader is no Exception.
        raise refusal("the Parquet file is damaged, cut off or encrypted.") from None


def _batches(content: bytes) -> Any:
    from arro3 import io

    return io.read_parquet(content, batch_size=_BATCH_ROWS)


def _count_rows(content: bytes) -> int:
    """A quick first pass, which refuses a table past the limits before any of it becomes text."""
    batches, rows, size = _batches(content), 0, 0
    check_size(0, len(batches.schema))
    for batch in batches:
        report_progress(0)
        rows += batch.num_rows
        check_size(rows, batch.num_columns)
        # These kinds of column share one buffer among their batches, so they are measured as text later.
        size += sum(array.nbytes for array in batch.columns if not _is_shared(array.type))
        _check_unpacked(size)
    if not rows:
        raise refusal("the file has column names but no rows.")
    return rows


def _is_shared(kind: Any) -> bool:
    from arro3.core import DataType

    tests = (DataType.is_dictionary, DataType.is_string_view, DataType.is_binary_view, DataType.is_nested)
    return any(test(kind) for test in tests)


def _check_unpacked(size: int) -> None:
    if size > (most := unpacking.MAX_UNPACKED_BYTES):
        raise refusal(f"the Parquet file unpacks to more than the limit of {most // 10**6} MB.")


def _cells(content: bytes, rows: int, decimal_mark: str) -> Cells:
    batches, done, size = _batches(content), 0, 0
    names = ["" if _PANDAS_INDEX.fullmatch(name) else tidy(name) for name in batches.schema.names]
    for name, count in Counter(filter(None, names)).items():
        if count > 1:
            raise refusal(f"the file names the column {quoted(name)} {count} times.")
    chunks: dict[int, list[str]] = {place: [] for place in range(len(names))}
    for batch in batches:
        report_progress(done / rows)
        done += batch.num_rows
        for place in list(chunks):
            if (text := _text(batch.column(place), decimal_mark)) is None:
                del chunks[place]
            else:
                chunks[place].append(text)
                _check_unpacked(size := size + len(text))
    if not chunks:
        raise refusal("no column holds numbers, dates or text.")
    notices = tuple(
        Notice("nested-column", f"{quoted(name)} holds lists, records or bytes, so it is left out.", name)
        for place, name in enumerate(names)
        if place not in chunks
    )
    columns = ["\n".join(texts) for texts in chunks.values()]
    return Cells([names[place] for place in chunks], columns, list(range(1, rows + 1)), 0, notices)


def _text(array: Any, decimal_mark: str) -> str | None:
    """None if the values are not single numbers, dates or texts."""
    from arro3.core import DataType

    if DataType.is_dictionary(array.type):
        array = array.cast(array.type.value_type)
    kind = array.type
    if DataType.is_nested(kind):
        return None
    if DataType.is_timestamp(kind):
        # As UTC, which needs no table of time zones.
        array = array.cast(DataType.int64()).cast(DataType.timestamp(kind.time_unit))
    try:
        strings = array.cast(DataType.large_string())
    except Exception:  # The library has no narrower class for a cast that it lacks.
        return None
    # Bytes that are not text come back as nulls.
    if strings.null_count > array.null_count and not DataType.is_null(kind):
        return None
    cells = [cell or "" for cell in strings.to_pylist()]
    if not DataType.is_numeric(kind):
        return "\n".join(map(tidy, cells))
    # With a fourth decimal, 1.234 cannot be taken for a thousand and more.
    return _THREE_DECIMALS.sub(r"\g<0>0", "\n".join(cells)).replace(".", decimal_mark)
