"""A scikit-learn scorer, as a metric."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from engine.messages import SetupError
from engine.models.user.failure import UserCodeError, user_code
from engine.models.user.shipped import Shipped
from engine.stats.metrics import METRICS, Metric
from engine.task import Floats, Task

# The scorers that are one of our metrics, but for their sign.
_OURS = {
    "neg_mean_squared_error": "mse",
    "neg_root_mean_squared_error": "rmse",
    "neg_mean_absolute_error": "mae",
    "r2": "r2",
    "neg_log_loss": "log-loss",
    "roc_auc": "auc",
    "roc_auc_ovr": "auc",
    "average_precision": "average-precision",
}
_BLOCKS = 12


@dataclass(frozen=True)
class Scorer:
    """`sign` is −1 if the scorer negates an error. `methods` are those of a model that it may call."""

    function: Shipped
    name: str
    sign: int
    methods: tuple[str, ...]

    def metric(self, task: Task, y: Floats) -> Metric:
        """Its loss is counted from the score of perfect predictions for `y`. Raises SetupError."""
        scoring = _Scoring(self, task, 0)
        try:
            perfect = scoring.score(
                np.eye(task.classes)[y.astype(np.intp)] if task.classes else y[:, None], y
            )
        except UserCodeError as error:
            raise SetupError("metric", f"the scorer fails on this target: {error}") from error
        is_score = self.sign > 0
        needs: Any = (
            "ranking"
            if "decision_function" in self.methods
            else None
            if "predict" in self.methods
            else "probabilities"
        )
        scoring = replace(scoring, perfect=perfect if is_score else 0)
        return _ScorerMetric(
            "scorer",
            self.name,
            self.name,
            bool(task.classes),
            scoring,
            perfect if is_score else None,
            needs,
            False,
            scorer=self,
        )


def metric_settings(given: Any) -> dict[str, Any]:
    """The settings for one of our names, one of scikit-learn's, or a scorer. Raises SetupError."""
    from sklearn.metrics import get_scorer, get_scorer_names

    if isinstance(given, str):
        if given in METRICS or given not in get_scorer_names():
            return {"metric": given}
        given = get_scorer(given)
    if ours := next(
        (name for theirs, name in _OURS.items() if repr(get_scorer(theirs)) == repr(given)), None
    ):
        return {"metric": ours}
    if not callable(given) or (
        getattr(given, "__module__", "").startswith("sklearn.metrics") and not hasattr(given, "_sign")
    ):
        raise SetupError("metric", "give the name of a metric, or a scorer such as make_scorer(f1_score).")
    function, methods = getattr(given, "_score_func", given), getattr(given, "_response_method", "predict")
    name = (
        getattr(function, "__name__", "score")
        .removesuffix("_score")
        .replace("_", " ")
        .replace("<lambda>", "score")
    )
    methods = (methods,) if isinstance(methods, str) else tuple(methods)
    return {"scorer": Scorer(Shipped(given), name, getattr(given, "_sign", 1), methods)}


@dataclass(frozen=True)
class _Scoring:
    scorer: Scorer
    task: Task
    perfect: float

    def score(self, fitted: Floats, y: Floats) -> float:
        """The scorer gets the predictions as its X, and a stand-in for the model that hands them back."""
        from engine.models.user.stand_in import StandInClassifier, StandInRegressor

        task = self.task
        if task.classes:
            codes = np.arange(task.classes)
            labels: Any = task.as_given.targets(codes.astype(float)) if task.as_given else codes
            model, y = StandInClassifier(labels), labels[y.astype(np.intp)]
        with user_code():
            return float(self.scorer.function.value(model if task.classes else StandInRegressor(), fitted, y))

    def __call__(self, fitted: Floats, y: Floats, *_: object) -> Floats:
        """Rows get the jackknife pseudo-value of their block, scaled so that their spread gives its error."""
        if not np.ptp(y) and self.task.classes and self.scorer.methods != ("predict",):
            return np.full(len(y), np.nan)
        loss, count = self.perfect - self.score(fitted, y), min(_BLOCKS, len(y))
        blocks = np.arange(len(y)) % count
        if count < 3:
            return np.full(len(y), loss)
        scores = np.array([self._score_or_nan(fitted[blocks != b], y[blocks != b]) for b in range(count)])[
            blocks
        ]
        if np.isnan(scores).any():
            return np.full(len(y), loss)
        return loss + (scores - scores.mean()) * np.sqrt((count - 1) * (len(y) - 1))

    def _score_or_nan(self, fitted: Floats, y: Floats) -> float:
        try:
            return self.score(fitted, y)
        except UserCodeError:
            return np.nan


@dataclass(frozen=True)
class _ScorerMetric(Metric):
    scorer: Scorer = field(kw_only=True)

    def loss(self, fitted: Floats, y: Floats) -> float:
        assert isinstance(self.by_row, _Scoring)
        return self.by_row.perfect - self.by_row.score(fitted, y)

    def is_defined_on(self, y: Floats) -> bool:
        return self.needs is None or bool(np.ptp(y) > 0)
