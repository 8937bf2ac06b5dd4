"""Estimators whose X is their prediction, so that a scorer can judge predictions already made."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

from engine.task import Floats


class StandInRegressor(RegressorMixin, BaseEstimator):
    def predict(self, fitted: Floats) -> Floats:
        return fitted[:, 0]


class StandInClassifier(ClassifierMixin, BaseEstimator):
    def __init__(self, labels: Any) -> None:
        self.labels = labels

    @property
    def classes_(self) -> Any:
        return np.sort(self.labels)

    def predict(self, fitted: Floats) -> Any:
        return self.labels[fitted.argmax(axis=1)]

    def predict_proba(self, fitted: Floats) -> Floats:
        return fitted[:, np.argsort(self.labels)]
