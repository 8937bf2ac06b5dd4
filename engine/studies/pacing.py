"""How many runs of a study go together, and whether they need the worker processes."""

from collections.abc import Iterable
from dataclasses import dataclass

from engine.models.base import Model
from engine.models.batch import Cost
from engine.stats.draws import RUNS_PER_GENERATOR

# A batch in the simulation's thread cannot be interrupted, so this is the longest that an edit waits.
_LONGEST_IN_THREAD = 0.05
# A first batch that no others follow in that thread may be longer.
_LONGEST_FIRST = 0.08
# Leaves time to paint ten pictures a second, even on a slow machine.
_STACK_SECONDS = 0.02
_WORKER_SECONDS = 0.4
_MAX_STACKED = 2 * RUNS_PER_GENERATOR
MAX_VALUES = 1_500_000


@dataclass(frozen=True)
class Pace:
    """The default is that of a scikit-learn loop: one run at a time, in the workers."""

    # How many runs one numpy call takes, or 0 if the runs are not batched.
    batch: int = 0
    # Whether a batch is short enough for the simulation's thread.
    is_quick: bool = False
    # A limit on the runs in the workers at one time, if each needs much memory.
    max_at_once: int | None = None
    # If set, only the first batch is quick. The other runs go to the workers, this many at a time.
    later_batch: int = 0

    @property
    def worker_batch(self) -> int:
        return self.later_batch or self.batch or 1

    @classmethod
    def of(cls, models: Iterable[Model], cost: Cost, values: int) -> "Pace":
        """`cost` has runs for its rows, and each run leaves that many `values` in memory."""
        # Runs are drawn in blocks, and a batch that ends inside one draws it twice.
        in_one_block = min(RUNS_PER_GENERATOR, int(_LONGEST_IN_THREAD / 2 / cost.row))
        batch = max(1, min(max(cost.rows_at_once, in_one_block), MAX_VALUES // values))
        batch -= batch % RUNS_PER_GENERATOR if batch > RUNS_PER_GENERATOR else 0
        return cls(batch, is_quick(models, cost.seconds(batch)))

    @classmethod
    def of_stacks(cls, cost: Cost, values: int) -> "Pace":
        """As `of`, for dearer runs. A quick batch has the two runs that a first picture needs."""
        most = max(1, min(_MAX_STACKED, MAX_VALUES // values))
        worthwhile = min(most, max(1, int(_WORKER_SECONDS / cost.row)))
        # Where most of a short batch goes on the call itself, long ones are several times cheaper.
        later = worthwhile if cost.call > _STACK_SECONDS / 2 else 0
        if most < 2 or cost.seconds(2) > (_LONGEST_FIRST if later else _LONGEST_IN_THREAD):
            return cls(min(worthwhile, cost.rows_at_once))
        batch = min(most, RUNS_PER_GENERATOR, max(2, int((_STACK_SECONDS - cost.call) / cost.row)))
        return cls(batch, is_quick=True, later_batch=later)


def is_quick(models: Iterable[Model], seconds: float) -> bool:
    """Whether a batched step of that length may run in the simulation's thread."""
    return seconds <= _LONGEST_IN_THREAD and not any(model.may_stop_early for model in models)


ONE_QUICK_RUN = Pace(1, is_quick=True)
