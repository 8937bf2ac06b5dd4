"""A table's typed columns, from a file or from the built-in examples."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from engine.data.cells import read_cells, tidy
from engine.data.columns import Column, typed_columns
from engine.data.layout import summary_notice
from engine.messages import Notice, SetupError, quoted, suggestion

EXAMPLE_PREFIX = "example:"
# Each of scikit-learn's bundled tables, and the name given to its target.
EXAMPLE_TARGETS = {
    "diabetes": "progression",
    "breast-cancer": "diagnosis",
    "wine": "cultivar",
    "iris": "species",
}
_IDENTIFIER_NAME = re.compile(r"(?i:^(index|row|rownames|no\.?|#|unnamed: 0)$|(^|[ _.-])id$)|[a-z](Id|ID)$")


@dataclass(frozen=True, eq=False)
class Sheet:
    columns: tuple[Column, ...]
    notices: tuple[Notice, ...] = ()

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def column(self, name: str, key: str) -> Column:
        """The column with this name, in any letter case. `key` is the setting that asked for it."""
        wanted = tidy(name)
        found = [column for column in self.columns if column.name == wanted] or [
            column for column in self.columns if column.name.casefold() == wanted.casefold()
        ]
        if len(found) != 1:
            raise SetupError(key, f"there is no column {quoted(name)}. {suggestion(wanted, self.names)}")
        return found[0]


def is_identifier(column: Column) -> bool:
    """Whether a column names or numbers its rows, or is free text: nothing that a model should learn from."""
    present = column.present
    distinct = len(np.unique(present))
    if column.categories is not None:
        return distinct > max(len(present) / 2, 10)
    is_serial = distinct == len(present) > 2 and bool(np.all(present == np.round(present)))
    return is_serial and (not column.has_heading or bool(_IDENTIFIER_NAME.search(column.name)))


def open_sheet(path: str, decimal: str | None) -> Sheet:
    """Reads a file again only when it has changed."""
    if path.startswith(EXAMPLE_PREFIX):
        return _example(path.removeprefix(EXAMPLE_PREFIX))
    if not path:
        raise SetupError("data.path", "give the path of a CSV file, or an example such as example:iris.")
    try:
        file = Path(path).expanduser()
        status = file.stat()
        if not file.is_file():
            raise SetupError("data.path", f"{quoted(path)} is not a file.")
        return _read(file.resolve(), decimal, (status.st_mtime_ns, status.st_size))
    except (OSError, RuntimeError, ValueError) as error:
        cause = getattr(error, "strerror", None) or str(error)
        raise SetupError("data.path", f"cannot read {path}: {cause.lower()}.") from None


@lru_cache(maxsize=2)
def _read(file: Path, decimal: str | None, _version: tuple[int, int]) -> Sheet:
    cells = read_cells(file)
    columns = typed_columns(cells, decimal)
    if not _ends_in_sums(columns):
        return Sheet(tuple(columns), cells.notices)
    rest = replace(cells, columns=[column[:-1] for column in cells.columns], lines=cells.lines[:-1])
    return Sheet(tuple(typed_columns(rest, decimal)), (summary_notice(cells.lines[-1]), *cells.notices))


def _ends_in_sums(columns: list[Column]) -> bool:
    """Whether each number in the last row is the sum of those above it, as a spreadsheet's AutoSum leaves."""
    filled = [c.present for c in columns if c.categories is None and not np.isnan(c.values[-1])]
    if not all(
        len(values) > 4 and np.isclose(values[-1], values[:-1].sum(), rtol=1e-4, atol=0) for values in filled
    ):
        return False
    return any(abs(values[-1]) > 2 * np.abs(values[:-1]).max() for values in filled)


@lru_cache
def _example(name: str) -> Sheet:
    from sklearn import datasets

    if name not in EXAMPLE_TARGETS:
        raise SetupError(
            "data.path", f"there is no example {quoted(name)}. {suggestion(name, EXAMPLE_TARGETS)}"
        )
    load = getattr(datasets, "load_" + name.replace("-", "_"))
    table = load(scaled=False) if name == "diabetes" else load()
    features = [Column(str(title), x) for title, x in zip(table.feature_names, table.data.T, strict=True)]
    classes = tuple(map(str, table.target_names)) if "target_names" in table else None
    return Sheet((*features, Column(EXAMPLE_TARGETS[name], table.target.astype(float), classes)))
