"""A first guess at what a newly opened file holds, for the user to correct."""

import re

import numpy as np

from engine.data.tables.columns import MAX_CLASSES, Column
from engine.data.tables.file import FileData
from engine.data.tables.identifiers import is_identifier
from engine.data.tables.scores import MAX_SCORE_COLUMNS, ScoresData, score_candidates
from engine.data.tables.sheet import Sheet
from engine.data.tables.table import TableData
from engine.messages import SetupError

_TARGET_NAME = re.compile(r"y|y_true|target|labels?|class|outcome|response|truth|actual", re.IGNORECASE)
# Weaker hints, the stronger first.
_LIKELY_TARGETS = tuple(
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(^|[\W_])(target|label|outcome|response)($|[\W_])",
        r"^(is[\W_]?)?(survived|churn(ed)?|exited|attrition|default(ed)?|fraud|diagnosis|quality|species)$",
        r"^((sale|selling|house)[\W_]?)?(price|sales|charges|salary|revenue)$",
    )
)
_SCORE_NAME = re.compile(r"score|prob|pred|logit|^p$|^s$", re.IGNORECASE)
_DATE_NAME = re.compile(r"year|date|time(stamp)?", re.IGNORECASE)


def guess_data(path: str, as_scores: bool = False) -> FileData:
    """The result holds a snapshot of the file. Raises SetupError."""
    file = FileData(kind="", path=path).with_snapshot()
    sheet, snapshot = file.read(), file.snapshot
    columns = _informative(sheet)
    two_valued = [column for column in columns if len(np.unique(column.present)) == 2]
    if two_valued:
        labels = _named_target(two_valued) or two_valued[0]
        scores = score_candidates(sheet, labels)
        only_scores = len(scores) == len(columns) - 1 > 0 and all(_SCORE_NAME.search(c.name) for c in scores)
        if as_scores or (only_scores and _named_target([labels])) or (only_scores and len(scores) == 1):
            scores = _likeliest_scores(scores, labels)
            return ScoresData(
                path=path, snapshot=snapshot, target=labels.name, scores=tuple(c.name for c in scores)
            )
    if as_scores:
        return ScoresData(path=path, snapshot=snapshot, target=(_named_target(columns) or columns[0]).name)
    return TableData(path=path, snapshot=snapshot, target=guess_target(sheet))


def guess_target(sheet: Sheet) -> str:
    columns, last = _informative(sheet), sheet.columns[-1]
    # A table that ends in names or dates usually leads with what it is about.
    is_label = last not in columns or len(last.categories or ()) > MAX_CLASSES
    ends_in_bookkeeping = is_label or last.is_date or _DATE_NAME.fullmatch(last.name)
    first = next((column for column in columns if not column.is_date), columns[0])
    hinted = next((c for names in _LIKELY_TARGETS for c in reversed(columns) if names.search(c.name)), None)
    return (_named_target(columns) or hinted or (first if ends_in_bookkeeping else last)).name


def _informative(sheet: Sheet) -> list[Column]:
    columns = [c for c in sheet.columns if c.fault or (len(c.present) and not is_identifier(c))]
    if not columns:
        raise SetupError("data.path", "no column holds numbers or categories.")
    return columns


def _named_target(columns: list[Column]) -> Column | None:
    return next((column for column in columns if _TARGET_NAME.fullmatch(column.name)), None)


def _likeliest_scores(columns: list[Column], labels: Column) -> list[Column]:
    """Not the hard 0/1 predictions, nor the probability of the negative class."""
    classes = labels.labels(~np.isnan(labels.values))
    others = {name.casefold() for name in classes.names} - {classes.names[classes.positive(None)].casefold()}
    tests = (
        lambda column: len(np.unique(column.present)) > 2,
        lambda column: re.split(r"[\W_]+", column.name.casefold().rstrip(")]"))[-1] not in others,
    )
    for test in tests:
        columns = list(filter(test, columns)) or columns
    return [column for column in columns if _SCORE_NAME.search(column.name)][:MAX_SCORE_COLUMNS] or columns[
        :1
    ]
