"""Fitting one design matrix under several ridge penalties."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from engine.task import Floats


def fit_penalties(
    pipelines: Sequence[Any], x: Floats, y: Floats, query: Floats, is_classes: bool
) -> list[Floats]:
    """The pipelines differ only in the positive penalty of their last step, so the others are fitted once."""
    steps = pipelines[0][:-1]
    terms, asked = steps.fit_transform(x), steps.transform(query)
    if is_classes:
        return [pipeline[-1].fit(terms, y).predict_proba(asked) for pipeline in pipelines]
    centre = terms.mean(axis=0)
    left, strengths, right = np.linalg.svd(terms - centre, full_matrices=False)
    along, rotated = (y - y.mean()) @ left, (asked - centre) @ right.T
    return [y.mean() + rotated @ (along * strengths / (strengths**2 + each[-1].alpha)) for each in pipelines]
