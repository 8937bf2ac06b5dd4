"""From the findings of a diagnosis to what to do. docs/diagnosis.md gives the rules in words."""

from dataclasses import dataclass

from engine.labs.diagnose.findings import Change, Findings
from engine.messages import Notice
from engine.stats.verdict import MIN_UNITS, WORTH

# A model that leaves this much of the trivial model's loss has found little to go on,
_LITTLE_SIGNAL = 0.9
# unless its score is this many times the trivial one, as an average precision on rare classes may be.
_REAL_LIFT = 1.5
# The normal quantile of a one-sided 90% bound.
_ONE_SIDED = 1.2816
# More rows lead an unproven model only if they promise this many times its gain.
_ROWS_LEAD = 2
# An unproven model that takes this share off the error leads even where the data drifts.
_FAR_BETTER = 0.2


@dataclass(frozen=True)
class Decision:
    """`best` is the best remedy, or a clear gain that is nearly as good. `proven` is the best clear gain.

    `is_contender` if `best` would be worth having but may be chance. `possible` is the largest gain, as a
    loss, that is worth having and was not ruled out. `has_unused_rows` says that the curve still falls, but
    on a sample that is a small part of the table. `question` is a fault of the table that comes first.
    """

    code: str
    best: Change | None
    proven: Change | None
    is_contender: bool
    possible: float
    has_unused_rows: bool
    question: Notice | None

    @property
    def advised(self) -> Change | None:
        """The other model that the headline says to take, or to try."""
        is_to_try = self.is_contender and self.code in ("unclear", "more-data", "new-data")
        return self.best if self.proven or is_to_try else None

    @classmethod
    def of(cls, found: Findings) -> "Decision":
        sane, folds = found.contenders(found.metric_means), found.study.folds
        models = [change for change in found.metric_changes if change.remedy in sane]
        # The share is of a squared error, so an RMSE gives the same advice as the MSE.
        share = 1 - (1 - WORTH) ** (1 / found.metric.power)
        worth = share * found.metric_scale
        proven = next((change for change in models if change.is_gain), None)
        best = (
            proven if proven and proven.change - models[0].change <= worth / 2 else next(iter(models), None)
        )
        model_helps = proven is not None and -proven.change >= worth
        is_contender = best is not None and not best.is_gain and -best.change >= worth
        # One that looks clearly worse has a wide interval only from its own wild folds.
        bounds = [_ONE_SIDED * change.error - change.change for change in models if change.change < worth]
        possible = max([0, *(bound for bound in bounds if bound >= worth)])
        curve = found.leader_curve(found.metric) if model_helps else found.metric_curve
        by_rows = -found.forecasts(curve)[2].change
        is_falling = by_rows >= share and curve.test[-1] > found.negligible * (found.metric == found.squared)
        has_unused_rows = 2 * folds.rows < folds.table_rows
        rows_help = is_falling and not has_unused_rows and found.verdict.name not in ("drift", "shift")
        question = next((notice for notice in found.study.notices if notice.question), None)
        if question:
            code = "check-data"
        elif folds.unit_count < MIN_UNITS:
            code = "unclear"
        elif model_helps and found.verdict.name != "no-signal":
            code = "both" if rows_help else "change-model"
        elif found.verdict.name in ("drift", "shift"):
            is_far_better = is_contender and best and -best.change >= _FAR_BETTER * found.metric_error
            code = "unclear" if is_far_better else "new-data"
        elif found.verdict.name == "no-signal" or (
            _has_little_signal(found, best) and not (is_falling or is_contender)
        ):
            code = "better-features"
        elif rows_help and not (
            is_contender and best and by_rows * found.metric_error < -_ROWS_LEAD * best.change
        ):
            code = "more-data"
        else:
            code = "unclear" if possible or folds.table.texts else "keep"
        is_unused = has_unused_rows and -found.doubled(curve).change >= share
        return cls(code, best, proven if model_helps else None, is_contender, possible, is_unused, question)


def _has_little_signal(found: Findings, best: Change | None) -> bool:
    left, trivial = found.metric_error + min(0, best.change if best else 0), found.metric_means["baseline"]
    metric = found.metric
    if (
        metric.is_score
        and found.study.task.classes
        and metric.shown(left) >= _REAL_LIFT * metric.shown(trivial) > 0
    ):
        return False
    return left > _LITTLE_SIGNAL ** (1 / metric.power) * trivial
