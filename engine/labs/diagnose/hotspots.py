"""Where the error of a diagnosis is: in which rows, and in which ranges or categories of a column."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from engine.data.dataset import Dataset
from engine.data.tables.dates import date_texts
from engine.messages import counted, plain
from engine.stats.slices import Slice
from engine.studies.out_of_fold import OutOfFold

_MAX_ROWS = 10
_MAX_SLICES = 8
# A row stands out if it has this share of the error, and this many times the average.
_LARGE_SHARE, _LARGE_RATIO = 0.03, 25


@dataclass(frozen=True)
class WorstRow:
    """`row` counts from 1, below the header."""

    row: int
    actual: float | str
    predicted: float | str
    share: float

    @property
    def text(self) -> str:
        actual, predicted = (v if isinstance(v, str) else plain(v, 4) for v in (self.actual, self.predicted))
        return f"row {self.row:,}: {actual}, predicted {predicted}"


@dataclass(frozen=True, eq=False)
class Hotspots:
    """Errors are squared, or Brier scores. `loss` names them."""

    table: Dataset
    found: OutOfFold
    loss: str

    @cached_property
    def rows(self) -> list[WorstRow]:
        found, table = self.found, self.table
        total = max(float(found.losses.sum()), 1e-300)
        worst = np.argsort(-found.losses, kind="stable")[:_MAX_ROWS]
        return [
            WorstRow(
                int(table.row_numbers[found.rows[at]]), *self._values(at), float(found.losses[at]) / total
            )
            for at in worst.tolist()
        ]

    @property
    def slices(self) -> list[Slice]:
        return self.found.slices[:_MAX_SLICES]

    def name(self, found: Slice) -> str:
        column, categories = self.table.features[found.feature], self.table.categories[found.feature]
        if math.isnan(found.low):
            return f"{column} is missing"
        if categories:
            return f"{column} = {categories[int(found.low)]}"
        values = self.table.x[self.found.rows, found.feature]
        inside = values[(values >= found.low) & (values < found.high)]
        ends = np.array([inside.min(), inside.max()])
        low, high = date_texts(ends) if column in self.table.dates else map(plain, ends.tolist())
        if low == high:
            return f"{column} = {low}"
        if math.isinf(found.low) != math.isinf(found.high):
            return f"{column} ≤ {high}" if math.isinf(found.low) else f"{column} ≥ {low}"
        return f"{low} ≤ {column} ≤ {high}"

    @property
    def sentences(self) -> tuple[str, ...]:
        """Only what stands out."""
        tested = len(self.found.rows)
        few = [row for row in self.rows if row.share >= max(_LARGE_SHARE, _LARGE_RATIO / tested)]
        share, sentences = sum(row.share for row in few), []
        if share >= 0.1:
            verb = "holds" if len(few) == 1 else "hold"
            sentences.append(
                f"Just {counted(len(few), 'row')} of {tested:,} {verb} {share:.0%} of the {self.loss}."
            )
        for worst in self.slices[:1]:
            sentences.append(
                f"Where {self.name(worst)}, the {self.loss} is {ratio_text(worst)} that elsewhere."
            )
        return tuple(sentences)

    def to_json(self) -> dict[str, Any]:
        return {
            "worst_rows": [vars(row) for row in self.rows],
            "worse_slices": [
                {
                    "column": self.table.features[found.feature],
                    "where": self.name(found),
                    "rows": found.rows,
                    "error": found.loss,
                    "error_elsewhere": found.elsewhere,
                }
                for found in self.slices
            ],
            "slices_searched": self.found.searched,
        }

    def predictions(self, index: Any) -> list[dict[str, Any]]:
        """A record for each tested row. `index` has a frame's labels for its rows."""
        found, labels = self.found, self.table.labels
        names = None if index is None else index[self.table.places(found.rows)].tolist()
        medians = found.fitted.others.get("median")
        return [
            {
                "row": int(self.table.row_numbers[row]),
                **({} if names is None else {"index": names[at]}),
                "fold": int(found.folds[at]) + 1,
                **dict(zip(("actual", "predicted"), self._values(at), strict=True)),
                **(
                    {
                        f"P({name})": float(p)
                        for name, p in zip(labels.names, found.fitted.values[at], strict=True)
                    }
                    if labels
                    else {}
                ),
                **({} if medians is None else {"median": float(medians[at, 0])}),
                "squared_error": float(found.losses[at]),
            }
            for at, row in enumerate(found.rows.tolist())
        ]

    def _values(self, at: int) -> tuple[float | str, float | str]:
        actual, fitted, labels = self.table.y[self.found.rows[at]], self.found.fitted, self.table.labels
        if labels:
            return labels.names[int(actual)], labels.names[int(fitted["classes"][at].argmax())]
        return float(actual), float(fitted.values[at, 0])


def ratio_text(found: Slice) -> str:
    return (
        "over 1,000 times"
        if found.loss > 1000 * found.elsewhere
        else f"{plain(found.loss / found.elsewhere, 2)} times"
    )
