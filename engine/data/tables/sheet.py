"""A table's typed columns, from a file or from the built-in examples."""

from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import compress
from typing import Any

from engine.data.readers.archives import unpacked
from engine.data.readers.cells import Cells, read_cells
from engine.data.readers.delimited import read_delimited
from engine.data.readers.encodings import encoding_notice, is_legacy, sample_words
from engine.data.readers.layout import summary_notice
from engine.data.readers.parquet import is_parquet, read_parquet
from engine.data.readers.progress import phase, report_progress
from engine.data.readers.rows import Dialect, tidy
from engine.data.readers.snapshot import Snapshot
from engine.data.readers.workbook import is_workbook, read_workbook
from engine.data.tables.cache import TableCache
from engine.data.tables.columns import Column, find_name
from engine.data.tables.inference import typed_columns
from engine.data.tables.missing import cells_by_place, without_values
from engine.data.tables.sparse import SparseRows
from engine.data.tables.suspects import with_codes_settled
from engine.data.tables.totals import total_rows
from engine.messages import Notice, SetupError, listed, quoted, suggestion
from engine.task import TrainTest

EXAMPLE_PREFIX = "example:"
# Each of scikit-learn's bundled tables, and the name given to its target.
EXAMPLE_TARGETS = {
    "diabetes": "progression",
    "breast-cancer": "diagnosis",
    "wine": "cultivar",
    "iris": "species",
}


@dataclass(frozen=True, eq=False)
class Sheet:
    """`dialect` is how the file turned out to be written. `sheets` are all those of its workbook."""

    columns: tuple[Column, ...]
    notices: tuple[Notice, ...] = ()
    dialect: Dialect = field(default_factory=Dialect)
    sheets: tuple[str, ...] = ()
    # Cells that show whether the encoding is right, if it was guessed or chosen.
    sample: tuple[str, ...] = ()
    # What the user's own model gets: a "pandas" or "polars" frame, an "array", a lone "series" or "sparse".
    form: str = "pandas"
    # Those of a splitter from Python.
    splits: tuple[TrainTest, ...] = ()
    # That of a pandas frame.
    index: Any = None
    sparse: SparseRows | None = None

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in reversed(self.columns)}

    def column(self, name: str, key: str) -> Column:
        """The column with this name, in any letter case. `key` is the setting that asked for it."""
        try:
            return self._by_name.get(tidy(name)) or self.columns[find_name(name, self.names, key)]
        except SetupError as error:
            # The name may be in the file, garbled by a wrong guess or on the header's other line.
            codes = ("assumed-header", *["assumed-encoding"] * (not name.isascii()))
            guesses = (notice.text for notice in self.notices if notice.code in codes)
            raise SetupError(key, " ".join([error.reason, *guesses])) from None


class UnreadableSheet(SetupError):
    """Another sheet of the same workbook may do."""

    sheets: tuple[str, ...] = ()


SHEETS: TableCache[Sheet] = TableCache(lambda sheet: sum(len(column.values) for column in sheet.columns))


def read_sheet(snapshot: Snapshot, given: Dialect) -> Sheet:
    """Raises SetupError."""
    return SHEETS.get((snapshot.digest, given), lambda: _read(snapshot.content, given))


def _read(content: bytes, given: Dialect) -> Sheet:
    report_progress(0)
    with phase(0, 0.4):
        cells, written, sheets = cells_of(unpacked(content), given)
    notices = list(cells.notices)
    with phase(0.4, 1):
        columns, found = typed_columns(cells, given, written.separator)
    # A Parquet file, which has no header line, is written by a program and holds no totals.
    if written.header is not None and (is_total := total_rows(columns)).any():
        notices.insert(0, summary_notice(*compress(cells.lines, is_total)))
        columns, found = typed_columns(cells.without(is_total.tolist()), given, written.separator)
    if given.sheet is None and len(sheets) > 1:
        others = listed((quoted(name) for name in sheets if name != written.sheet), 4)
        text = f"The sheet {quoted(written.sheet or '')} is read. The workbook also has {others}."
        notices.insert(0, Notice("assumed-sheet", text, for_others=text.partition(" The workbook")[0]))
    encoding = written.encoding or "ascii"
    sample = sample_words([*cells.names, *cells.columns]) if given.encoding or is_legacy(encoding) else ()
    if is_legacy(encoding) and not given.encoding:
        notices.insert(0, encoding_notice(encoding, sample))
    dialect = replace(written, decimal=found.decimal, dates=found.dates)
    return Sheet(tuple(with_codes_settled(columns, given)), tuple(notices), dialect, sheets, sample)


def cells_of(content: bytes, given: Dialect) -> tuple[Cells, Dialect, tuple[str, ...]]:
    """The cells, how the file is written, and the names of its sheets."""
    if is_parquet(content):
        return read_parquet(content), Dialect(), ()
    source = (read_workbook if is_workbook(content) else read_delimited)(content, given)
    try:
        cells = read_cells(source.rows, given.header)
    except SetupError as error:
        if len(source.sheets) < 2:
            raise
        fault = UnreadableSheet(
            error.key, f"in the sheet {quoted(source.dialect.sheet or '')}, {error.reason}"
        )
        fault.sheets = source.sheets
        raise fault from None
    return cells, replace(source.dialect, header=cells.header_line), source.sheets


@lru_cache
def example_sheet(name: str, given: Dialect) -> Sheet:
    from sklearn import datasets

    if name not in EXAMPLE_TARGETS:
        raise SetupError(
            "data.path", f"there is no example {quoted(name)}. {suggestion(name, EXAMPLE_TARGETS)}"
        )
    load = getattr(datasets, "load_" + name.replace("-", "_"))
    table = load(scaled=False) if name == "diabetes" else load()
    features = [Column(str(title), x) for title, x in zip(table.feature_names, table.data.T, strict=True)]
    classes = tuple(map(str, table.target_names)) if "target_names" in table else None
    sheet = Sheet((*features, Column(EXAMPLE_TARGETS[name], table.target.astype(float), classes)))
    return corrected(sheet, given)


def corrected(sheet: Sheet, given: Dialect) -> Sheet:
    """The user's types and missing values, for columns that were never text."""
    chosen = {sheet.column(name, "data.categorical").name for name in given.categorical}
    missing = cells_by_place(given.missing_values, sheet.names, "data.missing_values")
    kept = cells_by_place(given.not_missing, sheet.names, "data.not_missing")
    columns = map(without_values, sheet.columns, missing, kept)
    return replace(
        sheet,
        columns=tuple(column.as_categories() if column.name in chosen else column for column in columns),
    )
