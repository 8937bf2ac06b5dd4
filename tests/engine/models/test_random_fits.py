"""Where a batched fit cannot equal scikit-learn's, its bias² and variance do."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import optimize

from engine import api
from engine.models import MODELS
from engine.models.batch import Batch, UnconvergedWarning
from engine.models.batched.lbfgs import minimise
from engine.models.families.network import Network, loss_and_gradient
from engine.task import Task

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
seeds = st.integers(0, 2**31 - 1)


@pytest.mark.parametrize(
    ("model", "parameter", "values"),
    [
        ({"kind": "forest", "trees": 3}, "depth", [2, None]),
        ({"kind": "knn", "bags": 3}, "k", [1, 4]),
        ({"kind": "network", "width": 4}, "epochs", [1, 25]),
    ],
)
@pytest.mark.parametrize("seed", [1, 2])
def test_the_parts_agree_within_monte_carlo_error(model, parameter, values, seed):
    model = {**model, parameter: values[0]}
    setup = {"model": model, "sweep": {"parameter": parameter, "values": values}, "runs": 100, "seed": seed}
    batched = api.run("tradeoff", setup).errors
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(MODELS[model["kind"]], "solver", lambda self, task, n: None)
        looped = api.run("tradeoff", setup).errors
    for name in ("bias2", "variance", "train_error"):
        margin = 3 * np.hypot(batched.standard_error[name], looped.standard_error[name])
        assert np.all(np.abs(batched.value[name] - looped.value[name]) < margin)


def test_a_network_takes_the_steps_of_scikit_learn_until_a_line_search_differs():
    x = np.random.default_rng(0).uniform(-3, 3, (20, 30))
    model, grid = Network(width=5, epochs=4), np.linspace(-3, 3, 9)
    (curves,), _ = Network.fit_curves([model], Batch.of(x, np.sin(x), grid, seeds=np.arange(20)))
    fits = (model.estimator(Task(), seed).fit(own[:, None], np.sin(own)) for seed, own in enumerate(x))
    gaps = np.abs(curves - [fitted.predict(grid[:, None]) for fitted in fits]).max(axis=1)
    assert np.median(gaps) < 1e-8


def test_a_network_names_the_runs_that_stopped_early():
    x = np.tile(np.linspace(-3, 3, 20), (2, 1))
    batch = Batch.of(x, np.sin(3 * x) * [[0], [1]], x[0], runs=np.array([8, 9]))
    with pytest.warns(UnconvergedWarning) as caught:
        Network.predict_batch([Network(epochs=40)], batch)
    assert [warning.message.runs for warning in caught] == [{9}]


@given(seeds, st.integers(1, 6))
def test_the_gradient_is_that_of_the_loss(seed, width):
    rng = np.random.default_rng(seed)
    penalties, weights = rng.random(3 * width + 1), rng.normal(size=3 * width + 1)
    penalties[-1] = 0
    data = np.stack([rng.normal(size=9), np.ones(9)])[None], rng.normal(size=(1, 9))
    slopes = optimize.approx_fprime(weights, lambda at: loss_and_gradient(penalties, at[None], *data)[0][0])
    assert loss_and_gradient(penalties, weights[None], *data)[1][0] == approx(slopes, abs=1e-5)


def test_each_row_finds_the_floor_of_its_own_curved_valley():
    def valley(points, shifts):
        moved = points - shifts
        return optimize.rosen(moved.T), np.array([optimize.rosen_der(point) for point in moved])

    shifts = np.random.default_rng(0).normal(size=(12, 2))
    found, converged = minimise(valley, np.zeros((12, 2)), [shifts], 200)
    assert converged.all() and found == approx(1 + shifts, abs=1e-3)
    assert not minimise(valley, np.zeros((12, 2)), [shifts], 2)[1].any()
