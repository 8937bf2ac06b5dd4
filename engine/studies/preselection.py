"""The wrong way to cross-validate: selecting features on all the rows, and only then splitting them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal, Self

import numpy as np

from engine.data.dataset import Dataset
from engine.evaluation.metrics import Metric
from engine.evaluation.scoring import Scored, fit_and_score
from engine.evaluation.splitters import Split
from engine.models.base import Model
from engine.models.fitting import encoded
from engine.models.sample import Responses, Sample
from engine.models.selection import ranked_features
from engine.task import Floats, Integers, Task

SelectOn = Literal["training-rows", "all-rows"]


def ways_to_select(models: Sequence[Model], task: Task) -> tuple[SelectOn, ...]:
    """The right way, and then the wrong way if it would make a difference."""
    is_selecting = any(model.is_selecting(task) for model in models)
    return ("training-rows", "all-rows") if is_selecting else ("training-rows",)


@dataclass(frozen=True, eq=False)
class Preselection:
    """A table's rows and an evaluation grid, as given and as encoded, and the columns ranked on all rows."""

    table: Dataset
    grid: Floats
    encoded: Sample
    ranking: Integers

    @classmethod
    def of(cls, table: Dataset, grid: Floats) -> Self:
        sample = encoded(Sample(table.x, table.y, grid, table.task, 0))
        return cls(table, grid, sample, ranked_features(sample.x, sample.y, table.task))

    def fit_and_score(
        self, models: Sequence[Model], split: Split, metric: Metric, seed: int, on_grid: bool
    ) -> Scored:
        """A model that drops no column is unaffected."""
        task, fits = self.table.task, []
        for select, group in groupby(models, lambda model: model.is_selecting(task) and model.select):
            alike, table, grid = list(group), self.table, self.grid
            if select:
                columns = np.sort(self.ranking[:select])
                table = replace(table, x=self.encoded.x[:, columns], task=alike[0].kept(task))
                grid = self.encoded.query[:, columns]
            plain = [model.model_copy(update={"select": None}) for model in alike]
            fits.append(fit_and_score(plain, table, split, [metric], seed, grid=grid if on_grid else None))
        return Scored(
            split,
            Responses.joined([fit.on_test for fit in fits], axis=0),
            Responses.joined([fit.on_grid for fit in fits], axis=0),
            {metric: np.concatenate([fit.losses[metric] for fit in fits])},
            {},
        )
