"""Arrays and frames from Python, as a table."""

import math
from calendar import isleap
from collections.abc import Hashable
from dataclasses import replace
from datetime import UTC
from decimal import Decimal
from functools import cached_property
from numbers import Real
from operator import methodcaller
from typing import Any
from uuid import uuid4

import numpy as np

from engine.data.readers.rows import MAX_CELLS, MAX_ROWS, Dialect, tidy
from engine.data.readers.snapshot import EMBEDDED, Snapshot
from engine.data.tables.columns import Column, as_file
from engine.data.tables.sheet import Sheet, corrected
from engine.data.tables.sparse import SparseRows
from engine.data.tables.suspects import with_codes_settled
from engine.data.years import years_of
from engine.messages import SetupError, quoted
from engine.task import Floats

_SECONDS = {"hour": 3600, "minute": 60, "second": 1, "microsecond": 1e-6}


class FrameSnapshot(Snapshot):
    """Columns that were never a file. A lesson or a copied command gets them as one."""

    def __init__(self, sheet: Sheet) -> None:
        token = uuid4().hex
        vars(self).update(path=f"{EMBEDDED}{token[:12]}/Your data", digest=token, columns=sheet)

    @property
    def has_splits(self) -> bool:
        return bool(vars(self)["columns"].splits)

    @property
    def is_wide_and_sparse(self) -> bool:
        sparse = vars(self)["columns"].sparse
        return bool(sparse and sparse.is_wide)

    @property
    def index(self) -> Any:
        """The frame's labels for its rows, or else their places from 0."""
        sheet = vars(self)["columns"]
        return np.arange(len(sheet.columns[0].values)) if sheet.index is None else sheet.index

    def sheet(self, given: Dialect) -> Sheet:
        sheet = corrected(vars(self)["columns"], given)
        return replace(sheet, columns=tuple(with_codes_settled(list(sheet.columns), given)))

    @cached_property
    def content(self) -> bytes:
        return as_file(vars(self)["columns"].columns)


def columns_of(table: Any) -> tuple[list[Column], str]:
    """The columns of X, and the form in which a model is to get them. Raises SetupError."""
    import narwhals

    if isinstance(table, SparseRows):
        named, form = table.named_columns(), "sparse"
    elif narwhals.dependencies.is_pandas_dataframe(table):
        named, form = [(name, table.iloc[:, place]) for place, name in enumerate(table.columns)], "pandas"
    elif narwhals.dependencies.is_polars_dataframe(table):
        named, form = [(series.name, series) for series in table], "polars"
    elif len((values := _vector(table, "X")).shape) == 1:
        named, form = [("x", values)], "series"
    else:
        named, form = [(f"x{place + 1}", series) for place, series in enumerate(values.T)], "array"
    if not named or len({name for name, _ in named}) < len(named):
        raise SetupError("X", "needs at least one column, and a different name for each.")
    if (rows := len(named[0][1])) > MAX_ROWS or rows * len(named) > MAX_CELLS:
        raise SetupError(
            "X", f"is past the limit of {MAX_ROWS:,} rows or {MAX_CELLS:,} cells. Give a sample of it."
        )
    columns: list[Column] = []
    for name, series in named:
        columns.append(_column(unused_name(str(name), columns), name, series, "X"))
    return columns, form


def column_of(given: Any, key: str, others: list[Column]) -> Column:
    """`key` is y, groups or time. Raises SetupError."""
    if getattr(given, "shape", ())[1:] == (1,):
        given = given.iloc[:, 0] if hasattr(given, "iloc") else given[:, 0]
    values = _vector(given, key)
    if len(values.shape) != 1 or len(values) != len(others[0].values):
        raise SetupError(
            key,
            f"needs one value for each of the {len(others[0].values):,} rows of X, and has the "
            f"shape {values.shape}.",
        )
    name = unused_name(str(getattr(given, "name", None) or key), others)
    return _column(name, name, values, key)


def unused_name(wanted: str, others: list[Column]) -> str:
    taken, name = {column.name.casefold() for column in others}, tidy(wanted) or "column"
    while name.casefold() in taken:
        name += "_"
    return name


