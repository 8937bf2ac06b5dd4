"""A scikit-learn scorer, as a metric."""

import inspect
from copy import copy
from dataclasses import dataclass, field, replace
from operator import itemgetter
from typing import Any

import numpy as np

from engine.data.dataset import Dataset
from engine.evaluation.metrics import METRICS, Metric, squared_metric
from engine.messages import SetupError
from engine.models.sample import Responses
from engine.models.user.failure import UserCodeError, user_code
from engine.models.user.model import inputs_as_given, targets_as_given
from engine.models.user.shipped import Shipped
from engine.task import Floats, Integers

_BLOCKS = 12


@dataclass(frozen=True)
class Scorer:
    """`sign` is −1 if the scorer negates an error. `methods` are those of a model that it may call.

    `registered` is scikit-learn's name for it, if it was given by that.
    """

    function: Shipped
    name: str
    sign: int
    methods: tuple[str, ...]
    takes_weights: bool
    registered: str | None

    @property
    def twin(self) -> Metric | None:
        """Our metric of the same definition. It serves where a scorer cannot: on a truth, and in a lesson."""
        return next(
            (m for m in METRICS.values() if self.registered and m.scorer_name == self.registered), None
        )

    def metric(self, table: Dataset, is_positive_set: bool) -> Metric:
        """Its loss is counted from the score of perfect predictions. Raises SetupError."""
        if table.weights is not None and not self.takes_weights:
            raise SetupError("metric", "the rows have weights, and the scorer takes no sample_weight.")
        metric = ScorerMetric(
            *(("scorer", self.name, self.name) if self.twin is None else _names(self.twin)),
            squared_metric(table.labels).by_row,
            f"{'-' * (self.sign < 0)}metrics.get_scorer({self.registered!r})(pipeline, inputs, actual, "
            "sample_weight=weight)" * bool(self.registered),
            is_for_classes=bool(table.labels),
            reads="ranking"
            if "decision_function" in self.methods
            else "median"
            if "absolute" in self.name
            else "values",
            needs_probabilities=self.methods == ("predict_proba",),
            is_error=bool(self.twin and self.twin.is_error),
            is_row_mean=False,
            needs_variety=bool(table.labels) and "predict" not in self.methods,
            power=self.twin.power if self.twin else 1,
            positive=table.positive,
            scorer=self,
            is_positive_set=is_positive_set,
        )
        best = metric.best_score(table)
        return replace(metric, perfect=(best or 0) if self.sign > 0 else None, is_portable=best is not None)


def _names(metric: Metric) -> tuple[str, str, str]:
    return metric.name, metric.title, metric.short


def metric_settings(given: Any) -> dict[str, Any]:
    """The settings for one of our names, one of scikit-learn's, or a scorer. Raises SetupError."""
    from sklearn.metrics import get_scorer, get_scorer_names

    registered = given if isinstance(given, str) else None
    if registered is not None:
        if registered in METRICS or registered not in get_scorer_names():
            return {"metric": given}
        given = get_scorer(registered)
    if not callable(given) or (
        getattr(given, "__module__", "").startswith("sklearn.metrics") and not hasattr(given, "_sign")
    ):
        raise SetupError("metric", "give the name of a metric, or a scorer such as make_scorer(f1_score).")
    function, methods = getattr(given, "_score_func", given), getattr(given, "_response_method", "predict")
    name = getattr(function, "__name__", "score").removesuffix("_score").replace("<lambda>", "score")
    parameters = inspect.signature(function).parameters.values()
    scorer = Scorer(
        Shipped(given),
        name.replace("_", " "),
        getattr(given, "_sign", 1),
        (methods,) if isinstance(methods, str) else tuple(methods),
        any(each.name == "sample_weight" or each.kind == each.VAR_KEYWORD for each in parameters),
        registered,
    )
    return {"scorer": scorer}


