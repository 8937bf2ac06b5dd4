"""Each quicker route gives what scikit-learn does."""

import subprocess
import sys
from concurrent.futures import Future
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest
from engine.studies.shortcuts import forest as presorted
from engine.studies.shortcuts import neighbours
from engine.studies.shortcuts.forest import forest_predictions, is_worth_presorting
from engine.studies.shortcuts.stand_ins import numpy_stand_in, stand_in
from pytest import approx
from sklearn.ensemble import RandomForestRegressor

from engine import api
from engine.api import work_on
from engine.execution.pool import Workers
from engine.labs import LABS
from engine.models.families.forest import Forest
from engine.models.families.kernel import Kernel
from engine.models.families.knn import Neighbours
from engine.models.families.linear import Linear
from engine.models.fitting import predict
from engine.studies import diagnosis
from engine.task import Task


def table(seed, rows, width, decimals=9):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, width)).round(decimals)
    return x, np.sin(2 * x[:, 0]) + x[:, -1] ** 2 + rng.normal(size=rows)


@pytest.mark.parametrize("depth", [1, 4, 12, None])
@pytest.mark.parametrize(("width", "decimals"), [(1, 9), (1, 1), (7, 9), (5, 1), (3, 0)])
def test_a_presorted_tree_has_the_leaves_of_scikit_learns(depth, width, decimals):
    """Equally good splits part the drawn rows alike, so those rows must get the same predictions."""
    x, y = table(width, 300, width, decimals)
    forest = RandomForestRegressor(1, max_depth=depth, random_state=5).fit(x, y)
    drawn = x[forest.estimators_samples_[0]]
    assert forest_predictions(x, y, drawn, 1, depth, 5) == approx(forest.predict(drawn))


@pytest.mark.parametrize("cells", [1, 1000, 10**6])
def test_with_no_choice_of_feature_the_whole_forest_is_scikit_learns(monkeypatch, cells):
    monkeypatch.setattr(presorted, "_CELLS_AT_ONCE", cells)
    x, y = table(0, 500, 1)
    y[7] = 1e4
    expected = RandomForestRegressor(7, random_state=2).fit(x[:300], y[:300]).predict(x)
    assert forest_predictions(x[:300], y[:300], x, 7, None, 2) == approx(expected)


def test_equally_good_features_share_the_splits():
    x, y = table(0, 200, 1)
    low, high = forest_predictions(x, y, np.array([[-9], [9]]), 200, 1, 0)
    mixed = forest_predictions(np.hstack([x, x]), y, np.array([[-9, 9], [9, -9]]), 200, 1, 0)
    assert mixed == approx((low + high) / 2, abs=0.15 * abs(high - low))


def test_ties_move_a_forest_far_less_than_another_seed_does():
    (x, y), task, forest = table(0, 800, 6), Task(numeric=6), Forest(trees=20, depth=12)
    ours, theirs, reseeded = (
        predict([model], task, x[:400], y[:400], x[400:], seed)
        for model, seed in ((stand_in(forest, task), 0), (forest, 0), (forest, 1))
    )
    assert 0 < np.square(ours - theirs).mean() < np.square(reseeded - theirs).mean() / 3


def test_a_constant_target_or_constant_features_give_a_single_leaf():
    x, y = table(0, 50, 2)
    assert forest_predictions(x, np.full(50, 0.1), x, 3, None, 0) == approx(0.1)
    expected = RandomForestRegressor(3, random_state=0).fit(0 * x, y).predict(x)
    assert forest_predictions(0 * x, y, x, 3, None, 0) == approx(expected)


def test_other_forests_are_left_to_scikit_learn():
    x, y = table(0, 100, 4)
    assert is_worth_presorting(x) and not is_worth_presorting(x.round())
    for forest, task, target in (
        (Forest(features=2), Task(numeric=4), y),
        (Forest(), Task(numeric=4, classes=2), 1.0 * (y > 1)),
    ):
        found, expected = (
            predict([model], task, x, target, x, 0) for model in (stand_in(forest, task), forest)
        )
        assert np.array_equal(found, expected)


@pytest.mark.parametrize("classes", [0, 2, 4])
def test_kernels_are_scikit_learns(classes):
    x, y = table(1, 160, 5)
    x[:, 1], x[:, 2] = 0.1, 1e6 + x[:, 2]
    # The last class is in no training row.
    y = np.arange(160.0) % min(classes, 3) if classes else 1e3 * y
    kernels = [Kernel(gamma=g, alpha=a) for g, a in ((0.1, 0.03), (2, 1e-3), (1e-4, 1e-3), (300, 5), (1, 0))]
    task = Task(numeric=5, classes=classes)
    found, expected = (
        predict(models, task, x[:100], y[:100], x, 0)
        for models in ([stand_in(kernel, task) for kernel in kernels], kernels)
    )
    assert found == approx(expected, rel=1e-6, abs=1e-6)


