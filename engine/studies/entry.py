"""One model of a comparison on a table: the first stage of its diagnosis, with each row's loss."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

from engine.evaluation.folds import Fold
from engine.evaluation.metrics import Metric
from engine.studies.diagnosis import DiagnosisStudy
from engine.studies.evidence import OWN, Evidence, EvidenceAccumulator
from engine.task import Floats, Integers


@dataclass(frozen=True, eq=False)
class Entry(Evidence):
    # By the place of each fold that it could be fitted to.
    row_losses: dict[int, dict[Metric, Floats]]


class EntryStudy(DiagnosisStudy):
    """It has no remedies."""

    @cached_property
    def tasks(self) -> list[tuple[Hashable, int]]:
        return [(OWN, place) for place in range(len(self.folds.each))]

    @property
    def stages(self) -> tuple[int, ...]:
        return ()

    def accumulator(self) -> "_EntryAccumulator":
        return _EntryAccumulator(self.folds, self.heats, self.tasks)

    def _others(self, fold: Fold) -> Integers:
        return super()._others(fold) if self.folds.table.has_test_file else fold.test[:0]


class _EntryAccumulator(EvidenceAccumulator):
    def summary(self) -> Entry:
        return Entry(**vars(super().summary()), row_losses=self._losses[OWN])
