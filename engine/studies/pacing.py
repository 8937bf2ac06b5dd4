"""How many runs of a batched study go together, and whether that is quick enough for the window's thread."""

from collections.abc import Iterable
from dataclasses import dataclass

from engine.models import Model
from engine.models.batched.batch import Cost
from engine.stats.draws import RUNS_PER_GENERATOR

# A newer edit waits for the batch in hand.
_LONGEST_IN_THREAD = 0.05
MAX_VALUES = 1_500_000


@dataclass(frozen=True)
class Pace:
    """Study.batch and Study.is_slow. The default is that of a scikit-learn loop."""

    batch: int = 0
    is_slow: bool = True

    @classmethod
    def of(cls, models: Iterable[Model], cost: Cost, values: int) -> "Pace":
        """`cost` has runs for its rows, and each run leaves that many `values` in memory."""
        # Runs are drawn in blocks, and a batch that ends inside one draws it twice.
        in_one_block = min(RUNS_PER_GENERATOR, int(_LONGEST_IN_THREAD / 2 / cost.row))
        batch = max(1, min(max(cost.rows_at_once, in_one_block), MAX_VALUES // values))
        batch -= batch % RUNS_PER_GENERATOR if batch > RUNS_PER_GENERATOR else 0
        return cls(batch, not is_quick(models, cost.seconds(batch)))


def is_quick(models: Iterable[Model], seconds: float) -> bool:
    """Whether a batched step of that length may run in the window's thread."""
    return seconds <= _LONGEST_IN_THREAD and not any(model.may_stop_early for model in models)


class Paced:
    """For a study that works out its own pace."""

    @property
    def pace(self) -> Pace:
        raise NotImplementedError

    @property
    def batch(self) -> int:
        return self.pace.batch

    @property
    def is_slow(self) -> bool:
        return self.pace.is_slow
