"""The selection step: keeping the features that are most correlated with the target."""

import numpy as np

from engine.task import Floats, Integers, Task


def ranked_features(x: Floats, y: Floats, task: Task) -> Integers:
    """The columns, best first, as scikit-learn's SelectKBest ranks them by `f_regression` or `f_classif`.

    Both F statistics rise with the share of a column's variance that the target explains. For a quantity or
    two classes, that share is the squared correlation.
    """
    if task.classes:
        members = y[:, None] == np.unique(y)
        directions = members / np.sqrt(members.sum(axis=0))
    else:
        directions = (y - y.mean())[:, None]
    centred = x - x.mean(axis=0)
    explained, total = np.square(directions.T @ centred).sum(axis=0), np.einsum("ij,ij->j", centred, centred)
    shares = np.divide(explained, total, out=np.full(len(total), -1.0), where=(x != x[0]).any(axis=0))
    # Single precision makes ties of scores that differ only by rounding. The later column wins a tie.
    return (shares / (shares.max() if shares.max() > 0 else 1)).astype(np.float32).argsort(stable=True)[::-1]