@dataclass(frozen=True)
class ScorerMetric(Metric):
    """The scorer is called as by `cross_validate`, with the user's fitted model and the test rows as given.

    Any other model, such as a remedy, reaches it as a replay of its predictions.
    """

    scorer: Scorer = field(kw_only=True)
    is_positive_set: bool = field(kw_only=True)
    is_portable: bool = field(default=True, kw_only=True)

    @property
    def judges_any_model(self) -> bool:
        return self.is_portable

    def best_score(self, table: Dataset) -> float | None:
        """None if the scorer needs more of a model than its predictions. Raises SetupError."""
        everyone = np.arange(table.rows)
        exact = table.outputs(everyone)
        # A deviance refuses a prediction of exactly 0, so the second try is all but perfect.
        for predictions in (exact, exact + 1e-12 * (exact.mean(axis=0) - exact)):
            try:
                best = self._score(table, everyone, Responses(predictions), None)
                return best if np.isfinite(best) else None
            except UserCodeError as error:
                fault = error
        if isinstance(fault.__cause__, ValueError):
            raise SetupError("metric", f"the scorer fails on this target: {fault}") from fault
        return None

    def mean_losses(self, table: Dataset, rows: Integers, responses: Responses) -> Floats:
        estimators = responses.estimators or [None] * len(responses.values)
        scores = np.full(len(estimators), np.nan)
        for place, estimator in enumerate(estimators if self.is_defined_on(table.y[rows]) else ()):
            scores[place] = self._score(table, rows, responses.map(itemgetter(place)), estimator)
        return (self.perfect or 0) - np.where(np.isfinite(scores), scores, np.nan)

    def losses(self, table: Dataset, rows: Integers, responses: Responses) -> Floats:
        each = (responses.map(itemgetter(place)) for place in range(len(responses.values)))
        influence = np.array([self._influence(table, rows, own) for own in each])
        return self.mean_losses(table, rows, responses)[:, None] + influence

    def _influence(self, table: Dataset, rows: Integers, responses: Responses) -> Floats:
        """A jackknife over blocks of rows, scaled so that the spread over rows gives the standard error."""
        count = min(_BLOCKS, len(rows))
        blocks, none = np.arange(len(rows)) % count, np.zeros(len(rows))
        kept = [np.flatnonzero(blocks != block) for block in range(count)]
        if count < 3 or not all(self.is_defined_on(table.y[rows[places]]) for places in kept):
            return none
        try:
            scores = np.array([self._score(table, rows[k], responses.at(k), None) for k in kept])[blocks]
        except UserCodeError:
            return none
        is_known = np.isfinite(scores).all()
        return (scores - scores.mean()) * np.sqrt((count - 1) * (len(rows) - 1)) if is_known else none

    def _score(self, table: Dataset, rows: Integers, responses: Responses, estimator: Any) -> float:
        from engine.evaluation.replay import ReplayedClassifier, ReplayedRegressor

        task, places = table.task, table.places(rows)
        x, y = inputs_as_given(task, table.x[rows], places), targets_as_given(task, table.y[rows], places)
        labels = targets_as_given(task, np.arange(task.classes, dtype=float)) if task.classes else None
        if estimator is None:
            estimator = (ReplayedClassifier if task.classes else ReplayedRegressor)(
                responses, x, labels, self.reads
            )
        weighing = {} if table.weights is None else {"sample_weight": table.weights[rows]}
        with user_code(), self.scorer.function.opened() as scorer:
            return float(self._for_positive(scorer, labels)(estimator, x, y, **weighing))

    def _for_positive(self, scorer: Any, labels: Any) -> Any:
        """The scorer with our positive class, if the user set that or its own is none of the classes."""
        options = getattr(scorer, "_kwargs", None)
        if options is None or labels is None or len(labels) != 2:
            return scorer
        if "pos_label" not in inspect.signature(scorer._score_func).parameters:
            return scorer
        # None is what an average over the classes has.
        own = options.get("pos_label", 1)
        if own is None or not (
            self.is_positive_set or ("pos_label" not in options and own not in list(labels))
        ):
            return scorer
        changed = copy(scorer)
        changed._kwargs = options | {"pos_label": labels.tolist()[self.positive]}
        return changed
