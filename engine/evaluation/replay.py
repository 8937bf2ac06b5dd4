"""Estimators that repeat predictions already made, so that a scorer can judge any of our fits."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

from engine.models.sample import Response, Responses, unsquashed
from engine.task import Floats


class _Replay(BaseEstimator):
    """`responses` are one model's, shaped (rows, outputs), for the rows of `inputs`."""

    def __init__(self, responses: Responses, inputs: Any, labels: Any, reads: Response) -> None:
        self.responses, self.inputs, self.labels, self.reads = responses, inputs, labels, reads

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def _asked(self, inputs: Any) -> Responses:
        """Raises LookupError for rows that were not predicted."""
        if inputs is self.inputs:
            return self.responses
        places = {row: place for place, row in enumerate(_spelt_out(self.inputs))}
        try:
            return self.responses.at(np.array([places[row] for row in _spelt_out(inputs)], np.intp))
        except KeyError:
            raise LookupError("only your own model can be asked about rows that are not in X") from None


class ReplayedRegressor(RegressorMixin, _Replay):
    def predict(self, inputs: Any) -> Floats:
        return self._asked(inputs)[self.reads][:, 0]


class ReplayedClassifier(ClassifierMixin, _Replay):
    """`labels` are the classes in the order of our codes. scikit-learn wants them sorted."""

    @property
    def classes_(self) -> Any:
        return np.sort(self.labels)

    def predict(self, inputs: Any) -> Any:
        return self.labels[self._asked(inputs).classes]

    def predict_proba(self, inputs: Any) -> Floats:
        return self._asked(inputs).values[:, np.argsort(self.labels)]

    def decision_function(self, inputs: Any) -> Floats:
        """The model's margins or, if it has none, its log-odds."""
        asked = self._asked(inputs)
        scores = asked["ranking"][:, np.argsort(self.labels)]
        if not np.array_equal(self.responses["ranking"], self.responses.values):
            return unsquashed(scores[:, 1] if len(self.labels) == 2 else scores)
        logs = np.log(np.maximum(scores, np.finfo(float).eps))
        return logs[:, 1] - logs[:, 0] if len(self.labels) == 2 else logs


def _spelt_out(inputs: Any) -> list[str]:
    return list(map(repr, np.asarray(inputs, dtype=object).tolist()))
