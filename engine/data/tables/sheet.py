"""A table's typed columns, from a file or from the built-in examples."""

from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import compress
from pathlib import Path

import numpy as np

from engine.data.readers import rows
from engine.data.readers.cells import read_cells
from engine.data.readers.delimited import read_delimited
from engine.data.readers.layout import summary_notice
from engine.data.readers.rows import Dialect, refusal
from engine.data.readers.workbook import is_workbook, read_workbook
from engine.data.tables.columns import Column, find_name, typed_columns
from engine.data.tables.totals import total_rows
from engine.messages import Notice, SetupError, listed, quoted, suggestion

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

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def column(self, name: str, key: str) -> Column:
        """The column with this name, in any letter case. `key` is the setting that asked for it."""
        return self.columns[find_name(name, self.names, key)]


class UnreadableSheet(SetupError):
    """Another sheet of the same workbook may do."""

    sheets: tuple[str, ...] = ()


def open_sheet(path: str, given: Dialect) -> Sheet:
    """Reads a file again only when it has changed."""
    if path.startswith(EXAMPLE_PREFIX):
        return _example(path.removeprefix(EXAMPLE_PREFIX), given.categorical)
    if not path:
        raise refusal("give the path of a table, or an example such as example:iris.")
    try:
        file = Path(path).expanduser()
        status = file.stat()
        if not file.is_file():
            raise refusal(f"{quoted(path)} is not a file.")
        if status.st_size > rows.MAX_BYTES:
            raise refusal(f"the file is larger than the limit of {rows.MAX_BYTES // 10**6} MB.")
        return _read(file.resolve(), given, (status.st_mtime_ns, status.st_size))
    except (OSError, RuntimeError, ValueError) as error:
        cause = getattr(error, "strerror", None) or str(error)
        raise refusal(f"cannot read {path}: {cause.lower()}.") from None


@lru_cache(maxsize=2)
def _read(file: Path, given: Dialect, _version: tuple[int, int]) -> Sheet:
    source = (read_workbook if is_workbook(file) else read_delimited)(file, given)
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
    notices = list(cells.notices)
    columns, found = typed_columns(cells, given, source.dialect.separator)
    if (is_total := total_rows(columns)).any():
        notices.insert(0, summary_notice(*compress(cells.lines, is_total)))
        columns, found = typed_columns(cells.without(is_total.tolist()), given, source.dialect.separator)
    if given.sheet is None and len(source.sheets) > 1:
        others = listed((quoted(name) for name in source.sheets if name != source.dialect.sheet), 4)
        text = f"The sheet {quoted(source.dialect.sheet or '')} is read. The workbook also has {others}."
        notices.insert(0, Notice("assumed-sheet", text))
    dialect = replace(source.dialect, header=cells.header_line, decimal=found.decimal, dates=found.dates)
    return Sheet(tuple(columns), tuple(notices), dialect, source.sheets)


@lru_cache
def _example(name: str, categorical: tuple[str, ...]) -> Sheet:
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
    chosen = [sheet.column(name, "data.categorical") for name in categorical]
    return Sheet(tuple(_as_categories(column) if column in chosen else column for column in sheet.columns))


def _as_categories(column: Column) -> Column:
    levels, codes = np.unique(column.values, return_inverse=True)
    return Column(column.name, codes.astype(float), column.categories or tuple(f"{v:g}" for v in levels))
