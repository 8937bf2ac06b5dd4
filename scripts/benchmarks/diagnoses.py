"""A diagnosis, and the same fits by plain scikit-learn. Run as a module, it times one from a cold start."""

import sys
import time
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

import bvlab
from engine.api import work_on
from engine.evaluation.tuning import inner_count
from engine.execution.pool import Pool, usable_cores
from engine.execution.work import Plan
from engine.labs import LABS
from engine.models.base import Model

FEATURES = 19


def write_table(path: Path, rows: int, has_classes: bool = False) -> None:
    rng = np.random.default_rng(0)
    x = rng.normal(size=(rows, FEATURES))
    y = np.sin(2 * x[:, 0]) + x[:, 1] * x[:, 2] + x[:, 3] + rng.normal(size=rows)
    header = ",".join([*(f"x{place}" for place in range(FEATURES)), "y"])
    np.savetxt(
        path, np.column_stack([x, y > 0 if has_classes else y]), "%.5f", ",", header=header, comments=""
    )


def settings(path: Path | str) -> dict[str, Any]:
    return {"data.path": str(path), "data.target": "y"}


def plain_fits(study: Any, jobs: int | None = None) -> None:
    """The study's fits on its folds, by scikit-learn's own calls with their defaults."""
    from sklearn.base import is_classifier
    from sklearn.ensemble import BaggingClassifier, BaggingRegressor
    from sklearn.model_selection import GridSearchCV, KFold, ShuffleSplit, cross_validate, learning_curve
    from sklearn.pipeline import Pipeline

    x, y, splits = (
        study.folds.table.x,
        study.folds.table.y,
        [(fold.train, fold.test) for fold in study.folds.each],
    )

    def plain(model: Model) -> Any:
        estimator = model.estimator(study.task, 0)
        bagging = BaggingClassifier if is_classifier(estimator) else BaggingRegressor
        return bagging(estimator, model.bags) if model.bags else estimator

    def scoring(model: Model) -> str:
        return "neg_brier_score" if is_classifier(plain(model)) else "neg_mean_squared_error"

    def curve(model: Model, halvings: int) -> None:
        """Two fits at each size, as the variance needs."""
        shares = 0.5 ** np.arange(halvings, 0, -1)
        learning_curve(
            plain(model), x, y, train_sizes=shares, cv=splits * 2, scoring=scoring(model), n_jobs=jobs
        )

    def error(model: Model, estimator: Any) -> float:
        scores = cross_validate(estimator, x, y, cv=splits, scoring=scoring(model), n_jobs=jobs)
        return -scores["test_score"].mean()

    curve(study.model, study.halvings)
    errors = {study.model: error(study.model, plain(study.model))}
    for remedy in study.remedies:
        model = remedy.model
        tuned, count = plain(model), inner_count(model, study.task, study.size(0))
        if len(remedy.candidates) > 1:
            inner = KFold(count) if count > 1 else ShuffleSplit(1, test_size=0.25, random_state=0)
            grid = {"model": list(map(plain, remedy.candidates))}
            tuned = GridSearchCV(Pipeline([("model", tuned)]), grid, cv=inner, scoring=scoring(model))
        errors[model] = error(model, tuned)
    # On classes, the metrics may differ on the best remedy, and a study that has run names each.
    for leader in {model for _, model in study.leaders} or {min(errors, key=errors.__getitem__)} - {
        study.model
    }:
        curve(leader, 2)


def planned(path: Path | str) -> Any:
    lab = LABS["diagnose"]
    return Plan.of(lab, lab.setup.build(settings(path))).study


def _cold_start(mode: str, path: str) -> list[float]:
    """Seconds to the end or, for "first", to the first picture and to a worker's first answer."""
    started = time.time()
    if mode == "first":
        lab = LABS["diagnose"]
        with closing(Pool()) as pool, closing(work_on(lab, lab.setup.build(settings(path)), pool)) as work:
            answer = pool.submit(time.time)
            next(filter(None, work))
            return [time.time() - started, answer.result() - started]
    if mode == "plain":
        plain_fits(planned(path), usable_cores())
    else:
        bvlab.run("diagnose", settings(path), n_jobs=-1)
    return [time.time() - started]


if __name__ == "__main__":
    print(*_cold_start(*sys.argv[1:]))
