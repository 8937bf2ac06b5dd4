"""Steps that drop inputs. Exported scripts quote these classes, so they use nothing of the project."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.linear_model import LogisticRegression


class LogisticLasso(ClassifierMixin, BaseEstimator):
    """Logistic regression that adds ElasticNet's penalty to the mean log-loss, so C is 1 / (n alpha)."""

    def __init__(self, alpha: float = 1.0, l1_ratio: float = 1.0) -> None:
        self.alpha = alpha
        self.l1_ratio = l1_ratio

    def fit(self, x: np.ndarray, y: np.ndarray, sample_weight: Any = None) -> Self:
        weights = np.ones(len(x)) if sample_weight is None else sample_weight
        head = LogisticRegression(l1_ratio=self.l1_ratio, solver="saga", tol=1e-6, max_iter=20_000)
        total = weights.sum() * self.alpha
        # From scikit-learn 1.10, alpha takes the place of C.
        penalty = {"alpha": total} if hasattr(head, "alpha") else {"C": 1 / total}
        self.fitted_ = head.set_params(random_state=0, **penalty).fit(x, y, sample_weight)
        self.classes_ = self.fitted_.classes_
        if not self.fitted_.coef_.any():
            # saga stops when the weights stand still, even if the intercepts have not settled.
            logs = np.log(np.bincount(np.unique(y, return_inverse=True)[1], weights) + 1e-300)
            self.fitted_.intercept_ = np.diff(logs) if len(logs) == 2 else logs
        return self

    def predict_proba(self, x: np.ndarray) -> Any:
        return self.fitted_.predict_proba(x)

    def predict(self, x: np.ndarray) -> Any:
        return self.fitted_.predict(x)


class ForwardSelector(TransformerMixin, BaseEstimator):
    """Adds, up to `size` times, the column that most lowers the residual sum of squares.

    Classes count as a 0/1 column each. It stops early if nothing is left to explain, or to explain it with.
    """

    def __init__(self, size: int = 1, on_classes: bool = False) -> None:
        self.size = size
        self.on_classes = on_classes

    def fit(self, x: np.ndarray, y: np.ndarray) -> Self:
        targets = np.asarray(y[:, None] == np.unique(y) if self.on_classes else y[:, None], dtype=float)
        targets, x = targets - targets.mean(axis=0), x - x.mean(axis=0)
        # Of each column, the squared length and the products with the targets that the chosen ones leave.
        lengths, products = np.square(x).sum(axis=0), targets.T @ x
        shortest, least_gain = 1e-10 * lengths, 1e-20 * np.square(targets).sum()
        basis = np.zeros((min(self.size, x.shape[1], max(len(x) - 1, 1)), len(x)))
        self.order_: list[int] = []
        for step in range(len(basis)):
            gains = np.square(products).sum(axis=0) / np.where(lengths > shortest, lengths, np.inf)
            # The first of those that tie but for rounding.
            best = int(np.argmax(gains >= gains.max() * (1 - 1e-9)))
            if gains[best] <= least_gain:
                break
            self.order_.append(best)
            direction = x[:, best]
            for _ in range(2):  # The second pass removes what rounding left of the first.
                direction = direction - basis[:step] @ direction @ basis[:step]
            basis[step] = direction / np.linalg.norm(direction)
            along = basis[step] @ x
            lengths, products = lengths - along**2, products - np.outer(basis[step] @ targets, along)
        self.order_ = self.order_ or [0]
        return self

    def transform(self, x: np.ndarray) -> np.ndarray:
        return x[:, self.order_]
