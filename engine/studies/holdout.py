"""The study behind Classifier: scores for rows whose class is known."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.data.classes import CLASS_NAMES, PLANE_TASK, ClassesData
from engine.data.labels import Labels
from engine.data.scores import ScoredRows, ScoresData
from engine.data.table import Dataset, TableData
from engine.messages import Notice, SetupError, quoted
from engine.models import Model
from engine.models.fitting import model_seed, predict
from engine.stats.draws import stratified_holdout
from engine.stats.roc import Roc, auc_interval, roc_curve
from engine.studies.errors import require_finite
from engine.task import Flags, Floats, Integers, Task

_SURFACE_CELLS = 140


@dataclass(frozen=True, eq=False)
class Surface:
    """The score over a plane of two features, row by row, and where the scored rows lie in it."""

    xs: Floats
    ys: Floats
    scores: Floats
    points: Floats
    names: tuple[str, ...]
    true_probability: Floats | None = None


@dataclass(frozen=True, eq=False)
class Scored:
    scores: Floats
    is_positive: Flags
    negative: str
    positive: str
    score_name: str
    roc: Roc
    auc_interval: tuple[float, float] | None
    notices: tuple[Notice, ...]
    trained_on: int | None = None
    surface: Surface | None = None
    best_roc: Roc | None = None

    @classmethod
    def of(
        cls, scores: Floats, codes: Integers, names: tuple[str, ...], positive: int, **more: Any
    ) -> "Scored":
        """One class against the rest."""
        is_positive = codes == positive
        return cls(
            scores,
            is_positive,
            names[1 - positive] if len(names) == 2 else f"not {names[positive]}",
            names[positive],
            roc=roc_curve(scores, is_positive),
            auc_interval=auc_interval(scores, is_positive),
            **more,
        )


class _SingleRun:
    """A study of one run, which is its own summary."""

    runs = 1

    class _Tally:
        def add(self, runs: range, trial: Scored) -> None:
            self._scored = trial

        def summary(self) -> Scored:
            return self._scored

    def tally(self) -> "_Tally":
        return self._Tally()


@dataclass(frozen=True)
class GivenScores(_SingleRun):
    rows: ScoredRows
    batch = 1

    def trial(self, runs: range) -> Scored:
        rows, labels = self.rows, self.rows.labels
        return Scored.of(
            rows.scores,
            labels.codes,
            labels.names,
            rows.positive,
            score_name=rows.column,
            notices=rows.notices,
        )


@dataclass(frozen=True)
class HoldoutStudy(_SingleRun):
    source: ClassesData | Dataset
    model: Model
    share: float
    seed: int
    batch = 0

    def table(self) -> Dataset:
        if isinstance(self.source, Dataset):
            return self.source
        x, y = self.source.sample(self.seed, 0, self.source.n)
        labels = Labels(y, CLASS_NAMES)
        return Dataset(x, y.astype(float), ("x₁", "x₂"), (None, None), "class", PLANE_TASK, labels, 1, ())

    def split(self) -> tuple[Dataset, Labels, Integers, Integers]:
        """Raises SetupError unless both sides can have positives and negatives."""
        table = self.table()
        if table.labels is None:
            raise SetupError(
                "data.target",
                f"{quoted(table.target)} is a quantity. Choose a target that holds classes.",
            )
        train, held = stratified_holdout(table.labels.codes, self.share, self.seed)
        if len(np.unique(table.labels.codes[held] == table.positive)) < 2:
            key = "data.positive" if table is self.source else "data.n"
            raise SetupError(key, "two rows of the positive class and two of another are needed.")
        return table, table.labels, train, held

    def trained_on(self) -> tuple[Task, int]:
        table, _, train, _ = self.split()
        return table.task, len(train)

    def trial(self, runs: range) -> Scored:
        table, labels, train, held = self.split()
        truth = self.source if isinstance(self.source, ClassesData) else None
        axes = _surface_axes(table, truth)
        grid = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2) if axes else table.x[:0]
        query = np.vstack([table.x[held], grid])
        fitted = predict(
            [self.model], table.task, table.x[train], table.y[train], query, model_seed(self.seed, 0)
        )
        scores, on_grid = np.split(require_finite(fitted)[0, :, table.positive], [len(held)])
        probability = truth.plane(_SURFACE_CELLS).probability if truth else None
        return Scored.of(
            scores,
            labels.codes[held],
            labels.names,
            table.positive,
            score_name=f"score: estimated P({labels.names[table.positive]})",
            notices=table.notices,
            trained_on=len(train),
            surface=Surface(*axes, on_grid, table.x[held], table.features, probability) if axes else None,
            best_roc=truth.best_roc() if truth else None,
        )


def _surface_axes(table: Dataset, truth: ClassesData | None) -> tuple[Floats, Floats] | None:
    if truth:
        plane = truth.plane(_SURFACE_CELLS)
        return plane.xs, plane.ys
    if (table.task.numeric, table.task.categorical) != (2, 0) or np.isnan(table.x).all(axis=0).any():
        return None
    low, high = np.nanmin(table.x, axis=0), np.nanmax(table.x, axis=0)
    margin = np.where(high > low, (high - low) / 15, 1)
    xs, ys = np.linspace(low - margin, high + margin, _SURFACE_CELLS).T
    return xs, ys


def _given(data: ScoresData, model: Model, share: float, seed: int) -> GivenScores:
    return GivenScores(data.load())


def _on_table(data: TableData, model: Model, share: float, seed: int) -> HoldoutStudy:
    return HoldoutStudy(data.load(), model, share, seed)


SCORING_STUDIES: dict[str, Callable[[Any, Model, float, int], HoldoutStudy | GivenScores]] = {
    "classes": HoldoutStudy,
    "table": _on_table,
    "scores": _given,
}
