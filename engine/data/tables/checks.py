"""Faults of a table that the program cannot cure by itself."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from engine.data.dataset import Dataset
from engine.data.tables.table_settings import TableSettings
from engine.data.tables.terms import ranks
from engine.messages import Fix, Notice, counted, listed, quoted
from engine.task import Floats

_MAX_SAMPLED = 5_000
_MIN_ROWS = 20
# A column gives the target away when it leaves less than this share of it unexplained.
_LEAK = 0.01
_EXACT_SUM = 1e-6
_RARE_ROWS = 10


def leaks(table: Dataset, data: TableSettings) -> Iterator[Notice]:
    """A lone feature is what the user means to predict from, however well it does."""
    if len(table.features) < 2:
        return
    # In random order, so that ties do not inherit the order of a sorted file.
    rows = np.random.default_rng(0).permutation(table.rows)[:_MAX_SAMPLED]
    x, y = table.x[rows], table.y[rows]
    target = y if table.labels else ranks(y)
    alone = [
        name for name, feature in zip(table.features, x.T, strict=True) if _determines(feature, target, table)
    ]
    together = [] if table.labels else _exact_sum(x[:, : table.task.numeric], y, table.features)
    # With one term of a sum left out, the others would still give most of the target away.
    for names in filter(None, [together, *([name] for name in alone if name not in together)]):
        named = (" and ".join if len(names) == 2 else partial(listed, most=3))(map(quoted, names))
        give, how, them, are, they_are = (
            ("give", "together they predict", "them", "Are", "They are")
            if names[1:]
            else ("gives", "alone it predicts", "it", "Is", "It is")
        )
        known = data.overruling("leaking-column", f"{they_are} known before")
        can_leave = len(names) < len(table.features)
        yield Notice(
            "leaking-column",
            f"{named} {give} the target away: {how} {quoted(table.target)} almost exactly.",
            names[0],
            Fix(f"Leave {them} out", {"data.exclude": (*data.exclude, *names)}) if can_leave else known,
            f"{are} {named} known before the outcome?",
            known if can_leave else None,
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


def rare_classes(table: Dataset) -> Iterator[Notice]:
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
        yield Notice("rare-class", text, table.target)


def extreme_targets(table: Dataset) -> Iterator[Notice]:
    squares, few = np.sort(np.square(table.y - np.median(table.y))), max(table.rows // 100, 1)
    if (
        not (table.labels or table.task.is_log or table.rows < _MIN_ROWS)
        and (share := squares[-few:].sum() / max(squares.sum(), 1e-300)) > 0.5
    ):
        text = (
            f"{share:.0%} of the spread of {quoted(table.target)} comes from {counted(few, 'row')}, "
            "and so does the error. Check for slips, or predict its logarithm."
        )
        fix = Fix("Fit the logarithm", {"data.transform": "log"}) if table.y.min() > 0 else None
        yield Notice("extreme-targets", text, table.target, fix)
