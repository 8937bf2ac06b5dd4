"""The columns of a Parquet file, and writing one. Numbers and dates keep their type."""

import io
import json
from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np

from engine.data.readers import unpacking
from engine.data.readers.cells import Cells, Typed, as_text
from engine.data.readers.progress import Interrupted, report_progress
from engine.data.readers.rows import check_size, refusal, tidy
from engine.data.years import LAST_DAY, years_of
from engine.messages import Notice, SetupError, quoted

# Few, because the size of a batch is known only once it has been unpacked.
_BATCH_ROWS = 256
# Marks a file of ours. It lists what each column's numbers stand for: dates, or its categories.
_OURS = "bvlab"
# 9999-12-31 does not fit in the nanoseconds of Spark's timestamps, and arrives as one of these days.
_WRAPPED = np.datetime64("1816-03-29"), np.datetime64("1816-03-31")


def is_parquet(content: bytes) -> bool:
    """The second test tells it from a text whose first column is called PAR1."""
    return content.startswith(b"PAR1") and (content.endswith(b"PAR1") or b"\0" in content[:1000])


def read_parquet(content: bytes) -> Cells:
    """A row's line is its number, from 1."""
    try:
        return _cells(_table(content))
    except (SetupError, KeyboardInterrupt, Interrupted):
        raise
    except BaseException:  # A panic in the reader is no Exception.
        raise refusal("the Parquet file is damaged, cut off or encrypted.") from None


def parquet_bytes(columns: Mapping[str, Typed]) -> bytes:
    """A file from which `read_parquet` gives exactly these columns."""
    from arro3 import core
    from arro3 import io as arrow_io

    arrays: Any = {
        name: core.Array.from_numpy(np.ascontiguousarray(each.values)) for name, each in columns.items()
    }
    kinds, file = json.dumps([each[1:] for each in columns.values()]), io.BytesIO()
    arrow_io.write_parquet(
        core.Table.from_pydict(arrays, metadata={_OURS: kinds}), file, compression="snappy"
    )
    return file.getvalue()


def _table(content: bytes) -> Any:
    """Refuses one past the limits before all of it is in memory."""
    from arro3 import core
    from arro3 import io as arrow_io

    reader, batches, rows, size = arrow_io.read_parquet(content, batch_size=_BATCH_ROWS), [], 0, 0
    schema, kind = reader.schema, core.DataType
    # These kinds of column share one buffer among their batches, so they are measured as text later.
    shared = (kind.is_dictionary, kind.is_string_view, kind.is_binary_view, kind.is_nested)
    measured = [place for place, each in enumerate(schema.types) if not any(test(each) for test in shared)]
    for batch in reader:
        report_progress(0)
        check_size(rows := rows + batch.num_rows, batch.num_columns)
        _check_unpacked(size := size + sum(batch.column(place).nbytes for place in measured))
        batches.append(batch)
    if not rows:
        raise refusal("the file has column names but no rows.")
    return core.Table.from_batches(batches, schema=schema)


def _check_unpacked(size: int) -> None:
    if size > (most := unpacking.MAX_UNPACKED_BYTES):
        raise refusal(f"the Parquet file unpacks to more than the limit of {most // 10**6} MB.")


def _cells(table: Any) -> Cells:
    notes = table.schema.metadata_str
    ours, index = (
        json.loads(notes.get(_OURS, "[]")),
        json.loads(notes.get("pandas", "{}")).get("index_columns", ()),
    )
    names, texts, typed, indexes, notices = list[str](), list[str](), dict[int, Typed](), set(), []
    for place, name in enumerate(table.column_names):
        report_progress(place / table.num_columns)
        column = table.column(place)
        found = _own(column, *ours[place]) if ours else _typed(column) or _text(column, sum(map(len, texts)))
        if found is None:
            text = f"{quoted(name)} holds lists, records or bytes, so it is left out."
            notices.append(Notice("nested-column", text, name))
            continue
        is_unnamed = name.startswith("__index_level_")
        typed |= {len(names): found} if isinstance(found, Typed) else {}
        indexes |= {len(names)} if is_unnamed or name in index else set()
        names.append("" if is_unnamed else tidy(name))
        texts.append(found if isinstance(found, str) else "")
    if not names:
        raise refusal("no column holds numbers, dates or text.")
    for name, count in Counter(filter(None, names)).items():
        if count > 1:
            raise refusal(f"the file names the column {quoted(name)} {count} times.")
    return Cells(names, texts, range(1, table.num_rows + 1), 0, tuple(notices), typed, frozenset(indexes))


def _own(column: Any, categories: list[str] | None, is_date: bool) -> Typed:
    values = _numbers(column).astype(float)
    known = values[~np.isnan(values)]
    if np.isinf(known).any() or (categories is not None and not np.isin(known, range(len(categories))).all()):
        raise ValueError("its numbers are not those that were written")
    return Typed(values, None if categories is None else tuple(map(str, categories)), bool(is_date))


def _typed(column: Any) -> Typed | None:
    """None for words, and for whole numbers so long that they may be dates or codes."""
    from arro3.core import DataType

    kind = column.type
    if DataType.is_timestamp(kind) or DataType.is_date(kind):
        # As UTC, which needs no table of time zones.
        unit = kind.time_unit or ("D" if DataType.is_date32(kind) else "ms")
        counts = _numbers(column.cast(DataType.int32() if unit == "D" else DataType.int64()))
        moments = np.nan_to_num(counts).astype(np.int64).astype(f"datetime64[{unit}]")
        is_wrapped = (unit == "ns") & (moments >= _WRAPPED[0]) & (moments < _WRAPPED[1])
        return Typed(np.where(is_wrapped, LAST_DAY, years_of(moments)) + 0 * counts, is_date=True)
    if not DataType.is_numeric(kind):
        return None
    values = _numbers(column)
    known = np.abs(values[~np.isnan(values)])
    is_long = known.max(initial=0) > 1e100 or (np.median(np.r_[known, 0]) >= 1e5 and not (known % 1).any())
    return None if is_long else Typed(values)


def _numbers(column: Any) -> Any:
    from arro3.core import DataType

    chunks = column.cast(DataType.float64()).chunks
    return np.concatenate([np.array(c.to_pylist(), float) if c.null_count else c.to_numpy() for c in chunks])


def _text(column: Any, size: int) -> str | None:
    """None if the values are not single numbers or texts. `size` is that of the texts before it."""
    from arro3.core import DataType

    texts: list[str] = []
    for chunk in column.chunks:
        plain = chunk.cast(chunk.type.value_type) if DataType.is_dictionary(chunk.type) else chunk
        try:
            strings = plain.cast(DataType.large_string())
        except Exception:  # The library has no narrower class for a cast that it lacks.
            return None
        # Bytes that are not text come back as nulls.
        is_bytes = strings.null_count > plain.null_count and not DataType.is_null(plain.type)
        if is_bytes or DataType.is_nested(plain.type):
            return None
        cells = [cell or "" for cell in strings.to_pylist()]
        texts.append(
            as_text([c.removesuffix(".0") for c in cells] if DataType.is_numeric(plain.type) else cells)
        )
        _check_unpacked(size := size + len(texts[-1]))
    return "\n".join(texts)