def _vector(given: Any, key: str) -> Any:
    """A series as it is, and anything else as an array."""
    if hasattr(given, "to_list") and hasattr(given, "to_frame") and not hasattr(given, "get_loc"):
        return given
    if hasattr(given, "get_loc") or hasattr(given, "ordered"):
        import pandas

        # An index or a Categorical, whose type an array would lose.
        return pandas.Series(given)
    try:
        values = np.asarray(given)
    except ValueError:
        raise SetupError(key, "has rows of different lengths.") from None
    if values.ndim not in (1, 2):
        raise SetupError(
            key,
            f"must be a frame, a series or an array, not a {type(given).__name__} of shape {values.shape}.",
        )
    # numpy would turn the numbers of a mixed list into text.
    return np.array(given, dtype=object) if values.dtype.kind == "U" and isinstance(given, list) else values


def _column(name: str, native_name: Any, series: Any, key: str) -> Column:
    import narwhals

    if str(getattr(series, "dtype", "")).startswith("period"):
        starts = np.asarray(series.dt.start_time)
        return Column(name, years_of(starts), is_date=True, original=(native_name, series.copy()))
    if key == "time" and _is_ordered(series):
        codes = np.array(series.cat.codes if hasattr(series, "iloc") else series.to_physical(), float)
        return Column(name, np.where(codes < 0, np.nan, codes))
    if isinstance(series, np.ndarray):
        kept, is_labelled = series.copy(), False
        cells = series.astype("datetime64[us]") if series.dtype.kind == "M" else series
    else:
        kept, wrapped = (
            series.copy() if hasattr(series, "iloc") else series,
            narwhals.from_native(series, series_only=True),
        )
        is_labelled = wrapped.dtype in (narwhals.Categorical, narwhals.Enum)
        is_plain = wrapped.dtype.is_float() and not is_labelled
        cells = (
            np.array(wrapped.cast(narwhals.Float64).to_numpy(), dtype=float)
            if is_plain
            else _objects(wrapped)
        )
    numbers, is_date = (None, False) if is_labelled else _numbers(cells)
    if numbers is None:
        return _categories(name, cells.tolist(), (native_name, kept))
    if np.isinf(numbers).any():
        raise SetupError(
            key, f"{quoted(name)} has infinite values. Replace them, with NaN if they are missing."
        )
    return Column(name, numbers, is_date=is_date, original=(native_name, kept))


def _is_ordered(series: Any) -> bool:
    import narwhals

    return not isinstance(series, np.ndarray) and narwhals.is_ordered_categorical(
        narwhals.from_native(series, series_only=True)
    )


def _objects(series: Any) -> Any:
    cells = np.fromiter(series.to_list(), dtype=object, count=len(series))
    cells[series.is_null().to_numpy()] = None
    return cells


def _numbers(cells: Any) -> tuple[Floats | None, bool]:
    """None unless numbers tell every two different cells apart. Dates become years."""
    if cells.dtype.kind == "f":
        return cells.astype(float), False
    values = cells.tolist()
    known = [value for value in values if not _is_gap(value)]
    sample = {type(value): value for value in known}.values()
    is_date = bool(known) and all(hasattr(value, "toordinal") for value in sample)
    if is_date:
        convert: Any = _year
    elif all(hasattr(value, "total_seconds") for value in sample):
        convert = methodcaller("total_seconds")
    elif all(isinstance(value, Real | Decimal) and not isinstance(value, bool) for value in sample):
        convert = float
    else:
        return None, False
    distinct = {value: convert(value) for value in set(known)}
    if len(set(distinct.values())) < len(distinct):
        return None, False
    return np.array([np.nan if _is_gap(value) else distinct[value] for value in values]), is_date


def _year(moment: Any) -> float:
    if getattr(moment, "tzinfo", None):
        moment = moment.astimezone(UTC)
    clock = sum(getattr(moment, unit, 0) * seconds for unit, seconds in _SECONDS.items())
    return moment.year + (moment.timetuple().tm_yday - 1 + clock / 86_400) / (365 + isleap(moment.year))


def _categories(name: str, cells: list[Any], original: tuple[Any, Any]) -> Column:
    keys = [None if _is_gap(cell) else cell if isinstance(cell, Hashable) else repr(cell) for cell in cells]
    distinct: list[Any] = list(dict.fromkeys(key for key in keys if key is not None))
    try:
        distinct.sort()
    except TypeError:
        distinct.sort(key=repr)
    codes = {key: code for code, key in enumerate(distinct)}
    values = np.array([codes.get(key, np.nan) for key in keys], dtype=float)
    return Column(name, values, tuple(map(str, distinct)), original=original)


def _is_gap(value: Any) -> bool:
    return (
        value is None
        or (isinstance(value, float) and math.isnan(value))
        or type(value).__name__ in ("NAType", "NaTType")
    )
