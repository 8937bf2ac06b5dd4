"""Which remedies of a diagnosis get more folds: all but those clearly behind, and most of all a close one."""

from collections.abc import Sequence

from engine.evaluation.folds import Folds
from engine.evaluation.metrics import Metric
from engine.evaluation.scorers import ScorerMetric
from engine.models.remedies import Remedy
from engine.stats.verdict import WORTH
from engine.studies.evidence import OWN, Evidence

# How many remedies may get the spare folds.
CONTENDERS = 2
# Standard errors behind the leader.
_CLEARLY_BEHIND = 2
_SAFE_PLACES = 2


def heats(folds: Folds) -> int:
    """The folds that every remedy gets. Set splits differ in kind, so none of them stands for the rest."""
    count = len(folds.each)
    return count if folds.table.has_set_splits else min(count, 5 if count > 10 else 4 if count > 5 else 2)


def behind(evidence: Evidence, heats: int, metrics: Sequence[Metric]) -> frozenset[Remedy]:
    """Those clearly behind the leader in the first of the metrics, and near the top in none."""
    by_metric, kept = evidence.on_folds.get(heats, {}), set()
    if metrics[0] not in by_metric:
        return frozenset()
    models = [OWN, *evidence.remedies]
    for means in (by_metric[metric] for metric in metrics if metric in by_metric):
        kept.update(sorted(models, key=means.__getitem__)[:_SAFE_PLACES])
    squared = by_metric[metrics[0]]
    gaps = squared.of(models, less=min(models, key=squared.__getitem__))
    return frozenset(
        r for r in evidence.remedies if r not in kept and gaps[r] > _CLEARLY_BEHIND * gaps.error(r)
    )


def bests(evidence: Evidence, folds: int, metrics: Sequence[Metric]) -> dict[Metric, Remedy]:
    """In each metric, the best remedy of those that had all the folds, if it beats the model as set."""
    finalists = [remedy for remedy, count in evidence.fold_counts.items() if count >= folds]
    # The user's scorer has the first say, then the squared error, then the metrics that differ most from it.
    ordered = sorted(metrics, key=lambda m: (not isinstance(m, ScorerMetric), m != metrics[0], m.is_row_mean))
    found = {
        m: min([OWN, *finalists], key=evidence.means[m].__getitem__) for m in ordered if m in evidence.means
    }
    return {metric: best for metric, best in found.items() if isinstance(best, Remedy)}


def unproven(evidence: Evidence, bests: dict[Metric, Remedy], overlap: float) -> list[Remedy]:
    """The best remedies whose gain would be worth having, but could be chance."""
    found = []
    for metric, best in bests.items():
        changes = evidence.means[metric].of(evidence.remedies, less=OWN)
        margin = changes.joint_margins()[evidence.remedies.index(best)]
        is_large = -changes[best] >= WORTH * evidence.means[metric][OWN] / metric.power
        if is_large and changes[best] + margin >= 0 and not evidence.wins(best, metric, overlap):
            found.append(best)
    return list(dict.fromkeys(found))[:CONTENDERS]