@pytest.mark.parametrize("classes", [0, 3])
@pytest.mark.parametrize(("width", "decimals"), [(1, 0), (2, 1), (8, 0), (9, 0), (30, 0), (30, 9)])
def test_neighbours_are_scikit_learns_even_among_ties(classes, width, decimals):
    (x, y), task = table(2, 700, width, decimals), Task(numeric=width, classes=classes)
    x[300:500], y = x[:200], np.arange(700.0) % classes if classes else y
    for model in (Neighbours(k=1), Neighbours(k=6), Neighbours(k=500)):
        found, expected = (
            predict([each], task, x[:500], y[:500], x[400:], 3)
            for each in (numpy_stand_in(model, task, 500), model)
        )
        assert found == approx(expected)


@pytest.mark.parametrize("classes", [0, 3])
@pytest.mark.parametrize(("rows", "width", "decimals"), [(8, 2, 9), (300, 1, 1), (300, 3, 0), (300, 30, 9)])
def test_bags_of_neighbours_are_those_of_a_search_in_each(monkeypatch, classes, rows, width, decimals):
    (x, y), task = table(4, rows + 100, width, decimals), Task(numeric=width, classes=classes)
    # A bag without this row stretches its column a lot.
    x[0, 0], y = 300, np.arange(rows + 100.0) % classes if classes else y
    for k, limit in ((1, 10**9), (7, 10**9), (7, 0)):
        monkeypatch.setattr(neighbours, "_MAX_DIFFERENCES", limit)
        model = Neighbours(k=k, bags=6)
        found, expected = (
            predict([each], task, x[:rows], y[:rows], x, 3) for each in (stand_in(model, task), model)
        )
        assert found == approx(expected)


def test_fits_that_are_slow_or_need_scikit_learn_wait_for_the_workers():
    task = Task(numeric=5)
    assert numpy_stand_in(Linear(), task, 10_000) == Linear()
    assert numpy_stand_in(Neighbours(), task, 10_000) is None
    assert numpy_stand_in(Linear(), Task(numeric=500), 1000) is None
    assert numpy_stand_in(Linear(bags=5), task, 100) is None
    assert numpy_stand_in(Linear(), Task(numeric=5, has_missing=True), 100) is None


@pytest.fixture
def settings(write_table):
    x, y = table(3, 120, 2)
    return {"data.path": write_table(a=x[:, 0], b=x[:, 1], y=y), "data.target": "y"}


def test_the_first_picture_waits_for_no_worker(settings):
    never = Workers(SimpleNamespace(submit=lambda *_: Future()), 2)
    lab = LABS["diagnose"]
    with closing(work_on(lab, lab.setup.build(settings), never)) as work:
        first = next(filter(None, (next(work) for _ in range(50))))
    assert first.findings.error > 0 and not first.findings.evidence.remedies


def test_the_first_picture_loads_no_scikit_learn(settings, write_table):
    x, y = table(3, 120, 2)
    classes = settings | {"data.path": write_table("classes.csv", a=x[:, 0], y=np.where(y > 1, "up", "down"))}
    cases = [settings, settings | {"model.kind": "linear"}, classes]
    code = f"""
import sys, engine
for case in {cases!r}:
    print(next(bvlab.stream("diagnose", case)).findings.error > 0, "sklearn" in sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["True", "False"] * 3


def test_a_diagnosis_differs_from_that_of_the_estimators_only_in_its_forest(settings, monkeypatch):
    found = api.run("diagnose", settings).findings
    monkeypatch.setattr(diagnosis, "numpy_stand_in", lambda *_: None)
    monkeypatch.setattr(diagnosis, "stand_in", lambda model, _: model)
    monkeypatch.setattr("engine.evaluation.tuning.stand_in", lambda model, _: model)
    expected = api.run("diagnose", settings).findings
    assert found.evidence.chosen == expected.evidence.chosen
    assert found.curve.test == approx(expected.curve.test)
    for remedy in expected.evidence.remedies:
        slack = 0.06 if isinstance(remedy.model, Forest) else 1e-9
        assert found.means[remedy] == approx(expected.means[remedy], rel=slack)
