"""The wrong way to cross-validate: selecting features on all the rows, and only then splitting them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal, Self

import numpy as np

from engine.data.dataset import Dataset
from engine.models.base import Model
from engine.models.fitting import encoded_sample, predict
from engine.models.selection import ranked_features
from engine.stats.resampling import Split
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
    encoded: Floats
    encoded_grid: Floats
    ranking: Integers

    @classmethod
    def of(cls, table: Dataset, grid: Floats) -> Self:
        sample = encoded_sample(table.task, table.x, table.y, grid, 0)
        return cls(table, grid, sample.x, sample.query, ranked_features(sample.x, sample.y, table.task))

    def predict(
        self, models: Sequence[Model], split: Split, on_grid: bool, seed: int, is_for_ranking: bool
    ) -> Floats:
        """As `predict`, on the test rows and then the grid. A model that drops no column is unaffected."""
        task, found, points = self.table.task, [], slice(None if on_grid else 0)
        for select, group in groupby(models, lambda model: model.is_selecting(task) and model.select):
            alike = list(group)
            if select:
                columns = np.sort(self.ranking[:select])
                x, grid = self.encoded[:, columns], self.encoded_grid[points, columns]
            else:
                x, grid = self.table.x, self.grid[points]
            plain = [model.model_copy(update={"select": None}) for model in alike]
            rows = x[split.train], self.table.y[split.train], np.vstack([x[split.test], grid])
            found.append(predict(plain, alike[0].kept(task), *rows, seed, is_for_ranking))
        return np.concatenate(found)
