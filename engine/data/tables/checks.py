"""Things about a table that make a cross-validated error look better than it will be in use."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from engine.data.dataset import Dataset
from engine.data.tables.cache import TableCache
from engine.data.tables.columns import Column
from engine.data.tables.identifiers import is_subject
from engine.data.tables.sheet import Sheet
from engine.data.tables.table import TableData
from engine.data.tables.table_settings import ROW_ORDER
from engine.messages import Fix, Notice, counted, listed, quoted
from engine.task import Floats, Integers

_MAX_SAMPLED = 5_000
_MIN_ROWS = 20
# A column gives the target away when it leaves less than this share of it unexplained.
_LEAK = 0.01
_EXACT_SUM = 1e-6
_RARE_ROWS = 10
_FORWARD = "Train on the past"
_TIME_NAME = re.compile(
    r"(^|[\W_])(year|yr|date|day|week|month|time|timestamp|period)($|[\W_])", re.IGNORECASE
)


@dataclass(frozen=True)
class FailedCheck:
    """`edit` cures the problem, and `action` is its button. Until it is applied, a verdict is suspect."""

    notice: Notice
    action: str = ""
    edit: dict[str, Any] | None = field(default=None, hash=False)


_CHECKED: TableCache[tuple[FailedCheck, ...]] = TableCache(len)


def check_table(data: TableData) -> tuple[FailedCheck, ...]:
    return data.prepared(_CHECKED, _failed_checks)


def _failed_checks(data: TableData, sheet: Sheet) -> tuple[FailedCheck, ...]:
    table = data.load().without_test_file
    others = [c for c in sheet.columns if c.name != table.target and not c.fault]
    if table.rows < _MIN_ROWS:
        return (*_suspect_codes(table), *_rare_classes(table))
    return (
        *_suspect_codes(table),
        *_leaks(table),
        *(() if table.has_set_splits or data.test else _subjects(others, table)),
        *(() if table.has_set_splits or data.test else _time_order(others, table)),
        *_rare_classes(table),
        *_extremes(table),
    )


def _suspect_codes(table: Dataset) -> Iterator[FailedCheck]:
    for notice in table.notices:
        if notice.code == "suspect-code" and notice.fix:
            yield FailedCheck(notice, notice.fix.label, dict(notice.fix.changes))


def _leaks(table: Dataset) -> Iterator[FailedCheck]:
    # In random order, so that ties do not inherit the order of a sorted file.
    rows = np.random.default_rng(0).permutation(table.rows)[:_MAX_SAMPLED]
    x, y = table.x[rows], table.y[rows]
    target = y if table.labels else _ranks(y)
    alone = [
        name for name, feature in zip(table.features, x.T, strict=True) if _determines(feature, target, table)
    ]
    together = [] if table.labels else _exact_sum(x[:, : table.task.numeric], y, table.features)
    # With one term of a sum left out, the others would still give most of the target away.
    for names in filter(None, [together, *([name] for name in alone if name not in together)]):
        give, how, them, are = (
            ("give", "together they predict", "them", "they are")
            if names[1:]
            else ("gives", "alone it predicts", "it", "it is")
        )
        text = (
            f"{listed(map(quoted, names), 4)} {give} the target away: {how} {quoted(table.target)} almost "
            f"exactly. Leave {them} out unless {are} known before the outcome."
        )
        rest = tuple(feature for feature in table.features if feature not in names)
        yield FailedCheck(
            Notice("leaking-column", text, names[0]),
            f"Leave {them} out",
            {"data.features": rest} if rest else None,
        )


def _determines(feature: Floats, target: Floats, table: Dataset) -> bool:
    """Whether rows that are neighbours in the feature have nearly the same target."""
    order = feature.argsort(kind="stable")
    steps = np.diff(target[order])
    if table.labels:
        shares = np.bincount(target.astype(np.intp)) / len(target)
        # Even a perfect feature changes class once between each two.
        changes = np.count_nonzero(steps) - (np.count_nonzero(shares) - 1)
        return bool(changes < _LEAK * len(target) * (1 - shares @ shares))
    return bool(np.square(steps).mean() / 2 < (_LEAK + 6 / len(target) ** 2) * target.var())


def _exact_sum(x: Floats, y: Floats, names: tuple[str, ...]) -> list[str]:
    """The columns of which the target is a weighted sum, the weightiest first."""
    known = ~np.isnan(x).any(axis=1)
    if not 0 < 3 * x.shape[1] < known.sum() or not y[known].std():
        return []
    x, y = ((v[known] - v[known].mean(axis=0)) / np.maximum(v[known].std(axis=0), 1e-300) for v in (x, y))
    weights = np.linalg.lstsq(x, y)[0]
    if np.square(y - x @ weights).mean() > _EXACT_SUM:
        return []
    return [names[place] for place in np.argsort(-np.abs(weights)) if abs(weights[place]) > 1e-3]


def _subjects(columns: list[Column], table: Dataset) -> Iterator[FailedCheck]:
    for column in list(filter(is_subject, columns))[:1] if table.groups is None else ():
        text = (
            f"{quoted(column.name)} has {len(np.unique(column.present)):,} values in {len(column.present):,} "
            "rows. If the model is for new subjects, make this the group, or it is tested on ones it knows."
        )
        edit = {"data.group": column.name}
        yield FailedCheck(Notice("repeated-subjects", text, column.name), "Group by it", edit)


def _time_order(columns: list[Column], table: Dataset) -> Iterator[FailedCheck]:
    consequence = "Folds mix past and future, so the error on later rows may be higher."
    for column in columns:
        if not (column.is_date or (column.categories is None and _TIME_NAME.search(column.name))):
            continue
        steps = np.sign(np.diff(column.present))
        if np.count_nonzero(steps) > 2 and abs(steps.sum()) >= 0.96 * np.count_nonzero(steps):
            text = f"The rows are in order of {quoted(column.name)}. {consequence}"
            yield FailedCheck(Notice("time-order", text, column.name), _FORWARD, {"data.time": column.name})
            return
    if table.labels or _is_in_blocks(table.y):
        return
    # Neighbours are also alike in a file that is sorted by a feature or a group, which is harmless.
    sorters = [
        column for column in (*table.x.T, table.groups) if column is not None and _is_in_blocks(column)
    ]
    ranks = _ranks(table.y) - (table.rows - 1) / 2
    if not sorters and ranks[1:] @ ranks[:-1] / (ranks @ ranks) > max(0.5, 4 / np.sqrt(table.rows)):
        text = f"Neighbouring rows have similar targets, as if they were in order of time. {consequence}"
        yield FailedCheck(Notice("time-order", text), _FORWARD, {"data.time": ROW_ORDER})


def _is_in_blocks(values: Floats | Integers) -> bool:
    """Whether equal values stand together, as after sorting."""
    steps = np.diff(values)
    changes = np.count_nonzero(steps)
    if changes > len(values) / 2:
        return bool((steps >= 0).all() or (steps <= 0).all())
    return bool(0 < changes < len(np.unique(values)))


def _rare_classes(table: Dataset) -> Iterator[FailedCheck]:
    if table.labels is None:
        return
    counts = np.bincount(table.labels.codes, minlength=len(table.labels.names))
    least = max(_RARE_ROWS, min(100, table.rows / 10 / len(counts)))
    rare = [
        f"{quoted(name)} ({counted(count, 'row')})"
        for name, count in zip(table.labels.names, counts.tolist(), strict=True)
        if count < least
    ]
    if rare:
        text = f"Rare classes barely move the error, so the verdict says little about {listed(rare, 4)}."
        yield FailedCheck(Notice("rare-class", text, table.target))


def _extremes(table: Dataset) -> Iterator[FailedCheck]:
    squares, few = np.sort(np.square(table.y - np.median(table.y))), max(table.rows // 100, 1)
    if (
        not (table.labels or table.task.is_log)
        and (share := squares[-few:].sum() / max(squares.sum(), 1e-300)) > 0.5
    ):
        text = (
            f"{share:.0%} of the spread of {quoted(table.target)} comes from {counted(few, 'row')}, "
            "and so does the error. Check for slips, or predict its logarithm."
        )
        fix = Fix("Fit the logarithm", {"data.transform": "log"}) if table.y.min() > 0 else None
        yield FailedCheck(Notice("extreme-targets", text, table.target, fix))


def _ranks(values: Floats) -> Floats:
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (counts.cumsum() - (counts + 1) / 2)[codes]
