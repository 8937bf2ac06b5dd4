import numpy as np
import pytest
from pytest import approx

from engine.models.families.knn import Neighbours
from engine.models.fitting import predict
from engine.task import Task


@pytest.mark.parametrize("width", [1, 40])
def test_tied_neighbours_are_a_random_draw_that_is_the_same_for_every_k(width):
    cells, task = np.random.default_rng(0).normal(size=(2, width)), Task(numeric=width)
    x, y = np.tile(cells, (100, 1)), np.linspace(0, 1, 200)
    models, found = [Neighbours(k=k) for k in (5, 150)], []
    for seed in range(30):
        alone, swept = (predict(some, task, x, y, cells, seed)[0, :, 0] for some in (models[:1], models))
        assert alone == approx(swept)
        assert alone == approx(models[0].estimator(task, seed).fit(x, y).predict(cells))
        found.append(alone)
    # As for the mean of five uniform draws.
    assert (np.mean(found), np.std(found)) == approx((0.5, 0.13), abs=0.05)
