"""From the findings of a diagnosis to what to do. docs/diagnosis.md gives the rules in words."""

from dataclasses import dataclass

from engine.labs.diagnose.findings import Change, Findings
from engine.stats.verdict import MIN_UNITS

# Shares of the loss: a gain that is worth having, and one too large to wave aside while it is unproven.
WORTH, _LARGE = 0.05, 0.2
# A model that leaves this much of the trivial model's loss has found little to go on.
_LITTLE_SIGNAL = 0.9


@dataclass(frozen=True)
class Decision:
    """`best` is the best remedy that is a clear gain or, with none, the best one.

    `has_unused_rows` says that the curve still falls, but on a sample that is a small part of the table.
    """

    code: str
    best: Change | None
    has_unused_rows: bool

    @classmethod
    def of(cls, found: Findings) -> "Decision":
        models, scale = [change for change in found.metric_changes if change.model], found.metric_scale
        # The shares are of squared errors, so an RMSE gives the same advice as the MSE.
        root = 1 / found.metric.power
        worth, large = (1 - (1 - share) ** root for share in (WORTH, _LARGE))
        best = next((change for change in models if change.is_gain), models[0] if models else None)
        model_helps = best is not None and best.is_gain and -best.change >= worth * scale
        curve = found.leader_curve(found.metric) if model_helps else found.metric_curve
        doubled, folds = found.forecasts(curve)[2], found.study.folds
        is_falling = -doubled.change >= worth and curve.test[-1] > found.negligible * (
            found.metric == found.squared
        )
        has_unused_rows = 2 * folds.rows < folds.table_rows
        rows_help = is_falling and not has_unused_rows
        left = found.metric_error + min([0, *(change.change for change in models)])
        if folds.unit_count < MIN_UNITS:
            code = "unclear"
        elif found.verdict.name == "no-signal" or (
            left > _LITTLE_SIGNAL**root * found.metric_means["baseline"] and not (model_helps or is_falling)
        ):
            code = "better-features"
        elif model_helps or rows_help:
            code = "more-data" if not model_helps else "both" if rows_help else "change-model"
        else:
            code = "unclear" if models and -models[0].change >= large * scale else "keep"
        return cls(code, best, has_unused_rows and -found.doubled(curve).change >= worth)
