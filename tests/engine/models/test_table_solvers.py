"""Each quicker route on a table gives what scikit-learn does."""

import subprocess
import sys
from concurrent.futures import Future
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest
from pytest import approx

from engine.api import work_on
from engine.execution.pool import Workers
from engine.labs import LABS
from engine.models.base import Model
from engine.models.families.kernel import Kernel
from engine.models.families.knn import Neighbours
from engine.models.families.linear import Linear
from engine.models.fitting import predict
from engine.models.sample import Sample
from engine.task import Task


def table(seed, rows, width, decimals=9):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, width)).round(decimals)
    return x, np.sin(2 * x[:, 0]) + x[:, -1] ** 2 + rng.normal(size=rows)


@pytest.mark.parametrize("classes", [0, 2, 4])
def test_kernels_are_scikit_learns(classes):
    x, y = table(1, 160, 5)
    x[:, 1], x[:, 2] = 0.1, 1e6 + x[:, 2]
    # The last class is in no training row.
    y = np.arange(160.0) % min(classes, 3) if classes else 1e3 * y
    kernels = [Kernel(gamma=g, alpha=a) for g, a in ((0.1, 0.03), (2, 1e-3), (1e-4, 1e-3), (300, 5), (1, 0))]
    task = Task(numeric=5, classes=classes)
    sample = Sample(x[:100], y[:100], x, task, 0)
    for kernel in kernels:
        assert kernel._fit(sample).ravel() == approx(Model._fit(kernel, sample).ravel(), rel=1e-6, abs=1e-6)


@pytest.mark.parametrize("classes", [0, 3])
@pytest.mark.parametrize(("width", "decimals"), [(1, 0), (2, 1), (8, 0), (9, 0), (30, 0), (30, 9)])
def test_neighbours_are_scikit_learns_even_among_ties(classes, width, decimals):
    (x, y), task = table(2, 700, width, decimals), Task(numeric=width, classes=classes, origin="table")
    x[300:500], y = x[:200], np.arange(700.0) % classes if classes else y
    for model in (Neighbours(k=1), Neighbours(k=6), Neighbours(k=500)):
        assert model.solver(task, 500) == "sample"
        fit = model.estimator(task, 3).fit(x[:500], y[:500])
        expected = fit.predict_proba(x[400:]) if classes else fit.predict(x[400:])[:, None]
        assert predict([model], task, x[:500], y[:500], x[400:], 3)[0] == approx(expected)


def test_fits_that_are_slow_or_need_scikit_learn_wait_for_the_workers():
    task = Task(numeric=5, origin="table")
    assert Linear().solver(task, 10_000) == "sample"
    assert Neighbours().solver(task, 10_000) is None
    assert Linear().solver(Task(numeric=500, origin="table"), 1000) is None
    assert Linear().solver(Task(classes=2, origin="table"), 100) is None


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
import sys, bvlab
for case in {cases!r}:
    print(next(bvlab.stream("diagnose", case)).findings.error > 0, "sklearn" in sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["True", "False"] * 3
