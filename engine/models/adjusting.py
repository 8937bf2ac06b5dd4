"""Class weights and recalibration, for any classifier. Both are learned from the training rows alone."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from engine.messages import NoticeWarning
from engine.models.base import CALIBRATION_FOLDS, Model
from engine.models.sample import Responses, Sample, unsquashed
from engine.stats.calibration import log_odds, platt_scaled
from engine.task import Floats, TrainTest

Respond = Callable[[Sequence[Model], Sample], Responses]


def adjusted(models: Sequence[Model], sample: Sample, respond: Respond) -> Responses:
    """For models with the same `class_weight` and `calibrate`. `respond` fits them without either.

    Recalibration follows scikit-learn's `CalibratedClassifierCV(cv=3, ensemble=False)`.
    """
    first = models[0]

    def fit(rows: Sample) -> Responses:
        return respond(models, _balanced(rows) if first.class_weight == "balanced" else rows)

    if first.calibrate == "none":
        return fit(sample)
    sample = replace(sample, is_for_ranking=True)
    held = np.zeros((len(models), len(sample.y), sample.task.classes))
    has_margins = not first.bags and hasattr(first.estimator(first.kept(sample.task), 0), "decision_function")
    with warnings.catch_warnings(action="ignore", category=NoticeWarning):
        for train, test in _inner_splits(sample):
            asked = sample.taking(test)
            inner = replace(sample.taking(train), query=asked.x, parts=((len(test), asked.rows),))
            held[:, test] = _scores(fit(inner), has_margins)
        scores = _scores(fit(sample), has_margins)
    return Responses(
        np.array([_mapped(first.calibrate, sample, *pair) for pair in zip(held, scores, strict=True)])
    )


def _balanced(sample: Sample) -> Sample:
    codes, weights = (
        sample.y.astype(np.intp),
        np.ones(len(sample.y)) if sample.weights is None else sample.weights,
    )
    totals = np.bincount(codes, weights)
    factors = totals.sum() / np.count_nonzero(totals) / np.where(totals > 0, totals, 1)
    return replace(sample, weights=weights * factors[codes], task=replace(sample.task, has_weights=True))


def _inner_splits(sample: Sample) -> Iterator[TrainTest]:
    from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

    is_grouped = sample.groups is not None and len(np.unique(sample.groups)) >= CALIBRATION_FOLDS
    splitter = (StratifiedGroupKFold if is_grouped else StratifiedKFold)(CALIBRATION_FOLDS)
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        splits = list(splitter.split(sample.x, sample.y, sample.groups if is_grouped else None))
    return (split for split in splits if len(split[1]))


def _scores(found: Responses, has_margins: bool) -> Floats:
    if has_margins:
        return unsquashed(found["ranking"]) if "ranking" in found.others else log_odds(found.values)
    return found["ranking"]


def _mapped(method: str, sample: Sample, held: Floats, scores: Floats) -> Floats:
    """Each class is set against the rest, and the chances are then scaled to sum to 1."""
    from sklearn.isotonic import IsotonicRegression

    chances = np.zeros(scores.shape)
    for code in [1] if sample.task.classes == 2 else np.unique(sample.y).astype(int):
        truth = (sample.y == code).astype(float)
        if method == "sigmoid":
            chances[:, code] = platt_scaled(held[:, code], truth, sample.weights, scores[:, code])
        elif len(scores):
            steps = IsotonicRegression(out_of_bounds="clip").fit(held[:, code], truth, sample.weights)
            chances[:, code] = steps.predict(scores[:, code])
    if sample.task.classes == 2:
        chances[:, 0] = 1 - chances[:, 1]
    chances = np.maximum(chances, 1e-300)
    return chances / chances.sum(axis=1, keepdims=True)
