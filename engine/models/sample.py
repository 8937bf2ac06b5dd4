"""What one fit is given, and what it says in return."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from engine.messages import Notice, NoticeWarning
from engine.task import Floats, Integers, Task

NO_PROBABILITIES = Notice(
    "no-probabilities",
    "The model gives no probabilities, so each fit counts as certain of the class that it predicts. "
    "A Brier score is then twice the error rate.",
)
# What a metric reads of a fit: the quantity or the probabilities, the predicted class, a score to rank by,
# or the median where the quantity is a mean that differs from it.
Response = Literal["values", "classes", "ranking", "median"]


@dataclass(frozen=True)
class Sample:
    """One training set, as numbers, and the points at which its fits are asked."""

    x: Floats
    y: Floats
    query: Floats
    task: Task
    seed: int
    # Whether scores to rank by are wanted too, which costs a model with margins a second prediction.
    is_for_ranking: bool = False
    weights: Floats | None = None
    groups: Integers | None = None
    # Where the training rows stand in the user's own frame.
    rows: Integers | None = None
    # The query is several sets, each with its length and its own `rows`. A pipeline may look at the rows
    # beside the one that it predicts, so the user's model is asked about each set apart.
    parts: tuple[tuple[int, Integers | None], ...] = ()

    def taking(self, places: Integers) -> "Sample":
        by_row: dict[str, Any] = {
            name: getattr(self, name) for name in ("x", "y", "weights", "groups", "rows")
        }
        return replace(self, **{name: each[places] for name, each in by_row.items() if each is not None})

    def fitted(self, estimator: Any, y: Floats | None = None) -> Any:
        """The estimator, fitted to these rows with their weights."""
        weighing = {} if self.weights is None else {weight_parameter(estimator): self.weights}
        return estimator.fit(self.x, self.y if y is None else y, **weighing)


@dataclass(frozen=True, eq=False)
class Responses:
    """Predictions whose last two axes are (rows, outputs): one output, or one for each class.

    `values` are quantities or probabilities. They also give the class, by the largest, and the ranking,
    unless `others` has the model's own. `estimators` has, for each model, the user's fitted estimator if
    that alone makes the predictions.
    """

    values: Floats
    others: Mapping[Response, Floats] = field(default_factory=dict)
    estimators: tuple[Any, ...] = ()

    def __getitem__(self, response: Response) -> Floats:
        return self.others.get(response, self.values)

    def __getstate__(self) -> dict[str, Any]:
        """Fitted estimators stay in the process that fitted them."""
        return {**vars(self), "estimators": ()}

    @property
    def classes(self) -> Integers:
        return self["classes"].argmax(axis=-1)

    def map(self, change: Callable[[Floats], Floats]) -> "Responses":
        others = {response: change(values) for response, values in self.others.items()}
        return Responses(change(self.values), others, self.estimators)

    def at(self, rows: slice | Integers) -> "Responses":
        return self.map(lambda values: values[..., rows, :])

    @classmethod
    def joined(cls, parts: Sequence["Responses"], axis: int) -> "Responses":
        """Along axis 0 they are the fits of more models, and keep their estimators."""
        if len(parts) == 1:
            return parts[0]
        kinds = {response for part in parts for response in part.others}
        estimators = (each for part in parts for each in part.estimators or [None] * len(part.values))
        return cls(
            np.concatenate([part.values for part in parts], axis),
            {response: np.concatenate([part[response] for part in parts], axis) for response in kinds},
            tuple(estimators) if axis == 0 else (),
        )


def weight_parameter(estimator: Any) -> str:
    """The name under which `fit` takes row weights. In a pipeline they go to the last step."""
    if not hasattr(estimator, "steps"):
        return "sample_weight"
    name, last = estimator.steps[-1]
    return f"{name}__{weight_parameter(last)}"


def class_responses(fitted: Any, query: Any, classes: Any, is_for_ranking: bool) -> Responses:
    """Shaped (query, classes). A classifier without probabilities is certain of the class that it predicts.

    As in scikit-learn's scorers, two classes are ranked by the margins where there are any.
    """
    certain = (np.asarray(fitted.predict(query)).reshape(-1, 1) == classes).astype(float)
    has_probabilities = hasattr(fitted, "predict_proba")
    values = np.asarray(fitted.predict_proba(query), dtype=float) if has_probabilities else certain
    others: dict[Response, Floats] = {"classes": certain} if has_probabilities else {}
    if not (has_probabilities or is_for_ranking):
        warnings.warn(NoticeWarning(NO_PROBABILITIES), stacklevel=1)
    if is_for_ranking and hasattr(fitted, "decision_function") and (len(classes) == 2 or not others):
        scores = squashed(np.asarray(fitted.decision_function(query), dtype=float))
        others["ranking"] = scores if scores.ndim > 1 else np.column_stack([1 - scores, scores])
    return Responses(values, others)


def squashed(margins: Floats) -> Floats:
    """Margins as scores from 0 to 1. A logistic curve would round large ones to 1, and so tie them."""
    return (1 + margins / (1 + np.abs(margins))) / 2


def unsquashed(scores: Floats) -> Floats:
    return (2 * scores - 1) / np.maximum(1 - np.abs(2 * scores - 1), np.finfo(float).eps)


def as_shares(outputs: Floats) -> Floats:
    """Probabilities, from a regression on a 0/1 column for each class."""
    positive = np.maximum(outputs, 1e-300)
    return positive / positive.sum(axis=1, keepdims=True)
