"""Estimators that do in scikit-learn what the program does around a fit. A script quotes their source."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, clone, is_classifier
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.metaestimators import available_if


class Shares(ClassifierMixin, BaseEstimator):
    """Regresses a 0/1 column for each class, and rescales the positive outputs to sum to 1."""

    def __init__(self, regressor: Any) -> None:
        self.regressor = regressor

    def fit(self, x: Any, y: Any) -> Self:
        self.classes_ = np.unique(y)
        self.fitted_ = clone(self.regressor).fit(x, (np.asarray(y)[:, None] == self.classes_).astype(float))
        return self

    def predict_proba(self, x: Any) -> Any:
        shares = np.maximum(self.fitted_.predict(x), 1e-300).reshape(len(x), -1)
        return shares / shares.sum(axis=1, keepdims=True)

    def predict(self, x: Any) -> Any:
        return self.classes_[self.predict_proba(x).argmax(axis=1)]


class Balanced(ClassifierMixin, BaseEstimator):
    """Weighs the rows so that every class counts alike. `argument` is the name that `fit` takes them by."""

    def __init__(self, classifier: Any, argument: str) -> None:
        self.classifier, self.argument = classifier, argument

    def fit(self, x: Any, y: Any) -> Self:
        weights = {self.argument: compute_sample_weight("balanced", y)}
        self.fitted_ = clone(self.classifier).fit(x, y, **weights)
        self.classes_ = self.fitted_.classes_
        return self

    def predict(self, x: Any) -> Any:
        return self.fitted_.predict(x)

    @available_if(lambda self: hasattr(self.classifier, "predict_proba"))
    def predict_proba(self, x: Any) -> Any:
        return self.fitted_.predict_proba(x)

    @available_if(lambda self: hasattr(self.classifier, "decision_function"))
    def decision_function(self, x: Any) -> Any:
        return self.fitted_.decision_function(x)


class Bagged(BaseEstimator):
    """Averages fits to resamples. Unlike scikit-learn's bagging, it hands a frame on as a frame."""

    def __init__(self, estimator: Any, bags: int, seed: int) -> None:
        self.estimator, self.bags, self.seed = estimator, bags, seed

    def __sklearn_tags__(self) -> Any:
        return self.estimator.__sklearn_tags__()

    def fit(self, x: Any, y: Any) -> Self:
        y, rows = np.asarray(y), getattr(x, "iloc", x)
        resamples = np.random.default_rng(self.seed).integers(len(y), size=(self.bags, len(y)))
        self.fits_ = [clone(self.estimator).fit(rows[each], y[each]) for each in resamples]
        if hasattr(self.fits_[0], "classes_"):
            self.classes_ = np.unique(y)
        return self

    @available_if(lambda self: is_classifier(self.estimator))
    def predict_proba(self, x: Any) -> Any:
        shares = (
            fit.predict_proba(x) @ (fit.classes_[:, None] == self.classes_)
            if hasattr(fit, "predict_proba")
            else fit.predict(x)[:, None] == self.classes_
            for fit in self.fits_
        )
        return np.mean(list(shares), axis=0)

    def predict(self, x: Any) -> Any:
        if hasattr(self, "classes_"):
            return self.classes_[self.predict_proba(x).argmax(axis=1)]
        return np.mean([fit.predict(x) for fit in self.fits_], axis=0)


class Logged(RegressorMixin, BaseEstimator):
    """Fits log y. It predicts the mean, by Duan's smearing, or else the median."""

    def __init__(self, regressor: Any, smears: bool = True) -> None:
        self.regressor, self.smears = regressor, smears

    def fit(self, x: Any, y: Any, **weights: Any) -> Self:
        self.fitted_, step = clone(self.regressor).fit(x, np.log(y), **weights), len(y) // 5_000 + 1
        ratios = np.asarray(y)[::step] / self.predict_median(x[::step])
        self.smearing_ = np.average(ratios, weights=next((each[::step] for each in weights.values()), None))
        return self

    def predict_median(self, x: Any) -> Any:
        return np.exp(self.fitted_.predict(x))

    def predict(self, x: Any) -> Any:
        return self.predict_median(x) * (self.smearing_ if self.smears else 1)
