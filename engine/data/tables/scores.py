"""A file of true labels and the scores that some classifier gave them."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Literal, Self

from engine.data.base import Data, FormHints
from engine.data.content import ByContent
from engine.data.labels import Labels
from engine.data.tables.cache import TableCache
from engine.data.tables.columns import Column
from engine.data.tables.file import FileData, complete_rows
from engine.data.tables.identifiers import is_identifier
from engine.data.tables.sheet import Sheet
from engine.messages import Notice, SetupError, listed, quoted
from engine.settings import setting
from engine.task import Floats

MAX_SCORE_COLUMNS = 8


@dataclass(frozen=True, eq=False)
class ScoredRows(ByContent):
    scores: dict[str, Floats]
    labels: Labels
    positive: int
    notices: tuple[Notice, ...]


_SCORED_ROWS: TableCache[ScoredRows] = TableCache(lambda rows: sum(map(len, rows.scores.values())))


class ScoresData(FileData):
    kind: Literal["scores"] = "scores"
    noun = "a file of scores"

    target: str | None = setting(
        None, "Labels", "The column of true classes", editor="option", unset="choose one", defines="problem"
    )
    scores: tuple[str, ...] | None = setting(
        None,
        "Scores",
        "Columns of scores, higher for the positive class, to be compared",
        editor="options",
        unset="the only number column",
        defines="problem",
    )

    def load(self) -> ScoredRows:
        return self.prepared(_SCORED_ROWS, _scored_rows)

    def follow(self, old: Data) -> Self:
        is_relabelled = isinstance(old, ScoresData) and old.path == self.path and old.target != self.target
        return self.changed(positive=None) if is_relabelled else self

    def hints(self) -> FormHints:
        numeric = {c.name: c.name for c in self.read().columns if c.categories is None}
        hints = super().hints() | FormHints({"data.scores": numeric})
        with suppress(SetupError):
            rows = self.load()
            hints |= FormHints(
                {"data.positive": {name: name for name in rows.labels.names}},
                {"data.positive": rows.labels.names[rows.positive], "data.scores": list(rows.scores)},
            )
        return hints


def score_candidates(sheet: Sheet, target: Column) -> list[Column]:
    return [
        c
        for c in sheet.columns
        if c is not target and c.categories is None and not (c.is_date or is_identifier(c))
    ]


def _scored_rows(data: ScoresData, sheet: Sheet) -> ScoredRows:
    target = data.target_column(sheet)
    if data.scores is None:
        chosen = score_candidates(sheet, target)
        if len(chosen) > 1:
            raise SetupError(
                "data.scores", f"a column is needed. Choose from {listed(c.name for c in chosen)}."
            )
    else:
        chosen = [sheet.column(name, "data.scores") for name in data.scores]
    if not chosen:
        raise SetupError("data.scores", "a column of numbers is needed beside the labels.")
    if len(chosen) > MAX_SCORE_COLUMNS:
        raise SetupError("data.scores", f"at most {MAX_SCORE_COLUMNS} columns can be compared.")
    for column in chosen:
        if column.usable().categories is not None or column is target:
            raise SetupError("data.scores", f"{quoted(column.name)} is not a column of scores.")
    rows, dropped = complete_rows([target, *chosen], "no label or no score")
    labels = target.labels(rows)
    positive = labels.positive(data.positive)
    notices = [*sheet.notices, *dropped, *(n for column in (target, *chosen) for n in column.notices)]
    if data.positive is None and not labels.has_evident_positive:
        text = (
            f"High scores are taken to mean {quoted(labels.names[positive])}. Set the positive class if not."
        )
        notices.append(Notice("assumed-positive", text, target.name))
    return ScoredRows({c.name: c.values[rows] for c in chosen}, labels, positive, tuple(notices))
